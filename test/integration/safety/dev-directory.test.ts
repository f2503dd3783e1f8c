import { describe, expect, it } from 'vitest';
import { MOUNTS, needs } from '../../support/needs.ts';
import { tryInScript } from '../../support/scripts.ts';

// A /dev of the test's own, so that a failure leaves nothing in the real one.
const PRIVATE_DEV = `
  mkdir dev; mount -t tmpfs -o mode=755 none dev; mkdir dev/shm dev/vg; cp -a /dev/null /dev/urandom dev; ln -s /proc/self/fd dev/fd
  mount --move dev /dev; ln -s /dev/sdz dangling; ln -s dangling chain; ln -s /dev devices
  list() { find /dev -mindepth 1 | sort | xargs >&2; }
`;
const run = (context, script) => tryInScript(context, `${PRIVATE_DEV}${script}; try left list`, ['unshare', '--mount']);
const REFUSED = expect.stringMatching(/^[12] .*would create a file in \/dev/);
const UNTOUCHED = '0 /dev/fd /dev/null /dev/shm /dev/urandom /dev/vg';

describe.concurrent('nothing is created under /dev', () => {
  needs(MOUNTS);

  it('but on a disk that is mounted there', async (context) => {
    const script = 'mkdir disk; mount --bind disk /dev/vg; try disk fio --directory=/dev/vg --size=4k --unlink=1';
    expect(await run(context, script)).toEqual({ disk: '0', left: UNTOUCHED });
  });

  it('by a fio job', async (context) => {
    const jobs = [
      'filename=/dev/sdz rw=write',
      'filename=/dev/sdz allow_mounted_write=1',
      'filename=/dev/sdz rw=write create_on_open=1',
      'filename=/dev/disk/by-id/missing',
      'filename=/dev/shm/../sdz',
      'filename=/dev/shm/a:/dev/sdz',
      'filename=chain rw=write',
      'filename=devices/sdz',
      'directory=/dev/vg',
      'directory=/dev ioengine=dircreate',
      'directory=/dev ioengine=filecreate',
      'filename=data write_lat_log=/dev/x',
      'filename=data write_iolog=devices/trace',
    ].map((job, i) => `--name=job${i} --${job.replaceAll(' ', ' --')}`);
    const script = `
      try jobs "$NODE" "$FIO" --size=64k ${jobs.join(' ')}
      try output fio --filename=data --size=4k --output=/dev/nul
      try dumps fio --aux-path=/dev --filename=data --size=4k --verify=md5 --verify_dump=1
      try allowed fio --filename=/dev/shm/sub/a --size=4k --output=/dev/null; rm -r /dev/shm/sub`;
    const { jobs: refusals, ...others } = await run(context, script);
    expect(others).toEqual({ output: REFUSED, dumps: REFUSED, allowed: '0', left: UNTOUCHED });
    expect(refusals.match(/job\d+(?=: .*would create a file in \/dev)/g)).toEqual(jobs.map((_, i) => `job${i}`));
  });

  it('by the iodyno command', async (context) => {
    const script = `
      echo '{ "target": { "file": "/dev/sdz" }, "pattern": "write", "size": "64k", "ios": 1 }' >config.json
      try file iodyno run --config config.json
      try scratch iodyno run devices/vg --pattern write --size 64k --ios 1
      try output iodyno run --engine null --pattern read --ios 1 --format json --output chain
      try suite eval 'iodyno suite fs-mark /dev/vg --scale 0.001 >&2'
      try allowed iodyno run /dev/shm --no-direct --pattern write --size 64k --block-size 4k --ios 1`;
    expect(await run(context, script)).toEqual({
      file: REFUSED,
      scratch: REFUSED,
      output: REFUSED,
      suite: expect.stringMatching(/^1 .*skipped: .*would create a file in \/dev/s),
      allowed: '0',
      left: UNTOUCHED,
    });
  });
});
