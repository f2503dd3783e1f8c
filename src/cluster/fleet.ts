// The workers of a run: started, kept in touch with, and sent away.
import { yieldToEventLoop } from '../util/event-loop.js';
import { IodynoError } from '../model/errors.js';
import { RunStopped } from '../exec/setup.js';
import { hostsFailed } from './failures.js';
import type { Launch, Launcher, ViaRequest } from './launchers/launcher.js';
import { isInstalled } from './launchers/program.js';
import { Link } from './link.js';
import type { Peer } from './peer.js';
import { type Answer, type Calls, nowNs, type Order } from './protocol.js';

const MOST_CLOCK_READINGS = 8;
const LONGEST_CLOCK_READING_NS = 200e6;
const LEAST_NOTICE_NS = 20e6;

export class Fleet {
  readonly #links: Link[] = [];
  readonly #launcher: Launcher;
  readonly #via: ViaRequest;
  readonly #waiting: Launch[];
  #heartbeat: NodeJS.Timeout | undefined;
  #started: Promise<void> | undefined;
  #isEnding = false;

  /** It starts nothing yet. */
  constructor(launcher: Launcher, via: ViaRequest) {
    const onNotice = (message: string): void => {
      // A notice is a courtesy, so a listener that fails at it is no reason to lose the run.
      if (!this.#isEnding) (async () => via.onNotice(message))().catch(() => {});
    };
    this.#launcher = launcher;
    this.#via = { ...via, onNotice };
    this.#waiting = launcher.launches(this.#via);
    const [program] = this.#waiting[0]!.argv;
    if (!isInstalled(program))
      throw new IodynoError('PROGRAM_MISSING', `${program} is not on the PATH`, launcher.installing);
  }

  /** In the launcher's order, lost ones too. */
  get peers(): Peer[] {
    return this.#links.flatMap(({ peers }) => peers);
  }

  /** Resolves when each host has said hello or is lost. Only the first call starts them. */
  async start(halt: AbortSignal): Promise<void> {
    let onHalt = (): void => {};
    await new Promise<void>((resolve, reject) => {
      onHalt = () => reject(new RunStopped());
      if (halt.aborted) return onHalt();
      halt.addEventListener('abort', onHalt);
      (this.#started ??= this.#launchAll()).then(resolve, reject);
    }).finally(() => halt.removeEventListener('abort', onHalt));
  }

  /** One answer for each of `peers`. A host that is lost answers with why. */
  call<Name extends keyof Calls>(
    peers: readonly Peer[],
    name: Name,
    all: Calls[Name]['all'],
    own: (peer: Peer) => Calls[Name]['own'],
  ): Promise<Answer<Calls[Name]['answer']>[]> {
    const answers = peers.map((peer) => peer.answer());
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

  /** For good: the workers answer what they were asked, and begin nothing more. */
  readonly stop = (): void => {
    this.#waiting.length = 0;
    for (const link of this.#links) link.send({ type: 'stop' });
  };

  /** Gives up on the hosts that the others are waiting for. It gives the error of all that are lost, if any is. */
  readonly lastCall = (): IodynoError | null => {
    const { peers } = this;
    if (peers.some((peer) => peer.isListening && !peer.isAwaited))
      for (const peer of peers.filter(({ isAwaited }) => isAwaited)) peer.leaveBehind();
    const failures = peers.flatMap(({ name, trouble }) => (trouble ? { host: name, ...trouble } : []));
    return failures.length > 0 ? hostsFailed(failures, peers.length) : null;
  };

  async close(): Promise<void> {
    this.#isEnding = true;
    this.#waiting.length = 0;
    clearInterval(this.#heartbeat);
    await Promise.all(this.#links.map((link) => link.close()));
  }

  #ping(): void {
    for (const link of this.#links)
      if (link.isListening) link.send({ type: 'ping', sentNs: nowNs(), patienceNs: this.#via.hostTimeout });
  }

  #tell<Own>(peers: readonly Peer[], own: (peer: Peer) => Own, order: (each: Record<string, Own>) => Order): void {
    const meant = new Set(peers);
    for (const link of this.#links) {
      const readers = link.peers.filter((peer) => meant.has(peer) && peer.isListening);
      if (readers.length > 0) link.send(order(Object.fromEntries(readers.map((peer) => [peer.id!, own(peer)]))));
    }
  }

  async #launchAll(): Promise<void> {
    const { hostTimeout, parallel } = this.#via;
    const beatNs = Math.min(hostTimeout / 5, 1e9);
    this.#heartbeat = setInterval(() => {
      for (const link of this.#links) link.beat(beatNs, hostTimeout);
      this.#ping();
    }, beatNs / 1e6);

    const lane = async (): Promise<void> => {
      while (this.#waiting.length > 0) await this.#launch(this.#waiting.shift()!);
    };
    const lanes: Promise<void>[] = [];
    while (lanes.length < parallel && this.#waiting.length > 0) {
      lanes.push(lane());
      // Starting a program holds the event loop for some milliseconds.
      await yieldToEventLoop();
    }
    await Promise.all(lanes);
    // A worker learns from a ping how long to wait for us, and must know that before it lays anything out.
    this.#ping();
    const failure = this.#links.find((link) => link.failure)?.failure;
    if (failure && !this.peers.some((peer) => peer.isListening))
      throw new IodynoError('HOST_FAILED', `No host was started: ${failure}`, this.#launcher.advice);
  }

  async #launch(launch: Launch): Promise<void> {
    const link = new Link(launch, this.#launcher.advice, ({ name }) => this.#via.onNotice(`${name} is lost.`));
    this.#links.push(link);
    await link.greetings();
    if (link.successor && !this.#isEnding) this.#waiting.push(link.successor);
  }
}
