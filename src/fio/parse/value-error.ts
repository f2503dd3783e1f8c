/** Thrown by the reader of a value, with the remedy alone. Its caller knows the option, the file and the line. */
export class ValueError extends Error {
  readonly code: 'INVALID_OPTION' | 'LIMIT_EXCEEDED';

  constructor(remedy: string, code: ValueError['code'] = 'INVALID_OPTION') {
    super(remedy);
    this.code = code;
  }
}
