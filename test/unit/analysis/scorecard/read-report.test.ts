import { expect, test } from 'vitest';
import { readReport } from '../../../../src/analysis/scorecard/read-report.ts';
import { application } from '../../../support/sample-scorecards.ts';

function readEdited(edit) {
  const scorecard = application('mine', 'on');
  edit(scorecard, scorecard.tests[0]);
  return readReport(scorecard, 'The report');
}

test.for([
  ['keys from a later release', (scorecard, first) => (scorecard.later = first.later = { a: [] })],
  ['a status from a later release', (_, first) => (first.status = 'paused')],
  ['no histograms', (_, first) => delete first.operations.open.histogram],
  ['results trimmed to their diagnostics', (_, first) => (first.results = [{ diagnostics: [] }])],
  ['a number in the system table', (scorecard) => (scorecard.systemTable = { Cores: 4 })],
])('a scorecard with %s opens', ([, edit]) => {
  expect(readEdited(edit).label).toBe('mine');
});

test.for([
  ['tests[0].metrics[1].value is NaN, not a number', (_, first) => (first.metrics[1].value = NaN)],
  ['tests[0].error is missing', (_, first) => delete first.error],
  ["tests[0].parameters['a/b~c'] is null", (_, first) => (first.parameters['a/b~c'] = null)],
  ['system.container.io is 7, not a list', ({ system }) => (system.container.io = 7)],
  ['suite is 7, not an object', (scorecard) => (scorecard.suite = 7)],
])('a damaged scorecard is refused: %s', ([problem, edit]) => {
  const message = expect.stringContaining(`The report is a damaged scorecard: ${String(problem)}`);
  expect(() => readEdited(edit)).toThrow(expect.objectContaining({ code: 'UNKNOWN_FORMAT', message }));
});
