// Saved reports come back as plain JSON, perhaps edited or cut. This checks what the experiments rely on, and no more.
import { IodynoError } from '../../model/errors.js';
import type { Check, Comparison } from '../../model/experiment.js';
import type { Result } from '../../model/result.js';
import type { Scorecard } from '../../model/scorecard.js';
import { isRecord, showValue } from '../../input/readers.js';
import { blamingDamage } from './damage.js';
import { asScorecard } from './align.js';

/** A report that has a verdict. */
export type Gate = Check | Comparison;

/** A type, a list of one shape, or an object with at least these keys. A key with `?` may be null, with `~` absent. */
type Shape =
  'text' | 'plain values' | 'a number' | 'true or false' | readonly [Shape] | { readonly [key: string]: Shape };

const SYSTEM: Shape = {
  cpu: { count: 'a number' },
  memory: { totalBytes: 'a number' },
  container: { io: ['text'] },
  'filesystem?': { type: 'text', options: ['text'] },
  'device?': { disk: 'text' },
};
const DIAGNOSTICS: Shape = [{ code: 'text', severity: 'text' }];
const FINDINGS: Shape = [{ code: 'text', message: 'text' }];
const METRIC: Shape = {
  name: 'text',
  unit: 'text',
  higherIsBetter: 'true or false',
  value: 'a number',
  samples: ['a number'],
  'standardError?': 'a number',
  'runs~': 'a number',
};
const SCORECARD: Shape = {
  label: 'text',
  status: 'text',
  startedAt: 'text',
  'system?': SYSTEM,
  'systemTable~': 'plain values',
  'source~': { tool: 'text', 'version~': 'text', 'title~': 'text', 'url~': 'text', 'author~': 'text' },
  'suite?': { name: 'text', scale: 'a number' },
  findings: FINDINGS,
  tests: [
    {
      id: 'text',
      title: 'text',
      status: 'text',
      'error?': 'text',
      parameters: 'plain values',
      'facts~': 'plain values',
      'notes~': ['text'],
      metrics: [METRIC],
      results: [{ diagnostics: DIAGNOSTICS }],
    },
  ],
};
const STATS: Shape = {
  iops: 'a number',
  megabytesPerSecond: 'a number',
  latency: { meanNs: 'a number', p99Ns: 'a number' },
};
const RESULT: Shape = {
  system: SYSTEM,
  target: { 'path?': 'text' },
  diagnostics: DIAGNOSTICS,
  workloads: [
    {
      name: 'text',
      settings: { pattern: 'text', queueDepth: 'a number', jobs: 'a number', tuning: {} },
      'read?': STATS,
      'write?': STATS,
      'trim?': STATS,
      'sync?': STATS,
      cpu: { 'nsPerIo?': 'a number' },
    },
  ],
};
const VERDICT = { verdict: 'text', reason: 'text' } as const;
const SIDE: Shape = { value: 'a number', samples: 'a number' };
const orNull = (...keys: string[]): Record<string, Shape> =>
  Object.fromEntries(keys.map((key) => [`${key}?`, 'a number']));
const GATES: Readonly<Record<Gate['kind'], Shape>> = {
  check: {
    ...VERDICT,
    'preset?': { name: 'text', version: 'a number', source: 'text' },
    budgetNs: 'a number',
    elapsedNs: 'a number',
    limits: [
      {
        ...VERDICT,
        'workload?': 'text',
        metric: 'text',
        unit: 'text',
        ...orNull('min', 'max', 'value', 'low', 'high'),
      },
    ],
    'result?': {},
    'scorecard?': { label: 'text', findings: FINDINGS },
  },
  comparison: {
    ...VERDICT,
    baseline: 'text',
    candidate: 'text',
    changes: [
      {
        title: 'text',
        metric: 'text',
        unit: 'text',
        baseline: SIDE,
        candidate: SIDE,
        ...orNull('changePercent', 'lowPercent', 'highPercent'),
        test: 'text',
        verdict: 'text',
        regression: 'true or false',
      },
    ],
    missing: [{ title: 'text', reason: 'text' }],
    warnings: ['text'],
  },
};

const TYPES: Readonly<Record<string, string>> = { text: 'string', 'true or false': 'boolean' };

const unlike = (value: unknown, wanted: string): string =>
  ` is ${value === undefined ? 'missing' : `${showValue(value)}, not ${wanted}`}`;

