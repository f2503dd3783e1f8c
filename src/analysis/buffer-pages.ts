import type { BufferPages } from '../model/result.js';
import { sumBy } from '../util/lists.js';

/** Over jobs or hosts. The huge pages are unknown if any part's are. Undefined if a part has no record at all. */
export function addBufferPages(parts: readonly { buffers?: BufferPages }[]): BufferPages | undefined {
  const all = parts.flatMap(({ buffers }) => buffers ?? []);
  if (all.length === 0 || all.length < parts.length) return undefined;
  const isKnown = all.every(({ hugePageBytes }) => hugePageBytes !== null);
  return {
    bytes: sumBy(all, ({ bytes }) => bytes),
    hugePageBytes: isKnown ? sumBy(all, ({ hugePageBytes }) => hugePageBytes!) : null,
  };
}
