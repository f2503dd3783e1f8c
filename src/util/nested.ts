/** A copy of `object` with `value` under a key such as `reads.rate.iops`. What is on the way and is no object is replaced. */
export function withValueAt(object: unknown, key: string, value: unknown): Record<string, unknown> {
  const [outer = key, ...inner] = key.split('.');
  const copy: Record<string, unknown> = typeof object === 'object' && !Array.isArray(object) ? { ...object } : {};
  return { ...copy, [outer]: inner.length > 0 ? withValueAt(copy[outer], inner.join('.'), value) : value };
}
