// Notes for fio jobs, whose figures people compare with fio's own.
import { transfersData } from '../../plan/describe-jobs.js';
import { type DiagnosticRule, note } from './evidence.js';

const hugePagesUnasked: DiagnosticRule = ({ job, reports }) => {
  if (job.memory?.hugePages || !transfersData(job) || !reports.some(({ buffers }) => buffers?.hugePageBytes))
    return null;
  return note(
    'HUGE_PAGES',
    'The buffers were on transparent huge pages, which fio does not ask for. Large blocks then reach a device in fewer segments, which can be much faster',
    'To allocate them as fio does, set iomem=malloc',
  );
};

const stampedData: DiagnosticRule = ({ job, totals }) => {
  if (!job.data?.stamped || !transfersData(job) || !totals.latency.write) return null;
  return note(
    'STAMPED_DATA',
    "The writes reused their buffers, with 8 new bytes in each sector, much as fio's do. Storage that compresses several blocks together would store less than was written",
    'For new bytes in every write, set refill_buffers=1',
  );
};

export const FIO_BUFFER_RULES: readonly DiagnosticRule[] = [hugePagesUnasked, stampedData];
