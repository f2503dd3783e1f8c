// What the applications' drivers have in common.
import type { TestName } from '../analysis/scorecard/app-tests.js';
import type { AppContext, AppProgress } from './app.js';

export const MiB: number = 2 ** 20;

export const scaled = (full: number, scale: number, least: number = 1): number =>
  Math.max(Math.min(least, full), Math.round(full * scale));

/** The title and id are those of the full test, so a scaled one says what really ran. */
export function scaledTestName(full: TestName, ran: TestName['parameters'], scaledTo: string | false): TestName {
  const title = scaledTo ? `${full.title} (scaled to ${scaledTo})` : full.title;
  return { id: full.id, title, parameters: { ...full.parameters, ...ran } };
}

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
