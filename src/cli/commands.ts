export interface CommandModule {
  /** Gives the exit code. */
  main: (args: string[]) => Promise<number>;
}

/** One file a command, loaded on demand. */
export const COMMANDS: Readonly<Record<string, { summary: string; load: () => Promise<CommandModule> }>> = {
  run: { summary: 'run one workload', load: () => import('./run.js') },
  info: { summary: 'describe the machine, its engines and a target', load: () => import('./info.js') },
  verify: { summary: 'check what an earlier run wrote with --verify', load: () => import('./verify.js') },
};
