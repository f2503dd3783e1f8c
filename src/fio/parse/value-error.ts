import { errorAt } from './messages.js';
import type { Origin } from './types.js';

/** Thrown by a value's parser. The message is only the remedy: `withValueErrors` adds the option, file and line. */
export class ValueError extends Error {
  readonly code: 'INVALID_OPTION' | 'LIMIT_EXCEEDED';

  constructor(remedy: string, code: ValueError['code'] = 'INVALID_OPTION') {
    super(remedy);
    this.code = code;
  }
}

/** Calls `parse`, and turns its ValueError into an IodynoError about the setting `typed`. */
export function withValueErrors<T>(origin: Origin, typed: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw error instanceof ValueError ? errorAt(origin, `${typed} cannot be used`, error.message, error.code) : error;
  }
}
