/** `main` returns the exit code. */
type CommandModule = { main: (args: string[]) => Promise<number> };

/** One file per command, loaded on demand. */
export const COMMANDS: Readonly<Record<string, { summary: string; load: () => Promise<CommandModule> }>> = {
  run: { summary: 'run one workload', load: () => import('./run.js') },
  engines: { summary: 'compare the I/O engines, by queue depth', load: () => import('./engines.js') },
  sweep: { summary: 'repeat a workload over several settings, and find the knee', load: () => import('./sweep.js') },
  check: { summary: 'pass or fail a disk against limits, within a time budget', load: () => import('./check.js') },
  monitor: { summary: 'probe a disk until stopped, and serve its metrics', load: () => import('./monitor.js') },
  compare: { summary: 'say whether one saved report is worse than another', load: () => import('./compare.js') },
  suite: { summary: 'run a standard benchmark, or one of your own', load: () => import('./suite.js') },
  report: { summary: 'show saved and published results side by side', load: () => import('./report.js') },
  info: { summary: 'describe the machine, its engines and a target', load: () => import('./info.js') },
  verify: { summary: 'check what an earlier run wrote with --verify', load: () => import('./verify.js') },
  fio: { summary: "take fio's arguments and job files, and print its output", load: () => import('./fio.js') },
  worker: { summary: 'serve one host of a cluster run (--via starts it)', load: () => import('./worker.js') },
};
