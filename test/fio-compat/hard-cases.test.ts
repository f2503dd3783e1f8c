// Combinations of options that could lose data, crash, hang or fail a valid run.
import { existsSync, linkSync, readFileSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { rig } from '../support/children.ts';
import { KiB } from '../support/files.ts';
import { ours } from '../support/fio.ts';
import { FAULTFS, LOOP, need } from '../support/needs.ts';

const USER_DATA = 'precious'.repeat(KiB);
const ioLog = (...lines) => ['fio version 2 iolog', 'f add', 'f open', ...lines].join('\n');

describe.concurrent('the contents of a file are preserved', () => {
  it.for([
    { args: '--rw=write --verify_only=1', code: 0 },
    { args: '--rw=write --verify_only=1 --verify=null --ioengine=ftruncate', code: 1 },
    { args: '--read_iolog=writes --verify_only=1 --verify=md5', code: 1 },
    { args: '--output=f', code: 1 },
    { args: '--write_iolog=link_lat.1.log', code: 1 },
    { args: '--write_lat_log=link', code: 1 },
    { args: '--readonly --unlink=1', code: 1 },
    { args: '--readonly --ioengine=filedelete', code: 1 },
  ])('$args', async ({ args, code }, context) => {
    const runner = ours(context);
    runner.write('f', USER_DATA);
    runner.write('writes', ioLog('f write 0 4096'));
    linkSync(runner.path('f'), runner.path('link_lat.1.log'));
    expect((await runner.run(`--name=j --filename=f ${args}`)).code).toBe(code);
    expect(runner.text('f')).toBe(USER_DATA);
  });
});

describe.concurrent('a device', () => {
  it('is not changed by a report, log or verify_only', async (context) => {
    need(context, LOOP);
    const script = `
      sum() { head -c 1M $RIG_DEV | sha256sum; }
      ln -s $RIG_DEV link; before=$(sum)
      for args in --output=link --write_iolog=link '--filename=link --rw=trim --verify_only=1'; do
        "$@" $args >/dev/null; echo $?
      done
      [ "$before" = "$(sum)" ]`;
    const wrap = [...rig('with-loop', '--mkfs', 'ext4'), 'sh', '-c', script, 'sh'];
    expect(await ours(context).run('--name=j --size=1m', { wrap })).toMatchObject({ code: 0, stdout: '1\n1\n0\n' });
  });

  it('is not unlinked by unlink_each_loop', async (context) => {
    const runner = ours(context);
    const wrap = ['sh', '-c', 'ln -s /dev/null null && exec "$@"', 'sh'];
    await runner.stdout('--name=j --filename=null --rw=write --size=8k --loops=2 --unlink_each_loop=1', { wrap });
    expect(existsSync(runner.path('null'))).toBe(true);
  });
});

describe.concurrent('verify', () => {
  it('refuses an I/O log with an I/O that is shorter than the header', async (context) => {
    const runner = ours(context);
    runner.write('log', ioLog('f write 0 4096', 'f write 4096 8'));
    const outcome = await runner.run('--name=j --read_iolog=log --verify=md5');
    expect(outcome).toMatchObject({ code: 1, stderr: expect.stringMatching(/no room for the header/) });
  });

  it('checks, and ends on time, under verify_only and time_based', async (context) => {
    const runner = ours(context);
    const job = '--name=j --filename=f --size=64k --rw=randwrite --bsrange=1k-8k --verify=md5';
    const timed = `${job} --verify_only=1 --time_based --runtime=200ms`;
    await runner.json(job);
    expect((await runner.json(timed)).jobs[0].read.io_kbytes).toBeGreaterThan(0);
    runner.write('f', Buffer.alloc(64 * KiB));
    expect((await runner.run(timed)).code).toBe(1);
  });
});

describe.concurrent('rate_min', () => {
  const JOB = '--name=j --filename=f --size=64k --rw=write --fallocate=none --rate_min=1k';
  const wrap = [...rig('with-faultfs'), 'sh', '-c', 'cd $RIG_DIR && exec "$@"', 'sh'];

  it.for([
    { when: 'the last sync is slow', args: '--end_fsync=1', env: { FSYNC_US: '2200000' }, code: 0 },
    { when: 'a write stalls', args: '', env: { STALL_AT: '5', STALL_US: '2200000' }, code: 1 },
  ])('gives $code when $when', async ({ args, env, code }, context) => {
    need(context, FAULTFS);
    expect((await ours(context).run(`${JOB} ${args}`, { wrap, env })).code).toBe(code);
  });
});

it("during exec_prerun, SIGUSR1 opens no debugger and SIGTERM ends the command's children", async (context) => {
  const runner = ours(context);
  runner.write('child', 'echo $$ >pid; exec sleep 60');
  const { child, done } = runner.start("--name=j --ioengine=null --size=4k '--exec_prerun=sh child; true'");
  await vi.waitFor(() => expect(runner.text('pid')).toMatch(/\n/), { timeout: 30_000 });
  child.kill('SIGUSR1');
  child.kill('SIGTERM');
  expect(await done).toMatchObject({ code: 128, stderr: '' });
  // Where nothing reaps orphans, it stays as a zombie, whose command line is empty.
  const path = `/proc/${runner.text('pid').trim()}/cmdline`;
  await vi.waitFor(() => expect(existsSync(path) ? readFileSync(path, 'utf8') : '').toBe(''), { timeout: 10_000 });
});

it('survives SIGHUP under nohup', async (context) => {
  const runner = ours(context);
  const job = "--name=j --ioengine=null --size=4k '--exec_prerun=kill -HUP $PPID'";
  expect(await runner.stdout(job, { wrap: ['nohup'] })).toMatch(/read: IOPS=/);
});
