import { type ErrorCode, IodynoError } from '../../model/errors.js';
import type { Origin } from './types.js';

export const COMMAND_LINE: Origin = { file: null, line: null };

/** A user's text, cut short and without control characters. */
export function excerpt(text: string): string {
  return (text.length > 80 ? `${text.slice(0, 77)}...` : text).replace(/\p{Cc}/gu, ' ');
}

export function located(origin: Origin, problem: string): string {
  if (origin.file === null) return problem.replace(/^in job/, 'In job');
  return `${origin.file}${origin.line === null ? '' : `, line ${origin.line}`}: ${problem}`;
}

export function errorAt(
  origin: Origin,
  problem: string,
  remedy: string,
  code: ErrorCode = 'INVALID_OPTION',
): IodynoError {
  return new IodynoError(code, located(origin, problem), remedy);
}

const MAX_WARNINGS = 100;

export class Warnings {
  readonly #messages = new Set<string>();
  /** The first of those that fio gives too. Only they count under --warnings-fatal, or a script that passes would fail. */
  firstFioWarning: string | null = null;

  add(origin: Origin, message: string): void {
    if (this.#messages.size < MAX_WARNINGS) this.#messages.add(`${located(origin, message)}.`);
  }

  addFioWarning(origin: Origin, message: string): void {
    this.firstFioWarning ??= located(origin, message);
    this.add(origin, message);
  }

  list(): string[] {
    return [...this.#messages];
  }
}
