// The released values are pinned in test/integration/released/suites.test.ts.
import { expect, test } from 'vitest';
import { readDefinition } from '../../../src/suites/definition.ts';
import { computeDigest } from '../../../src/suites/digest.ts';
import { readOptions } from '../../../src/suites/options.ts';

const WORKLOAD = { pattern: 'randwrite', rate: { iops: 10 }, thinkTime: { duration: '1ms' } };

/** `change` stands for a later version's option table: it edits the workload after parsing. */
function digestAfter(change, workload = WORKLOAD) {
  const definition = readDefinition({ name: 'mine', tests: [{ workload: structuredClone(workload) }] }, []);
  change(definition.tests[0].workloads[0]);
  return computeDigest(definition, readOptions({ target: '/' }, []));
}

const UNCHANGED = digestAfter(() => {});

test('the spelling of a value and a stated default do not change the digest', () => {
  const respelled = {
    ...WORKLOAD,
    pattern: 'RandWrite',
    thinkTime: '1000us',
    queueDepth: 1,
    tuning: { sqPoll: false },
  };
  expect(digestAfter(() => {}, respelled)).toBe(UNCHANGED);
});

test('the order and the defaults of parsed keys do not change the digest', () => {
  const reorder = (workload) => {
    const reversed = Object.fromEntries(Object.entries(workload.request).toReversed());
    workload.request = { ...reversed, blockSize: 4096, queueDepth: null };
  };
  expect(digestAfter(reorder)).toBe(UNCHANGED);
});

test.for([null, 'rate', 'thinkTime', 'tuning'])('a later option in %s changes the digest only where used', (parent) => {
  const add = (object, value) => Object.assign(parent ? (object[parent] ??= {}) : object, { later: value });
  const using = (value) => digestAfter(({ given, request }) => [add(given, value), add(request, value)]);
  expect(digestAfter(({ request }) => add(request, 'default'))).toBe(UNCHANGED);
  expect(new Set([UNCHANGED, using(1), using(2), using({ a: 1, b: 2 })]).size).toBe(4);
  expect(using({ b: 2, a: 1 })).toBe(using({ a: 1, b: 2 }));
});
