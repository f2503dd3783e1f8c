// The observers that write fio's logs and verify state, and that sample each clone's rates for the report.
import type { TimeWindow } from '../../analysis/windows.js';
import type { Moments } from '../../backend/operations.js';
import type { Observer } from '../../exec/execute.js';
import { observeWindows, type WindowListener } from '../../exec/observers/windows.js';
import { DIRECTIONS } from '../../model/result.js';
import { pathFrom } from '../../util/paths.js';
import { every } from '../../util/timers.js';
import type { CompiledJob } from '../compile/compile.js';
import { BANDWIDTH_LOGS } from '../compile/job-paths.js';
import { windowLengths } from '../compile/logs.js';
import { encodeVerifyState } from '../compile/verify-state.js';
import { readClockMs } from '../compile/clocks.js';
import type { CloneSamples } from './clone-figures.js';
import type { FileWriter } from './file-writer.js';
import type { RunStatus } from './status-line.js';
import { toStatus } from './status.js';
import { WindowLogs } from './window-logs.js';

const BANDWIDTH_LOG_PERIOD_MS = 250;

function addSample(moments: Moments | undefined, value: number): Moments {
  const { count = 0, min = value, max = value, sum = 0, sumOfSquares = 0 } = moments ?? {};
  return {
    count: count + 1,
    min: Math.min(min, value),
    max: Math.max(max, value),
    sum: sum + value,
    sumOfSquares: sumOfSquares + value ** 2,
  };
}

function listenToClone(
  { job: { options }, clones }: CompiledJob,
  clone: number,
  samples: CloneSamples,
  pending: Map<string, string>,
): WindowListener[] {
  const paths = clones[clone]!.logs;
  const logs = new WindowLogs(paths, options, pending);
  const lengths = windowLengths(options, paths);
  const sampleRate = (rate: 'bandwidth' | 'iops', window: TimeWindow): void => {
    for (const [index, direction] of DIRECTIONS.entries()) {
      const summary = window.summary(direction);
      if (!summary || !window.isFull) continue;
      const value = Math.floor(((rate === 'iops' ? summary.count : summary.bytes / 1024) * 1e9) / window.lengthNs);
      samples[rate][direction] = addSample(samples[rate][direction], value);
      logs.rate(rate, window, index, value);
    }
  };
  return [
    { lengthNs: lengths.bandwidth, onWindow: (window) => sampleRate('bandwidth', window) },
    { lengthNs: lengths.iops, onWindow: (window) => sampleRate('iops', window) },
    { lengthNs: lengths.latency, onWindow: (window) => logs.latencies(window) },
    { lengthNs: lengths.histogram, onWindow: (window) => logs.histogram(window) },
  ];
}

/** `samples` gets an entry for each clone that starts, at the clone's index over all jobs. */
export function observeLogs(jobs: readonly CompiledJob[], writer: FileWriter, samples: CloneSamples[]): Observer[] {
  const pending = new Map<string, string>();
  const windows = observeWindows(({ index }, clone) => {
    const compiled = jobs[index]!;
    const own = { originMs: readClockMs(compiled.job.options.job_start_clock_id), bandwidth: {}, iops: {} };
    samples[compiled.firstIndex + clone] = own;
    return listenToClone(compiled, clone, own, pending);
  });
  const files: Observer = {
    async beforeGroup({ index }) {
      const { job, clones } = jobs[index]!;
      // A log that jobs share grows from run to run, as fio's does.
      for (const path of new Set(clones.flatMap(({ logs }) => Object.values(logs))))
        await writer.create(path, '', !job.options.per_job_logs);
    },
    onSample() {
      const appends = [...pending].map(([path, text]) => writer.append(path, text));
      pending.clear();
      return Promise.all(appends);
    },
    async afterGroup(run) {
      const { job, clones, firstIndex } = jobs[run.index]!;
      await writer.drain();
      for (const [clone, { window, details }] of run.reports().entries()) {
        const { statePath } = clones[clone]!;
        if (statePath && window)
          await writer.create(
            statePath,
            encodeVerifyState(job.name, firstIndex + clone, job.options.iodepth, details!.writes),
          );
      }
    },
  };
  return [windows, files];
}

/** --bandwidth-log: the rate of all jobs together, for each direction. */
export function observeBandwidth(jobs: readonly CompiledJob[], writer: FileWriter, cwd: string): Observer {
  const paths = BANDWIDTH_LOGS.map((name) => pathFrom(cwd, name));
  return {
    async during(execution, ended) {
      await Promise.all(paths.map((path) => writer.create(path)));
      let last: RunStatus | undefined;
      await every(BANDWIDTH_LOG_PERIOD_MS, ended, async () => {
        const before = last;
        const now = (last = toStatus(
          execution.record(),
          jobs.map(({ job }) => job),
        ));
        const seconds = (now.elapsedNs - (before?.elapsedNs ?? 0)) / 1e9;
        for (const [index, direction] of DIRECTIONS.entries()) {
          const bytes = Math.max(0, now.transferred[direction].bytes - (before?.transferred[direction].bytes ?? 0));
          await writer.append(
            paths[index]!,
            `${Math.floor(now.elapsedNs / 1e6)}, ${Math.floor(bytes / 1024 / seconds)}, ${index}, 0, 0\n`,
          );
        }
      });
    },
  };
}
