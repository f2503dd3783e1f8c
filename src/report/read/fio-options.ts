// Derives a test's id and parameters from the options that fio echoes in its JSON, with the parser of job files.
import type { TestName } from '../../analysis/scorecard/app-tests.js';
import { flattenParameters } from '../../analysis/scorecard/parameters.js';
import { listSyncs, mapDistribution, mapEngine, mapExtent, mapMixAndRate } from '../../fio/parse/as-workload.js';
import { mapPattern, type Mapper, NoEquivalentError } from '../../fio/parse/as-workload.js';
import { modeDirections, writes } from '../../fio/parse/modes.js';
import { applyRules } from '../../fio/parse/rules.js';
import { parseLeniently } from '../../fio/parse/scope.js';
import type { FioOptions, OptionName } from '../../fio/parse/types.js';
import type { Workload } from '../../model/options.js';
import { inSeconds } from '../../workload/options.js';
import { blockTest, slug } from './imported.js';

/** By canonical name, with the values as typed. */
export type EchoedOptions = Readonly<Record<string, string | undefined>>;

/** The options that become parameters. All others are skipped, so an unknown one cannot fail an import. */
const IMPORTED = new Set(
  (
    'kb_base rw bs ioengine iodepth direct buffered size filename runtime ramp_time rwmixread rwmixwrite rate ' +
    'rate_iops rate_process sync fsync fdatasync end_fsync random_distribution zero_buffers verify'
  ).split(' '),
);

/** Null if an option that the test's id needs cannot be parsed. */
function parseEchoed(echoed: EchoedOptions, numjobs: number): { options: FioOptions; invalid: OptionName[] } | null {
  // kb_base goes first, because it changes the meaning of the sizes.
  const typed = Object.entries({ kb_base: '1024', ...echoed }).filter(([name]) => IMPORTED.has(name));
  const { scope, invalid } = parseLeniently(typed as [OptionName, string][]);
  if (invalid.some((name) => name === 'rw' || name === 'bs' || name === 'iodepth')) return null;
  // fio ran the job, so a broken rule is no reason to refuse its results.
  return { options: applyRules({ ...scope.options, numjobs }, scope.given, { refuse() {}, warn() {} }), invalid };
}

/** Null if a workload cannot express the options. */
function tryMap(map: Mapper, options: FioOptions): Partial<Workload> | null {
  try {
    return map(options, {});
  } catch (error) {
    if (error instanceof NoEquivalentError) return null;
    throw error;
  }
}

/** For a job whose access pattern is unknown or has no id. The test matches only fio jobs of the same name. */
export const namedOnly = (name: string): TestName => ({ id: `fio-job-${slug(name)}`, title: name, parameters: {} });

/** The directions that `rw` names. Empty if it is not a workload's pattern. */
export function echoedDirections(echoed: EchoedOptions | null): readonly string[] {
  const parsed = echoed && parseEchoed({ rw: echoed.rw ?? 'read' }, 1);
  return parsed && tryMap(mapPattern, parsed.options) ? modeDirections(parsed.options) : [];
}

/** `done` lists the directions in which the job did I/O. A group's entry echoes only one job's options, so they may differ. */
export function fioTestName(
  name: string,
  echoed: EchoedOptions | null,
  jobs: number,
  done: readonly string[],
): TestName {
  const parsed = echoed && parseEchoed(echoed, jobs);
  if (!parsed) return namedOnly(name);
  const { options, invalid } = parsed;
  const pattern = tryMap(mapPattern, options)?.pattern;
  const verifies = writes(options) && options.verify !== 'none' && options.verify !== 'null';
  const expected = [...modeDirections(options), 'mixed', ...(verifies ? ['read'] : [])];
  const isIrregular =
    new Set(options.bs).size > 1 || (echoed.bsrange ?? echoed.bssplit ?? echoed.read_iolog ?? echoed.percentage_random);
  if (!pattern || isIrregular || done.some((direction) => !expected.includes(direction))) return namedOnly(name);

  // What a workload cannot express is kept as it was typed.
  const engine = invalid.includes('ioengine') ? null : tryMap(mapEngine, options);
  const { size } = mapExtent(options, {});
  const mixAndRate = tryMap(mapMixAndRate, options) ?? {
    readPercent: options.rwmixread,
    rate: {
      iops: echoed.rate_iops,
      bandwidth: echoed.rate,
      arrival: options.rate_process === 'poisson' ? 'poisson' : 'even',
    },
  };
  const parameters = flattenParameters({
    engine: engine?.engine ?? echoed.ioengine,
    direct: options.direct,
    size: typeof size === 'number' ? size : null,
    duration: inSeconds(options.runtime),
    warmup: inSeconds(options.ramp_time),
    readPercent: mixAndRate.readPercent,
    rate: mixAndRate.rate,
    sync: listSyncs(options)[0]?.sync,
    ...(tryMap(mapDistribution, options) ?? { distribution: echoed.random_distribution }),
    data: options.zero_buffers ? 'zeros' : null,
    verify: verifies || null,
  });
  const queueDepth = engine?.queueDepth ?? options.iodepth;
  const test = blockTest({ pattern, blockSize: options.bs[0], queueDepth, jobs }, parameters);
  return { ...test, title: `${name}: ${test.title}` };
}
