// Runs an invocation's jobs, and prints what fio would, when it would.
import { openSync } from 'node:fs';
import { isatty } from 'node:tty';
import { every } from '../util/timers.js';
import { IodynoError } from '../model/errors.js';
import type { FioInvocation } from '../fio/parse/types.js';
import { formatHeader } from '../fio/report/header.js';
import { formatReport } from '../fio/report/report.js';
import { StatusLine } from '../fio/report/status-line.js';
import { onPath } from '../fio/compile/file-calls.js';
import { guardSideFiles } from '../fio/compile/side-files.js';
import { BANDWIDTH_LOG_PERIOD_MS, startBandwidthLogs } from '../fio/run/bandwidth-log.js';
import { FioRun } from '../fio/run/fio-run.js';
import { inFioTerms } from '../fio/run/terms.js';
import { printable } from '../util/printable.js';
import { withHandles } from '../exec/session.js';
import { RunController } from '../exec/run-controller.js';
import { complain, print, STDOUT } from './fio-output.js';

const INTERRUPTED = 128;
/** An exit status wraps at 256, and must not come out as success or as an interruption. */
const MOST_FAILURES_COUNTED = 127;

type Write = (text: string) => void;

function openOutput(path: string | null): Write {
  if (path === null) return print;
  const fd = onPath('create', path, () => openSync(path, 'w'));
  return (text) => print(text, fd, path);
}

/** Resolves once `over` has fired. */
async function reportMeanwhile(run: FioRun, invocation: FioInvocation, write: Write, over: AbortSignal): Promise<void> {
  const { flags } = invocation;
  const report = (): void => write(formatReport(run.figures(), invocation));
  process.on('SIGUSR1', () => over.aborted || report());
  const tickers = flags.statusIntervalNs ? [every(flags.statusIntervalNs / 1e6, over, report)] : [];
  if (flags.bandwidthLog) {
    const log = startBandwidthLogs();
    tickers.push(every(BANDWIDTH_LOG_PERIOD_MS, over, () => log(run.status())));
  }
  const isForPeople = flags.output !== null || flags.formats.every((format) => format === 'normal');
  let hasLine = false;
  if (isForPeople && (flags.eta === 'always' || (flags.eta === 'auto' && isatty(STDOUT)))) {
    const line = new StatusLine(flags.etaNewlineNs);
    const show = (): void => {
      hasLine = true;
      print(line.next(run.status()));
    };
    tickers.push(every(flags.etaIntervalNs / 1e6, over, show));
  }
  await Promise.all(tickers);
  if (hasLine && flags.output !== null) print('\n');
}

async function measure(run: FioRun, invocation: FioInvocation, write: Write, controller: RunController): Promise<void> {
  const over = new AbortController();
  const going = run.go().finally(() => over.abort());
  try {
    await reportMeanwhile(run, invocation, write, over.signal);
  } catch (error) {
    controller.stop();
    throw error;
  } finally {
    await going;
  }
}

/** Gives the way to ask whether one has come. */
function stopOnSignals(controller: RunController): () => boolean {
  let isInterrupted = false;
  const interrupt = (): void => {
    // A second signal of either kind ends the process at once, even if an I/O hangs.
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
    isInterrupted = true;
    controller.stop();
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  const hangUp = (): void => {
    interrupt();
    // Node aborts at a plain exit if its terminal has gone.
    process.once('exit', () => process.off('SIGHUP', hangUp).kill(process.pid, 'SIGHUP'));
  };
  // Node forgets that nohup had SIGHUP ignored. What still shows is that nohup leaves no stream on the terminal.
  process.on('SIGHUP', [0, 1, 2].some((fd) => isatty(fd)) ? hangUp : (): void => {});
  return () => isInterrupted;
}

/** Gives the exit code. */
export async function runJobs(invocation: FioInvocation): Promise<number> {
  const { flags, jobs } = invocation;
  if (flags.idleProf === 'calibrate') {
    const problem = "--idle-prof=calibrate has nothing to show: idleness comes from the kernel's accounts";
    throw new IodynoError('INVALID_OPTION', problem, 'Give system or percpu');
  }
  guardSideFiles(invocation);
  const write = openOutput(flags.output);
  const narrate: Write = flags.formats.includes('normal') ? write : (): void => {};
  const controller = new RunController({ signal: null, interval: 1e9, ioTimeout: null, onProgress: null });
  const isInterrupted = stopOnSignals(controller);

  narrate(formatHeader(jobs));
  return withHandles(controller, async (handles) => {
    const run = await FioRun.plan(invocation, handles, controller, (line) => narrate(`${printable(line)}\n`));
    await run.layOut();
    await measure(run, invocation, write, controller);
    const figures = run.figures();
    const errors = run.errors();
    new Set(errors.map(({ job, error }) => `${job}: ${inFioTerms(error.message)}`)).forEach(complain);
    write(formatReport({ ...figures, diagnostics: await run.diagnostics() }, invocation));
    const failures = errors.filter(({ isForgiven }) => !isForgiven).length;
    return isInterrupted() ? INTERRUPTED : Math.min(failures, MOST_FAILURES_COUNTED);
  });
}
