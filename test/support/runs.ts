// Library runs that integration and timing tests share.
import { run } from '../../src/index.ts';
import { inChild, onFaultfs } from './children.ts';
import { scratchDir } from './files.ts';

export const runOnNull = (workload, options = {}) =>
  run({ workload: { pattern: 'randread', engine: 'null', ...workload }, ...options });

export const runOnScratch = (workload) =>
  run({ target: scratchDir(), workload: { size: '16m', ios: 2000, ...workload } });

/** Runs in a child process. The target defaults to the directory of the rig in `childOptions.wrap`. */
export const runInChild = (childOptions, runOptions) =>
  inChild(({ iodyno, env, input }) => iodyno.run({ target: env.RIG_DIR, ...input }), {
    ...childOptions,
    input: runOptions,
  });

/** The file is created in the backing directory, so that faultfs counts only the workload's I/O. */
export const runOnFaultfs = (faults, workload) =>
  onFaultfs(
    faults,
    ({ iodyno, fs, env, input }) => {
      fs.writeFileSync(`${env.RIG_BACKING}/file`, Buffer.alloc(8 << 20, 1));
      return iodyno.run({ target: { file: `${env.RIG_DIR}/file`, destroyData: true }, workload: input });
    },
    workload,
  );

/** Like runOnFaultfs, but takes run options, and returns the error if the run fails. */
export const attemptOnFaultfs = (faults, options) =>
  onFaultfs(
    faults,
    async ({ iodyno, fs, env, failure, input }) => {
      fs.writeFileSync(`${env.RIG_BACKING}/file`, Buffer.alloc(4 << 20, 1));
      const running = iodyno.start({ target: { file: `${env.RIG_DIR}/file`, destroyData: true }, ...input });
      const error = await failure(running.result);
      return error.code === 'did not fail' ? running.result : error;
    },
    options,
  );

/**
 * Hangs the 50th read, and ends the run by `method`: 'stop', 'abort' or 'ioTimeout'. The read is released only after
 * the run has returned. `threads` holds the number of job threads before and after the release.
 */
export async function endDuringHungRead(engine, method) {
  const { value } = await onFaultfs(
    { HANG_AT: 50 },
    async ({ iodyno, fs, env, sleep, failure, input }) => {
      fs.writeFileSync(`${env.RIG_BACKING}/file`, Buffer.alloc(4 << 20, 1));
      const isJobThread = (id) => {
        try {
          return fs.readFileSync(`/proc/self/task/${id}/comm`, 'utf8') === 'iodyno-job\n';
        } catch {
          return false; // The thread has just exited.
        }
      };
      const countJobThreads = () => fs.readdirSync('/proc/self/task').filter(isJobThread).length;
      const controller = new AbortController();
      const running = iodyno.start({
        target: `${env.RIG_DIR}/file`,
        workload: { pattern: 'read', blockSize: '4k', engine: input.engine, duration: '1h' },
        signal: controller.signal,
        ioTimeout: input.method === 'ioTimeout' ? '500ms' : undefined,
      });
      for await (const { outstandingNs } of running) if (outstandingNs > 100e6) break;
      const since = performance.now();
      if (input.method === 'abort') controller.abort();
      const outcome = input.method === 'stop' ? { result: await running.stop() } : await failure(running.result);
      const tookMs = performance.now() - since;
      const threadsWhileHung = countJobThreads();
      process.kill(Number(env.RIG_PID), 'SIGTERM');
      for (let polls = 0; polls < 500 && countJobThreads() > 0; polls++) await sleep(20);
      return { ...outcome, tookMs, threads: [threadsWhileHung, countJobThreads()] };
    },
    { engine, method },
  );
  return value;
}

/** Hangs the third write of the layout, and stops the run. The write is released only after stop() has returned. */
export async function stopDuringHungLayout() {
  const { value } = await onFaultfs({ HANG_AT: 3 }, async ({ iodyno, env }) => {
    const running = iodyno.start({ target: env.RIG_DIR, workload: { pattern: 'read', size: '16m' } });
    for await (const { outstandingNs } of running) if (outstandingNs > 100e6) break;
    const since = performance.now();
    const { status, read } = await running.stop();
    const tookMs = performance.now() - since;
    process.kill(Number(env.RIG_PID), 'SIGTERM');
    return { status, read, tookMs };
  });
  return value;
}
