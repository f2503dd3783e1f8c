import type { SystemInfo } from '../model/system.js';
import { size } from '../util/format.js';
import { errnoName } from '../backend/client.js';
import type { NativeFailure } from '../backend/operations.js';
import { aioExhausted } from '../workload/engine-choice.js';
import { readText } from '../os/linux/kernel-files.js';

export function lockedMemoryLimit({ lockedMemoryBytes }: SystemInfo['limits']): string {
  return `the locked-memory limit (RLIMIT_MEMLOCK, ulimit -l) is ${lockedMemoryBytes === null ? 'unlimited' : size(lockedMemoryBytes)}`;
}

/** Why the kernel would not give an engine `requests` places in its queues, and the way out. */
export function explainUnavailableEngine(
  engine: 'io_uring' | 'libaio',
  failure: NativeFailure,
  limits: SystemInfo['limits'],
  requests: number,
): { problem: string; remedy: string } {
  const errno = errnoName(failure.errno);
  const instead = engine === 'io_uring' ? "use engine 'libaio'" : "use engine 'io_uring' or 'sync'";
  if (engine === 'libaio' && errno === 'EAGAIN') return aioExhausted(requests, limits);
  if (errno === 'ENOSYS') {
    return {
      problem: `This kernel has no usable ${engine}, or a seccomp profile hides it (ENOSYS)`,
      remedy: `Run on Linux 5.6 or later with ${engine} built in and allowed, or ${instead}`,
    };
  }
  if (engine === 'io_uring' && (errno === 'EPERM' || errno === 'EACCES')) {
    const setting = readText('/proc/sys/kernel/io_uring_disabled') ?? '0';
    return setting === '0'
      ? {
          problem: `io_uring was denied (${errno}), most likely by the container's seccomp profile, since kernel.io_uring_disabled does not forbid it`,
          remedy: `Allow io_uring_setup, io_uring_enter and io_uring_register in the profile, or ${instead}`,
        }
      : {
          problem: `io_uring was denied (${errno}), because kernel.io_uring_disabled is ${setting}`,
          remedy: `Set it to 0 with sysctl (a seccomp profile must allow io_uring too), or ${instead}`,
        };
  }
  if (engine === 'io_uring' && errno === 'ENOMEM') {
    return {
      problem: `io_uring got no memory for its rings (ENOMEM), and ${lockedMemoryLimit(limits)}`,
      remedy: `Raise the limit, lower queueDepth or jobs, or ${instead}`,
    };
  }
  return {
    problem: `${engine} could not be set up (${errno})`,
    remedy: `Check the container's profile, or ${instead}`,
  };
}
