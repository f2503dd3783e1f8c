import type { Monitor, MonitorOptions } from '../model/monitor.js';
import { RunningMonitor } from '../monitor/monitor.js';
import { readMonitorOptions } from '../monitor/options.js';

/**
 * Starts an endless, light probe of a target, and returns at once. It throws only for a bad option: what goes wrong
 * with the target is an `'error'` event.
 */
export function monitor(options: MonitorOptions): Monitor {
  return new RunningMonitor(readMonitorOptions(options, ''));
}
