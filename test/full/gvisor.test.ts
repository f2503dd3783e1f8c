import { expect, it } from 'vitest';
import { inChild } from '../support/children.ts';
import { scratchDir } from '../support/files.ts';
import { needs, program, ROOT } from '../support/needs.ts';
import { expectDiagnostic } from '../support/results.ts';

needs(ROOT, program('runsc'));

it('under gVisor, results say that O_DIRECT stops in the sandbox, and the etcd check does not pass', async () => {
  const { result, check } = await inChild(
    async ({ iodyno, input: target }) => ({
      result: await iodyno.run({ target, workload: { pattern: 'randread', size: '4m', ios: 200 } }),
      check: await iodyno.check({ target, preset: 'etcd', budget: '5s' }),
    }),
    { wrap: ['runsc', '--root', scratchDir(), '--network=none', '--ignore-cgroups', 'do'], input: scratchDir() },
  );
  expect(result.target.stack).toMatchObject({ kind: 'sandbox', name: 'gVisor' });
  expectDiagnostic(result, 'CACHE_NOT_RULED_OUT', 'warning', /gVisor/);
  expect(check.verdict).not.toBe('pass');
});
