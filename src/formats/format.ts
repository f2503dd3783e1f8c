import type { Check, Comparison } from '../contract/experiment.js';
import type { Result } from '../contract/result.js';
import type { Scorecard } from '../contract/scorecard.js';
import { invalid, oneOf } from '../workload/readers.js';
import { checkText } from './check-text.js';
import { comparisonText } from './comparison-text.js';
import { junitXml } from './junit.js';
import { resultText } from './result-text.js';
import { scorecardText } from './scorecard-text.js';

/** `'junit'` is for checks and comparisons. */
export type Format = 'text' | 'junit';

type Report = Result | Scorecard | Check | Comparison;

function textOf(report: Report): string {
  if (report?.kind === 'result') return resultText(report);
  if (report?.kind === 'scorecard') return scorecardText(report);
  if (report?.kind === 'check') return checkText(report);
  if (report?.kind === 'comparison') return comparisonText(report);
  throw invalid('the report', report, 'Give a result, a scorecard, a check or a comparison');
}

function withVerdict(report: Report): Check | Comparison {
  if (report?.kind === 'check' || report?.kind === 'comparison') return report;
  throw invalid("the report's kind", report?.kind, 'JUnit XML needs a verdict: give a check or a comparison');
}

/** Writes reports out for people to read, or for CI. */
export function format(reports: Report | readonly Report[], as: Format = 'text'): string {
  const all = [reports].flat();
  return oneOf(['text', 'junit'])(as, 'the format') === 'junit'
    ? junitXml(all.map(withVerdict))
    : all.map(textOf).join('\n');
}
