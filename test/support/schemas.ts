import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect } from 'vitest';
import { PROJECT } from './files.ts';

export const schemaText = (name) => readFileSync(join(PROJECT, `schemas/${name}.schema.json`), 'utf8');

/** The published schemas allow keys from later releases. Here they are forbidden, so that every current key must be declared. */
const forbidUnknownKeys = (_, part) =>
  part?.type === 'object' && part.properties ? { ...part, additionalProperties: false } : part;

const validators = new Map();

/** The errors in `value`, as JSON, against the schema `result`, `scorecard` or `suite`. */
export function schemaErrors(name, value) {
  if (!validators.has(name))
    validators.set(name, new Ajv({ allowUnionTypes: true }).compile(JSON.parse(schemaText(name), forbidUnknownKeys)));
  const validate = validators.get(name);
  return validate(JSON.parse(JSON.stringify(value))) ? [] : validate.errors;
}

export const expectValid = (name, value) => expect(schemaErrors(name, value)).toEqual([]);
