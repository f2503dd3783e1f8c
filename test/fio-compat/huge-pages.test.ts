import { describe, expect, it } from 'vitest';
import { parseFio, runFio } from '../../dist/index.js';
import { MiB, scratchDir } from '../support/files.ts';
import { expectSame, ours } from '../support/fio.ts';
import { HUGE_PAGES, need, needs, program } from '../support/needs.ts';
import { diagnosticCodes } from '../support/results.ts';

const JOB = '--name=a --rw=read --bs=4m --size=4m';

it.for(['malloc', 'mmap', 'shm', 'mmapshared'])(
  'iomem=%s gives no advice on huge pages, as in fio',
  async (mem, context) => {
    need(context, program('strace'));
    const advice = await expectSame(context, async (fio) => {
      const wrap = ['strace', '-f', '-qq', '--seccomp-bpf', '-e', 'trace=madvise', '-o', fio.path('log')];
      await fio.stdout(`${JOB} --ioengine=null --iomem=${mem}`, { wrap });
      return fio.text('log').match(/ 4194304, MADV_\w*HUGEPAGE/g);
    });
    expect(advice).toBeNull();
  },
);

describe('with transparent huge pages', () => {
  needs(HUGE_PAGES);

  it('a job that did not ask for them has a note', async (context) => {
    const [, notes] = (await ours(context).stdout(JOB)).split('Notes from iodyno:');
    expect(notes).toMatch(/HUGE_PAGES \(info\).*set iomem=malloc/);
  });

  it.for([
    ['', true, 4 * MiB],
    ['--iomem=malloc', false, expect.any(Number)],
    ['--iomem=mmap:buffers', false, null],
    ['--ioengine=null', false, 4 * MiB],
    ['--bs=4k', false, 0],
  ])('with "%s", runFio has the note: %s', async ([option, isNoted, hugePageBytes]) => {
    const { results } = await runFio({ args: `${JOB} ${option}`.trim().split(' ') }, { cwd: scratchDir() });
    expect(diagnosticCodes(results[0]).includes('HUGE_PAGES')).toBe(isNoted);
    expect(results[0].workloads[0].buffers.hugePageBytes).toEqual(hugePageBytes);
  });
});

it.for([
  ['iomem=malloc', { hugePages: 'system' }],
  ['mem=mmap', { hugePages: 'system' }],
  ['uncached=1', { uncached: true }],
  ['uncached=1\ndirect=1', undefined],
  ['atomic=1\ndirect=1', { atomic: true }],
  ['atomic=1\nrw=read', undefined],
])('parseFio maps %j', ([lines, tuning]) => {
  const [{ workload }] = parseFio(`[a]\nioengine=pvsync2\nrw=write\nsize=1m\n${lines as string}`).jobs;
  expect(workload.tuning).toEqual(tuning);
});

it('parseFio has no workload for shared or reserved memory', () => {
  for (const mem of ['shm', 'mmaphuge', 'mmap:file'])
    expect(parseFio(`[a]\nsize=1m\nmem=${mem}`).jobs[0].workload).toBeNull();
});
