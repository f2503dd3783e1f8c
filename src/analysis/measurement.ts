import type { ReadBack, Result, Status } from '../model/result.js';
import type { SystemInfo, TargetInfo } from '../model/system.js';
import type { RegionState, JobReport } from '../backend/operations.js';
import type { PlannedWorkload } from '../workload/schedule.js';
import type { DeviceCounters } from '../os/linux/device.js';
import type { Timeline } from './timeline.js';

export type NamedSettings = Omit<PlannedWorkload, 'request' | 'file'>;

export interface MeasuredWorkload {
  planned: NamedSettings;
  target: TargetInfo;
  /** Empty if the run ended before it began. */
  reports: JobReport[];
  /** The region just before the run; null for a device. */
  before: RegionState | null;
  readBack: ReadBack | null;
}

/** All that is known about a run when it has ended. */
export interface Measurement {
  status: Status;
  startedAt: Date;
  system: SystemInfo;
  clock: Result['clock'];
  workloads: MeasuredWorkload[];
  timeline: Timeline;
  /** What each disk served meanwhile, for anyone. */
  diskTraffic: ReadonlyMap<string, DeviceCounters>;
  throttledNs: number;
  /** Whether the kernel counts the bytes that each thread moves to and from storage, and lets us read that. */
  hasIoAccounting: boolean;
}
