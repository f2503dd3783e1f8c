import type { Checked } from '../model/checked.js';
import type { Monitor, MonitorOptions } from '../model/monitor.js';
import { RunningMonitor } from '../monitor/monitor.js';
import { readMonitorOptions } from '../monitor/options.js';

/**
 * Starts an endless, light probe of a target, and returns at once. It throws only for a bad option: what goes wrong
 * with the target is an `'error'` event.
 */
export function monitor<Given>(options: Checked<MonitorOptions, Given>): Monitor {
  return new RunningMonitor(readMonitorOptions(options, ''));
}
