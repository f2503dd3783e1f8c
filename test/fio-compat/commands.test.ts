// Command lines like those in guides, scripts and bug reports.
import { it } from 'vitest';
import { need, URING } from '../support/needs.ts';
import { expectSameRun } from './commands.ts';

const BRIEF = '--time_based --runtime=300ms';
const AIO = '--ioengine=libaio --direct=1';

it.concurrent.for(
  Object.entries({
    'large writes in batches': `--name=wide --directory=DIR --numjobs=2 --size=4M ${BRIEF} --ramp_time=100ms ${AIO} --verify=0 --bs=512K --iodepth=32 --rw=write --group_reporting=1 --iodepth_batch_submit=32 --iodepth_batch_complete_max=32`,
    'filling a file, sized by filesize': `--name=fill --filename=FILE --filesize=4M ${AIO} --randrepeat=0 --bs=64K --iodepth=16 --rw=randwrite`,
    'the name last, after its options': `--filename=FILE --size=2MB --rw=randrw ${AIO} --iodepth=128 --numjobs=3 ${BRIEF} --group_reporting --name=mix-test --eta-newline=2`,
    'spaces in place of equals signs':
      '--directory DIR --runtime 30 --name spaced --rw randwrite --bs 32k --size 1M --norandommap',
    'one dash':
      "-thread -rw=randrw -percentage_random=100,0 -bs=16k -size=1M -filename=FILE -name='two words' -runtime=30 -group_reporting --output-format=json --output=OUT",
    'a reader beside a rate-limited writer': `--size=256k ${AIO} --iodepth=32 --numjobs=2 --name=in --rw=randread --directory=DIR --name=out --rw=randwrite --directory=DIR --rate_iops=1000`,
    'POSIX AIO with a final sync': `--name=p --ioengine=posixaio --rw=randwrite --size=2m ${BRIEF} --end_fsync=1 --directory=DIR`,
    'a log of odd-sized records':
      '--rw=write --ioengine=sync --fdatasync=1 --directory=DIR --size=100k --bs=1700 --name=wal',
    'one terse line with gtod_reduce': `--minimal --name=t ${AIO} --rw=randrw --rwmixread=60 --iodepth=32 --numjobs=2 --size=2M --runtime=30 --gtod_reduce=1 --filename=FILE --group_reporting`,
    'threads on their own parts of a file': `${AIO} --name=parts --filename=FILE --bs=256k --iodepth=8 --size=1M --readwrite=read --thread --numjobs=3 --offset_increment=1M`,
    'only preparing a file':
      '--output-format=json --create_only=1 --filename=FILE --size=2m --zero_buffers=0 --name=make',
    'all three logs': `--output-format=json,normal --name=DIR/node-1 ${AIO} --rw=randread --size=1m --iodepth=4 --numjobs=2 ${BRIEF} --log_avg_msec=50 --write_bw_log=DIR/l --write_lat_log=DIR/l --write_iops_log=DIR/l`,
    'io_uring without latencies': `--rw=randread --ioengine=io_uring --iodepth=32 --size=2m --direct=1 --startdelay=0 --force_async=2 ${BRIEF} --disk_util=0 --clat_percentiles=0 --disable_lat=1 --disable_clat=1 --disable_slat=1 --filename=FILE --name=u --stonewall`,
    'a skewed mix': `--name=hot --filename=FILE --rw=randrw --random_distribution=zipf:1.1 --random_generator=tausworthe64 --ioengine=io_uring --fixedbufs --iodepth=16 --direct=1 ${BRIEF} --exitall=1 --offset=0G --output-format=json+ --size=2m`,
    'zones and two block sizes': `--name=z ${AIO} --rw=randrw --iodepth=64 --size=4m --bssplit=4k/10:32k/90 --random_distribution=zoned:60/10:40/90 --overwrite=1 --filename=FILE ${BRIEF}`,
    'compressible data in named files':
      "'--filename_format=part$jobnum' --fallocate=0 --rw=write --directory=DIR --bs=64k --sync=0 --numjobs=2 --filesize=1m --randseed=5 --buffer_compress_percentage=40 --buffer_pattern=0xabcd --buffer_compress_chunk=0 --name=c",
    'several tests in turn on one file': `--loops=2 --size=1m --filename=FILE --stonewall ${AIO} --name=r --bs=256k --rw=read --name=w --bs=256k --rw=write --name=q --bs=8k --iodepth=16 --rw=randwrite`,
    'several passes, with an fsync interval that is never reached': `--name R --filename=FILE --rw=read --size=2m --io_size=6m --blocksize=512k ${AIO} --fsync=5000 --iodepth=8 --numjob=1`,
    'terse version 5 with total latency': `--name=x ${AIO} --readwrite=randrw --directory=DIR --size=1M ${BRIEF} --output-format=terse --terse-version=5 --lat_percentiles=1 --clat_percentiles=0`,
    'SI units': `--directory=DIR --clocksource=clock_gettime --kb_base=1000 --unit_base=8 ${AIO} --size=2MiB --bs=256KiB --name=si --rw=write --create_on_open=1 --fsync_on_close=1 --output-format=json`,
    'a verified write': `--rw=write ${AIO} --norandommap=0 --verify_dump=1 --do_verify=1 --verify=crc32c-intel --name=v --filename=FILE --size=512k`,
    'percentiles with many decimals': `--max_latency=30s --percentile_list=50:99:99.9999:99.999999 --name=n --readwrite=randwrite ${AIO} --ba=4k --size=1m ${BRIEF} --log_hist_msec=100 --filename=FILE`,
  }),
)('%s', async ([, line], context) => {
  if (line.includes('io_uring')) need(context, URING);
  await expectSameRun(context, line);
});
