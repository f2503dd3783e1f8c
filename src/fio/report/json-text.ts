// fio's JSON layout. JSON.stringify cannot give it: floats keep six decimals, and keys such as "2" keep their order.
import { fixed } from './numbers.js';

export class Float {
  readonly value: number;
  constructor(value: number) {
    this.value = value;
  }
}

/** A bare number is written as an integer. A member that is undefined is left out. */
export type Json = string | number | Float | Json[] | Map<string, Json> | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

export function formatJson(value: Json, indent: string = ''): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'number') return BigInt(Math.trunc(value)).toString();
  if (value instanceof Float) return fixed(value.value, 6);
  const inner = `${indent}  `;
  const wrap = (open: string, items: string[], close: string): string =>
    `${open}\n${items.map((item) => inner + item).join(',\n')}${items.length > 0 ? '\n' : ''}${indent}${close}`;
  if (Array.isArray(value)) {
    const items = value.map((item) => formatJson(item, inner));
    return wrap('[', items, ']');
  }
  const members = (value instanceof Map ? [...value] : Object.entries(value)).flatMap(([key, member]) =>
    member === undefined ? [] : `${JSON.stringify(key)} : ${formatJson(member, inner)}`,
  );
  return wrap('{', members, '}');
}
