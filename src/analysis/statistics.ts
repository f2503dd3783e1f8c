// All of iodyno's inference. Pure functions of numbers.
import { sum, sumBy } from '../util/lists.js';

export const mean = (values: readonly number[]): number => sum(values) / values.length;

function variance(values: readonly number[]): number {
  const centre = mean(values);
  return sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1);
}

/** Of the mean of independent samples. Null with fewer than two. */
export function standardError(values: readonly number[]): number | null {
  return values.length < 2 ? null : Math.sqrt(variance(values) / values.length);
}

/** The sample standard deviation, as a share of the mean. */
function relativeDeviation(values: readonly number[]): number {
  const deviation = Math.sqrt(variance(values));
  return deviation === 0 ? 0 : deviation / Math.abs(mean(values));
}

export const PHORONIX_MIN_RUNS = 3;

/** The Phoronix Test Suite's rules: the most runs for runs of this length, and whether these scores call for another. */
export const PHORONIX_RULES = {
  phoronix: {
    maxRuns: (runNs: number): number => (runNs > 3600e9 ? 3 : runNs < 120e9 ? 15 : runNs < 240e9 ? 12 : 9),
    needsMoreRuns(scores: readonly number[], maxRuns: number): boolean {
      const [spread, first] = [relativeDeviation(scores), relativeDeviation(scores.slice(0, PHORONIX_MIN_RUNS))];
      const hasOutlier = scores.some((score) => Math.abs(score / mean(scores) - 1) > 3 * spread && spread > 0);
      if (scores.length >= maxRuns || (spread < 0.025 && !hasOutlier)) return false;
      return scores.length < maxRuns - 3 || Math.abs(spread - first) < first / 2;
    },
  },
  'phoronix-2017': {
    maxRuns: (_runNs: number): number => 9,
    needsMoreRuns(scores: readonly number[], maxRuns: number): boolean {
      const [spread, first] = [relativeDeviation(scores), relativeDeviation(scores.slice(0, PHORONIX_MIN_RUNS))];
      if (scores.length >= maxRuns || spread < 0.035) return false;
      return scores.length < maxRuns - 3 || spread < first / 2;
    },
  },
} as const;

/** Of the least-squares line, in units a sample. */
export function fitSlope(values: readonly number[]): number {
  if (values.length < 2) return 0;
  const centre = mean(values);
  const places = values.map((_, i) => i - (values.length - 1) / 2);
  return sum(values.map((value, i) => places[i]! * (value - centre))) / sumBy(places, (place) => place ** 2);
}

/** SNIA's test of a window of rounds: their range, and the rise or fall of their best line, as shares of their mean. */
export function steadiness(window: readonly number[]): { range: number; drift: number; isSteady: boolean } {
  const centre = mean(window);
  const range = (Math.max(...window) - Math.min(...window)) / centre;
  const drift = (Math.abs(fitSlope(window)) * (window.length - 1)) / centre;
  return { range, drift, isSteady: range <= 0.2 && drift <= 0.1 };
}

/** Stirling's series, after stepping up to where it is exact to 12 digits. */
function logGamma(x: number): number {
  if (x < 10) return logGamma(x + 1) - Math.log(x);
  const inverse = 1 / x ** 2;
  const correction = (1 / 12 - inverse * (1 / 360 - inverse * (1 / 1260 - inverse / 1680))) / x;
  return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + correction;
}

/** The beta distribution's share below `x`, by its continued fraction. */
function betaCdf(x: number, a: number, b: number): number {
  if (x <= 0 || x >= 1) return x <= 0 ? 0 : 1;
  // The fraction converges quickly only on this side of the peak.
  if (x > (a + 1) / (a + b + 2)) return 1 - betaCdf(1 - x, b, a);
  let fraction = 1;
  for (let i = 1, upper = 1, lower = 0; i < 100_000; i++) {
    const m = Math.floor(i / 2);
    const term = (x * (i % 2 === 1 ? -(a + m) * (a + b + m) : m * (b - m))) / ((a + i - 1) * (a + i));
    lower = 1 / (1 + term * lower || 1e-300);
    upper = 1 + term / upper || 1e-300;
    fraction *= upper * lower;
    if (Math.abs(upper * lower - 1) < 1e-14) break;
  }
  const logBeta = logGamma(a) + logGamma(b) - logGamma(a + b);
  return Math.exp(a * Math.log(x) + b * Math.log1p(-x) - logBeta) / (a * fraction);
}

