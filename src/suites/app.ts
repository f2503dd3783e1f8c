// An application, as the suites list it and load its driver.
import type { AppDriver } from '../experiment/app-driver.js';

export type * from '../experiment/app-driver.js';

/** An option that the user may set for a run: `suite(name, { [key]: ... })`, or the key in kebab case as a flag. */
export interface AppOption {
  /** Such as `loadfile` or `pgbenchClients`. Applications that declare the same key share the option. */
  key: string;
  /** A `path` is made absolute, and `--output` may not overwrite that file. */
  kind: 'number' | 'text' | 'path';
  help: string;
}

/** Enough to list suites and flags without loading the driver. */
export interface App {
  name: string;
  options: readonly AppOption[];
  load: () => Promise<AppDriver<unknown>>;
}
