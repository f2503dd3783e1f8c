// More command lines, as in test/fio-compat/commands.test.ts.
import { it } from 'vitest';
import { expectSameRun } from '../fio-compat/commands.ts';

const BRIEF = '--time_based --runtime=400ms';
const AIO = '--ioengine=libaio --direct=1';

it.concurrent.for([
  `--name=a --directory=DIR --nrfiles=20 --filesize=64k --file_service_type=random --rw=randrw ${BRIEF} --openfiles=5`,
  `--name=a --filename=FILE --size=2m --rw=randread ${AIO} --iodepth=8 --rate_iops=500 --rate_process=poisson ${BRIEF}`,
  `--name=a --filename=FILE --size=2m --rw=rw --rate=1m,500k --bs=8k,32k ${BRIEF} --output-format=terse --terse-version=4`,
  `--name=a --filename=FILE --size=2m --rw=randwrite --bsrange=4k-64k ${AIO} --iodepth=4 ${BRIEF} --dedupe_percentage=30`,
  `--name=a --filename=FILE --size=2m --rw=randread ${AIO} --iodepth=16 --latency_target=10s --latency_window=100ms --latency_percentile=99 ${BRIEF} --output-format=json`,
  `--name=a --filename=FILE --size=1m --rw=randread --ioengine=mmap --random_distribution=pareto:0.8 ${BRIEF}`,
  `--name=a --filename=FILE --size=1m --rw=randread --thinktime=1ms --thinktime_blocks=8 --pre_read=1 --cpus_allowed=0 --nice=5`,
  `--name=a --directory=DIR --size=1m --rw=write --bs=64K --numjobs=12 --sync=dsync --unlink=1 --group_reporting`,
  `--name=a --filename=FILE --size=1M --rw=randwrite --verify=xxhash --verify_fatal=1 --verify_async=2 ${AIO} --iodepth=8`,
  `--name=a --filename=FILE --size=1M --rw=write --verify=pattern --verify_pattern=0xA5 --output-format=json+`,
  `--name=a --filename=FILE --size=1G --io_size=1M --rw=randwrite --fallocate=truncate --random_generator=lfsr --prio=4 --prioclass=2`,
  `--name=a --filename=FILE --size=1m --ioengine=pvsync2 --rw=randrw --rwmixwrite=20 --fadvise_hint=0 --invalidate=0 --mem_align=4096`,
  `--name a --filename FILE --size 1m --readw randread --ioeng libaio --iodepth 4 --direct 1 --output-format json --eta never`,
  `--name=a --filename=FILE --size=1m --rw=read --exec_prerun=true --exec_postrun=true`,
  `--name=a --filename=FILE --size=1m --rw=randread:8 --rw_sequencer=sequential --bs=4k --unified_rw_reporting=1 --output-format=normal`,
  `--name=a --filename=FILE --size=1m --rw=write --iodepth=8 --iodepth_low=2 ${AIO} --write_iolog=DIR/io.log --description='a test'`,
  `--size=512k --directory=DIR --name=w --rw=write --filename=shared --name=r --wait_for=w --filename=shared --new_group --lockfile=readwrite`,
])('%s', (line, context) => expectSameRun(context, line));
