// The ids of a suite's tests. Stored scorecards are compared and resumed by them.
import { createCounter, groupBy } from '../util/lists.js';
import {
  flattenParameters,
  formatVariant,
  type TestParameters,
  toParameterForm,
} from '../analysis/scorecard/parameters.js';
import { formatShapesId } from '../experiment/block-test.js';
import { valueAt } from '../workload/option-row.js';
import { WORKLOAD_KEYS } from '../workload/workload.js';
import type { ParsedBlockTest, ParsedTest } from './definition.js';

export const formatBaseId = ({ workloads }: ParsedBlockTest): string =>
  formatShapesId(workloads.map(({ request }) => request));

/** For tests with the same base id: each test's values for the settings in which they differ. */
function findDifferences(tests: readonly ParsedBlockTest[]): TestParameters[] {
  const settings = tests.map(({ workloads }) => {
    const { request } = workloads[0]!;
    const values = Object.fromEntries(WORKLOAD_KEYS.map((key) => [key, toParameterForm(request, key)]));
    // Stored ids hold the parsed form of `thinkTime`.
    const { thinkTime } = request;
    const trace = valueAt(request, 'trace.file');
    return flattenParameters({ ...values, thinkTime, trace, name: null, seed: null, blockSize: null });
  });
  const differs = (key: string): boolean => settings.some((one) => one[key] !== settings[0]![key]);
  return settings.map((one) => Object.fromEntries(Object.entries(one).filter(([key]) => differs(key))));
}

/**
 * Returns a function that makes a base id unique. An id does not depend on which tests are selected.
 * A scaled test's id ends in its scale, so that no comparison takes it for the full test.
 */
export function createIdGenerator(
  tests: readonly ParsedTest[],
  scale: number,
): (baseId: string, test: ParsedTest) => string {
  const blockTests = tests.filter((test) => test.kind === 'block');
  const suffixes = new Map<ParsedTest, string>();
  for (const similar of groupBy(blockTests, formatBaseId))
    findDifferences(similar).forEach((differences, i) => suffixes.set(similar[i]!, formatVariant(differences)));
  const countId = createCounter();
  return (baseId, test) => {
    const id = baseId + (suffixes.get(test) ?? '');
    const nth = countId(id);
    return `${id}${nth > 1 ? `-${nth}` : ''}${scale === 1 ? '' : `-scale=${scale}`}`;
  };
}
