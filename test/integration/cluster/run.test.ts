// Runs, suites and checks on hosts that all work.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { cli } from '../../support/children.ts';
import { MiB } from '../../support/files.ts';
import { DISK, needs } from '../../support/needs.ts';
import { total } from '../../support/results.ts';
import { expectValid } from '../../support/schemas.ts';
import { localHosts, words } from '../../support/local-hosts.ts';

needs(DISK);

describe.concurrent('on several hosts', () => {
  it('a run adds up to its hosts and its progress, through banners and noise', async (context) => {
    const hosts = localHosts(context, {
      a: `printf 'Welcome\\r\\n{"not": "ours"}\\n\\377\\376 and no end of line'`,
      b: `echo '{"iodyno": is cut short'; (for i in 1 2 3 4 5 6 7 8; do echo noise >&2; sleep 0.1; done &) <&-`,
    });
    const { result, events } = await hosts.inChild(async ({ iodyno, input }) => {
      const seen = [];
      const workload = { pattern: 'randrw', size: '2MiB', ios: 600, rate: { iops: 2000 }, seed: 7 };
      const options = { target: '.', workload, via: input.via, interval: '50ms' };
      return { result: await iodyno.run({ ...options, onProgress: (event) => seen.push(event) }), events: seen };
    });
    expect(result.status).toBe('complete');
    expect(result.hosts.map((host) => [host.name, host.read.ios + host.write.ios])).toEqual([
      ['a', 600],
      ['b', 600],
    ]);
    expect(result.read.ios + result.write.ios).toBe(1200);
    expect(
      total(
        events.map(({ read }) => read),
        'ios',
      ),
    ).toBe(result.read.ios);
    expect(result.hosts.map(({ workloads }) => workloads[0].settings.seed)).toEqual([7, 8]);
    expect(result.cluster.startSkewNs).toBe(Math.max(...result.hosts.map(({ startOffsetNs }) => startOffsetNs)));
    expect([hosts.files(), hosts.alive()]).toEqual([[], []]);
  });

  it('each writes its own slice of one named file, and together all of it', async (context) => {
    const hosts = localHosts(context, { a: '', b: '', c: '' });
    const args = words('run data --create --pattern write --block-size 64k --size 3m --bytes 100% --verify');
    const { code, report } = await hosts.json(args);
    const regionInMiB = ({ workloads: [{ settings }] }) => [settings.offset / MiB, settings.size / MiB];
    expect(code).toBe(0);
    expect([report, ...report.hosts].map(regionInMiB)).toEqual([
      [0, 3],
      [0, 1],
      [1, 1],
      [2, 1],
    ]);
    const read = await cli(words('verify data --json'), { cwd: hosts.dir, context });
    const { ok, writings } = JSON.parse(read.stdout);
    expect([ok, total(writings, 'blocks'), hosts.files()]).toEqual([true, 48, ['data']]);
  });

  it('a file with data is refused by all, and a dry run or a slice that is too small creates no file', async (context) => {
    const hosts = localHosts(context);
    writeFileSync(join(hosts.dir, 'mine'), 'precious');
    const [guarded, small, plan] = await hosts.inChild(async ({ iodyno, failure, input: { via } }) => [
      await failure(iodyno.run({ via, target: { file: 'mine' }, workload: { pattern: 'write', size: '2MiB' } })),
      await failure(iodyno.run({ via, target: { file: 'new' }, workload: { pattern: 'write', size: '1MiB' } })),
      await iodyno.plan({ via, target: { file: 'new' }, workload: { pattern: 'write', size: '4MiB', bytes: '100%' } }),
    ]);
    expect(guarded.code).toBe('WOULD_DESTROY_DATA');
    expect(small.message).toContain('is divided among 2 hosts');
    expect([plan.layoutBytes, plan.bytesToWrite]).toEqual([4 * MiB, 8 * MiB]);
    expect([hosts.files(), readFileSync(join(hosts.dir, 'mine'), 'utf8')]).toEqual([['mine'], 'precious']);
  });

  it('a suite starts its workers once, and resumes only on the same hosts', async (context) => {
    const hosts = localHosts(context, { a: 'echo a >>"$0.logins"', b: '' });
    const tests = [
      { workload: { pattern: 'randread', size: '1MiB', ios: 50 } },
      { workload: { pattern: 'write', size: '1MiB', ios: 3, layout: 'none' } },
    ];
    writeFileSync(join(hosts.dir, 'mine.json'), JSON.stringify({ runs: 2, tests }));
    const args = words('suite mine.json . --output card.json --resume');
    const { code, report } = await hosts.json(args);
    expect(code).toBe(0);
    expectValid('scorecard', report);
    const countIos = ({ read, write }) => (read ?? write).ios;
    expect(report.tests.map(({ parameters, results }) => [parameters.hosts, ...results.map(countIos)])).toEqual([
      [2, 100, 100],
      [2, 6, 6],
    ]);
    expect(readFileSync(join(hosts.bin, 'a.logins'), 'utf8')).toBe('a\n');
    const plan = await hosts.json(words('suite mine.json . --dry-run'));
    // On each host: one layout, and two runs of three writes.
    expect(plan.report.bytesToWrite).toBe(2 * (1 + 2 * 3) * MiB);
    const other = await hosts.cli([...args, '--hosts', 'c']);
    expect([other.code, other.stderr]).toEqual([2, expect.stringContaining('other tests or hosts')]);
  });

  it('a check applies a speed limit to the total, or to each host', async (context) => {
    const { limits } = await localHosts(context).inChild(({ iodyno, input }) =>
      iodyno.check({
        target: '.',
        via: input.via,
        workload: { pattern: 'randread', size: '1MiB', rate: { iops: 200 }, duration: '1500ms' },
        limits: [
          { metric: 'read.iops', max: 300, eachHost: true },
          { metric: 'read.iops', max: 300 },
        ],
      }),
    );
    expect(limits[0].host).toMatch(/^[ab]$/);
    expect(limits[0].value).toBeLessThanOrEqual(205);
    expect(limits[1].host).toBeUndefined();
    expect(limits[1].value).toBeGreaterThan(1.5 * limits[0].value);
  });
});
