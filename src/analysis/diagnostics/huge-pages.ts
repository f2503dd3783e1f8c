import { transfersData } from '../../plan/describe-jobs.js';
import { type DiagnosticRule, note } from './evidence.js';

/** For fio jobs, whose figures people compare with fio's own. */
export const hugePagesUnasked: DiagnosticRule = ({ job, reports }) => {
  if (job.memory?.hugePages || !transfersData(job) || !reports.some(({ buffers }) => buffers?.hugePageBytes))
    return null;
  return note(
    'HUGE_PAGES',
    'The buffers were on transparent huge pages, which fio does not ask for. Large blocks then reach a device in fewer segments, which can be much faster',
    'To allocate them as fio does, set iomem=malloc',
  );
};
