// The one clock of a run. In Node, hrtime is the system's monotonic clock. In Bun and Deno, each thread's hrtime has an
// origin of its own, so a job's thread measures how far it is from the main thread's.

export type Clock = () => number;

/** Each exchange takes a turn of the main thread's event loop. The quickest one sets the precision. */
const MAX_EXCHANGES = 8;

/** Nanoseconds since `epoch`, a whole second of the main thread's hrtime. */
export function createClock(epoch: number, offsetNs: number = 0): Clock {
  return () => {
    const time = process.hrtime();
    return (time[0] - epoch) * 1e9 + time[1] + offsetNs;
  };
}

/** Carries readings of the main thread's clock to one other thread. Each side wraps the same memory. */
export class ClockLink {
  readonly memory: SharedArrayBuffer;
  readonly #readingNs: Float64Array;
  readonly #answers: Int32Array;

  constructor(memory: SharedArrayBuffer = new SharedArrayBuffer(16)) {
    this.memory = memory;
    this.#readingNs = new Float64Array(memory, 0, 1);
    this.#answers = new Int32Array(memory, 8, 1);
  }

  /** On the main thread, once for each request. */
  answer(clock: Clock): void {
    this.#readingNs[0] = clock();
    Atomics.add(this.#answers, 0, 1);
    Atomics.notify(this.#answers, 0);
  }

  /** On the other thread: returns a clock that agrees with the main thread's. `request` must lead to an `answer`. */
  synchronize(epoch: number, request: () => void): Clock {
    const own = createClock(epoch);
    let [minOffsetNs, maxOffsetNs] = [-Infinity, Infinity];
    for (let exchange = 0; exchange < MAX_EXCHANGES; exchange++) {
      const askedNs = own();
      request();
      while (Atomics.load(this.#answers, 0) === exchange) Atomics.wait(this.#answers, 0, exchange);
      // The reading was taken after the request, and before now.
      minOffsetNs = Math.max(minOffsetNs, this.#readingNs[0]! - own());
      maxOffsetNs = Math.min(maxOffsetNs, this.#readingNs[0]! - askedNs);
      if (minOffsetNs <= 0 && maxOffsetNs >= 0) return own;
    }
    // The answer wakes this thread sooner than the request wakes the event loop, so this bound is the nearer one.
    return createClock(epoch, minOffsetNs);
  }
}
