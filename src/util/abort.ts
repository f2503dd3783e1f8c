interface Subscription {
  callbacks: Set<() => void>;
  listener: () => void;
}

const subscriptions = new WeakMap<AbortSignal, Subscription>();

/**
 * Calls `callback` when `signal` aborts, and returns a function that cancels this. All callbacks of a signal share one
 * listener: Node warns of a leak at the eleventh, and the limit of a host's signal is not ours to raise.
 */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  let subscription = subscriptions.get(signal);
  if (!subscription) {
    const callbacks = new Set<() => void>();
    subscription = { callbacks, listener: () => callbacks.forEach((one) => one()) };
    subscriptions.set(signal, subscription);
  }
  const { callbacks, listener } = subscription;
  if (callbacks.size === 0) signal.addEventListener('abort', listener);
  callbacks.add(callback);
  return () => {
    if (callbacks.delete(callback) && callbacks.size === 0) signal.removeEventListener('abort', listener);
  };
}
