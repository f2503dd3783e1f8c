// The tests of fio's figures that put an upper bound on a time, or a lower bound on a rate.
import { describe, expect, it } from 'vitest';
import { rowsIn } from '../../fio-compat/shape.ts';
import { runWithFaults } from '../../fio-compat/work.ts';
import { ours, theirs } from '../../support/fio.ts';

const NULL = '--ioengine=null --size=1m';
const sumNumbers = (values) => values.reduce((sum, value) => sum + Number(value), 0);
const lines = (...all) => `${all.join('\n')}\n`;

describe.concurrent.for([
  { program: 'fio', createRunner: theirs },
  { program: 'iodyno-fio', createRunner: ours },
])('$program', ({ createRunner }) => {
  it('a known delay is in clat and lat, and that of a sync in neither', async (context) => {
    const faults = { DELAY_US: 3000, FSYNC_US: 200_000 };
    const { json } = await runWithFaults(context, createRunner(context), faults, '--rw=write --size=48k --fsync=6');
    const [{ write, sync }] = json.jobs;
    expect(write.clat_ns.min).toBeGreaterThan(3e6);
    expect(write.clat_ns.percentile['50.000000']).toBeLessThan(200e6);
    expect(write.lat_ns.mean).toBeGreaterThanOrEqual(write.clat_ns.mean);
    expect(sync.lat_ns.min).toBeGreaterThan(200e6);
    expect(write.runtime).toBeGreaterThanOrEqual(236);
    expect(write.iops).toBeCloseTo(12_000 / write.runtime, 3);
  });

  it('averaged logs hold KiB/s and IOPS', async (context) => {
    const runner = createRunner(context);
    const logs = '--write_bw_log=l --write_iops_log=l --log_avg_msec=300';
    await runner.json(`--name=a ${NULL} --bs=8k --rate_iops=400 --time_based --runtime=2 ${logs}`);
    const [bandwidth, iops] = ['bw', 'iops'].map((name) => rowsIn(runner.text(`l_${name}.1.log`)));
    const meanValue = (rows) => sumNumbers(rows.map((row) => row[1])) / rows.length;
    expect(meanValue(iops)).toSatisfy((mean) => mean > 250 && mean < 550);
    expect(meanValue(bandwidth) / meanValue(iops)).toBeCloseTo(8, 0);
    expect(Number(iops[0][0])).toBeGreaterThanOrEqual(298);
  });

  it.for([
    { args: '--rate_iops=500 --number_ios=101', ms: 200 },
    { args: '--rate=2m --size=512k', ms: 248 },
    { args: '--thinktime=50ms --thinktime_blocks=4 --number_ios=16', ms: 150 },
  ])('$args takes at least $ms ms, which is not latency', async ({ args, ms }, context) => {
    const [{ read }] = (await createRunner(context).json(`--name=a ${NULL} ${args}`)).jobs;
    expect(read.runtime).toBeGreaterThanOrEqual(ms - 2);
    expect(read.lat_ns.min).toBeLessThan(100_000);
  });

  it('ramp_time is not counted', async (context) => {
    const [{ read }] = (await createRunner(context).json(`--name=a ${NULL} --rate_iops=200 --ramp_time=500ms`)).jobs;
    expect(read.total_ios).toSatisfy((ios) => ios > 0 && ios < 230);
  });

  it.for([
    ['exitall', `--name=long --time_based --runtime=50 --rate_iops=100 --name=short --exitall --rate_iops=1000`],
    ['a steady state', '--name=long --time_based --runtime=50 --rate_iops=100 --ss=iops:50% --ss_dur=2'],
  ])('%s ends a job early', async ([, args], context) => {
    const [{ read, steadystate }] = (await createRunner(context).json(`${NULL} ${args}`)).jobs;
    expect(read.runtime).toBeLessThan(30_000);
    expect(steadystate?.attained).toBe(args.includes('--ss') ? 1 : undefined);
  });

  it('kbench: flags after the job file count, and the sampled means are the real rates', async (context) => {
    const runner = createRunner(context);
    runner.write('common', lines('ioengine=null', 'time_based=1', 'runtime=1200ms', 'stonewall=1'));
    runner.write('job', lines('[first]', 'include common', '[second]', 'rw=write', 'include common'));
    await runner.stdout(
      'job --filename=f --size=1m --rate_iops=100 --idle-prof=percpu --output-format=json --output=out',
    );
    const { jobs, cpu_idleness } = JSON.parse(runner.text('out'));
    for (const { iops_mean, bw_mean, lat_ns } of [jobs[0].read, jobs[1].write]) {
      expect(iops_mean).toSatisfy((mean) => mean > 50 && mean < 150);
      expect(bw_mean / iops_mean).toBeCloseTo(4, 0);
      expect(lat_ns.mean).toBeGreaterThan(0);
    }
    expect(cpu_idleness).toMatchObject({ system: expect.any(Number), 'cpu-0': expect.any(Number) });
  });
});

it('a known stall is the maximum, and under a rate only one I/O is counted as slow, as in fio', async (context) => {
  const faults = { STALL_AT: 50, STALL_US: 700_000 };
  const { json } = await runWithFaults(
    context,
    ours(context),
    faults,
    '--rw=randread --rate_iops=500 --number_ios=200',
  );
  const { max, percentile } = json.jobs[0].read.clat_ns;
  expect(max).toBeGreaterThanOrEqual(700e6);
  expect(percentile['99.990000'] / max).toSatisfy((ratio) => ratio > 0.99 && ratio <= 1);
  expect(percentile['95.000000']).toBeLessThan(350e6);
});
