import type { Check, Comparison, Verdict } from '../../model/experiment.js';
import { escaped } from './markup.js';
import { limitBounds, limitName } from './text/check.js';
import { changeCells } from './text/comparison.js';

interface Case {
  name: string;
  verdict: Verdict;
  message: string;
}

function casesOf(report: Check | Comparison): Case[] {
  if (report.kind === 'check')
    return report.limits.map((limit) => ({
      name: `${limitName(limit)} ${limitBounds(limit)}`,
      verdict: limit.verdict,
      message: limit.reason,
    }));
  const changes = report.changes.map((change): Case => {
    const [before, after, percent, interval] = changeCells(change);
    return {
      name: `${change.title}: ${change.metric}`,
      verdict: change.regression ? 'fail' : change.verdict === 'inconclusive' ? 'inconclusive' : 'pass',
      message: `${change.verdict}: ${before}, then ${after} (${percent}, 95% interval ${interval})`,
    };
  });
  const missing = report.missing.map(({ title, reason }): Case => ({
    name: title,
    verdict: 'inconclusive',
    message: reason,
  }));
  return [...changes, ...missing, { name: 'verdict', verdict: report.verdict, message: report.reason }];
}

function suiteLines(report: Check | Comparison): string[] {
  const name =
    report.kind === 'check' ? `iodyno.check${report.preset ? `.${report.preset.name}` : ''}` : 'iodyno.compare';
  const cases = casesOf(report);
  const countOf = (verdict: Verdict): number => cases.filter((one) => one.verdict === verdict).length;
  const seconds = report.kind === 'check' ? (report.elapsedNs / 1e9).toFixed(3) : '0';
  const caseLines = ({ name: own, verdict, message }: Case): string[] => {
    // CI shows a skipped test as green, so one that is inconclusive is an error.
    const tag = verdict === 'fail' ? 'failure' : 'error';
    return [
      `    <testcase classname="${escaped(name)}" name="${escaped(own)}">`,
      verdict === 'pass'
        ? `      <system-out>${escaped(message)}</system-out>`
        : `      <${tag} type="${verdict}" message="${escaped(message)}"/>`,
      '    </testcase>',
    ];
  };
  return [
    `  <testsuite name="${escaped(name)}" tests="${cases.length}" failures="${countOf('fail')}" errors="${countOf('inconclusive')}" time="${seconds}">`,
    ...cases.flatMap(caseLines),
    '  </testsuite>',
  ];
}

/** A test suite for each report, with a test case for each limit or change. */
export function junitXml(reports: readonly (Check | Comparison)[]): string {
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<testsuites>',
    ...reports.flatMap(suiteLines),
    '</testsuites>',
    '',
  ].join('\n');
}
