// Where fio loses data or leaves work running, iodyno-fio differs on purpose.
import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { rig, withMounts } from '../support/children.ts';
import { KiB, MiB } from '../support/files.ts';
import { expectSame, ours } from '../support/fio.ts';
import { LOOP, MOUNTS, need, needs, program } from '../support/needs.ts';

describe.concurrent('a read job preserves the contents of its file', () => {
  it.for(['--rw=read', '--rw=randread --direct=1', '--rw=read --create_only=1', '--rw=read --overwrite=1'])(
    'a short file is extended, with a note: %s',
    async (args, context) => {
      const runner = ours(context);
      runner.write('f', 'precious\n');
      const { ino } = statSync(runner.path('f'));
      const { iodyno } = await runner.json(`--name=j --filename=f --size=1m ${args}`);
      expect(statSync(runner.path('f'))).toMatchObject({ ino, size: MiB });
      expect(runner.text('f').slice(0, 9)).toBe('precious\n');
      expect(iodyno.diagnostics.map(({ message }) => message).join()).toMatch(/\b9 (bytes|B)\b/);
    },
  );

  it('under --readonly a short file is refused, and one that is long enough is read', async (context) => {
    const runner = ours(context);
    const bytes = randomBytes(64 * KiB);
    runner.write('f', bytes);
    const refused = await runner.run('--readonly --name=j --filename=f --size=1m');
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/readonly/) });
    expect((await runner.json('--readonly --name=j --filename=f --size=32k')).jobs[0].read.io_kbytes).toBe(32);
    expect(runner.bytes('f').equals(bytes)).toBe(true);
  });
});

describe('a block device', () => {
  needs(LOOP);

  /** Makes a loop device, runs `setUp` on it, and then the job, with DEV for its path and a link to it named `link`. */
  async function runOnLoopDevice(context, { flags = [], setUp = ':', job, env }) {
    const runner = ours(context);
    const script = `
      ln -s $RIG_DEV link; mkdir mount; ${setUp}
      sum() { sync; head -c 1M $RIG_DEV | sha256sum; }
      sum >before; "$@" ${job.replaceAll('DEV', '$RIG_DEV')} --size=1m; status=$?; sum >after; exit $status`;
    const outcome = await runner.run([], { wrap: [...rig('with-loop', ...flags), 'sh', '-c', script, 'sh'], env });
    return { ...outcome, isChanged: runner.text('before') !== runner.text('after') };
  }

  const EXT4 = { flags: ['--mkfs', 'ext4'] };
  const WRITE = '--name=j --filename=DEV --rw=write';
  const GPT = "echo 'label: gpt' | sfdisk -q --no-reread --no-tell-kernel $RIG_DEV";

  it.for([
    { what: 'a filesystem', ...EXT4, job: WRITE, words: /ext4/ },
    { what: 'a filesystem, as the name of the job', ...EXT4, job: '--name=DEV --rw=write', words: /ext4/ },
    { what: 'a filesystem, through a link', ...EXT4, job: '--name=j --filename=link --rw=randrw', words: /ext4/ },
    { what: 'a filesystem, to trim', ...EXT4, job: '--name=j --filename=DEV --rw=trim', words: /ext4/ },
    { what: 'a mount', ...EXT4, setUp: 'mount -o ro $RIG_DEV mount', job: WRITE, words: /mounted/ },
    { what: 'a partition table', setUp: GPT, job: WRITE, words: /GPT/ },
  ])('is not written when it has $what', async ({ words, ...attempt }, context) => {
    need(context, program('sfdisk', 'fdisk'));
    const { code, stderr, isChanged } = await runOnLoopDevice(context, attempt);
    expect([code, isChanged]).toEqual([1, false]);
    expect(stderr).toMatch(words);
    expect(stderr).toMatch(/allow_mounted_write=1.*IODYNO_DESTROY_DATA=1/s);
  });

  it.for([
    { when: 'it is blank', job: WRITE },
    { when: 'allow_mounted_write says so', ...EXT4, job: `${WRITE} --allow_mounted_write=1` },
    { when: 'IODYNO_DESTROY_DATA says so', ...EXT4, job: WRITE, env: { IODYNO_DESTROY_DATA: '1' } },
  ])('is written when $when', async (attempt, context) => {
    expect(await runOnLoopDevice(context, attempt)).toMatchObject({ code: 0, stderr: '', isChanged: true });
  });

  it('is read while it is mounted', async (context) => {
    const attempt = { ...EXT4, setUp: 'mount -o ro $RIG_DEV mount', job: '--name=j --filename=DEV --direct=1' };
    expect(await runOnLoopDevice(context, attempt)).toMatchObject({ code: 0, stderr: '', isChanged: false });
  });

  it("is shared by two processes, as in OpenShift's installer", async (context) => {
    const job = `${WRITE} --offset=8m --ioengine=sync --fdatasync=1 --bs=2300 --time_based --runtime=1`;
    const first = `"$@" ${job.replace('DEV', '$RIG_DEV')} --size=1m >first & first=$!`;
    const outcome = await runOnLoopDevice(context, { setUp: first, job: `${job} --size=1m && wait $first && :` });
    expect(outcome).toMatchObject({ code: 0, stderr: '' });
  });

  it('refuses a block size that is not a multiple of its sector size, and suggests one', async (context) => {
    const job = '--name=j --filename=DEV --direct=1 --rw=randread --bssplit=512/4:64k/96';
    const { code, stderr } = await runOnLoopDevice(context, { flags: ['--sector', '4096'], job });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/512.*(4,?096|4 ?KiB)/s)]);
  });
});

