// Predicates on a job's `rw` option.
import { type Direction, DIRECTIONS } from '../../model/result.js';
import type { FioOptions } from './types.js';

export const isMixed = ({ rw }: FioOptions): boolean => rw.mode.endsWith('rw');
export const isRandom = ({ rw }: FioOptions): boolean => rw.mode.startsWith('rand');
export const writes = ({ rw }: FioOptions): boolean => /write|rw/.test(rw.mode);
export const trims = ({ rw }: FioOptions): boolean => rw.mode.includes('trim');

export const modeDirections = (options: FioOptions): Direction[] =>
  isMixed(options) ? ['read', 'write'] : DIRECTIONS.filter((direction) => options.rw.mode.includes(direction));
