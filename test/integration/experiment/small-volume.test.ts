// Sizes that iodyno chose, on a volume that has no room for them. test/full/small-volumes.test.ts has more.
import { expect, test } from 'vitest';
import { inChild, withMounts } from '../../support/children.ts';
import { MiB, scratchDir } from '../../support/files.ts';
import { MOUNTS, needs } from '../../support/needs.ts';
import { diagnosticCodes, expectDiagnostic } from '../../support/results.ts';

needs(MOUNTS);

function onSmallVolume(body) {
  const dir = scratchDir();
  return inChild(body, { wrap: withMounts(`mount -t tmpfs -o size=12m none '${dir}'`), input: dir });
}

const sizes = ({ workloads }) => workloads.map(({ settings }) => settings.size / MiB);

test("a default size is reduced, and the user's is refused", async () => {
  const seen = await onSmallVolume(async ({ iodyno, failure, input: target }) => {
    const workload = { pattern: 'randread', direct: false, ios: 200 };
    return {
      one: await iodyno.run({ target, workload, prepare: { pattern: 'write', direct: false, bytes: '100%' } }),
      beside: await iodyno.plan({ target, workload: [workload, { ...workload, size: '6MiB' }] }),
      given: await failure(iodyno.run({ target, workload: { ...workload, size: '1GiB' } })),
      check: await iodyno.check({ target, workload, limits: [{ metric: 'read.iops', min: 1 }] }),
      etcd: await iodyno.check({ target, preset: 'etcd' }),
    };
  });
  expect([seen.one, seen.beside, seen.check.result].map(sizes)).toEqual([[8], [4, 6], [8]]);
  expectDiagnostic(seen.one, 'SIZE_REDUCED', 'warning', /1 GiB does not fit .* reduced to 8 MiB/);
  expect(seen.beside.warnings.filter(({ code }) => code === 'SIZE_REDUCED')).toMatchObject([{ workload: 'randread' }]);
  expect(seen.given.code).toBe('NOT_ENOUGH_SPACE');
  expect(seen.check.reason).toMatch(/SIZE_REDUCED.*256 MiB/);
  // Still one pass, so that every write is an append.
  expect(seen.etcd.result.workloads[0].settings).toMatchObject({ size: 8 * MiB, ios: Math.floor((10_029 * 8) / 22) });
});

test('a reduced suite test is compared only with one of its own size', async () => {
  const seen = await onSmallVolume(async ({ iodyno, input: target }) => {
    const options = { target, only: 'etcd', duration: '20ms' };
    const [reduced, full] = [
      await iodyno.suite('wal', options),
      await iodyno.suite('wal', { ...options, target: `${target}/..` }),
    ];
    const given = await iodyno.suite('wal', { ...options, size: '22MiB' }).catch(({ code }) => code);
    return { reduced, given, reason: iodyno.compare(full, reduced).reason };
  });
  expect(diagnosticCodes(seen.reduced.tests[0].results[0])).toContain('SIZE_REDUCED');
  expect(seen.reduced.tests[0].parameters.size).toBe(8 * MiB);
  expect(seen.reason).toContain('the candidate ran at a reduced size');
  expect(seen.given).toBe('NOT_ENOUGH_SPACE');
});
