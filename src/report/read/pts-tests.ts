// Which of our tests a Phoronix result is, and what its unit really means.
import type { Pattern } from '../../model/options.js';
import * as apps from '../../analysis/scorecard/app-tests.js';
import { flattenParameters } from '../../analysis/scorecard/parameters.js';
import { isRecord } from '../../input/readers.js';
import { blockMetric, blockTest, bytesOf, KIB_OVER_1000, MIB, slug } from './imported.js';

export interface PtsHeading {
  title: string;
  version: string;
  /** Such as `pts/fio-2.1.0`. Text charts do not give it. */
  profile: string;
  description: string;
  unit: string;
  higherIsBetter: boolean;
}

export interface Meaning {
  test: apps.TestName;
  metric: apps.MetricName;
  /** From a printed value to the metric's unit. */
  factorFor: (printed: number) => number;
}

const FIO_DEPTH = 64;
const FIO_PATTERNS: ReadonlyMap<string, Pattern> = new Map([
  ['random read', 'randread'],
  ['random write', 'randwrite'],
  ['sequential read', 'read'],
  ['sequential write', 'write'],
]);
const FIO_ENGINES: ReadonlyMap<string, string> = new Map([
  ['linux aio', 'libaio'],
  ['posix aio', 'posixaio'],
  ['windows aio', 'windowsaio'],
]);

/** All in lower case. */
interface Described extends PtsHeading {
  /** The value after `key: ` in the description. */
  field: (key: string) => string | undefined;
}

/** Null where it is some other test of that program's, or is in a unit that we do not expect. */
type Recognizer = (heading: Described) => Meaning | null;

const whole = (text: string | undefined): number => (/^\d{1,9}$/.test(text ?? '') ? Number(text) : 0);

function sizeOf(text: string | undefined): number {
  const [, amount, prefix] = /^(\d{1,9}) ?([kmg])i?b$/.exec(text ?? '') ?? [];
  return amount ? bytesOf(amount, prefix!) : 0;
}

/** A failed test has no unit. */
const meaning = (
  { unit }: Described,
  expected: string,
  test: apps.TestName,
  metric: apps.MetricName,
  factor: number = 1,
): Meaning | null => (unit === expected || unit === '' ? { test, metric, factorFor: () => factor } : null);

const fio: Recognizer = (heading) => {
  const { field, version, unit } = heading;
  const [pattern, blockSize] = [FIO_PATTERNS.get(field('type') ?? ''), sizeOf(field('block size'))];
  if (!pattern || !blockSize) return null;
  const named = field('engine') ?? field('io engine');
  const engine = FIO_ENGINES.get(named ?? '') ?? named;
  const shape = {
    pattern,
    blockSize,
    queueDepth: engine === 'sync' ? 1 : FIO_DEPTH,
    jobs: whole(field('job count')) || 1,
  };
  const test = blockTest(shape, flattenParameters({ engine, direct: field('direct') && field('direct') === 'yes' }));
  const op = pattern.replace('rand', '');
  if (unit !== 'mb/s') return meaning(heading, 'iops', test, blockMetric(op, 'iops'));
  // The suite scrapes fio's text, whose unit changes with the size of the figure.
  const firstInMib = /^[12]\./.test(version) ? 1000 : 10;
  return {
    test,
    metric: blockMetric(op, 'bandwidth'),
    factorFor: (value) => (value < firstInMib ? KIB_OVER_1000 : MIB),
  };
};

const fsMark: Recognizer = (heading) => {
  const [, files, size, threads] =
    /^(?:test: )?(\d+) files, (\w+) size(?:, (\d+) threads)?$/.exec(heading.description) ?? [];
  if (!sizeOf(size)) return null;
  const test = apps.fsMarkTest({ files: whole(files), fileSize: sizeOf(size), threads: whole(threads) || 1 });
  return meaning(heading, 'files/s', test, apps.APP_METRICS['fs-mark'].files);
};

const dbench: Recognizer = (heading) => {
  const clients = whole(heading.field('client count') ?? /^(\d+) clients?$/.exec(heading.description)?.[1]);
  return clients ? meaning(heading, 'mb/s', apps.dbenchTest({ clients }), apps.APP_METRICS.dbench.bandwidth) : null;
};

