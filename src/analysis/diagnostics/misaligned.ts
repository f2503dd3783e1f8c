// Whether direct I/O was direct.
import type { TargetInfo } from '../../model/system.js';
import { findMisalignment, type Misalignment } from '../../plan/direct-io.js';
import type { JobSpec } from '../../plan/job-spec.js';
import type { Observation, PlannedWorkload } from '../../plan/run-plan.js';
import { count } from '../../util/format.js';
import { warning } from './evidence.js';

/** They accept misaligned O_DIRECT I/O, and serve it from a cache. An overlay may be on one of them. */
const BUFFERS_MISALIGNED_IO = /^(btrfs|f2fs|zfs|overlay)$/;

const SUBJECTS: Record<Misalignment['part'], string> = {
  block: 'A block size',
  blockStep: 'The step between block sizes',
  offsetStep: 'The alignment of the I/Os',
  offset: 'The offset',
  skip: 'The gap between I/Os',
  zone: 'The distance between zones',
  buffer: "The buffers' offset from a page boundary",
};

/** A workload with such a value is refused. A fio job runs, as it does in fio. */
export function misalignedDirectIo(
  { directions }: JobSpec,
  target: TargetInfo,
  { jobs }: PlannedWorkload,
): Observation | null {
  const type = target.filesystem?.type ?? '';
  if (!BUFFERS_MISALIGNED_IO.test(type) || !(directions.read ?? directions.write)) return null;
  const found = jobs
    .flatMap((job) => findMisalignment(job, target) ?? [])
    // Under an overlay, a filesystem that needs only sectors may take a buffer at any address.
    .find(({ part, step }) => part !== 'buffer' || step > 512);
  if (!found) return null;
  return warning(
    'DIRECT_IO_BUFFERED',
    `${SUBJECTS[found.part]} is ${count(found.value)} bytes, and ${type} serves O_DIRECT I/O through a cache unless it is aligned to ${count(found.step)}`,
    `Make it a multiple of ${found.step} to measure the disk`,
  );
}
