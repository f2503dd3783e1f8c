import type { Result } from '../model/result.js';
import type { Finding, Scorecard } from '../model/scorecard.js';
import { computeFindings } from '../analysis/findings/explain.js';
import { readReport } from '../analysis/scorecard/read-report.js';

/** Explains what limits the speed of a result or a scorecard, using only its parameters and metrics. */
export function findings(report: Result | Scorecard): Finding[] {
  return computeFindings(readReport(report, 'The report'));
}
