import { readFileSync } from 'node:fs';
import { endianness } from 'node:os';

const AT_PAGESZ = 6n;

/** Node has no call for the page size, but Linux puts it in every process's auxiliary vector. Elsewhere, 4096. */
export function readPageSize(): number {
  const words = process.platform === 'linux' ? readFileSync('/proc/self/auxv') : Buffer.alloc(0);
  const at = (i: number): bigint => (endianness() === 'LE' ? words.readBigUInt64LE(i) : words.readBigUInt64BE(i));
  for (let i = 0; i + 16 <= words.length; i += 16) if (at(i) === AT_PAGESZ) return Number(at(i + 8));
  return 4096;
}
