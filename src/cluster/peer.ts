import { VERSION } from '../model/version.js';
import { time } from '../util/format.js';
import { ClockOffset } from './clock.js';
import { type Answer, nowNs, type Report, type Trouble } from './protocol.js';
import { Decoder, PROTOCOL } from './wire.js';

/** Logging in and starting Node take longer than answering does. */
const STARTING_PATIENCE = 4;
const SAME_VERSION = 'Install the same version of iodyno on every host';

/** The last few lines that were not messages: the likeliest explanation of a failure. */
export class LastWords {
  readonly #lines: string[] = [];

  add(line: string): void {
    if (line.trim() !== '' && this.#lines.push(line.trim().slice(0, 300)) > 4) this.#lines.shift();
  }

  forget(): void {
    this.#lines.length = 0;
  }

  /** To follow a statement. */
  quoted(): string {
    return this.#lines.length === 0 ? '' : `, after "${this.#lines.join(' | ')}"`;
  }
}

/** One host's worker, as the coordinator sees it. */
export class Peer {
  readonly name: string;
  readonly clock = new ClockOffset();
  /** Null until it has said hello. */
  id: string | null = null;
  /** Why it was lost. */
  trouble: Trouble | null = null;
  onReport: ((report: Report) => void) | null = null;
  readonly #decoder = new Decoder<Report>();
  readonly #lastWords = new LastWords();
  readonly #waiting = new Set<(report: Report | null) => void>();
  readonly #advice: string;
  readonly #onLost: () => void;
  #silentNs = 0;
  #owesAnswer = false;
  /** Resolves when it has said hello, or is lost. */
  readonly greeted: Promise<unknown> = this.next('hello');

  /** `advice` is for when it never answers. */
  constructor(name: string, advice: string, onLost: () => void) {
    this.name = name;
    this.#advice = advice;
    this.#onLost = onLost;
  }

  get isListening(): boolean {
    return this.id !== null && this.trouble === null;
  }

  get isStarting(): boolean {
    return this.id === null && this.trouble === null;
  }

  get isAwaited(): boolean {
    return this.isStarting || this.#owesAnswer;
  }

  /** To the call that is about to be sent. If it is lost first, that is its answer. */
  async answer(): Promise<Answer<unknown>> {
    this.#owesAnswer = true;
    const answer = await this.next('answer');
    this.#owesAnswer = false;
    return answer ?? { trouble: this.trouble! };
  }

  /** Its next report of one of these types, or null if it is lost first. */
  next<Type extends Report['type']>(...types: Type[]): Promise<Extract<Report, { type: Type }> | null> {
    return this.#first((report): report is Extract<Report, { type: Type }> => types.includes(report.type as Type));
  }

  /** Its answer to a ping that is sent from now on. */
  nextPong(): Promise<Report | null> {
    const sinceNs = nowNs();
    return this.#first((report): report is Report => report.type === 'pong' && report.sentNs >= sinceNs);
  }

  hear(line: string): void {
    if (this.trouble) return;
    const heard = this.#decoder.read(line);
    if (heard.kind === 'chatter' || (heard.kind === 'garbled' && this.id === null)) return this.#lastWords.add(line);
    this.#silentNs = 0;
    if (heard.kind === 'foreign')
      this.#lose(`Its iodyno speaks protocol version ${heard.protocol}, and this one ${PROTOCOL}`, SAME_VERSION);
    if (heard.kind === 'garbled')
      this.#lose('A message of its worker arrived damaged', "Keep other programs from writing to the worker's output");
    if (heard.kind === 'message') this.#take(heard.message);
  }

  /** Silence is counted in beats, so that a pause of this process is not held against the hosts. */
  beat(beatNs: number, patienceNs: number): void {
    this.#silentNs += beatNs;
    const allowedNs = patienceNs * (this.id === null ? STARTING_PATIENCE : 1);
    if (this.#silentNs <= allowedNs) return;
    if (this.id === null) return this.ended(`it said nothing for ${time(allowedNs)}`);
    const problem = `It hangs or is cut off: nothing was heard from it for ${time(allowedNs)}`;
    this.#lose(problem + this.#lastWords.quoted(), 'Look at the host and its network, or give a longer --host-timeout');
  }

  leaveBehind(): void {
    const problem = `It hangs or is far slower than the others: they were waiting for it when the time ran out`;
    this.#lose(problem + this.#lastWords.quoted(), 'Look at the host and its storage, or give a longer budget');
  }

  /** What the host itself said last explains more than its launcher's words do. */
  ended(how: string, ofLauncher?: LastWords): void {
    const detail = how + (this.#lastWords.quoted() || (ofLauncher?.quoted() ?? ''));
    if (this.id === null) this.#lose(`Its worker could not be reached: ${detail}`, this.#advice);
    else this.#lose(`Its worker died: ${detail}`, "Look in the host's logs");
  }

  #first<Wanted extends Report>(isWanted: (report: Report) => report is Wanted): Promise<Wanted | null> {
    if (this.trouble) return Promise.resolve(null);
    return new Promise((resolve) => {
      const waiter = (report: Report | null): void => {
        if (report && !isWanted(report)) return;
        this.#waiting.delete(waiter);
        resolve(report);
      };
      this.#waiting.add(waiter);
    });
  }

  #take(report: Report): void {
    if (report.type === 'hello') {
      // Workloads travel in the form that the program uses, which any release may change.
      if (report.version !== VERSION)
        return this.#lose(`It has iodyno version ${report.version}, and this is ${VERSION}`, SAME_VERSION);
      this.id = report.id;
      this.#lastWords.forget();
    }
    if (report.type === 'pong') this.clock.add(report.sentNs, report.workerNs, nowNs());
    this.onReport?.(report);
    for (const waiter of this.#waiting) waiter(report);
  }

  #lose(problem: string, remedy: string): void {
    if (this.trouble) return;
    this.trouble = { code: 'HOST_FAILED', message: `${problem}. ${remedy}.` };
    this.#onLost();
    for (const waiter of this.#waiting) waiter(null);
  }
}
