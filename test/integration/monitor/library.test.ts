import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { monitor } from 'iodyno';
import { describe, expect, it } from 'vitest';
import { execute, launch, nodeCommand } from '../../support/children.ts';
import { exampleCommand } from '../../support/examples.ts';
import { MiB, scratchDir, scratchFile } from '../../support/files.ts';
import { sumSeries } from '../../support/monitors.ts';
import { DISK, need, needs } from '../../support/needs.ts';
import { PROMTOOL, promSeries } from '../reports/parsers.ts';

needs(DISK);

/** Stops the monitor once it has probed. */
async function probeOnce(options) {
  const probe = monitor(options);
  const [plan] = await once(probe, 'plan');
  await once(probe, 'probe');
  return { plan, totals: await probe.stop(), metrics: probe.metrics() };
}

it('by default reads 4 KiB, and writes and flushes 4 KiB, a second, on 16 MiB that it leaves nothing of', async () => {
  const target = scratchDir();
  const { plan, totals } = await probeOnce({ target });
  const each = { blockSize: 4096, direct: true, rate: { iops: 1 }, durationNs: null };
  expect(plan.workloads).toMatchObject([
    { name: 'read', settings: { ...each, pattern: 'randread' } },
    { name: 'write', settings: { ...each, pattern: 'randwrite', sync: { call: 'fdatasync', every: 1 } } },
  ]);
  expect(plan.layoutBytes).toBe(16 * MiB);
  expect(totals.diagnostics.filter(({ severity }) => severity === 'warning')).toEqual([]);
  expect(totals.workloads[0]).toMatchObject({ read: { bytes: 4096 * totals.workloads[0].read.ios }, write: null });
  expect(readdirSync(target)).toEqual([]);
});

it('only reads a file without destroyData, and stops if it is asked to write one', async () => {
  const target = scratchFile(MiB);
  const before = readFileSync(target);
  expect((await probeOnce({ target })).totals.workloads.map(({ name }) => name)).toEqual(['read']);
  const probe = monitor({ target, workload: { pattern: 'randwrite' } });
  const [error] = await once(probe, 'error');
  expect([error.code, probe.snapshot().state]).toEqual(['WOULD_DESTROY_DATA', 'stopped']);
  await once(probe, 'close');
  expect(readFileSync(target).equals(before)).toBe(true);
});

it.for([
  [{ target: undefined }, 'target is missing'],
  [{ stallAfter: 5 }, 'stallAfter is 5'],
  [{ windw: '1m' }, "Did you mean 'window'?"],
  [{ workload: { queuDepth: 2 } }, "Did you mean 'queueDepth'?"],
  [{ workload: { pattern: 'read', duration: '5s' } }, 'cannot take duration. Drop duration'],
  [{ workload: { pattern: 'replay' } }, 'cannot replay a trace'],
  [{ workload: [{ pattern: 'write', verify: true }] }, 'cannot take verify'],
])('throws at once for %j', ([options, message]) => {
  expect(() => monitor({ target: '.', ...options })).toThrow(message);
});

it('gives metrics that promtool accepts, with names as text, and warns of cached reads', async (context) => {
  need(context, PROMTOOL);
  const workload = { name: 'a"\\\n} 1', pattern: 'randread', size: '1MiB' };
  const { metrics } = await probeOnce({ target: scratchDir(), workload: [workload, { ...workload, direct: false }] });
  expect(promSeries(metrics).size).toBeGreaterThan(50);
  expect(sumSeries(metrics, 'ios_total', String.raw`workload="a\"\\\n} 1",`)).toBeGreaterThan(0);
  expect(sumSeries(metrics, 'diagnostic_info', 'READS_NOT_FROM_DEVICE')).toBe(1);
  expect(sumSeries(metrics, 'diagnostic_info', 'READS_NOT_FROM_DEVICE', '} 1 2"')).toBe(1);
});

it('stops on a signal, and when it is disposed of', async () => {
  const target = scratchDir();
  const aborter = new AbortController();
  const probes = [aborter.signal, AbortSignal.abort(), undefined].map((signal) => monitor({ target, signal }));
  const closed = Promise.all(probes.map((probe) => once(probe, 'close')));
  await once(probes[0], 'plan');
  aborter.abort();
  await probes[2][Symbol.asyncDispose]();
  await closed;
  expect(probes.map((probe) => probe.snapshot().state)).toEqual(['stopped', 'stopped', 'stopped']);
});

describe.concurrent('the host', () => {
  it('survives an unheard error and listeners that throw, and gets a warning of each', async (context) => {
    const body = async ({ iodyno, input }) => {
      iodyno.monitor({ target: `${input}/missing` });
      const probe = iodyno.monitor({ target: input });
      probe.on('plan', () => Promise.reject(new Error('rejected'))).on('plan', () => JSON.parse('thrown'));
      await new Promise((resolve) => probe.on('probe', resolve));
      await probe.stop();
    };
    const { code, stderr } = await execute(nodeCommand(body, scratchDir(context)), { context });
    expect(code).toBe(0);
    for (const text of ['missing does not exist', 'rejected', 'SyntaxError']) expect(stderr).toContain(text);
  });

  it.for([{}, { IODYNO_NO_ADDON: '1' }])(
    'exits after unref(), once its own run has ended: %j',
    async (env, context) => {
      const body = async ({ iodyno, input: target }) => {
        const probe = iodyno.monitor({ target }).unref();
        const stopped = iodyno.monitor({ target }).unref();
        const { status } = await iodyno.run({ target, workload: { pattern: 'read', size: '1MiB', duration: '300ms' } });
        return [status, (await stopped.stop()).state, probe.snapshot().state === 'stopped'];
      };
      const dir = scratchDir(context);
      const { code, stdout, stderr } = await execute(nodeCommand(body, dir), { env, context });
      expect({ code, stdout, stderr }).toEqual({ code: 0, stdout: '["complete","stopped",false]', stderr: '' });
      expect(readdirSync(dir)).toEqual([]);
    },
  );
});

it('examples/metrics-server.ts serves metrics and its readiness', async () => {
  const { child, done } = launch([...exampleCommand('metrics-server.ts'), scratchDir(), '0']);
  const url = String((await once(child.stdout, 'data'))[0]).trim();
  await expect.poll(async () => (await fetch(`${url}/ready`)).status, { timeout: 30_000 }).toBe(200);
  expect(sumSeries(await (await fetch(`${url}/metrics`)).text(), 'ios_total')).toBeGreaterThan(0);
  child.kill();
  expect((await done).code).toBe(0);
});
