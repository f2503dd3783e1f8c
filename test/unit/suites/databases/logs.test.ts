import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatLogTail } from '../../../../src/suites/databases/log-tail.ts';
import { logReader } from '../../../../src/suites/databases/pgbench-log.ts';

it("pgbench's log gives each latency once, wherever the chunks are cut", () => {
  const latencies = fc.array(fc.oneof(fc.nat(), fc.constantFrom('failed', 'skipped')));
  const property = fc.property(latencies, fc.integer({ min: 1, max: 50 }), (given, length) => {
    const log = Buffer.from(given.map((latency, i) => `3 ${i} ${latency} 0 1700000000 123456\n`).join(''));
    const read = [];
    const take = logReader((microseconds) => read.push(microseconds));
    for (let at = 0; at < log.length; at += length) take(log.subarray(at, at + length));
    expect(read).toEqual(given.filter((latency) => typeof latency === 'number'));
  });
  fc.assert(property, { seed: 1 });
});

it("a log's tail keeps the cause that a page of advice follows", () => {
  const advice = Array.from({ length: 40 }, (_, i) => `advice   ${i}`);
  expect(formatLogTail(['started', '[ERROR] got signal 6', '', ...advice].join('\r\n'))).toBe(
    ['[ERROR] got signal 6', '...', ...[32, 33, 34, 35, 36, 37, 38, 39].map((i) => `advice ${i}`)].join(' | '),
  );
  expect(formatLogTail(`Cannot run ${'x'.repeat(999)} ERROR: full`)).toMatch(
    /^Cannot run x{139} \.{3} x{138} ERROR: full$/,
  );
  expect(['', 'PANIC: no space.\n'].map(formatLogTail)).toEqual(['(nothing)', 'PANIC: no space']);
});
