// The core's diagnostics for a fio job, and those that only this face has.
import { sumBy } from '../../util/lists.js';
import type { Pattern, SyncMode } from '../../model/options.js';
import type { Settings } from '../../model/result.js';
import { exactSize, plural } from '../../util/format.js';
import type { RegionState, JobReport } from '../../backend/operations.js';
import { buildResult } from '../../analysis/build.js';
import type { Measurement } from '../../analysis/measurement.js';
import { isMixed } from '../parse/modes.js';
import type { FioOptions } from '../parse/types.js';
import type { FioDiagnostic } from '../report/figures.js';
import { neverReadsBack } from '../compile/contents.js';
import type { Crew } from '../compile/crews.js';
import type { Ground } from '../compile/ground.js';
import { fillsFiles } from '../compile/growth.js';
import { blockSizeRange, movesData, hasSubmissionLatency } from '../compile/traits.js';
import { inFioTerms } from './terms.js';

/** The first file stands for all. Looking may flush it, so a buffered writer's is left alone. */
export async function examine({ job: { options }, clones }: Crew, { handles }: Ground): Promise<RegionState | null> {
  const { name = '', file, offset, size } = clones[0]!.spec.regions[0]!;
  if (file !== null || !movesData(options) || !(options.direct || fillsFiles(options))) return null;
  try {
    const found = await handles.open('locate', { path: name }, name);
    if (found.facts.kind !== 'file') return null;
    const opened = await handles.open('reopen', { file: found.file, writable: false, exclusive: false }, name);
    const examination = await handles.act('examine', { file: opened.file, offset, size, cache: !options.direct }, name);
    await handles.close([found.file, opened.file]);
    return options.invalidate ? { ...examination, cachedShare: 0 } : examination;
  } catch {
    // If it matters, the job fails in its turn, and says why.
    return null;
  }
}

function syncOf({ sync, fsync, fdatasync, end_fsync, fsync_on_close }: FioOptions): SyncMode | null {
  if (sync !== 'none') return sync === 'sync' ? 'O_SYNC' : 'O_DSYNC';
  if (fsync > 0 || fdatasync > 0) return { call: fsync > 0 ? 'fsync' : 'fdatasync', every: fsync || fdatasync };
  return end_fsync || fsync_on_close ? { call: 'fsync', every: 'end' } : null;
}

/** The nearest workload, in all that the diagnostics look at. */
function settingsOf({ job: { options }, clones }: Crew): Settings {
  const { spec } = clones[0]!;
  const isPaced = [...options.rate, ...options.rate_iops, options.thinktime, options.latency_target].some(Boolean);
  const isQueued = hasSubmissionLatency(options) || spec.engine === 'null';
  return {
    pattern: (isMixed(options) ? 'randrw' : options.rw.mode.replace('trimwrite', 'write')) as Pattern,
    blockSize: blockSizeRange(options).max,
    queueDepth: options.iodepth,
    jobs: options.numjobs,
    engine: isQueued && spec.engine !== 'calls' && spec.engine !== 'vectored' ? spec.engine : 'sync',
    engineReason: null,
    direct: options.direct,
    size: spec.regions[0]!.size,
    offset: spec.regions[0]!.offset,
    durationNs: spec.limits.durationNs ?? null,
    bytes: null,
    ios: null,
    background: false,
    warmupNs: options.ramp_time,
    layout: 'allocated',
    sharing: 'overlap',
    readPercent: isMixed(options) ? options.rwmixread : null,
    rate: isPaced ? { iops: null, bandwidth: null, arrival: 'even' } : null,
    sync: syncOf(options),
    distribution: null,
    data: null,
    verify: false,
    seed: spec.seed,
    cpus: options.cpus_allowed,
    tuning: { sqPoll: false, ioPoll: false, forceAsync: 0, ...spec.tuning, submitBatch: 'auto', fixedBuffers: 'auto' },
    features: [],
  };
}

function ownFindings(
  { job: { options }, clones }: Crew,
  reports: readonly JobReport[],
): Omit<FioDiagnostic, 'workload'>[] {
  const findings = clones
    .flatMap(({ growth }) => growth.filter(({ from, to }) => from > 0 && to > from))
    .slice(0, 1)
    .map(({ name, from, to }) => ({
      code: 'FILE_EXTENDED',
      severity: 'info' as FioDiagnostic['severity'],
      message: `${name} held ${exactSize(from)}, and the job needs ${exactSize(to)}. Those bytes were kept, and the rest was laid out after them.`,
    }));
  const warn = (message: string): number =>
    findings.push({ code: 'WRITES_NOT_VERIFIED', severity: 'warning', message });
  const unchecked = sumBy(reports, ({ details }) => details?.unverifiedWrites ?? 0);
  const verifies = options.verify !== 'none' && options.do_verify && Boolean(clones[0]?.spec.directions.write?.weight);
  if (verifies && neverReadsBack(options)) {
    warn('With time_based, the writing takes all the time and nothing is read back. Set verify_backlog.');
  } else if (unchecked > 0) {
    warn(`The job ended with ${plural(unchecked, 'write')} not read back. Give it longer, or set verify_backlog.`);
  }
  return findings;
}

export type Evidence = Pick<Measurement, 'timeline' | 'diskTraffic' | 'throttledNs' | 'hasIoAccounting'> & {
  reports: JobReport[];
  before: RegionState | null;
};

async function coreFindings(
  crew: Crew,
  ground: Ground,
  evidence: Evidence,
): Promise<Omit<FioDiagnostic, 'workload'>[]> {
  const { options, name } = crew.job;
  const { reports, before, ...surroundings } = evidence;
  if (!movesData(options) && options.ioengine !== 'null') return [];
  const planned = { name, settings: settingsOf(crew), fellBack: false, unusedKeys: [] };
  const { diagnostics } = await buildResult({
    ...surroundings,
    status: 'complete',
    startedAt: new Date(),
    system: ground.host.system,
    clock: null,
    workloads: [{ planned, target: crew.target, reports, before, readBack: null }],
  });
  return diagnostics.map(({ code, severity, message }) => ({
    code,
    severity,
    message: inFioTerms(message.replace('The sync engine', `The ${options.ioengine} engine`)),
  }));
}

/** `evidence` is null for a job that did not run. */
export async function diagnoseCrew(crew: Crew, ground: Ground, evidence: Evidence | null): Promise<FioDiagnostic[]> {
  const hasRun = evidence?.reports.some(({ window }) => window);
  const findings = [
    ...(evidence && hasRun ? await coreFindings(crew, ground, evidence) : []),
    ...ownFindings(crew, evidence?.reports ?? []),
  ];
  return findings.map((finding) => ({ ...finding, workload: crew.job.name }));
}
