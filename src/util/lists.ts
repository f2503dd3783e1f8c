export function sumBy<T>(items: Iterable<T>, getAmount: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += getAmount(item);
  return total;
}

export const sum = (values: Iterable<number>): number => sumBy(values, (value) => value);

/** The first item that has the highest score. */
export function maxBy<T>(items: readonly T[], score: (item: T) => number): T | undefined {
  return items.reduce<T | undefined>((best, item) => (!best || score(item) > score(best) ? item : best), undefined);
}

/** Keys are compared as JSON. Groups come in the order of their first items. */
export function groupBy<T>(items: readonly T[], getKey: (item: T) => unknown): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = JSON.stringify(getKey(item));
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}
