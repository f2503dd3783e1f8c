/** Returns a function that calls `create` once, on first use. This keeps the work out of start-up. */
export function lazy<T extends object>(create: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= create());
}
