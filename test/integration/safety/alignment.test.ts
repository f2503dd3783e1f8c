// What O_DIRECT needs on real filesystems, and I/O that one would buffer without a word.
import { expect, it } from 'vitest';
import { inChild, rig } from '../../support/children.ts';
import { scratchDir } from '../../support/files.ts';
import { LOOP, machineFeature, need, needs, program } from '../../support/needs.ts';

needs(LOOP);

const LINUX_6_14 = machineFeature(`printf '6.14\\n%s\\n' "$(uname -r)" | sort -CV`, 'run on Linux 6.14 or later');

it('a reflinked XFS file takes direct reads of a sector, and direct writes of a block', async (context) => {
  need(context, LINUX_6_14, program('mkfs.xfs', 'xfsprogs'));
  const seen = await inChild(
    async ({ iodyno, sh, env, failure }) => {
      sh('cd $RIG_DIR; head -c 1M /dev/urandom >original; cp --reflink=always original copy; sync copy');
      const file = `${env.RIG_DIR}/copy`;
      const run = (pattern) =>
        iodyno.run({ target: { file, destroyData: true }, workload: { pattern, blockSize: 512, ios: 50 } });
      const runFio = (rw) =>
        iodyno.runFio(`[a]\nfilename=${file}\nrw=${rw}\nbs=512\ndirect=1\nnumber_ios=50`, { destroyData: true });
      return {
        reads: [await run('randread'), ...(await runFio('randread')).results],
        writes: [await failure(run('randwrite')), await failure(run('randrw')), await failure(runFio('randwrite'))],
      };
    },
    { wrap: rig('with-loop', '--mkfs', 'xfs', '--mount') },
  );
  for (const { read, target } of seen.reads) {
    expect(read.bytes).toBe(50 * 512);
    expect(target).toMatchObject({ directAlignment: 4096, directReadAlignment: 512 });
  }
  for (const { message } of seen.writes) expect(message).toMatch(/512 bytes.*needs a multiple of 4,096/);
});

/** Each job's options, and the start of its warning. The page cache shows that the kernel did buffer it. */
const JOBS = [
  ['bs=4k', null],
  ['bs=8k rw=randread ba=4k iomem_align=4k', null],
  ['bs=512', 'A block size is 512'],
  ['bs=6k rw=write', 'A block size is 6,144'],
  ['bsrange=4k-8k bs_unaligned=1', 'The step between block sizes is 1'],
  ['bs=4k rw=randread ba=512', 'The alignment of the I/Os is 512'],
  ['bs=4k offset=512', 'The offset is 512'],
  ['bs=4k numjobs=2 offset_increment=512 group_reporting=1', 'The offset is 512'],
  ['bs=4k rw=read:512', 'The gap between I/Os is 512'],
  ['bs=4k zonemode=strided zonesize=8k zoneskip=512', 'The distance between zones is 8,704'],
  ['bs=4k iomem_align=512', "The buffers' offset from a page boundary is 512"],
  ['read_iolog=trace', 'The alignment of the I/Os is 512'],
];

it('on btrfs, a misaligned workload is refused, and a fio job is warned of exactly if it was buffered', async (context) => {
  need(context, program('mkfs.btrfs', 'btrfs-progs'), program('fincore', 'util-linux-extra'));
  const seen = await inChild(
    async ({ iodyno, fs, sh, failure, input: { dir, jobs } }) => {
      sh(`mkfs.btrfs -q $RIG_DEV; mount $RIG_DEV ${dir}; cd ${dir}; head -c 1M /dev/urandom >f; sync f`);
      fs.writeFileSync(`${dir}/trace`, `fio version 2 iolog\n${dir}/f add\n${dir}/f open\n${dir}/f read 512 4096\n`);
      const outcomes = [];
      for (const options of jobs) {
        sh(`dd if=${dir}/f iflag=nocache count=0 status=none`);
        const job = `[a] filename=f size=128k direct=1 ${options}`.replaceAll(' ', '\n');
        const { results } = await iodyno.runFio(job, { cwd: dir, destroyData: true });
        outcomes.push({
          warning: results[0].diagnostics.find(({ code }) => code === 'DIRECT_IO_BUFFERED')?.message ?? null,
          isCached: Number(sh(`fincore --noheadings --output PAGES ${dir}/f`)) > 0,
        });
      }
      const refusals = [];
      for (const workload of [{ blockSize: 512 }, { offset: 512, size: '128k' }])
        refusals.push(
          await failure(
            iodyno.run({ target: `${dir}/f`, workload: { pattern: 'read', blockSize: '4k', ios: 1, ...workload } }),
          ),
        );
      return { outcomes, refusals };
    },
    { wrap: rig('with-loop', '--size', '256M'), input: { dir: scratchDir(), jobs: JOBS.map(([options]) => options) } },
  );
  for (const [i, [options, start]] of JOBS.entries()) {
    const { warning, isCached } = seen.outcomes[i];
    expect.soft(warning, options).toEqual(start && expect.stringMatching(`^${start} bytes, and btrfs .* 4,096`));
    // btrfs flushes and drops what a misaligned write left in the cache.
    if (!options.includes('write')) expect.soft(isCached, options).toBe(start !== null);
  }
  expect(seen.refusals.map(({ code }) => code)).toEqual(['MISALIGNED', 'MISALIGNED']);
});

it("an overlay on btrfs needs btrfs's alignment", async (context) => {
  need(context, LINUX_6_14, program('mkfs.btrfs', 'btrfs-progs'));
  const seen = await inChild(
    async ({ iodyno, sh, failure, input: dir }) => {
      sh(`mkfs.btrfs -q $RIG_DEV; mount $RIG_DEV ${dir}; cd ${dir}; mkdir lower upper work merged
        mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay merged`);
      const target = `${dir}/merged`;
      return {
        refusal: await failure(
          iodyno.run({ target, workload: { pattern: 'read', blockSize: 512, size: '1m', ios: 1 } }),
        ),
        fio: (await iodyno.runFio('[a]\nsize=64k\nbs=512\ndirect=1', { cwd: target })).results[0].diagnostics,
      };
    },
    { wrap: rig('with-loop', '--size', '256M'), input: scratchDir() },
  );
  expect(seen.refusal.code).toBe('MISALIGNED');
  expect(seen.fio.map(({ code }) => code)).toContain('DIRECT_IO_BUFFERED');
});
