// Runs with a stall or a pause of known length.
import { inChild, onFaultfs } from './children.ts';

/** The 20th I/O stalls. With I/Os of 1 ms, that is early in the warm-up, so about 600 ms of the stall are in the measured time. */
export const EARLY_STALL = { DELAY_US: 1000, STALL_AT: 20, STALL_US: 900_000 };
export const WARMED_READS = { pattern: 'randread', warmup: '300ms', duration: '900ms' };

/** Calls `run` or `check` on a file of faultfs. */
export async function callOnFaultfs(faults, call, options) {
  const { value } = await onFaultfs(
    faults,
    ({ iodyno, fs, env, input }) => {
      fs.writeFileSync(`${env.RIG_BACKING}/file`, Buffer.alloc(4 << 20, 1));
      return iodyno[input.call]({ target: { file: `${env.RIG_DIR}/file`, destroyData: true }, ...input.options });
    },
    { call, options },
  );
  return value;
}

export const stopFor = (seconds) => `kill -STOP $PPID; sleep ${seconds}; kill -CONT $PPID`;

/** Calls `run` or `check` in a child, which runs `script` and waits for it at the first progress event of `phase`. */
export const interrupt = (script, call, options, { phase = 'measure', ...childOptions } = {}) =>
  inChild(
    ({ iodyno, sh, env, input }) => {
      let hasRun = false;
      const onProgress = (progress) => {
        if (hasRun || progress.phase !== input.phase) return;
        hasRun = true;
        sh(input.script);
      };
      return iodyno[input.call]({ target: env.RIG_DIR, ...input.options, onProgress });
    },
    { ...childOptions, input: { script, call, options, phase } },
  );
