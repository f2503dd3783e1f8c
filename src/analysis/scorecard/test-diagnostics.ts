// What tests' diagnostics mean for a comparison of their figures.
import type { Diagnostic, Result, WorkloadResult } from '../../model/result.js';
import type { Scorecard, ScorecardTest } from '../../model/scorecard.js';
import { doesIo } from '../../plan/engines.js';
import { findMemory } from '../../plan/facts.js';
import { list } from '../../util/format.js';

export type TestPair = readonly [baseline: ScorecardTest, candidate: ScorecardTest];

export const testDiagnostics = ({ results, diagnostics: imported = [] }: ScorecardTest): Diagnostic[] => [
  ...results.flatMap(({ diagnostics }) => diagnostics),
  ...imported,
];

const listWarnings = (test: ScorecardTest): string[] =>
  testDiagnostics(test).flatMap(({ severity, code }) => (severity === 'warning' ? code : []));

const warningCodes = ({ tests }: Scorecard): string[] => [...new Set(tests.flatMap(listWarnings))];

export function diagnosticWarnings(side: string, scorecard: Scorecard): string[] {
  const codes = warningCodes(scorecard);
  return codes.length > 0 ? [`Runs of the ${side} warned of ${list(codes)}.`] : [];
}

const CACHE_WARNINGS = ['READS_NOT_FROM_DEVICE', 'UNWRITTEN_BLOCKS', 'WRITES_NOT_DURABLE'];

/** The test did not fit its target, and ran with less than its own size. */
export const isReduced = ({ parameters, results }: ScorecardTest): boolean =>
  'reducedTo' in parameters ||
  results.some(({ diagnostics }) => diagnostics?.some(({ code }) => code === 'SIZE_REDUCED'));

const listSizes = ({ parameters }: ScorecardTest): string =>
  JSON.stringify(Object.entries(parameters).filter(([key]) => /^((\d+\.)?size|reducedTo)$/.test(key)));

/** Figures with these are wrong by an unknown amount, whatever the other side has. */
const INVALIDATING_WARNINGS = ['PROCESS_PAUSED', 'TIME_MISSING'];

/** Non-null if a side's figures are invalid or of a reduced size, or if only one side measured a cache or a hole. */
export function incomparableReason(baseline: ScorecardTest, candidate: ScorecardTest): string | null {
  const [before, after] = [listWarnings(baseline), listWarnings(candidate)];
  const invalidating = INVALIDATING_WARNINGS.find((one) => before.includes(one) || after.includes(one));
  if (invalidating) return `the ${after.includes(invalidating) ? 'candidate' : 'baseline'} warned of ${invalidating}`;
  if ((isReduced(baseline) || isReduced(candidate)) && listSizes(baseline) !== listSizes(candidate))
    return `the ${isReduced(candidate) ? 'candidate' : 'baseline'} ran at a reduced size (SIZE_REDUCED), and the sizes differ`;
  if ([baseline, candidate].some(({ results, diagnostics }) => results.length === 0 && !diagnostics)) return null;
  const code = CACHE_WARNINGS.find((one) => before.includes(one) !== after.includes(one));
  return code ? `only the ${before.includes(code) ? 'baseline' : 'candidate'} warned of ${code}` : null;
}

/** What a verdict on these tests does not say about the disk. */
export function listCaveats(pairs: readonly TestPair[]): string[] {
  const tests = pairs.flat();
  const codes = ['THROTTLED', 'CACHE_NOT_RULED_OUT'].filter((code) =>
    tests.some((test) => listWarnings(test).includes(code)),
  );
  return codes.length > 0 ? [`Runs warned of ${list(codes)}, so the figures may not be the disk's.`] : [];
}

/** For direct or synced I/O. Buffered reads are expected to come from the cache. */
function explainCacheWarning(diagnostics: readonly Diagnostic[], isDirect: boolean): string | undefined {
  const codes = isDirect ? CACHE_WARNINGS : ['WRITES_NOT_DURABLE'];
  const warning = diagnostics.find(({ code, severity }) => severity === 'warning' && codes.includes(code));
  return warning && `a run warned of ${warning.code}`;
}

function explainWorkloadNoDisk(
  { name, target, settings }: WorkloadResult,
  { diagnostics }: Result,
): string | undefined {
  if (!doesIo(settings.engine) || !(settings.direct || settings.sync)) return undefined;
  const memory = findMemory(target);
  if (memory) return `the target is memory (${memory})`;
  const own = diagnostics.filter(({ workload }) => workload === name);
  return explainCacheWarning(own, settings.direct);
}

/** Why a test that asked for direct or synced I/O measured no disk, if that is so. */
export function explainNoDisk(test: ScorecardTest): string | undefined {
  const { results, parameters } = test;
  const isDirect = parameters.direct === true;
  // An import has no runs, only iodyno-fio's warnings.
  if (results.length === 0 && (isDirect || parameters.sync || 'sync.call' in parameters))
    return explainCacheWarning(testDiagnostics(test), isDirect);
  const runs = results.flatMap((result): Result[] => result.hosts ?? [result]);
  // A saved result may have been trimmed to its diagnostics.
  const reasons = runs.flatMap((run) =>
    run.workloads?.map((one) => one.settings && one.target && explainWorkloadNoDisk(one, run)),
  );
  return reasons.find(Boolean);
}
