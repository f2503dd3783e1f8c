// The workers of a run: started, kept in touch with, and sent away.
import { IodynoError } from '../contract/errors.js';
import { nextTurn } from '../native/gently.js';
import { Halted } from '../run/chores.js';
import type { Launch, Launcher, Roster, ViaRequest } from './launchers/launcher.js';
import { isInstalled, Program } from './launchers/program.js';
import { LastWords, Peer } from './peer.js';
import { type Answer, type Calls, nowNs, type Order } from './protocol.js';
import { encode } from './wire.js';

const MOST_CLOCK_READINGS = 8;
const LONGEST_CLOCK_READING_NS = 200e6;
const LEAST_NOTICE_NS = 20e6;

/** A program, and the workers that read its input. */
interface Link {
  program: Program;
  peers: Map<string, Peer>;
}

export class Fleet {
  /** In the launcher's order, lost ones too. */
  readonly peers: Peer[] = [];
  readonly #links: Link[] = [];
  readonly #launcher: Launcher;
  readonly #via: ViaRequest;
  readonly #halt: AbortSignal;
  #heartbeat: NodeJS.Timeout | undefined;
  #isClosing = false;

  constructor(launcher: Launcher, via: ViaRequest, halt: AbortSignal) {
    const onNotice = (message: string): void => {
      // A notice is a courtesy, so a listener that fails at it is no reason to lose the run.
      if (!this.#isClosing) (async () => via.onNotice(message))().catch(() => {});
    };
    this.#launcher = launcher;
    this.#via = { ...via, onNotice };
    this.#halt = halt;
  }

  /** Resolves when each host has said hello or is lost. */
  async start(): Promise<void> {
    const { hostTimeout, parallel } = this.#via;
    const waiting = this.#launcher.launches(this.#via);
    const [program] = waiting[0]!.argv;
    if (!isInstalled(program))
      throw new IodynoError('PROGRAM_MISSING', `${program} is not on the PATH`, this.#launcher.installing);
    const beatNs = Math.min(hostTimeout / 5, 1e9);
    this.#heartbeat = setInterval(() => {
      for (const peer of this.peers) peer.beat(beatNs, hostTimeout);
      this.#ping();
    }, beatNs / 1e6);
    this.#halt.addEventListener('abort', this.#stop);

    const lane = async (): Promise<void> => {
      while (waiting.length > 0 && !this.#halt.aborted && !this.#isClosing) await this.#launch(waiting.shift()!);
    };
    const lanes: Promise<void>[] = [];
    while (lanes.length < parallel && waiting.length > 0 && !this.#halt.aborted) {
      lanes.push(lane());
      // Starting a program holds the event loop for some milliseconds.
      await nextTurn();
    }
    await new Promise<unknown>((resolve, reject) => {
      if (this.#halt.aborted) resolve(null);
      this.#halt.addEventListener('abort', resolve, { once: true });
      Promise.all(lanes).then(resolve, reject);
    });
    if (this.#halt.aborted) throw new Halted();
  }

  /** One answer for each of `peers`. A host that is lost answers with why. */
  call<Name extends keyof Calls>(
    peers: readonly Peer[],
    name: Name,
    all: Calls[Name]['all'],
    own: (peer: Peer) => Calls[Name]['own'],
  ): Promise<Answer<Calls[Name]['answer']>[]> {
    const answers = peers.map(async (peer) => (await peer.next('answer')) ?? { trouble: peer.trouble! });
    this.#tell(peers, own, (each) => ({ type: 'call', name, all, each }));
    return Promise.all(answers) as Promise<Answer<Calls[Name]['answer']>[]>;
  }

  /** Gives workers that are armed one moment to start at, each on its own clock. */
  async go(peers: readonly Peer[]): Promise<void> {
    const untilNs = nowNs() + LONGEST_CLOCK_READING_NS;
    let slowestNs = 0;
    for (let i = 0; i < 2 || (i < MOST_CLOCK_READINGS && nowNs() < untilNs); i++) {
      const sentNs = nowNs();
      const trips = peers.map(async (peer) => ((await peer.nextPong()) ? nowNs() - sentNs : 0));
      this.#ping();
      slowestNs = Math.max(0, ...(await Promise.all(trips)));
    }
    const atNs = nowNs() + LEAST_NOTICE_NS + 2 * slowestNs;
    this.#tell(
      peers,
      ({ clock }) => Math.round(atNs + clock.offsetNs),
      (each) => ({ type: 'go', each }),
    );
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    clearInterval(this.#heartbeat);
    this.#halt.removeEventListener('abort', this.#stop);
    await Promise.all(this.#links.map((link) => link.program.close(isListening(link))));
  }

  readonly #stop = (): void => {
    for (const { program } of this.#links) program.write(encode({ type: 'stop' } satisfies Order));
  };

  #ping(): void {
    for (const link of this.#links.filter(isListening))
      link.program.write(encode({ type: 'ping', sentNs: nowNs(), patienceNs: this.#via.hostTimeout } satisfies Order));
  }

  #tell<Own>(peers: readonly Peer[], own: (peer: Peer) => Own, order: (each: Record<string, Own>) => Order): void {
    const meant = new Set(peers);
    for (const link of this.#links) {
      const readers = [...link.peers.values()].filter((peer) => meant.has(peer) && peer.isListening);
      if (readers.length > 0)
        link.program.write(encode(order(Object.fromEntries(readers.map((peer) => [peer.id!, own(peer)])))));
    }
  }

  async #launch(launch: Launch): Promise<void> {
    const peers = new Map<string, Peer>();
    const greetings: Promise<unknown>[] = [];
    const lastWords = new LastWords();
    let onExpected = (): void => {};
    const expected = new Promise<null>((resolve) => (onExpected = () => resolve(null)));
    const roster: Roster = {
      expect: (hosts) => {
        for (const name of hosts.filter((host) => !peers.has(host))) {
          const peer: Peer = new Peer(name, this.#launcher.advice, () => this.#dismiss(peer, link));
          peers.set(name, peer);
          this.peers.push(peer);
          greetings.push(peer.next('hello'));
        }
        onExpected();
      },
      hear: (host, line) => (host === null ? lastWords.add(line) : peers.get(host)?.hear(line)),
      // Its last words may be on another stream, just behind this news.
      lose: (host, how) => void setTimeout(() => peers.get(host)?.ended(how), 100).unref(),
    };
    const link: Link = { program: new Program(launch, launch.attach(roster)), peers };
    this.#links.push(link);
    const ended = link.program.ended.then((how) => {
      for (const peer of peers.values()) peer.ended(how + lastWords.quoted());
      return how + lastWords.quoted();
    });
    // No time limit: a scheduler may keep us in its queue for hours.
    const how = await Promise.race([expected, ended]);
    if (how !== null && !this.#isClosing)
      throw new IodynoError('HOST_FAILED', `No host was started: ${how}`, this.#launcher.advice);
    for (const greeting of greetings) await greeting;
  }

  /** A host that is given up on may yet be working, and must not load the storage behind the others' backs. */
  #dismiss(peer: Peer, link: Link): void {
    this.#via.onNotice(`${peer.name}: ${peer.trouble!.message}`);
    if (peer.id !== null) link.program.write(encode({ type: 'leave', each: { [peer.id]: null } } satisfies Order));
    if (!this.#isClosing && [...link.peers.values()].every(({ trouble }) => trouble)) void link.program.close(false);
  }
}

function isListening({ peers }: Link): boolean {
  return [...peers.values()].some((peer) => peer.isListening);
}
