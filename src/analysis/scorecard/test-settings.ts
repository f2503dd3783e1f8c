// Which of a test's settings make it a different test, and which only call for a footnote.
import type { Scorecard, ScorecardTest } from '../../model/scorecard.js';
import { count, size } from '../../util/format.js';
import { definingKeysOf } from './app-tests.js';
import { IMPLIED_PARAMETERS, type Parameters } from './parameters.js';

type Value = Parameters[string];

export interface Stated {
  /** The test's, without the settings that a sweep or `scale` added to it. */
  id: string;
  /** All that is known, with `sync.call` and `sync.every` as one `sync`, and so on. */
  values: ReadonlyMap<string, Value>;
  /** Those that must agree with another test's, where it states them. */
  binding: ReadonlyMap<string, Value>;
}

/** fio echoes every option that it was given. */
const IMPLIED_BY_FIO = ['rate', 'sync'];
const NEVER_BINDING = new Set(['duration', 'warmup', 'bytes', 'ios', 'passes', 'version']);
const SHRUNK_BY_SCALE = new Set(['size', 'offset', 'files', 'fileSize', 'inserts', 'scaleFactor', 'clients']);
const SIZES = new Set(['size', 'offset', 'bytes', 'blockSize', 'fileSize', 'recordSize']);

/** One that came back from another format has it only in its tests. */
export const scaleOf = ({ suite, tests }: Scorecard): number =>
  suite?.scale ?? (Number(tests[0]?.parameters.scale) || 1);

/** CrystalDiskMark's method names no engine, and neither does a user who leaves the choice to iodyno. */
const isEngineIncidental = ({ suite }: Scorecard, { results }: ScorecardTest): boolean =>
  Boolean(suite?.name.startsWith('cdm') || results[0]?.workloads?.[0]?.settings?.engineReason);

export function statedOf(scorecard: Scorecard, test: ScorecardTest): Stated {
  const { parameters } = test;
  const values = new Map<string, Value>();
  for (const key of Object.keys(parameters).toSorted()) {
    const [, family, part] = /^(\w+)\.(.+)/.exec(key) ?? [];
    if (!family || !IMPLIED_PARAMETERS.has(family)) values.set(key, parameters[key]!);
    else values.set(family, `${values.has(family) ? `${values.get(family)} ` : ''}${part}=${parameters[key]}`);
  }
  const implied =
    scorecard.system !== null ? [...IMPLIED_PARAMETERS.keys()] : scorecard.source?.tool === 'fio' ? IMPLIED_BY_FIO : [];
  if (values.has('pattern'))
    for (const key of implied) if (!values.has(key)) values.set(key, IMPLIED_PARAMETERS.get(key)!);
  if (parameters.jobs === 1) values.delete('sharing');
  values.delete('scale');

  const variants = [...test.id.matchAll(/-([a-zA-Z.]{1,40})=/g)];
  const varied = variants.map(([, key]) => key);
  const id = test.id.slice(0, variants[0]?.index);
  const defining = definingKeysOf(id);
  const binds = (key: string): boolean =>
    (defining ? defining.includes(key) : !NEVER_BINDING.has(key)) &&
    !(SHRUNK_BY_SCALE.has(key) && scaleOf(scorecard) !== 1) &&
    !(key === 'engine' && isEngineIncidental(scorecard, test));
  return { id, values, binding: new Map([...values].filter(([key]) => varied.includes(key) || binds(key))) };
}

/** The keys on which two tests contradict each other. */
export function conflicts(a: Stated['binding'], b: Stated['binding']): string[] {
  const keys: string[] = [];
  for (const [key, value] of a) if (b.has(key) && b.get(key) !== value) keys.push(key);
  return keys;
}

export function valueText(key: string, value: Value): string {
  if (typeof value !== 'number') return String(value);
  return SIZES.has(key) ? size(value) : Number.isInteger(value) ? count(value) : String(value);
}
