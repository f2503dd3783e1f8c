// A launcher says which programs start the workers, and which host each line of their output is from. To add one, write
// a file like ssh.ts, and name it in via.ts.

export interface ViaRequest {
  hosts: string[];
  nodes: number | null;
  sshConfig: string | null;
  srunOptions: string[] | null;
  /** Starts a worker, when a host's shell runs it. */
  command: string;
  /** In nanoseconds. */
  hostTimeout: number;
  parallel: number;
  onNotice: (message: string) => unknown;
}

/** What a launcher tells the coordinator. */
export interface Roster {
  /** Called once: these hosts' workers are being started now, so their time to answer is running. */
  expect(hosts: readonly string[]): void;
  /** A line that a host printed: a message of its worker's, or anything else. Null is the launcher itself. */
  hear(host: string | null, line: string): void;
  /** A worker has ended, though the program goes on for others. */
  lose(host: string, how: string): void;
  /** A command of plain words that undoes what the program may leave, if it fails or has to be ended by force. */
  cancelWith(argv: readonly string[]): void;
  /** The program cannot go on without these hosts, so another is to start the rest, if there are any. */
  startOver(successor: Launch | null, unreachable: ReadonlyMap<string, string>): void;
}

/** One program. What is written to its standard input has to reach every worker that it starts. */
export interface Launch {
  argv: [program: string, ...args: string[]];
  env: NodeJS.ProcessEnv;
  /** Called as the program starts. It gives the reader of its standard output and error. */
  attach(roster: Roster): (line: string) => void;
}

export interface Launcher {
  /** The options that mean nothing to other launchers. */
  ownKeys: readonly ('nodes' | 'sshConfig' | 'srunOptions')[];
  /** What to do if its program is not installed. */
  installing: string;
  /** What to try when a host never answers. */
  advice: string;
  launches(via: ViaRequest): Launch[];
}
