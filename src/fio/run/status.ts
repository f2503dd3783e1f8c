// How far a run has come.
import { sum } from '../../util/lists.js';
import { DIRECTIONS } from '../../model/result.js';
import type { JobReport } from '../../backend/operations.js';
import { windowNs, sumDirections } from '../../analysis/totals.js';
import type { Phase, RunStatus } from '../report/status-line.js';
import type { CrewRun } from './crew-run.js';

function phaseOf({ state }: CrewRun, report: JobReport | undefined): Phase {
  if (report?.failure) return 'failed';
  if (state !== 'running' || !report) return state === 'running' ? 'preparing' : state;
  if (report.details?.finished) return 'done';
  if (!report.window) return 'ramping';
  return report.details?.verifyReads && report.latency.write ? 'verifying' : 'running';
}

/** Null while it cannot be told. */
function leftOf({ crew: { job, clones }, state }: CrewRun, [report]: JobReport[]): number | null {
  const { options } = job;
  if (state === 'done') return 0;
  const limitNs = (options.runtime || Infinity) + (report?.window ? -windowNs(report) : options.ramp_time);
  const moved = report ? sumDirections(report, 'bytes') : 0;
  const amount = (clones[0]?.amount ?? 0) * Math.max(options.loops, 1);
  const atThisPaceNs = report && moved > 0 && !options.time_based ? windowNs(report) * (amount / moved - 1) : Infinity;
  const leftNs = Math.max(0, Math.min(limitNs, atThisPaceNs));
  return leftNs === Infinity ? null : leftNs;
}

export function statusOf(runs: readonly CrewRun[], elapsedNs: number): RunStatus {
  const moved = { read: { bytes: 0, ios: 0 }, write: { bytes: 0, ios: 0 }, trim: { bytes: 0, ios: 0 } };
  const clones: RunStatus['clones'][number][] = [];
  const leftInEachWave: number[] = [];
  for (const run of runs) {
    const { job } = run.crew;
    const reports = run.reports();
    if (job.options.stonewall || leftInEachWave.length === 0) leftInEachWave.push(0);
    leftInEachWave.push(Math.max(leftInEachWave.pop()!, leftOf(run, reports) ?? NaN));
    for (const [i, { spec }] of run.crew.clones.entries()) {
      const phase = phaseOf(run, reports[i]);
      const isOpen = ['ramping', 'running', 'verifying'].includes(phase);
      clones.push({ job, phase, openFiles: isOpen ? (spec.files?.maxOpen ?? 1) : 0 });
      for (const direction of DIRECTIONS) {
        moved[direction].bytes += reports[i]?.latency[direction]?.bytes ?? 0;
        moved[direction].ios += reports[i]?.latency[direction]?.count ?? 0;
      }
    }
  }
  const remainingNs = sum(leftInEachWave);
  return { elapsedNs, remainingNs: Number.isNaN(remainingNs) ? null : remainingNs, clones, transferred: moved };
}