/** The value that Student's t exceeds with probability `tail`, which is at most a half. */
export function tCritical(tail: number, degrees: number): number {
  const beyond = (t: number): number => betaCdf(degrees / (degrees + t * t), degrees / 2, 0.5) / 2;
  let [low, high] = [0, 1];
  while (beyond(high) > tail) [low, high] = [high, high * 2];
  for (let step = 0; step < 44; step++) {
    const middle = (low + high) / 2;
    if (beyond(middle) > tail) low = middle;
    else high = middle;
  }
  return high;
}

/** Half the width of the 95% confidence interval of the mean of independent samples. */
export function marginOfError(values: readonly number[]): number | null {
  const error = standardError(values);
  return error === null ? null : error * tCritical(0.025, values.length - 1);
}

/** Percentiles come from a histogram, so samples that agree exactly are still known no better than this. */
const FINEST_SPREAD = 0.002;

/** The chance that each bound may have of being wrong, if so many intervals are to hold together 95% of the time. */
export const bonferroniTail = (intervals: number): number => 0.025 / intervals;

/**
 * The confidence interval of mean(b) / mean(a): Welch's, on the logarithm of the ratio. Each bound is wrong with chance
 * `risk`. Null unless each side has two samples and a mean above 0.
 */
export function ratioInterval(
  a: readonly number[],
  b: readonly number[],
  risk: number,
): { low: number; high: number } | null {
  if ([a, b].some((side) => side.length < 2 || !(mean(side) > 0))) return null;
  const part = (side: readonly number[]): number =>
    Math.max(variance(side) / mean(side) ** 2, FINEST_SPREAD ** 2) / side.length;
  const [ofA, ofB] = [part(a), part(b)];
  const degrees = (ofA + ofB) ** 2 / (ofA ** 2 / (a.length - 1) + ofB ** 2 / (b.length - 1));
  // With two samples a side the interval can be wider than a number holds.
  const factor = Math.min(Math.exp(tCritical(risk, degrees) * Math.sqrt(ofA + ofB)), 1e100);
  const ratio = mean(b) / mean(a);
  return { low: ratio / factor, high: ratio * factor };
}

/** One of the consecutive, equal spans of a run: a total, and the count or the time that it is a total over. */
export interface Batch {
  amount: number;
  over: number;
}

/**
 * The standard error of sum(amount) / sum(over), by batch means. Batches absorb correlation that is shorter than they
 * are; what is left between neighbours makes them count as fewer, as in an AR(1) process.
 */
export function batchError(batches: readonly Batch[]): { error: number; degrees: number } | null {
  const { length } = batches;
  const over = sum(batches.map((batch) => batch.over));
  if (length < 3 || over === 0) return null;
  const ratio = sum(batches.map(({ amount }) => amount)) / over;
  const residuals = batches.map((batch) => batch.amount - ratio * batch.over);
  const squares = sum(residuals.map((residual) => residual ** 2));
  const seen = squares > 0 ? sum(residuals.slice(1).map((residual, i) => residual * residuals[i]!)) / squares : 0;
  // A short series shows less correlation than it has, by about (1 + 4r) / n, and is unsure of it by 1 / √n.
  const correlation = Math.min(Math.max(seen + (1 + 4 * seen) / length + 1 / Math.sqrt(length), 0), 1);
  const independent = (length * (1 - correlation)) / (1 + correlation);
  const degrees = Math.max(independent - 1, 2);
  return {
    error: Math.sqrt((squares * length) / degrees) / over,
    degrees,
  };
}

/**
 * For events counted in batches: how many samples it takes to say as much as one independent sample would. Slow I/Os
 * come in bursts, and a burst is one piece of evidence. With too few batches to tell, all are taken for one burst.
 */
export function designEffect(batches: readonly Batch[]): number {
  const [events, samples] = [sum(batches.map(({ amount }) => amount)), sum(batches.map(({ over }) => over))];
  if (events === 0 || events === samples) return 1;
  const spread = batchError(batches);
  if (!spread) return Math.min(events, samples - events);
  const share = events / samples;
  const independent = (share * (1 - share)) / samples;

  return Math.max(spread.error ** 2 / independent, 1);
}

/** The chance of `events` or fewer in `trials` that each have this chance. Neither need be whole. */
export function binomialCdf(events: number, trials: number, chance: number): number {
  return events >= trials ? 1 : 1 - betaCdf(chance, events + 1, trials - events);
}

/** Uniform in [0, 1), and the same for the same seed: a counter, scrambled by multiplying and shifting. */
export function seededRandom(seed: number): () => number {
  let counter = (seed ^ Math.floor(seed / 2 ** 32)) >>> 0;
  return () => {
    counter = (counter + 0x9e3779b9) >>> 0;
    let bits = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

export function shuffled<T>(items: readonly T[], random: () => number): T[] {
  return items
    .map((item) => ({ item, place: random() }))
    .toSorted((a, b) => a.place - b.place)
    .map(({ item }) => item);
}
