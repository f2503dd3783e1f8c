/** Runs each entry once per round, in rotating order, so that the machine's drift favours none. */
export async function interleave<T>(
  entries: ReadonlyMap<string, () => Promise<T> | T>,
  rounds: number,
): Promise<Map<string, T[]>> {
  const names = [...entries.keys()];
  const scores = new Map(names.map((name) => [name, [] as T[]]));
  for (let round = 0; round < rounds; round++) {
    for (const i of names.keys()) {
      const name = names[(i + round) % names.length]!;
      scores.get(name)!.push(await entries.get(name)!());
    }
  }
  return scores;
}

export async function timeMs(work: () => unknown): Promise<number> {
  const since = performance.now();
  await work();
  return performance.now() - since;
}

export function quantile(values: readonly number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * fraction)]!;
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

/** The median of the ratios within rounds, with their quartiles. */
export function ratio(ours: readonly number[], theirs: readonly number[] | undefined): string {
  if (!theirs) return '';
  const ratios = ours.map((value, round) => value / theirs[round]!);
  const [low, middle, high] = [0.25, 0.5, 0.75].map((fraction) => quantile(ratios, fraction).toFixed(2));
  return `${middle} (${low}-${high})`;
}

export const whole = (value: number): string => Math.round(value).toLocaleString('en-US');

/** A Markdown table row, printed at once so that a long run shows its results as they come. */
export function printRow(cells: readonly string[]): void {
  console.log(`| ${cells.map((cell, i) => cell.padEnd(i === 0 ? 36 : 16)).join(' | ')} |`);
}

export function printHead(title: string, headings: readonly string[]): void {
  console.log(`\n${title}\n`);
  printRow(headings);
  printRow(headings.map(() => '---'));
}
