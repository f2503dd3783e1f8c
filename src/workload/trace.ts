import { invalid, isRecord, type Reader, record } from '../input/readers.js';
import type { Trace } from '../model/options.js';
import { readPath } from './target.js';

const readTraceFile = record({ file: readPath });

export const readTrace: Reader<Trace> = (value, key) => {
  if (typeof value === 'object' && value && (Symbol.iterator in value || Symbol.asyncIterator in value))
    return value as Trace;
  if (isRecord(value)) return readTraceFile(value, key);
  throw invalid(key, value, 'Give an array or a generator of I/Os, or { file }');
};
