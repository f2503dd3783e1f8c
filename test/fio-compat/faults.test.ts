// iodyno-fio ends with a report when the disk under a job fills up or hangs.
import { describe, expect, it } from 'vitest';
import { onFaultfs, rig, withMounts } from '../support/children.ts';
import { IODYNO_FIO, ours } from '../support/fio.ts';
import { FAULTFS, LOOP, MOUNTS, need } from '../support/needs.ts';

describe.concurrent('a page that the mmap engine cannot have fails the I/O', () => {
  it('on a full disk', async (context) => {
    need(context, MOUNTS);
    const wrap = withMounts('mkdir small; mount -t tmpfs -o size=1m none small');
    const job = '--name=j --ioengine=mmap --rw=write --filename=small/f --size=2m --fallocate=none';
    const { code, stderr, json } = await ours(context).report(job, { wrap });
    expect([code, json.jobs[0].error, json.jobs[0].write.io_kbytes]).toEqual([1, 28, 1024]);
    expect(stderr).toMatch(/offset 1048576 of small\/f failed with ENOSPC/);
  });

  it('on a full ext4, where a fault needs more room than a write', async (context) => {
    need(context, LOOP);
    const wrap = [...rig('with-loop', '--size', '16M', '--mount'), 'sh', '-c', 'cd $RIG_DIR; exec "$@"', 'sh'];
    const { json } = await ours(context).report('--name=j --ioengine=mmap --rw=write --size=50m --fallocate=none', {
      wrap,
    });
    expect(json.jobs[0].error).toBe(28);
  });

  it.for(['read', 'write'])('in a file that is truncated under a %s', async (rw, context) => {
    const mapped = `--name=j --ioengine=mmap --rw=${rw} --thinktime=10ms`;
    const truncating = '--name=t --ioengine=ftruncate --rw=write --number_ios=1 --startdelay=100ms';
    const { code, stderr, json } = await ours(context).report(`--filename=f --size=4m ${mapped} ${truncating}`);
    expect([code, json.jobs[0].error]).toEqual([1, 6]);
    expect(stderr).toMatch(/f was truncated during the run/);
  });
});

it.for([
  ['a layout', '--rw=read'],
  ['a job that unlinks its file', '--rw=write --unlink=1'],
])('SIGINT ends the command while %s hangs', async ([, job], context) => {
  need(context, FAULTFS);
  const { value } = await onFaultfs(
    { HANG_AT: '1' },
    async ({ fs, env, input, sleep, once }) => {
      const { spawn } = process.getBuiltinModule('node:child_process');
      const child = spawn(process.execPath, input, { cwd: env.RIG_DIR, stdio: ['ignore', 'pipe', 'ignore'] });
      let stdout = '';
      child.stdout.on('data', (text) => (stdout += text));
      while (!fs.existsSync(`${env.RIG_BACKING}/f`)) await sleep(10);
      await sleep(300);
      child.kill('SIGINT');
      // The kernel keeps the process until the hung I/O ends. Its main thread is a zombie by then.
      const hasExited = () => /\) Z /.test(fs.readFileSync(`/proc/${child.pid}/stat`, 'utf8'));
      for (let waited = 0; waited < 10_000 && !hasExited(); waited += 20) await sleep(20);
      const isInTime = hasExited();
      process.kill(Number(env.RIG_PID));
      await once(child, 'close');
      return { isInTime, stdout };
    },
    [IODYNO_FIO, '--output-format=json', '--name=j', '--filename=f', '--size=8k', ...job.split(' ')],
  );
  expect([value.isInTime, JSON.parse(value.stdout).jobs.length]).toEqual([true, 1]);
});
