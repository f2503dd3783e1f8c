// A job's failure in words, and as the errno that fio's formats hold.
import { constants } from 'node:os';
import { type ErrorCode, IodynoError } from '../../model/errors.js';
import type { TargetInfo } from '../../model/system.js';
import { errnoName } from '../../backend/client.js';
import type { JobReport, NativeFailure } from '../../backend/operations.js';
import type { JobSpec } from '../../plan/job-spec.js';
import { explainJobFailure } from '../../exec/job-failures.js';
import type { FioFailure } from '../report/figures.js';

const { errno: ERRNO } = constants;

const BAD_BLOCKS: Record<string, string> = {
  'no-header': 'has no verify header: it was never written with this bs, or has been overwritten',
  version: 'has a header of a version that is not known',
  header: 'has a damaged header',
  length: 'was written with another bs or verify_interval',
  misdirected: 'holds data that was meant for another offset',
  seed: 'was written by another job or run',
  stale: 'holds another write than the last: one was lost, or another job wrote there',
  type: 'was written with another kind of verify',
  checksum: 'does not match its checksum',
  pattern: 'does not hold the pattern',
};

type Wording = [code: ErrorCode, problem: string, remedy: string];

function ownWording({ call, errno, offset }: NativeFailure, path: string, report: JobReport): Wording | null {
  const failed = `${call} on ${path} failed with ${errnoName(errno)}`;
  switch (call) {
    case 'verify': {
      const fault = BAD_BLOCKS[report.findings?.bad[0]?.kind ?? ''] ?? 'is bad';
      const remedy = 'Unless the options or another job explain that, do not trust this storage';
      return ['VERIFY_FAILED', `The block at offset ${offset} of ${path} ${fault}`, remedy];
    }
    case 'latency':
      return ['IO_TIMEOUT', `An I/O on ${path} missed max_latency or latency_target`, 'Raise it, or lighten the load'];
    case 'log':
    case 'dump':
      return ['IO_ERROR', `A ${call} could not be written (${errnoName(errno)})`, 'Put it in a folder with room'];
    case 'nice':
    case 'ioprio_set':
      return ['PERMISSION_DENIED', `${call} failed with ${errnoName(errno)}`, 'Run as root, or ask for less priority'];
    case 'huge_pages':
      return ['NOT_ENOUGH_MEMORY', 'There are too few huge pages for mem', 'Raise vm.nr_hugepages, or drop mem'];
    case 'mmap':
      return ['TARGET_UNSUPPORTED', failed, 'Give a file that is as long as the region, or another engine'];
    case 'stat':
    case 'statx':
    case 'unlink':
    case 'mkdir':
    case 'rmdir':
      return ['IO_ERROR', failed, 'Check what is there, and that no other job or pass changes it'];
    default:
  }
  if (call === 'trim' && errno === ERRNO.ENOTTY)
    return ['TARGET_UNSUPPORTED', `${path} is no block device, so it cannot be trimmed`, 'Use ioengine=falloc'];
  if (errno === 0)
    return ['TARGET_TRUNCATED', `A read at offset ${offset} met the end of ${path}`, 'Lay the file out first'];
  if (errno === ERRNO.EOPNOTSUPP || errno === ERRNO.EAGAIN) {
    if (call === 'read' || call === 'write')
      return ['TARGET_UNSUPPORTED', failed, 'Drop hipri, nowait, uncached or atomic, unless the target offers it'];
  }
  return null;
}

const pathOf = ({ file }: NativeFailure, { regions }: JobSpec): string => regions[file ?? 0]?.name ?? '';

export function explainJob(
  failure: NativeFailure,
  job: JobSpec,
  jobs: readonly JobSpec[],
  report: JobReport,
  target: TargetInfo,
): IodynoError {
  const path = pathOf(failure, job);
  const own = ownWording(failure, path, report);
  if (!own) return explainJobFailure(failure, job, jobs, { ...target, path }).error;
  return new IodynoError(...own, { operation: failure.call, errno: errnoName(failure.errno), offset: failure.offset });
}

export function failureOfJob(failure: NativeFailure, job: JobSpec): FioFailure {
  const { errno, call, offset, file } = failure;
  return { errno: errno || ERRNO.EIO, call, offset, file: typeof file === 'number' ? pathOf(failure, job) : null };
}

const ERRNO_OF_CODE: Partial<Record<ErrorCode, number>> = {
  TARGET_NOT_FOUND: ERRNO.ENOENT,
  WOULD_DESTROY_DATA: ERRNO.EPERM,
  DEVICE_IN_USE: ERRNO.EBUSY,
  NOT_ENOUGH_MEMORY: ERRNO.ENOMEM,
  ENGINE_UNAVAILABLE: ERRNO.EPERM,
  IO_ERROR: ERRNO.EIO,
};

export function failureOfError({ code, systemCall }: IodynoError): FioFailure {
  const errno = (ERRNO as Record<string, number>)[systemCall?.errno ?? ''] ?? ERRNO_OF_CODE[code] ?? ERRNO.EINVAL;
  return { errno, call: systemCall?.operation ?? 'set-up', file: null, offset: systemCall?.offset ?? null };
}
