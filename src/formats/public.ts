export type { FormatOptions } from './format.js';
