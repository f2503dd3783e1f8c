import type { JobReport } from '../operations.js';
import { textOf } from './system-calls.js';

type Account = Pick<JobReport, 'usage' | 'ownCpuNs'>;

function threadUsage(): JobReport['usage'] | null {
  const stat = textOf('/proc/thread-self/stat');
  if (stat === null) return null;
  // The thread's name comes first, and may hold spaces.
  const [userTicks = 0, systemTicks = 0] = stat.split(') ').at(-1)!.split(' ').slice(11, 13).map(Number);
  // Ticks are 10 ms long, so they only split the scheduler's finer total.
  const totalNs = parseInt(textOf('/proc/thread-self/schedstat') ?? '') || (userTicks + systemTicks) * 1e7;
  const io = textOf('/proc/thread-self/io') ?? '';
  const moved = (label: string): number => Number(new RegExp(`^${label}: (\\d+)`, 'm').exec(io)?.[1] ?? 0);
  const systemNs = Math.min(systemTicks * 1e7, totalNs);
  return {
    userNs: totalNs - systemNs,
    systemNs,
    storageRead: moved('read_bytes'),
    storageWritten: moved('write_bytes'),
  };
}

/** Opens this thread's account. Without /proc, it gets an equal share of the process's CPU time. */
export function openAccount(jobsInRun: number): () => Account {
  const before = threadUsage();
  const processBefore = process.cpuUsage();
  return () => {
    const after = before && threadUsage();
    if (!before || !after) {
      const { user, system } = process.cpuUsage(processBefore);
      const shareNs = (microseconds: number): number => Math.round((microseconds * 1e3) / jobsInRun);
      const usage = { userNs: shareNs(user), systemNs: shareNs(system), storageRead: 0, storageWritten: 0 };
      // That share is no evidence that this thread was busy.
      return { usage, ownCpuNs: 0 };
    }
    const ownCpuNs = after.userNs + after.systemNs - before.userNs - before.systemNs;
    const systemNs = Math.min(after.systemNs - before.systemNs, ownCpuNs);
    const storageRead = after.storageRead - before.storageRead;
    const storageWritten = after.storageWritten - before.storageWritten;
    return { usage: { userNs: ownCpuNs - systemNs, systemNs, storageRead, storageWritten }, ownCpuNs };
  };
}

export const NO_ACCOUNT: Account = {
  usage: { userNs: 0, systemNs: 0, storageRead: 0, storageWritten: 0 },
  ownCpuNs: 0,
};
