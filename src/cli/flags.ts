// Flags only turn text into the values that the library takes. The library then checks them, so both give one message.
import { type Command, Option } from 'commander';
import { parseCpuList } from '../os/linux/kernel-files.js';
import { invalid, isRecord } from '../input/readers.js';
import { ENGINES } from '../plan/engines.js';
import { FIO_NAMES, PATTERNS } from '../workload/workload.js';

export interface Flag {
  /** With its argument, if it takes one. A switch also gets a `--no-` form. */
  usage: string;
  /** Where its value goes, such as `rate.iops`. */
  key: string;
  help: string;
  read?: (text: string) => unknown;
}

const isNumeric = (text: string): boolean => /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text);
export const number = (text: string): unknown => (isNumeric(text) ? Number(text) : text);
export const seconds = (text: string): unknown => (isNumeric(text) ? `${text}s` : text);

function jsonOr(otherwise: (text: string) => unknown): (text: string) => unknown {
  return (text) => {
    try {
      return /^\s*[[{]/.test(text) ? JSON.parse(text) : otherwise(text);
    } catch (error) {
      throw error instanceof SyntaxError
        ? invalid('a flag’s value', text, 'It starts like JSON, so give valid JSON')
        : error;
    }
  };
}

function blockSizes(text: string): unknown {
  if (!text.includes('/')) return text;
  return text.split(/[:,]/).map((entry) => {
    const [size, weight = ''] = entry.split('/');
    return { size, weight: number(weight) };
  });
}

function distribution(text: string): unknown {
  const [, name, skew] = /^(zipf|pareto)(?:[:=](.*))?$/i.exec(text) ?? [];
  return name ? { [name.toLowerCase()]: number(skew ?? '') } : text;
}

function rate(text: string): unknown {
  if (isNumeric(text)) throw invalid('--rate', text, 'Give a unit, such as 100MB/s, or use --rate-iops');
  return { bandwidth: text };
}

function cpus(text: string): unknown {
  if (!/^\d{1,5}(-\d{1,5})?(,\d{1,5}(-\d{1,5})?)*$/.test(text))
    throw invalid('--cpus', text, 'Give a list such as 0,2-3');
  return parseCpuList(text);
}

const syncCall =
  (call: string) =>
  (text: string): unknown => ({ call, every: number(text) });

export const WORKLOAD_FLAGS: readonly Flag[] = [
  { usage: '--pattern <pattern>', key: 'pattern', help: PATTERNS.join(', ') },
  {
    usage: '--block-size <size>',
    key: 'blockSize',
    help: '4k for random, 1m for sequential; or a mix: 4k/70:64k/30',
    read: jsonOr(blockSizes),
  },
  { usage: '--queue-depth <n>', key: 'queueDepth', help: 'I/Os in flight per job (1)', read: number },
  { usage: '--jobs <n>', key: 'jobs', help: 'threads issuing I/O (1)', read: number },
  { usage: '--engine <engine>', key: 'engine', help: `auto, ${ENGINES.join(', ')} (auto)` },
  { usage: '--direct', key: 'direct', help: 'bypass the page cache (the default); --no-direct goes through it' },
  { usage: '--size <size>', key: 'size', help: 'the region (1g of scratch, or all of a file or device)' },
  { usage: '--offset <size>', key: 'offset', help: 'where the region starts (0)' },
  {
    usage: '--duration <time>',
    key: 'duration',
    help: 'stop after this long (5s, with no other limit)',
    read: seconds,
  },
  { usage: '--bytes <size>', key: 'bytes', help: 'stop after this much; 200% is two passes' },
  { usage: '--ios <n>', key: 'ios', help: 'stop after this many I/Os', read: number },
  { usage: '--warmup <time>', key: 'warmup', help: 'run this long first, uncounted', read: seconds },
  { usage: '--background', key: 'background', help: 'run until the other workloads end' },
  { usage: '--layout <layout>', key: 'layout', help: 'how new scratch is made: written, allocated, none (written)' },
  { usage: '--sharing <sharing>', key: 'sharing', help: 'split the region among the jobs, or overlap (split)' },
  { usage: '--read-percent <n>', key: 'readPercent', help: 'reads in a mixed pattern (50)', read: number },
  { usage: '--rate <rate>', key: 'rate', help: 'a cap such as 100MB/s, or the rate keys as JSON', read: jsonOr(rate) },
  { usage: '--rate-iops <n>', key: 'rate.iops', help: 'cap the IOPS, over all jobs', read: number },
  { usage: '--rate-bandwidth <rate>', key: 'rate.bandwidth', help: 'cap the bandwidth: 100MB/s, 100MiB/s' },
  { usage: '--rate-arrival <arrival>', key: 'rate.arrival', help: 'even or poisson (even)' },
  {
    usage: '--think-time <time>',
    key: 'thinkTime',
    help: 'pause after each I/O; or the thinkTime keys as JSON',
    read: jsonOr(seconds),
  },
  { usage: '--sync <flag>', key: 'sync', help: 'open with O_SYNC or O_DSYNC', read: jsonOr(String) },
  { usage: '--fsync <n>', key: 'sync', help: "fsync after every n writes, or at the 'end'", read: syncCall('fsync') },
  { usage: '--fdatasync <n>', key: 'sync', help: 'the same, with fdatasync', read: syncCall('fdatasync') },
  {
    usage: '--distribution <kind>',
    key: 'distribution',
    help: 'permutation, uniform, zipf:1.2, pareto:0.2 (permutation)',
    read: jsonOr(distribution),
  },
  { usage: '--data <data>', key: 'data', help: 'random or zeros (random)', read: jsonOr(String) },
  {
    usage: '--compress-percent <n>',
    key: 'data.compressPercent',
    help: 'how much of the data compresses away',
    read: number,
  },
  { usage: '--dedupe-percent <n>', key: 'data.dedupePercent', help: 'how many blocks repeat another', read: number },
  { usage: '--verify', key: 'verify', help: 'write blocks that describe themselves, and read them back' },
  { usage: '--seed <n>', key: 'seed', help: "repeat a run's offsets and data", read: number },
  { usage: '--cpus <list>', key: 'cpus', help: 'pin the jobs, in turn: 0,2-3', read: cpus },
  { usage: '--name <name>', key: 'name', help: 'a name for the report' },
  { usage: '--tuning <json>', key: 'tuning', help: 'the next five, as JSON', read: jsonOr(String) },
  { usage: '--submit-batch <n>', key: 'tuning.submitBatch', help: 'the most I/Os in one call (auto)', read: number },
  {
    usage: '--fixed-buffers',
    key: 'tuning.fixedBuffers',
    help: 'io_uring: insist on registered buffers; --no-fixed-buffers does without',
  },
  { usage: '--sq-poll', key: 'tuning.sqPoll', help: 'io_uring: a kernel thread polls for submissions' },
  { usage: '--io-poll', key: 'tuning.ioPoll', help: 'io_uring: poll the device for completions' },
  {
    usage: '--force-async <n>',
    key: 'tuning.forceAsync',
    help: 'io_uring: hand every nth I/O to a kernel worker',
    read: number,
  },
];

export const SUPERVISION_FLAGS: readonly Flag[] = [
  { usage: '--interval <time>', key: 'interval', help: 'the length of an interval (250ms)', read: seconds },
  { usage: '--io-timeout <time>', key: 'ioTimeout', help: 'fail when one I/O takes longer than this', read: seconds },
];

export const workloadFlags = (...keys: readonly string[]): Flag[] =>
  WORKLOAD_FLAGS.filter(({ key }) => keys.includes(key));

export function addFlags(command: Command, heading: string, flags: readonly Flag[]): Command {
  command.optionsGroup(heading);
  for (const { usage, key, help } of flags) {
    const alias = Object.keys(FIO_NAMES).find((name) => FIO_NAMES[name] === key);
    const rivals = flags.filter((other) => other.key === key && other.usage !== usage);
    const option = new Option(alias ? `--${alias}, ${usage}` : usage, help);
    command.addOption(option.conflicts(rivals.map((rival) => new Option(rival.usage).attributeName())));
    if (!option.required) command.addOption(new Option(usage.replace('--', '--no-')).hideHelp());
  }
  return command;
}

/** The values of the flags that were given, laid over `base`: flags win. */
export function applyFlags(
  command: Command,
  flags: readonly Flag[],
  base: Record<string, unknown> = {},
): Record<string, unknown> {
  const values = { ...base };
  for (const { usage, key, read } of flags) {
    const given: unknown = command.getOptionValue(new Option(usage).attributeName());
    if (given === undefined) continue;
    const value = read && typeof given === 'string' ? read(given) : given;
    const [outer = key, inner] = key.split('.');
    const before = values[outer];
    values[outer] = inner ? { ...(isRecord(before) ? before : {}), [inner]: value } : value;
  }
  return values;
}
