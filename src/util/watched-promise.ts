/** A promise that knows whether anyone waits for it. Unlike a plain one, it may be rejected first and awaited later. */
export class WatchedPromise<T> extends Promise<T> {
  isAwaited = false;

  static override get [Symbol.species](): PromiseConstructor {
    return Promise;
  }

  /** `onIgnored` gets the error if nobody waits for the promise by the next turn of the event loop. */
  static watch<T>(promise: Promise<T>, onIgnored: (error: unknown) => void): Promise<T> {
    const watched = new WatchedPromise<T>((resolve) => resolve(promise));
    watched.catch((error: unknown) => setImmediate(() => watched.isAwaited || onIgnored(error)));
    watched.isAwaited = false;
    return watched;
  }

  // oxlint-disable-next-line unicorn/no-thenable
  override then<A = T, B = never>(
    onFulfilled?: ((value: T) => A | PromiseLike<A>) | null,
    onRejected?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.isAwaited = true;
    return super.then(onFulfilled, onRejected);
  }
}
