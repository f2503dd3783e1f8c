// The figures mean the same as fio's. Limits on time are lower bounds here; test/timing/fio has the upper bounds.
import { describe, expect, it } from 'vitest';
import { expectSame, ours, theirs } from '../support/fio.ts';
import { DISK, need } from '../support/needs.ts';
import { rowsIn } from './shape.ts';
import { runWithFaults } from './work.ts';

const NULL = '--ioengine=null --size=1m';
const sumNumbers = (values) => values.reduce((sum, value) => sum + Number(value), 0);

describe.concurrent.for([
  { program: 'fio', createRunner: theirs },
  { program: 'iodyno-fio', createRunner: ours },
])('$program', ({ createRunner }) => {
  it('per-I/O logs hold the latencies of the report, and slat and clat add up to lat', async (context) => {
    const runner = createRunner(context);
    const job = '--name=a --size=256k --rw=randread --ioengine=libaio --direct=1 --iodepth=4';
    const [{ read }] = (await runner.json(`${job} --write_lat_log=l --write_bw_log=l`)).jobs;
    const logged = (name) => rowsIn(runner.text(`l_${name}.1.log`)).map((row) => Number(row[1]));
    for (const name of ['slat', 'clat', 'lat']) {
      const { N, min, max, mean } = read[`${name}_ns`];
      const values = logged(name);
      expect([values.length, Math.min(...values), Math.max(...values)]).toEqual([N, min, max]);
      expect(sumNumbers(values) / N).toBeCloseTo(mean, 2);
    }
    expect((read.slat_ns.mean + read.clat_ns.mean) / read.lat_ns.mean).toBeCloseTo(1, 3);
    expect(logged('bw')).toEqual(logged('clat').map((ns) => Math.floor(4096e6 / ns)));
  });

  it('disk_util has the reads that reached the disk', async (context) => {
    need(context, DISK);
    const job = '--name=a --size=1m --rw=randread --direct=1 --rate_iops=200';
    const { disk_util: disks } = await createRunner(context).json(job);
    // fio reads the counters only four times a second, and misses the last of them.
    expect(disks[0].read_ios).toBeGreaterThan(100);
    expect(disks[0].read_sectors).toBeGreaterThan(800);
  });

  it('a job starts after the stonewall, the job that it waits for and its delay', async (context) => {
    const slow = '--rate_iops=100 --number_ios=31';
    const args = `${NULL} --name=a ${slow} --name=b --wait_for=a --name=c --stonewall ${slow} --name=d --startdelay=2`;
    const [a, b, c, d] = (await createRunner(context).json(args)).jobs.map(({ job_start }) => job_start);
    expect(b - a).toBeGreaterThanOrEqual(295);
    expect(c).toBeGreaterThanOrEqual(b);
    expect(d - a).toBeGreaterThan(1000);
  });
});

describe.concurrent('an error is counted as fio counts it', () => {
  it.for([
    { faults: { EIO_AT: 5 }, args: '', expected: [1, 5, 5, 16, undefined] },
    { faults: { EIO_AT: 5 }, args: '--continue_on_error=read', expected: [0, 5, 16, 60, 1] },
    { faults: { STALL_AT: 1, STALL_US: 100_000 }, args: '--max_latency=50ms', expected: [1, 110, 1, 4, undefined] },
  ])('$faults $args', async ({ faults, args, expected }, context) => {
    const seen = await expectSame(context, async (runner) => {
      const { code, json } = await runWithFaults(context, runner, faults, `--size=64k ${args}`);
      const [{ error, read, total_err }] = json.jobs;
      return [code, error, read.total_ios, read.io_kbytes, total_err];
    });
    expect(seen).toEqual(expected);
  });
});
