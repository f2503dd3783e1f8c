// Helpers for the applications' drivers.
import type { TestName } from '../analysis/scorecard/app-tests.js';
import type { AppContext, AppProgress } from './app.js';

export const MiB: number = 2 ** 20;

/** Scales a count. The result is not below `min`, unless `full` is. */
export const scaled = (full: number, scale: number, min: number = 1): number =>
  Math.max(Math.min(min, full), Math.round(full * scale));

/** Keeps the full test's id, and adds what really ran to its title and parameters. */
export function scaledTestName(full: TestName, ran: TestName['parameters'], scaledTo: string | false): TestName {
  const title = scaledTo ? `${full.title} (scaled to ${scaledTo})` : full.title;
  return { id: full.id, title, parameters: { ...full.parameters, ...ran } };
}

/** Reports `progress()` at every interval while `work` runs. */
export async function withProgress<T>(
  context: AppContext,
  progress: () => AppProgress,
  work: () => Promise<T>,
): Promise<T> {
  const report = (): void => context.report(progress());
  const timer = setInterval(report, context.intervalNs / 1e6);
  report();
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}
