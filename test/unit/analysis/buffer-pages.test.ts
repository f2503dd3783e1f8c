import { expect, it } from 'vitest';
import { addBufferPages } from '../../../src/analysis/buffer-pages.ts';

const part = (bytes, hugePageBytes) => ({ buffers: { bytes, hugePageBytes } });

it('adds jobs or hosts, and what one of them does not know stays unknown', () => {
  expect(addBufferPages([part(3, 2), part(1, 0)])).toEqual({ bytes: 4, hugePageBytes: 2 });
  expect(addBufferPages([part(3, 2), part(1, null)])).toEqual({ bytes: 4, hugePageBytes: null });
  expect(addBufferPages([part(3, 2), {}])).toBeUndefined();
  expect(addBufferPages([])).toBeUndefined();
});
