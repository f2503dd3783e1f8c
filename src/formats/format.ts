import type { Result } from '../contract/result.js';
import type { Scorecard } from '../contract/scorecard.js';
import { invalid, oneOf } from '../workload/readers.js';
import { resultText } from './result-text.js';
import { scorecardText } from './scorecard-text.js';

export type Format = 'text';

function textOf(report: Result | Scorecard): string {
  if (report?.kind === 'result') return resultText(report);
  if (report?.kind === 'scorecard') return scorecardText(report);
  throw invalid('the report', report, 'Give a result or a scorecard');
}

/** Writes results or scorecards out for people to read. */
export function format(reports: Result | Scorecard | readonly (Result | Scorecard)[], as: Format = 'text'): string {
  oneOf(['text'])(as, 'the format');
  return [reports].flat().map(textOf).join('\n');
}
