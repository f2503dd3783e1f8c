// Which logs a clone writes, and their names.
import type { SampleLogs } from '../../plan/script.js';
import type { FioJob, FioOptions } from '../parse/types.js';
import { actsOnNames, submitsApart } from './traits.js';

export type LogPaths = SampleLogs['paths'] & { histogram?: string };

/** `number` counts all jobs' clones, from 1. */
export function logPathsOf({ name, options }: FioJob, number: number): LogPaths {
  const path = (prefix: string | null, kind: string, isOff = false): string | null =>
    prefix === null || isOff ? null : `${prefix || name}_${kind}${options.per_job_logs ? `.${number}` : ''}.log`;
  const paths = {
    whole: path(options.write_lat_log, 'lat', options.disable_lat),
    submission: path(options.write_lat_log, 'slat', options.disable_slat),
    completion: path(options.write_lat_log, 'clat', options.disable_clat),
    bandwidth: path(options.write_bw_log, 'bw'),
    count: path(options.write_iops_log, 'iops'),
    histogram: path(options.write_hist_log, 'clat_hist'),
  };
  return Object.fromEntries(Object.entries(paths).filter(([, value]) => value !== null));
}

/** As ioprio_set takes it; null if the job sets none. */
export function priorityOf({ prio, prioclass, priohint }: FioOptions): number | null {
  if (prio === null && prioclass === null && priohint === null) return null;
  const BEST_EFFORT = 2;
  return ((prioclass || BEST_EFFORT) << 13) | ((priohint ?? 0) << 3) | (prio ?? 0);
}

export function loggedPriority(options: FioOptions): string {
  if (options.log_prio) return `0x${(priorityOf(options) ?? 0).toString(16).padStart(4, '0')}`;
  return options.prioclass === 1 ? '1' : '0';
}

/** Those with a line for each I/O, which the job's own thread writes. */
export function sampleLogsOf(options: FioOptions, logs: LogPaths): SampleLogs | null {
  const paths = { ...logs };
  delete paths.histogram;
  if (!submitsApart(options)) delete paths.submission;
  if (options.log_avg_msec > 0 || actsOnNames(options) || Object.keys(paths).length === 0) return null;
  return {
    paths,
    withOffset: options.log_offset,
    withIssueTime: options.log_issue_time,
    priority: loggedPriority(options),
    epochClock: options.log_alternate_epoch ? options.log_alternate_epoch_clock_id : null,
  };
}
