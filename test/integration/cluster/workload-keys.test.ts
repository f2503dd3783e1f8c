// Options that hold objects, times or words reach the hosts unchanged.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { KiB, MiB } from '../../support/files.ts';
import { localHosts, words } from '../../support/local-hosts.ts';
import { DISK, needs } from '../../support/needs.ts';

needs(DISK);

describe.concurrent('on several hosts', () => {
  it('files, bursts, a delayed start, appends and group commit', async (context) => {
    const hosts = localHosts(context);
    const { result, local } = await hosts.inChild(async ({ iodyno, input }) => {
      const common = { size: '1MiB', blockSize: '4k', duration: 'forever', ios: 40 };
      const workload = [
        { ...common, pattern: 'write', append: true, sync: { call: 'fdatasync', every: '2ms' }, startAfter: '20ms' },
        { ...common, pattern: 'randread', files: 4, fileDistribution: { zipf: 1.1 }, burst: { on: '5ms', off: '5ms' } },
      ];
      const options = { target: '.', workload };
      return { result: await iodyno.run({ ...options, via: input.via }), local: await iodyno.plan(options) };
    });
    for (const host of result.hosts)
      for (const [i, { settings }] of host.workloads.entries()) {
        const { seed: _, features: __, tuning: ___, ...expected } = local.workloads[i].settings;
        expect(settings).toMatchObject(expected);
      }
    expect([result.write.ios, result.commit.ios, result.read.ios]).toEqual([80, 80, 80]);
    expect(hosts.files()).toEqual([]);
  });

  it('a shared file is divided for block sizes by direction', async (context) => {
    const hosts = localHosts(context);
    const flags = '--pattern randrw --read-block-size 8k --write-block-size 64k --size 1m --ios 50';
    const { report } = await hosts.json(words(`run data --create ${flags}`));
    expect(report.hosts.map(({ workloads: [{ settings }] }) => [settings.offset, settings.size])).toEqual([
      [0, 512 * KiB],
      [512 * KiB, 512 * KiB],
    ]);
    expect([report.read.bytes / report.read.ios, report.write.bytes / report.write.ios]).toEqual([8 * KiB, 64 * KiB]);
    expect(statSync(join(hosts.dir, 'data')).size).toBe(MiB);
  });
});