/** What is first wrong with `value`, if anything is, after the way to it. That is put together only for a flaw. */
function flawIn(value: unknown, shape: Shape): string | undefined {
  if (shape === 'plain values') {
    if (!isRecord(value)) return unlike(value, 'an object');
    const key = Object.keys(value).find((one) => typeof value[one] === 'object');
    return key === undefined ? undefined : `[${showValue(key)}]${unlike(value[key], 'text')}`;
  }
  if (typeof shape === 'string') {
    const fits = shape === 'a number' ? Number.isFinite(value) : typeof value === TYPES[shape];
    return fits ? undefined : unlike(value, shape);
  }
  if (Array.isArray(shape)) {
    if (!Array.isArray(value)) return unlike(value, 'a list');
    for (let i = 0; i < value.length; i++) {
      const flaw = flawIn(value[i], shape[0]);
      if (flaw) return `[${i}]${flaw}`;
    }
    return undefined;
  }
  if (!isRecord(value)) return unlike(value, 'an object');
  for (const key of Object.keys(shape)) {
    const mark = key.at(-1);
    const name = mark === '?' || mark === '~' ? key.slice(0, -1) : key;
    if (name !== key && value[name] === (mark === '?' ? null : undefined)) continue;
    const flaw = flawIn(value[name], (shape as Record<string, Shape>)[key]!);
    if (flaw) return `.${name}${flaw}`;
  }
  return undefined;
}

function blockSizeFlaw({ workloads }: Result): string | undefined {
  return workloads
    .map(({ settings: { blockSize } }, i) => {
      const flaw = flawIn(blockSize, Array.isArray(blockSize) ? [{ size: 'a number' }] : 'a number');
      return flaw && `.workloads[${i}].settings.blockSize${flaw}`;
    })
    .find(Boolean);
}

function refusing(what: string): (problem: string, remedy?: string) => never {
  return (problem, remedy = 'Give a result or a scorecard, as iodyno saves them with --output FILE.json') => {
    throw new IodynoError('UNKNOWN_FORMAT', `${what} ${problem}`, remedy);
  };
}

function requireKnownVersion(schemaVersion: unknown, what: string): void {
  if (typeof schemaVersion === 'number' && schemaVersion > 1)
    refusing(what)(`has schema version ${schemaVersion}, and this iodyno reads 1`, 'Upgrade iodyno');
}

export const isGate = (report: unknown): report is Gate =>
  isRecord(report) && (report.kind === 'check' || report.kind === 'comparison');

/** A check or a comparison, with its verdict. */
export function readGate(gate: Gate, what: string): Gate {
  requireKnownVersion(gate.schemaVersion, what);
  const isVerdict = ['pass', 'fail', 'inconclusive'].includes(gate.verdict);
  const flaw = isVerdict ? flawIn(gate, GATES[gate.kind]) : `.verdict${unlike(gate.verdict, 'a verdict')}`;
  if (flaw) refusing(what)(`is a damaged ${gate.kind}: ${flaw.slice(1)}`, 'Save it again');
  if (gate.kind === 'check' && gate.result) readReport(gate.result, what);
  return gate;
}

/** A result, a scorecard or a check, as a scorecard whose tests hold their results. `what` names it in messages. */
export function readReport(report: unknown, what: string): Scorecard {
  const refuse = refusing(what);
  if (!isRecord(report)) return refuse(`is ${Array.isArray(report) ? 'a list' : showValue(report)}, not a report`);
  const { kind, schemaVersion } = report;
  if ('fio version' in report) refuse("is fio's JSON, not iodyno's", 'Read its text with parseReport first');
  if (kind === 'error') refuse(`records a run that did not happen (${showValue(report.code)})`, 'Run it again');
  if (kind === 'check')
    return report.result ? readReport(report.result, what) : refuse('is a check that measured nothing');
  if (kind !== 'result' && kind !== 'scorecard')
    refuse(
      typeof kind === 'string'
        ? `is of the kind ${showValue(kind)}`
        : "has no 'kind', so it is not one of iodyno's reports",
    );
  requireKnownVersion(schemaVersion, what);
  const result = kind === 'result' ? (report as unknown as Result) : null;
  const flaw = result ? (flawIn(result, RESULT) ?? blockSizeFlaw(result)) : flawIn(report, SCORECARD);
  if (flaw) refuse(`is a damaged ${String(kind)}: ${flaw.slice(1)}`, 'Save it again');
  const sound = report as unknown as Result | Scorecard;
  return blamingDamage([[what, sound]], () => asScorecard(sound));
}
