import { ValueError } from './value-error.js';

const TOKEN = /\s*(0x[0-9a-f]+|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[a-z]+|\S)/giy;
const MAX_DEPTH = 64;

/** Evaluates `+ - * / % ^` over numbers, each with an optional unit that `unitFactor` knows. */
export function evaluate(
  text: string,
  unitFactor: (unit: string) => number | undefined,
  roundQuotient: (quotient: number) => number = Number,
): number {
  const tokens = Array.from(text.matchAll(TOKEN), (match) => match[1]!.toLowerCase());
  let at = 0;
  const fail = (): never => {
    const where = at < tokens.length ? `at '${tokens[at]!.slice(0, 20)}'` : 'at its end';
    throw new ValueError(`Fix the arithmetic ${where}: it takes numbers, brackets and + - * / % ^`);
  };
  const take = (...expected: string[]): string | undefined =>
    expected.includes(tokens[at]!) ? tokens[at++] : undefined;

  function operand(depth: number): number {
    if (depth > MAX_DEPTH) throw new ValueError(`Nest arithmetic at most ${MAX_DEPTH} deep`);
    if (take('-')) return -operand(depth + 1);
    let value: number;
    if (take('(')) {
      value = sum(depth + 1);
      if (!take(')')) fail();
    } else {
      value = Number(tokens[at]);
      if (!Number.isFinite(value)) fail();
      at++;
    }
    if (/^[a-z]/.test(tokens[at] ?? '')) {
      value *= unitFactor(tokens[at]!) ?? fail();
      at++;
    }
    return value;
  }

  function power(depth: number): number {
    const base = operand(depth);
    return take('^') ? base ** power(depth + 1) : base;
  }

  function product(depth: number): number {
    let value = power(depth);
    for (let sign; (sign = take('*', '/', '%'));) {
      const right = power(depth);
      if (sign !== '*' && right === 0) throw new ValueError('Do not divide by zero');
      value = sign === '*' ? value * right : sign === '/' ? roundQuotient(value / right) : value % right;
    }
    return value;
  }

  function sum(depth: number): number {
    let value = product(depth);
    for (let sign; (sign = take('+', '-'));) value += (sign === '+' ? 1 : -1) * product(depth);
    return value;
  }

  const value = sum(0);
  if (at < tokens.length || !Number.isFinite(value)) fail();
  return value;
}
