// The ids of a suite's tests. Stored scorecards are compared and resumed by them.
import { createCounter, groupBy } from '../util/lists.js';
import {
  flattenParameters,
  formatTestId,
  formatVariant,
  type TestParameters,
} from '../analysis/scorecard/parameters.js';
import { requestShape } from '../experiment/block-test.js';
import { inSeconds } from '../workload/options.js';
import type { ParsedBlockTest, ParsedTest } from './definition.js';

export const formatBaseId = ({ workloads }: ParsedBlockTest): string =>
  workloads.map(({ request }) => formatTestId(requestShape(request))).join('+');

/** For tests with the same base id: each test's values for the settings in which they differ. */
function findDifferences(tests: readonly ParsedBlockTest[]): TestParameters[] {
  const settings = tests.map(({ workloads }) => {
    const { request } = workloads[0]!;
    const { duration, warmup } = request;
    const times = { duration: duration === 'forever' ? duration : inSeconds(duration), warmup: inSeconds(warmup) };
    return flattenParameters({ ...request, ...times, name: null, seed: null, blockSize: null });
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
