// The figures mean what fio's do. A busy machine only makes things slower, so the limits on time are mostly floors.
import { describe, expect, it } from 'vitest';
import { expectSame, ours, theirs } from '../support/fio.ts';
import { DISK, need } from '../support/needs.ts';
import { rowsIn } from './shape.ts';
import { behindFaults } from './work.ts';

const NULL = '--ioengine=null --size=1m';
const sumOf = (values) => values.reduce((sum, value) => sum + Number(value), 0);

describe.concurrent.for([
  { program: 'fio', folderOf: theirs },
  { program: 'iodyno-fio', folderOf: ours },
])('$program', ({ folderOf }) => {
  it('a known delay is in clat and lat, and that of a sync in neither', async (context) => {
    const faults = { DELAY_US: 3000, FSYNC_US: 200_000 };
    const { json } = await behindFaults(context, folderOf(context), faults, '--rw=write --size=48k --fsync=6');
    const [{ write, sync }] = json.jobs;
    expect(write.clat_ns.min).toBeGreaterThan(3e6);
    expect(write.clat_ns.percentile['50.000000']).toBeLessThan(200e6);
    expect(write.lat_ns.mean).toBeGreaterThanOrEqual(write.clat_ns.mean);
    expect(sync.lat_ns.min).toBeGreaterThan(200e6);
    expect(write.runtime).toBeGreaterThanOrEqual(236);
    expect(write.iops).toBeCloseTo(12_000 / write.runtime, 3);
  });

  it('the logs of each I/O hold the latencies of the report, and slat and clat add up to lat', async (context) => {
    const folder = folderOf(context);
    const job = '--name=a --size=256k --rw=randread --ioengine=libaio --direct=1 --iodepth=4';
    const [{ read }] = (await folder.json(`${job} --write_lat_log=l --write_bw_log=l`)).jobs;
    const logged = (name) => rowsIn(folder.text(`l_${name}.1.log`)).map((row) => Number(row[1]));
    for (const name of ['slat', 'clat', 'lat']) {
      const { N, min, max, mean } = read[`${name}_ns`];
      const values = logged(name);
      expect([values.length, Math.min(...values), Math.max(...values)]).toEqual([N, min, max]);
      expect(sumOf(values) / N).toBeCloseTo(mean, 2);
    }
    expect((read.slat_ns.mean + read.clat_ns.mean) / read.lat_ns.mean).toBeCloseTo(1, 3);
    expect(logged('bw')).toEqual(logged('clat').map((ns) => Math.floor(4096e6 / ns)));
  });

  it('the logs of windows hold rates a second, in KiB and in I/Os', async (context) => {
    const folder = folderOf(context);
    const logs = '--write_bw_log=l --write_iops_log=l --log_avg_msec=300';
    await folder.json(`--name=a ${NULL} --bs=8k --rate_iops=400 --time_based --runtime=2 ${logs}`);
    const [bandwidth, iops] = ['bw', 'iops'].map((name) => rowsIn(folder.text(`l_${name}.1.log`)));
    const meanOf = (rows) => sumOf(rows.map((row) => row[1])) / rows.length;
    expect(meanOf(iops)).toSatisfy((mean) => mean > 250 && mean < 550);
    expect(meanOf(bandwidth) / meanOf(iops)).toBeCloseTo(8, 0);
    expect(Number(iops[0][0])).toBeGreaterThanOrEqual(298);
  });

  it('disk_util has the reads that reached the disk', async (context) => {
    need(context, DISK);
    const job = '--name=a --size=1m --rw=randread --direct=1 --rate_iops=200';
    const { disk_util: disks } = await folderOf(context).json(job);
    // fio reads the counters only four times a second, and misses the last of them.
    expect(disks[0].read_ios).toBeGreaterThan(100);
    expect(disks[0].read_sectors).toBeGreaterThan(800);
  });

  it.for([
    { args: '--rate_iops=500 --number_ios=101', ms: 200 },
    { args: '--rate=2m --size=512k', ms: 248 },
    { args: '--thinktime=50ms --thinktime_blocks=4 --number_ios=16', ms: 150 },
  ])('$args takes at least $ms ms, which is not latency', async ({ args, ms }, context) => {
    const [{ read }] = (await folderOf(context).json(`--name=a ${NULL} ${args}`)).jobs;
    expect(read.runtime).toBeGreaterThanOrEqual(ms - 2);
    expect(read.lat_ns.min).toBeLessThan(100_000);
  });

  it('ramp_time is not counted', async (context) => {
    const [{ read }] = (await folderOf(context).json(`--name=a ${NULL} --rate_iops=200 --ramp_time=500ms`)).jobs;
    expect(read.total_ios).toSatisfy((ios) => ios > 0 && ios < 230);
  });

  it('a job starts after the stonewall, the job that it waits for and its delay', async (context) => {
    const slow = '--rate_iops=100 --number_ios=31';
    const args = `${NULL} --name=a ${slow} --name=b --wait_for=a --name=c --stonewall ${slow} --name=d --startdelay=2`;
    const [a, b, c, d] = (await folderOf(context).json(args)).jobs.map(({ job_start }) => job_start);
    expect(b - a).toBeGreaterThanOrEqual(295);
    expect(c).toBeGreaterThanOrEqual(b);
    expect(d - a).toBeGreaterThan(1000);
  });

  it.for([
    ['exitall', `--name=long --time_based --runtime=50 --rate_iops=100 --name=short --exitall --rate_iops=1000`],
    ['a steady state', '--name=long --time_based --runtime=50 --rate_iops=100 --ss=iops:50% --ss_dur=2'],
  ])('%s ends a job early', async ([, args], context) => {
    const [{ read, steadystate }] = (await folderOf(context).json(`${NULL} ${args}`)).jobs;
    expect(read.runtime).toBeLessThan(30_000);
    expect(steadystate?.attained).toBe(args.includes('--ss') ? 1 : undefined);
  });
});

describe.concurrent('an error is counted as fio counts it', () => {
  it.for([
    { faults: { EIO_AT: 5 }, args: '', expected: [1, 5, 5, 16, undefined] },
    { faults: { EIO_AT: 5 }, args: '--continue_on_error=read', expected: [0, 5, 16, 60, 1] },
    { faults: { STALL_AT: 1, STALL_US: 100_000 }, args: '--max_latency=50ms', expected: [1, 110, 1, 4, undefined] },
  ])('$faults $args', async ({ faults, args, expected }, context) => {
    const seen = await expectSame(context, async (folder) => {
      const { code, json } = await behindFaults(context, folder, faults, `--size=64k ${args}`);
      const [{ error, read, total_err }] = json.jobs;
      return [code, error, read.total_ios, read.io_kbytes, total_err];
    });
    expect(seen).toEqual(expected);
  });
});