const iozone: Recognizer = (heading) => {
  const [recordSize, fileSize] = [sizeOf(heading.field('record size')), sizeOf(heading.field('file size'))];
  if (!recordSize || !fileSize || !heading.field('disk test')?.startsWith('write')) return null;
  const plain = apps.iozoneTest({ recordSize, fileSize });
  // From this profile on, every write is synchronous.
  const isSynced = heading.profile.replace(/.*-/, '').localeCompare('1.9.6', 'en', { numeric: true }) >= 0;
  const test = isSynced ? { ...plain, id: `${plain.id}-synced`, title: `${plain.title}, with O_SYNC` } : plain;
  return meaning(heading, 'mb/s', test, apps.APP_METRICS.iozone.bandwidth, MIB);
};

const compilebench: Recognizer = (heading) =>
  heading.description.endsWith('initial create')
    ? meaning(heading, 'mb/s', apps.compilebenchTest(), apps.APP_METRICS.compilebench.bandwidth, MIB)
    : null;

const sqlite: Recognizer = (heading) => {
  const copies = whole(heading.field('threads / copies')) || 1;
  return meaning(heading, 'seconds', apps.sqliteTest({ copies }), apps.APP_METRICS.sqlite.time);
};

const pgbench: Recognizer = (heading) => {
  const { field, unit } = heading;
  const mode = field('mode')?.replace(' ', '-');
  if (mode !== 'read-only' && mode !== 'read-write') return null;
  const [scaleFactor, clients] = [whole(field('scaling factor')), whole(field('clients'))];
  const isOnDisk = field('scaling') === 'on-disk' && field('test') === 'normal load';
  if (!isOnDisk && !(scaleFactor && clients)) return null;
  const test = isOnDisk ? apps.pgbenchOnDiskTest({ mode }) : apps.pgbenchTest({ mode, scaleFactor, clients });
  const { transactions, latency } = apps.APP_METRICS.pgbench;
  return unit === 'ms' ? meaning(heading, 'ms', test, latency, 1e6) : meaning(heading, 'tps', test, transactions);
};

const mariadbSlap: Recognizer = (heading) => {
  const clients = whole(heading.field('clients'));
  const metric = apps.APP_METRICS['mariadb-slap'].perClient;
  return clients ? meaning(heading, 'queries per second', apps.mariadbSlapTest({ clients }), metric) : null;
};

const RECOGNIZERS: ReadonlyMap<string, Recognizer> = new Map([
  ['flexible io tester', fio],
  ['fs-mark', fsMark],
  ['dbench', dbench],
  ['iozone', iozone],
  ['compile bench', compilebench],
  ['sqlite', sqlite],
  ['postgresql', pgbench],
  ['postgresql pgbench', pgbench],
  ['mariadb mariadb-slap', mariadbSlap],
]);

export const KNOWN_TITLES: readonly string[] = [...RECOGNIZERS.keys()];

/** Any other test keeps its own words and unit, and lines up with the same test from another Phoronix file. */
function asPrinted({ title, version, description, unit, higherIsBetter }: PtsHeading): Meaning {
  return {
    test: {
      id: `pts-${slug(`${title} ${description}`)}`,
      title: description ? `${title}, ${description}` : title,
      parameters: version ? { version } : {},
    },
    metric: { name: unit || 'score', unit, higherIsBetter },
    factorFor: () => 1,
  };
}

export function meaningOf(heading: PtsHeading): Meaning {
  const plain = (text: string): string =>
    text
      .toLowerCase()
      .replace(/\s+/g, ' ')
      .replace(/\p{Pd}/gu, '-');
  const description = plain(heading.description);
  const fields = new Map(description.split(' - ').map((part) => part.split(': ', 2) as [string, string]));
  const described = { ...heading, description, unit: plain(heading.unit), field: (key: string) => fields.get(key) };
  return RECOGNIZERS.get(plain(heading.title))?.(described) ?? asPrinted(heading);
}

const NS_IN: Readonly<Record<string, number>> = { us: 1e3, ms: 1e6, Seconds: 1e9 };

/** Of an entry that iodyno wrote, from what it added to it. */
export function ownMeaningOf(heading: PtsHeading, added: Readonly<Record<string, unknown>>): Meaning | undefined {
  const { id, metric = '', unit = heading.unit, parameters } = added;
  if (typeof id !== 'string' || typeof metric !== 'string' || typeof unit !== 'string' || !isRecord(parameters)) return;
  const plain = Object.entries(parameters).filter(([, value]) => typeof value !== 'object');
  const factor = unit === 'ns' && Object.hasOwn(NS_IN, heading.unit) ? NS_IN[heading.unit]! : 1;
  return {
    test: { id, title: heading.title, parameters: flattenParameters(Object.fromEntries(plain)) },
    metric: { name: metric, unit, higherIsBetter: heading.higherIsBetter },
    factorFor: () => factor,
  };
}
