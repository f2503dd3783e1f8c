import type { Launch, Roster } from './launchers/launcher.js';
import { Program } from './launchers/program.js';
import { LastWords, Peer } from './peer.js';
import type { Order } from './protocol.js';
import { encode } from './wire.js';

/** A launcher's program, and the workers that read its input. */
export class Link {
  readonly #peers = new Map<string, Peer>();
  readonly #program: Program;
  readonly #lastWords = new LastWords();
  readonly #ended: Promise<void>;
  #onExpected = (): void => {};
  readonly #expected = new Promise<void>((resolve) => (this.#onExpected = resolve));
  readonly #advice: string;
  readonly #onLost: (peer: Peer) => void;
  #isAbandoned = false;
  #onAbandoned = (): void => {};
  readonly #abandoned = new Promise<void>((resolve) => (this.#onAbandoned = resolve));
  /** What to start in its place, if it was given up. */
  successor: Launch | null = null;
  /** How it ended, if it did so before it had any host. */
  failure: string | null = null;

  /** `advice` is for a host that never answers. */
  constructor(launch: Launch, advice: string, onLost: (peer: Peer) => void) {
    this.#advice = advice;
    this.#onLost = onLost;
    this.#program = new Program(launch, launch.attach(this.#roster));
    this.#ended = this.#watch();
  }

  /** Lost ones too. */
  get peers(): Peer[] {
    return [...this.#peers.values()];
  }

  get isListening(): boolean {
    return this.peers.some((peer) => peer.isListening);
  }

  /** Resolves when each host has said hello or is lost. It has no time limit: a scheduler's queue can take hours. */
  async greetings(): Promise<void> {
    await Promise.race([this.#expected, this.#ended]);
    await Promise.race([Promise.all(this.peers.map(({ greeted }) => greeted)), this.#abandoned]);
    if (this.#isAbandoned) await this.close();
  }

  send(order: Order): void {
    this.#program.write(encode(order));
  }

  /** srun passes on no input until it has started every task, so until then those that it has started cannot answer. */
  beat(beatNs: number, patienceNs: number): void {
    const starting = this.peers.filter((peer) => peer.isStarting);
    for (const peer of starting.length > 0 ? starting : this.peers) peer.beat(beatNs, patienceNs);
  }

  close(): Promise<void> {
    return this.#program.close(this.isListening);
  }

  async #watch(): Promise<void> {
    const how = await this.#program.ended;
    if (this.#peers.size === 0) this.failure = how + this.#lastWords.quoted();
    for (const peer of this.peers) peer.ended(how, this.#lastWords);
  }

  /** A host that is given up on may yet be working, and must not load the storage behind the others' backs. */
  #dismiss(peer: Peer): void {
    this.#onLost(peer);
    if (peer.id !== null) this.send({ type: 'leave', each: { [peer.id]: null } });
    if (this.peers.every(({ trouble }) => trouble)) void this.close();
  }

  #peerFor(name: string): Peer {
    const peer: Peer = this.#peers.get(name) ?? new Peer(name, this.#advice, () => this.#dismiss(peer));
    this.#peers.set(name, peer);
    return peer;
  }

  readonly #roster: Roster = {
    expect: (hosts) => {
      if (!this.#isAbandoned) for (const name of hosts) this.#peerFor(name);
      this.#onExpected();
    },
    hear: (host, line) => (host === null ? this.#lastWords.add(line) : this.#peers.get(host)?.hear(line)),
    // Its last words may be on another stream, just behind this news.
    lose: (host, how) => void setTimeout(() => this.#peers.get(host)?.ended(how), 100).unref(),
    cancelWith: (argv) => this.#program.cancelWith(argv),
    startOver: (successor, unreachable) => {
      this.#isAbandoned = true;
      this.successor = successor;
      this.#peers.clear();
      for (const [name, how] of unreachable) this.#peerFor(name).ended(how);
      this.#onExpected();
      this.#onAbandoned();
    },
  };
}
