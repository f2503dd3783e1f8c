import { expect, it } from 'vitest';
import { ALL_PASSED, runCoreTests } from '../support/core-tests.ts';

it.for([
  ['liburing', 'address,undefined'],
  // liburing maps its rings with bare system calls, which TSan cannot see: a reused address would look like a race.
  ['kernel', 'thread'],
])('the C++ core passes its own tests on the %s ring, under the sanitizers %s', async ([ring, sanitizers], context) => {
  expect(await runCoreTests(context, ring, sanitizers)).toMatch(ALL_PASSED);
});
