// Parses the summary that pgbench prints when it ends.
import { IodynoError } from '../../model/errors.js';
import { formatLogTail } from './log-tail.js';

export interface PgbenchSummary {
  tps: number;
  meanNs: number;
  /** 0 before version 14, which does not report it. */
  connectingSeconds: number;
}

/** Null if the time ran out before any transaction ended. */
export function parseSummary(summary: string): PgbenchSummary | null {
  if (/actually processed: 0$/m.test(summary)) return null;
  // Before version 14 there are two such lines, and this is the second.
  const tps = Number(/^tps = ([\d.]+) \((?:without|excluding)/m.exec(summary)?.[1]);
  const meanMs = Number(/^latency average ?[=:] ([\d.]+) ms/m.exec(summary)?.[1]);
  const connectingMs = Number(/^initial connection time = ([\d.]+) ms/m.exec(summary)?.[1] ?? 0);
  if (tps > 0 && meanMs >= 0) return { tps, meanNs: meanMs * 1e6, connectingSeconds: connectingMs / 1e3 };
  const problem = `pgbench printed no result. Its output ends: ${formatLogTail(summary)}`;
  throw new IodynoError('PROGRAM_FAILED', problem, 'Name another version with --postgres-bin');
}
