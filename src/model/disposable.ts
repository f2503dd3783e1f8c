/** `AsyncDisposable`, for `await using`. It is empty where the user's TypeScript does not know `Symbol.asyncDispose`. */
export type AsyncDisposableIfKnown = Record<
  SymbolConstructor extends { asyncDispose: infer Key extends symbol } ? Key : never,
  () => Promise<void>
>;
