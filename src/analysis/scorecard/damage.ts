// Checking every histogram of every report would cost more than writing the reports. So it is done once one has tripped.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { IodynoError } from '../../model/errors.js';
import { packageRoot } from '../../util/package-root.js';
import { isRecord, showValue } from '../../input/readers.js';

/** The keywords that iodyno's own schemas use. */
interface Schema {
  $ref?: string;
  anyOf?: Schema[];
  type?: string | string[];
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  required?: string[];
  definitions?: Record<string, Schema>;
}

const typeOf = (value: unknown): string => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);

function flawIn(value: unknown, schema: Schema, path: string, root: Schema): string | undefined {
  const { $ref, anyOf, type, items = {}, properties = {}, additionalProperties = {}, required = [] } = schema;
  if ($ref) return flawIn(value, root.definitions![decodeURIComponent($ref.split('/').at(-1)!)]!, path, root);
  if (anyOf) {
    const flaws = anyOf.map((one) => flawIn(value, one, path, root));
    return flaws.every(Boolean) ? flaws[0] : undefined;
  }
  if ((type && ![type].flat().includes(typeOf(value))) || schema.enum?.includes(value) === false)
    return `${path} is ${value === undefined ? 'missing' : showValue(value)}`;
  if (Array.isArray(value)) return value.map((one, i) => flawIn(one, items, `${path}[${i}]`, root)).find(Boolean);
  if (!isRecord(value)) return undefined;
  return [...new Set([...required, ...Object.keys(value)])]
    .map((key) => {
      const inner = Object.hasOwn(properties, key) ? properties[key]! : additionalProperties;
      return flawIn(value[key], inner, path ? `${path}.${key}` : key, root);
    })
    .find(Boolean);
}

/** Does `work`. If that fails, and a report is not as its schema says, the error names the place in that report. */
export function blamingDamage<T>(
  reports: readonly (readonly [what: string, report: { kind: string; result?: unknown }])[],
  work: () => T,
): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof TypeError || error instanceof RangeError)) throw error;
    for (const [what, report] of reports) {
      const { kind } = report;
      const isCheck = kind === 'check' && isRecord(report.result);
      if (!isCheck && kind !== 'result' && kind !== 'scorecard') continue;
      const path = join(packageRoot(), `schemas/${isCheck ? 'result' : kind}.schema.json`);
      const schema: Schema = JSON.parse(readFileSync(path, 'utf8'));
      const flaw = isCheck ? flawIn(report.result, schema, 'result', schema) : flawIn(report, schema, '', schema);
      if (flaw) throw new IodynoError('UNKNOWN_FORMAT', `${what} is a damaged ${kind}: ${flaw}`, 'Save it again');
    }
    throw error;
  }
}
