// The records that a job's thread replays. Mirrors native/sources/replay_queue.h.

export const ACTIONS = { read: 0, write: 1, trim: 2, sync: 3, datasync: 4, open: 5, close: 6, wait: 7 } as const;

export const RECORD_BYTES = 32;

/** The time of a record that is due as soon as the one before it has been issued. */
export const NO_TIME = -1;

export class RecordBatch {
  count = 0;
  readonly capacity: number;
  readonly #doubles: Float64Array;
  readonly #words: Uint32Array;

  constructor(capacity: number) {
    const memory = new ArrayBuffer(capacity * RECORD_BYTES);
    this.capacity = capacity;
    this.#doubles = new Float64Array(memory);
    this.#words = new Uint32Array(memory);
  }

  /** `timeNs` is from the start of the replay. For a wait, it is its length. */
  add(action: number, file: number, offset: number, length: number, timeNs: number): void {
    const at = this.count++;
    this.#doubles[4 * at] = timeNs;
    this.#doubles[4 * at + 1] = offset;
    this.#words[8 * at + 4] = length;
    this.#words[8 * at + 5] = file;
    this.#words[8 * at + 6] = action;
  }

  bytes(): Uint8Array {
    return new Uint8Array(this.#words.buffer, 0, this.count * RECORD_BYTES);
  }
}

/** How many records the queue of each of a workload's jobs holds. Together they take 4 MiB, for up to 512 jobs. */
export const replayQueueCapacity = (jobs: number): number => Math.max(Math.floor(2 ** 17 / jobs), 256);
