/** A LatencySummary built from the definition in the docs, independently of the code under test. */
export function summarizeLatencies(times, steps = 128) {
  const counts = new Map();
  for (const ns of times.toSorted((a, b) => a - b)) {
    const shift = Math.max(ns.toString(2).length - Math.log2(steps) - 1, 0);
    const bucket = shift * steps + Math.floor(ns / 2 ** shift);
    counts.set(bucket, (counts.get(bucket) ?? 0) + 1);
  }
  const sum = (of) => times.reduce((total, ns) => total + of(ns), 0);
  return {
    count: times.length,
    bytes: times.length,
    minNs: Math.min(...times),
    maxNs: Math.max(...times),
    sumNs: sum((ns) => ns),
    sumOfSquares: sum((ns) => ns * ns),
    buckets: [...counts.keys()],
    counts: [...counts.values()],
  };
}
