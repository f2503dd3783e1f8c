// The options that fio echoes in its JSON, as a test's id and parameters.
import type { Pattern } from '../../model/options.js';
import type { TestName } from '../../analysis/scorecard/app-tests.js';
import { flattenParameters } from '../../analysis/scorecard/parameters.js';
import { blockTest, slug } from './imported.js';

export type FioOptions = Readonly<Record<string, string | undefined>>;

const DIRECTIONS_OF: ReadonlyMap<string, readonly string[]> = new Map([
  ['read', ['read']],
  ['randread', ['read']],
  ['write', ['write']],
  ['randwrite', ['write']],
  ['trim', ['trim']],
  ['randtrim', ['trim']],
  ['readwrite', ['read', 'write']],
  ['randrw', ['read', 'write']],
]);
const SYNCHRONOUS = new Set(['sync', 'psync', 'vsync', 'pvsync', 'pvsync2']);
const SECONDS_IN: Readonly<Record<string, number>> = { us: 1e-6, ms: 1e-3, '': 1, s: 1, m: 60, h: 3600, d: 86_400 };

const isOn = (value: string | undefined): boolean => value !== undefined && value !== '0';

/** Unless `kb_base` is 1000, fio takes k and Ki for 1,024, but KiB for 1,000. Null for a share, a range or a list. */
function amountOf(text: string | undefined, options: FioOptions): number | null {
  const [, digits, prefix, ib] = /^(\d{1,18})(?:([kmgtp])(?:(ib)|[ib])?|b)?$/i.exec(text?.trim() ?? '') ?? [];
  if (!digits) return null;
  const base = (options.kb_base === '1000') === Boolean(ib) ? 1024 : 1000;
  return Number(digits) * base ** (prefix ? 'kmgtp'.indexOf(prefix.toLowerCase()) + 1 : 0) || null;
}

function secondsOf(text: string | undefined): string | null {
  const [, digits, unit] = /^(\d{1,18})(us|ms|[smhd]?)(?:ec)?$/i.exec(text?.trim() ?? '') ?? [];
  return Number(digits) > 0 ? `${Number(digits) * SECONDS_IN[unit!.toLowerCase()]!}s` : null;
}

function syncOf(options: FioOptions): unknown {
  if (isOn(options.sync) && options.sync !== 'none') return options.sync === 'dsync' ? 'O_DSYNC' : 'O_SYNC';
  const call = ['fsync', 'fdatasync'].find((key) => isOn(options[key]));
  if (call) return { call, every: amountOf(options[call], options) };
  return isOn(options.end_fsync) ? { call: 'fsync', every: 'end' } : null;
}

/** fio's rates are for each job, and ours for all. */
function rateOf(options: FioOptions, jobs: number): unknown {
  if (!isOn(options.rate_iops) && !isOn(options.rate)) return null;
  const inAll = (text: string | undefined): unknown => (amountOf(text, options) ?? 0) * jobs || (text ?? null);
  const arrival = options.rate_process === 'poisson' ? 'poisson' : 'even';
  return { iops: inAll(options.rate_iops), bandwidth: inAll(options.rate), arrival };
}

function distributionOf({ random_distribution: skew = 'random' }: FioOptions): unknown {
  const [, kind, amount] = /^(zipf|pareto):(\d*\.?\d{1,9})$/.exec(skew) ?? [];
  return kind ? { [kind]: Number(amount) } : skew === 'random' ? null : skew;
}

/** Of a job whose access pattern is unknown, or has no name here. It lines up with fio's jobs of the same name. */
export const namedOnly = (name: string): TestName => ({ id: `fio-job-${slug(name)}`, title: name, parameters: {} });

export function directionsOf(options: FioOptions | null): readonly string[] {
  return (options && DIRECTIONS_OF.get(patternOf(options))) ?? [];
}

const patternOf = ({ rw = 'read' }: FioOptions): string => (rw === 'rw' ? 'readwrite' : rw);

/** `done` holds the directions in which it did I/O: a group's report has the options of its first job only. */
export function fioTestName(name: string, options: FioOptions | null, jobs: number, done: readonly string[]): TestName {
  if (!options) return namedOnly(name);
  const expected = directionsOf(options);
  const blockSize = amountOf(options.bs ?? '4096', options);
  const verifies = isOn(options.verify) && options.verify !== 'null' && expected.includes('write');
  const isAsStated = done.every((one) => expected.includes(one) || one === 'mixed' || (one === 'read' && verifies));
  const isShapedOtherwise = options.bsrange ?? options.bssplit ?? options.read_iolog ?? options.percentage_random;
  if (expected.length === 0 || !blockSize || !isAsStated || isShapedOtherwise) return namedOnly(name);

  const { ioengine = 'psync', rwmixread, rwmixwrite = '50' } = options;
  const isSynchronous = SYNCHRONOUS.has(ioengine);
  const queueDepth = isSynchronous ? 1 : (amountOf(options.iodepth, options) ?? 1);
  const size = amountOf(options.size, options);
  const parameters = flattenParameters({
    engine: isSynchronous ? 'sync' : ioengine,
    direct: isOn(options.direct) || options.buffered === '0',
    // Without a file name, each job has a file of its own.
    size: size && size * (options.filename === undefined ? jobs : 1),
    duration: secondsOf(options.runtime),
    warmup: secondsOf(options.ramp_time),
    readPercent: expected.length > 1 ? (rwmixread ? parseInt(rwmixread) : 100 - parseInt(rwmixwrite)) || 0 : null,
    rate: rateOf(options, jobs),
    sync: expected.includes('write') ? syncOf(options) : null,
    distribution: distributionOf(options),
    data: isOn(options.zero_buffers) ? 'zeros' : null,
    verify: verifies || null,
  });
  const test = blockTest({ pattern: patternOf(options) as Pattern, blockSize, queueDepth, jobs }, parameters);
  return { ...test, title: `${name}: ${test.title}` };
}
