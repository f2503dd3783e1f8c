import { describe, expect, it } from 'vitest';
import { expectSame } from '../support/fio.ts';
import { rowsIn, outputShape } from './shape.ts';

const ALL = '--output-format=normal,json+,terse';
const MIXED = '--name=a --size=256k --rw=randrw --ioengine=null';
// Long enough for samples of throughput on a busy machine.
const SAMPLED =
  '--name=a --size=1m --ioengine=null --time_based --runtime=1 --rate_iops=200 --bwavgtime=100 --iopsavgtime=100';

describe.concurrent('the reports have the same keys, order, types, units and layout', () => {
  it.for([
    '--name=a --size=64k',
    '--name=a --size=64k --rw=write --fdatasync=2 --output-format=json',
    '--name=a --size=64k --rw=write --output-format=terse',
    '--name=a --size=64k --rw=write --minimal --terse-version=4',
    `${ALL} --terse-version=5 ${SAMPLED} --rw=rw`,
    `${ALL} --name=a --size=64k --rw=write --ioengine=libaio --iodepth=4 --direct=1 --slat_percentiles=1`,
    `${ALL} --name=a --size=64k --rw=write --fsync=4 --nrfiles=2 --description=words --disk_util=0`,
    `${ALL} --size=64k --bs=8k --ioengine=null --name=a --numjobs=2 --thread --name=b --stonewall --rw=trim`,
    `${ALL} --size=64k --ioengine=null --group_reporting --name=a --numjobs=2 --name=b --rw=write --blocksize=16k`,
    `${ALL} --name=a --size=64k --ioengine=null --iodepth=4 --lat_percentiles=1 --percentile_list=50:99.900`,
    `${ALL} --name=a --size=64k --ioengine=null --clat_percentiles=0 --kb_base=1000 --unit_base=1`,
    `${ALL} --name=a --size=64k --ioengine=null --gtod_reduce=1`,
    `${ALL} --name=a --size=64k --ioengine=null --disable_clat=1`,
    `${ALL} --name=a --size=64k --create_only=1`,
    `${ALL} --name=a --size=64k --rw=write --verify=crc32c --continue_on_error=all`,
    '--output-format=json+,terse --name=a --filesize=4k --nrfiles=3 --ioengine=filestat',
    `${ALL} ${MIXED} --unified_rw_reporting=mixed`,
    `--output-format=json,terse ${MIXED} --unified_rw_reporting=both`,
    '--output-format=json --name=a --size=1m --ioengine=null --time_based --runtime=1 --rate_iops=100 --ss=iops:1% --ss_dur=60',
  ])('%s', async (args, context) => {
    const lines = await expectSame(context, async (runner) => {
      const output = await runner.stdout(args);
      // The direction of each I/O in a mix is random, and the number of samples varies.
      const fixed = output
        .replace(/("(iops|bw)" : \[\n)( +\d+,?\n)*/g, '$1')
        .replace(/total=[1-9]\d*,[1-9]\d*/, 'total=R,W');
      return outputShape(fixed, { hasSamples: args.includes(SAMPLED) });
    });
    expect(lines.length).toBeGreaterThan(1);
  });

  it('and --output takes all of it, leaving stdout empty', async (context) => {
    const { stdout } = await expectSame(context, async (runner) => ({
      stdout: await runner.stdout(`${ALL} --output=report --name=a --size=64k`),
      report: outputShape(runner.text('report')),
    }));
    expect(stdout).toBe('');
  });

  it('--status-interval prints whole documents in a row, each counting from the start', async (context) => {
    const seen = await expectSame(context, async (runner) => {
      const output = await runner.stdout(`--output-format=json --status-interval=1 ${SAMPLED} --runtime=2500ms`);
      const counts = output.split(/^(?=\{$)/m).map((document) => JSON.parse(document).jobs[0].read.total_ios);
      return { areSeveral: counts.length > 1, areRising: counts.every((count, i) => count >= (counts[i - 1] ?? 0)) };
    });
    expect(seen).toEqual({ areSeveral: true, areRising: true });
  });

  it('--eta=always keeps a status line up to date', async (context) => {
    const line =
      /Jobs: 2 \(f=\d\), 0-400 IOPS: \[R\(2\)\]\[[-\d]+\.[-\d]%\]\[r=\S+iB\/s\]\[r=\d+ IOPS\]\[eta \d\dm:\d\ds\] *\r/;
    await expectSame(context, async (runner) => {
      expect(await runner.stdout(`--eta=always ${SAMPLED} --runtime=4 --numjobs=2`)).toMatch(line);
    });
  });
});

describe.concurrent('the logs have the same names and columns', () => {
  const LOGS = '--write_bw_log=l --write_iops_log=l --write_lat_log=l';

  it.for([
    `--rw=write ${LOGS}`,
    `--ioengine=libaio --iodepth=4 ${LOGS} --log_offset=1`,
    `--rw=write --numjobs=2 ${LOGS} --log_prio=1`,
    `--numjobs=2 ${LOGS} --per_job_logs=0`,
    '--write_lat_log=l --write_iops_log=m --bs=8k --rw=write --disable_slat=1',
    '--ioengine=libaio --write_lat_log=l --log_offset=1 --log_issue_time=1',
    '--write_lat_log=l --log_unix_epoch=1',
  ])('with a line for each I/O: %s', async (args, context) => {
    const logs = await expectSame(context, async (runner) => {
      await runner.stdout(`--name=a --size=32k ${args}`);
      const names = runner.names().filter((name) => name.endsWith('.log'));
      const rowShape = (name, [time, value, ...rest]) => [
        time > 1e12 ? 'epoch ms' : /^\d+$/.test(time),
        name.includes('iops') ? value : /^\d+$/.test(value),
        ...rest.map((field, i) => (i === 4 && field > 0 ? 'issue time' : field)),
      ];
      return names.map((name) => [name, ...rowsIn(runner.text(name)).map((row) => rowShape(name, row).join())]);
    });
    expect(logs.flat().length).toBeGreaterThan(8);
  });

  it.for(['', '--log_window_value=both --log_offset=1', '--log_window_value=max --rw=rw'])(
    'with a line for each window %s',
    async (args, context) => {
      const logs = await expectSame(context, async (runner) => {
        await runner.stdout(`${SAMPLED} ${LOGS} --log_avg_msec=200 ${args}`);
        const values = args.includes('both') ? 2 : 1;
        const rowShape = (row) => row.map((field, i) => (i <= values ? /^\d+$/.test(field) : field)).join();
        return runner.names().map((name) => [name, new Set(rowsIn(runner.text(name)).map(rowShape))]);
      });
      expect(logs).toHaveLength(5);
    },
  );

  it.for([0, 3])('with a histogram for each window, at coarseness %i', async (coarseness, context) => {
    const { columns } = await expectSame(context, async (runner) => {
      const { jobs } = await runner.json(
        `${SAMPLED} --write_hist_log=l --log_hist_msec=200 --log_hist_coarseness=${coarseness}`,
      );
      const rows = rowsIn(runner.text('l_clat_hist.1.log'));
      const counted = rows.flatMap((row) => row.slice(3)).reduce((sum, count) => sum + Number(count), 0);
      expect(counted).toBeGreaterThan(0);
      expect(counted).toBeLessThanOrEqual(jobs[0].read.total_ios);
      return { names: runner.names(), start: rows[0].slice(1, 3), columns: new Set(rows.map((row) => row.length)) };
    });
    expect(columns).toEqual(new Set([3 + 1856 / 2 ** coarseness]));
  });

  it("named after the job, unless there is a prefix, and numbered over all the jobs' clones", async (context) => {
    const names = await expectSame(context, async (runner) => {
      runner.write('job.fio', '[global]\nioengine=null\nsize=8k\n[a]\nnumjobs=2\n[b]\nwrite_bw_log\n');
      await runner.stdout('job.fio');
      return runner.names();
    });
    expect(names).toEqual(['b_bw.3.log', 'job.fio']);
  });

  it('an I/O log has the same lines, apart from their times', async (context) => {
    const log = await expectSame(context, async (runner) => {
      await runner.stdout('--name=a --size=16k --nrfiles=2 --rw=write --fdatasync=2 --write_iolog=log');
      return runner.text('log').replace(/^\d+ /gm, '');
    });
    expect(log).toContain('a.0.1 write 4096 4096');
  });
});
