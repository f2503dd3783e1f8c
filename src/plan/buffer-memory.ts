// The memory that a job's buffers and ring take. Mirrors native/job/buffers.h.
import { engineTraits } from './engines.js';
import { bufferBytes, type JobSpec } from './job-spec.js';
import { hasSpareBuffer } from './write-data.js';

const HUGE_PAGE_BYTES = 2 * 2 ** 20;

export const wholePages = (bytes: number, pageBytes: number): number => Math.ceil(bytes / pageBytes) * pageBytes;

/** Each slot of the queue has pages of its own, so 4 KiB blocks take 16 times their size on 64 KiB pages. */
export function bufferMemory(job: JobSpec, pageBytes: number): number {
  const block = Math.max(bufferBytes(job) / job.queueDepth, 1);
  const bytes =
    (job.queueDepth + Number(hasSpareBuffer(job))) * wholePages(block + (job.memory?.misalignment ?? 0), pageBytes);
  return job.memory?.hugePages === 'required' ? wholePages(bytes, HUGE_PAGE_BYTES) : bytes;
}

const SUBMISSION_BYTES = 64;
/** Each entry has two completions, and an index into the submissions. */
const COMPLETION_BYTES = 2 * 16;
const INDEX_BYTES = 4;
const QUEUE_HEADER_BYTES = 512;

/** What an io_uring takes of the locked-memory limit where it counts: before Linux 5.12, and again from 6.14, though not on 7.3. */
export function ringMemory({ queueDepth, engine }: JobSpec, pageBytes: number): number {
  const width = engineTraits(engine).hasWideEntries ? 2 : 1;
  const entries = 2 ** Math.ceil(Math.log2(queueDepth));
  return (
    wholePages(entries * width * SUBMISSION_BYTES, pageBytes) +
    wholePages(QUEUE_HEADER_BYTES + entries * (width * COMPLETION_BYTES + INDEX_BYTES), pageBytes)
  );
}
