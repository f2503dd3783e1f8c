import { RUN_KEYS } from '../workload/run-options.js';
import { readJsonFile, WORKLOAD_KEYS } from './json-file.js';

const CONFIG_FILE = {
  what: 'config file',
  example: '{ "workload": { "pattern": "randread" } }',
  keys: [...Object.keys(RUN_KEYS), ...WORKLOAD_KEYS, 'dir', 'keep', 'file', 'device', 'destroyData'],
};

/** The options of a run, from a JSON file that holds them, or that holds just a workload or a list of workloads. */
export function readConfig(path: string): Record<string, unknown> {
  const value = readJsonFile(path, CONFIG_FILE);
  if (Array.isArray(value)) return { workload: value };
  if ('workload' in value) return value;
  const entries = Object.entries(value);
  const isOfRun = ([key]: [string, unknown]): boolean => Object.hasOwn(RUN_KEYS, key);
  return {
    ...Object.fromEntries(entries.filter(isOfRun)),
    workload: Object.fromEntries(entries.filter((entry) => !isOfRun(entry))),
  };
}
