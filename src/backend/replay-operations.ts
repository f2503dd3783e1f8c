// Only the addon replays. See native/sources/replay_queue.h.

export interface SyncReplayOperations {
  /**
   * Adds all of `records` to a job's queue, or none if it is `full`. It never waits. `isLast` ends the trace. A job
   * that has `ended` needs no more.
   */
  feedJob(_: { run: number; index: number; records: Uint8Array; isLast: boolean }): 'taken' | 'full' | 'ended';
}
