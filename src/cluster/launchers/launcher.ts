// A launcher gives the commands that start the workers, and says which host each line of their output is from. To add
// one, write a file like ssh.ts, and list it in via.ts.

export interface ViaRequest {
  hosts: string[];
  nodes: number | null;
  sshConfig: string | null;
  srunOptions: string[] | null;
  /** The shell command that starts a worker on a host. */
  command: string;
  /** In nanoseconds. */
  hostTimeout: number;
  parallel: number;
  onNotice: (message: string) => unknown;
}

/** What a launcher reports to the coordinator. */
export interface LauncherEvents {
  /** Called once, when the workers of these hosts are being started. Their start-up timeout begins. */
  onHosts(hosts: readonly string[]): void;
  /** A line that a host printed, whether or not it is a protocol message. A null host is the launcher itself. */
  onLine(host: string | null, line: string): void;
  /** One worker has ended, and the launcher's process goes on for the others. */
  onWorkerExit(host: string, reason: string): void;
  /** The command that cleans up if the launcher's process fails or is killed. No argument may contain a space. */
  onCancelCommand(argv: readonly string[]): void;
  /** The process cannot continue without the hosts in `reasons`. `retry` starts the remaining hosts, if any. */
  onUnreachable(retry: Launch | null, reasons: ReadonlyMap<string, string>): void;
}

/** One process to start. Its standard input must reach every worker that it starts. */
export interface Launch {
  argv: [program: string, ...args: string[]];
  env: NodeJS.ProcessEnv;
  /** Called as the process starts. Returns the handler for the lines of its standard output and error. */
  attach(events: LauncherEvents): (line: string) => void;
}

export interface Launcher {
  /** The keys of `via` that only this launcher accepts. */
  ownKeys: readonly ('nodes' | 'sshConfig' | 'srunOptions')[];
  /** The remedy if the launcher's program is not installed. */
  installRemedy: string;
  /** The remedy if a host never responds. */
  unreachableRemedy: string;
  launches(via: ViaRequest): Launch[];
}
