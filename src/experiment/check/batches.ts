// Cuts a run's timeline into batches, whose spread gives the confidence bounds.
import type { LatencySummary } from '../../backend/operations.js';
import { addSummaries } from '../../analysis/histogram.js';
import type { Timeline } from '../../analysis/timeline.js';

/** Few enough that each batch is long, and enough to estimate their spread. */
const MAX_BATCHES = 20;

export interface TimeBatch {
  summary: LatencySummary | null;
  /** Null for the last batch, which is still filling. */
  lengthNs: number | null;
}

const sumSummaries = (summaries: readonly (LatencySummary | null)[]): LatencySummary | null =>
  summaries.reduce<LatencySummary | null>(addSummaries, null);

export const sumBatches = (batches: readonly TimeBatch[]): LatencySummary | null =>
  sumSummaries(batches.map(({ summary }) => summary));

/** Consecutive batches of equal length from the first completion on, and a last batch with the remainder. */
export function splitIntoBatches(timeline: Timeline): TimeBatch[] {
  const { slotNs, slots: allSlots } = timeline.totals();
  const slots = allSlots.slice(Math.max(allSlots.findIndex(Boolean), 0));
  const closedSlots = Math.max(slots.length - 1, 0);
  const slotsPerBatch = Math.max(Math.ceil(closedSlots / MAX_BATCHES), 1);
  const batches = Array.from({ length: Math.floor(closedSlots / slotsPerBatch) }, (_, i) => ({
    summary: sumSummaries(slots.slice(i * slotsPerBatch, (i + 1) * slotsPerBatch)),
    lengthNs: slotsPerBatch * slotNs,
  }));
  return [...batches, { summary: sumSummaries(slots.slice(batches.length * slotsPerBatch)), lengthNs: null }];
}
