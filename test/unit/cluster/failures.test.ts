import { expect, it } from 'vitest';
import { hostsFailed } from '../../../src/cluster/failures.ts';
import { explainError } from '../../../src/model/errors.ts';
import { action, anyOf, option } from '../../../src/model/remedy.ts';

const failure = (host, problem, remedy = 'Try again') => ({ host, code: 'IO_ERROR', problem, remedy });

it('lists hosts with the same error together', () => {
  const error = hostsFailed([failure('a', 'One'), failure('b', 'Two', 'Is it on?'), failure('c', 'One')], 4);
  expect(error).toMatchObject({
    code: 'HOST_FAILED',
    message: '3 of 4 hosts failed. On a and c: One. Try again. On b: Two. Is it on?',
  });
});

it('gives five causes, and only names the other hosts', () => {
  const errors = 'abcdefg'.split('').map((host) => failure(host, `Fault ${host}`));
  expect(hostsFailed(errors, 7).message).toMatch(/On e: Fault e\. Try again\. See also f and g\.$/);
});

it('keeps the code, and the remedy as data, when all hosts have the same error', () => {
  const remedy = anyOf(action`Lower ${option('jobs')}`);
  const error = hostsFailed([failure('a', 'One', remedy), failure('b', 'One', remedy)], 2);
  expect([error.code, explainError(error).remedy]).toEqual(['IO_ERROR', remedy]);
});