describe.concurrent('killing the process', () => {
  const ENDLESS = '--name=j --filename=f --size=64k --rw=write --numjobs=2 --rate_iops=200 --time_based --runtime=50';

  async function startWriting(runner, args) {
    runner.write('f', Buffer.alloc(64 * KiB));
    const running = runner.start(args);
    await vi.waitFor(() => expect(runner.bytes('f').subarray(-KiB).some(Boolean)).toBe(true), { timeout: 30_000 });
    return running;
  }

  it('ends its jobs, even with SIGKILL', async (context) => {
    const runner = ours(context);
    const { child, done } = await startWriting(runner, ENDLESS);
    child.kill('SIGKILL');
    await done;
    runner.write('f', Buffer.alloc(64 * KiB));
    await sleep(300);
    expect(runner.bytes('f').some(Boolean)).toBe(false);
  });

  it.for(['SIGINT', 'SIGTERM'])('with %s still prints the report, as in fio', async (signal, context) => {
    const seen = await expectSame(context, async (runner) => {
      const { child, done } = await startWriting(runner, ENDLESS);
      child.kill(signal);
      const { code, stdout } = await done;
      return { code, reports: stdout.match(/write: IOPS=/g)?.length > 0 };
    });
    expect(seen).toEqual({ code: 128, reports: true });
  });
});

describe.concurrent('a failure exits with a non-zero status and explains itself on stderr', () => {
  const SMALL_DISK = withMounts('mkdir small; mount -t tmpfs -o size=1m none small');

  it.for([
    { args: '--size=1m --rw=write --directory=absent', words: /absent/ },
    { args: '--rw=write', words: /size/ },
    { args: '--size=1m --allow_file_create=0', words: /allow_file_create/ },
    { args: '--size=1p --rw=randwrite --directory=small', words: /space|room|free/i, wrap: SMALL_DISK },
    { args: '--size=4m --rw=read --directory=small', words: /space|room|free/i, wrap: SMALL_DISK },
    { args: '--size=4m --rw=write --fallocate=none --directory=small', words: /space/i, wrap: SMALL_DISK },
    { args: '--size=1m --iodepth=10000000', words: /32,?768/ },
    { args: '--size=16k --verify=md5', words: /j\.0\.0/ },
  ])('$args', async ({ args, words, wrap }, context) => {
    if (wrap) need(context, MOUNTS);
    const { code, stderr } = await ours(context).report(`--name=j ${args}`, { wrap });
    expect([code, stderr]).toEqual([1, expect.stringMatching(words)]);
  });

  it('a layout that fills the disk leaves nothing that a second run would mistake for data', async (context) => {
    need(context, MOUNTS);
    const wrap = [...SMALL_DISK, 'sh', '-c', '"$@"; "$@"', 'sh'];
    expect((await ours(context).run('--name=j --size=4m --directory=small', { wrap })).code).toBe(1);
  });
});
