// Compares the two programs on random combinations of options, limited to those with deterministic counts and files.
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { expectSame } from '../support/fio.ts';
import { COUNTS, observeWork } from './work.ts';

/** One of `values` with probability 1 / `rarity`, and otherwise null. */
const sometimes = (rarity, ...values) =>
  fc.oneof({ arbitrary: fc.constant(null), weight: rarity - 1 }, { arbitrary: fc.constantFrom(...values), weight: 1 });

const OPTIONS = fc.record({
  rw: fc.constantFrom('read', 'write', 'randread', 'randwrite', 'rw', 'randrw', 'read:4k', 'write:8k'),
  bs: fc.constantFrom('4k', '8k', '12k', '16k'),
  size: fc.constantFrom('64k', '100k', '192k', '256k'),
  ioengine: fc.constantFrom('psync', 'sync', 'pvsync2', 'libaio', 'posixaio', 'mmap'),
  iodepth: sometimes(2, 2, 5, 16),
  direct: sometimes(4, 1),
  nrfiles: sometimes(3, 2, 3, 4),
  filesize: sometimes(6, '48k', '128k'),
  filename: sometimes(5, 'f', 'f:g'),
  file_service_type: sometimes(5, 'sequential', 'roundrobin:2'),
  io_size: sometimes(4, '48k', '300k'),
  number_ios: sometimes(6, 3, 10),
  loops: sometimes(5, 2, 3),
  offset: sometimes(5, '16k', '48k'),
  numjobs: sometimes(4, 2, 3),
  offset_increment: sometimes(6, '32k'),
  group_reporting: sometimes(4, 1),
  norandommap: sometimes(5, 1),
  fallocate: sometimes(6, 'posix', 'truncate'),
  overwrite: sometimes(6, 1),
  unlink: sometimes(12, 1),
  fsync: sometimes(8, 1, 4),
  fdatasync: sometimes(8, 3),
  end_fsync: sometimes(8, 1),
  verify: sometimes(5, 'crc32c', 'md5'),
  verify_backlog: sometimes(3, 1, 5),
  thread: sometimes(4, 1),
  openfiles: sometimes(8, 1, 2),
  create_on_open: sometimes(12, 1),
  file_append: sometimes(12, 1),
  zonemode: sometimes(8, 'strided'),
  zonesize: fc.constantFrom('16k', '48k'),
  zonerange: fc.constantFrom(null, '48k'),
  zoneskip: fc.constantFrom(null, '16k'),
  write_lat_log: sometimes(6, 'l'),
  /** Not an option: the size of an existing file named f. */
  existing: sometimes(2, 5000, 70_001, 300_000),
});

const isMixed = ({ rw }) => rw.endsWith('rw');

/** Drops the options that would make the outcome random, or make fio fail. */
function makeDeterministic(drawn) {
  const options = { ...drawn };
  const drop = (...names) => names.forEach((name) => (options[name] = null));
  const sharesFiles = options.filename && options.numjobs;
  if (!['write', 'randwrite'].includes(options.rw) || options.norandommap || sharesFiles) drop('verify');
  if (sharesFiles) drop('unlink', 'offset_increment');
  if (isMixed(options)) drop('fsync', 'fdatasync');
  // If the size is not a multiple of the block size, a mix's I/O count depends on which direction reaches the end first.
  if (isMixed(options)) Object.assign(options, { bs: '4k', size: '192k' });
  // fio accepts a job whose region is empty, and iodyno-fio refuses it.
  if (options.filesize === '48k') drop('offset', 'offset_increment');
  // With a queue, how many syncs fit between the writes depends on when each completes.
  if (options.iodepth) drop('fsync', 'fdatasync');
  if (options.ioengine === 'mmap') drop('direct');
  if (options.fsync) drop('fdatasync');
  if (!options.verify) drop('verify_backlog');
  // Known differences. With a backlog, fio counts its reads against number_ios and io_size, and skips syncs. With a
  // skip, its loops stop short of io_size. It appends less in later loops. Zones differ with a skip or several files.
  if (options.verify_backlog) drop('number_ios', 'io_size', 'fsync', 'fdatasync');
  if (options.rw.includes(':') && options.loops) drop('io_size');
  if (options.loops) drop('file_append');
  if (options.rw.includes(':') || options.nrfiles || options.filename === 'f:g') drop('zonemode');
  // fio fails or crashes when it maps a file that is still too short.
  if (options.ioengine === 'mmap') drop('create_on_open', 'file_append');
  if (!options.filename) drop('existing');
  if (isMixed(options) || options.rw.includes('rand')) drop('zonemode');
  if (!options.zonemode) drop('zonesize', 'zonerange', 'zoneskip');
  // The size of a file that is not laid out depends on the offset of the last write.
  if (options.rw !== 'write' || sharesFiles) drop('create_on_open', 'file_append');
  return options;
}

export function compareCombinations({ seed, count }) {
  const cases = fc.sample(OPTIONS, { seed, numRuns: count, unbiased: true }).map((drawn) => {
    const { existing, ...options } = makeDeterministic(drawn);
    const given = Object.entries(options).filter(([, value]) => value !== null);
    const args = given.map(([name, value]) => `--${name}=${String(value)}`).join(' ');
    return [args, existing ?? 'none', isMixed(options) ? 'mixed' : 'exact'];
  });
  it.concurrent.for(cases)('%s (file: %s)', async ([args, existing, counts], context) => {
    const { jobs } = await expectSame(context, async (runner) => {
      if (existing !== 'none') runner.write('f', Buffer.alloc(existing, 1));
      const work = await observeWork(runner, `--name=a ${args}`, COUNTS[counts]);
      // fio lists a job's clones, and numbers their logs, in the order 0, n - 1, n - 2 and so on.
      const logs = runner.names().filter((name) => name.endsWith('.log'));
      for (const name of logs) work.files[name] = 'a log';
      const logLines = logs.reduce((sum, name) => sum + runner.text(name).split('\n').length, 0);
      return { ...work, logLines, jobs: work.jobs?.map((job) => JSON.stringify(job)).toSorted() };
    });
    expect(jobs.length).toBeGreaterThan(0);
  });
}
