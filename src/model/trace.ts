/** What a whole trace holds. */
export interface TraceTotals {
  reads: number;
  writes: number;
  trims: number;
  syncs: number;
  bytesWritten: number;
  /** When the last entry is due, at a speed of 1. Null if no entry has a time. */
  lastAtNs: number | null;
}

/** The trace of a replay. */
export interface TraceSettings {
  /** Null unless the trace is a file. */
  file: string | null;
  /** Null for a source that is read only during the run, such as a generator. */
  totals: TraceTotals | null;
  /** The target is opened only for reading. */
  readOnly: boolean;
}
