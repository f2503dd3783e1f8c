// The options in force in a section: what it inherits, changed by each of its own settings in turn.
import { count, list } from '../../util/format.js';
import { ValueError } from './value-error.js';
import { OPTION_NAMES } from './option-names.js';
import { type OptionName, OPTIONS, type RawOptions } from './options.js';
import { excerpt, errorAt, type Warnings } from './messages.js';
import type { FioJob, Origin, TypedOptions } from './types.js';

export interface Setting {
  name: OptionName;
  /** Null when the name stands alone. */
  value: string | null;
  origin: Origin;
}

export interface Section {
  heading: string;
  origin: Origin;
  settings: Setting[];
}

export interface Scope {
  options: RawOptions;
  given: FioJob['given'];
  percentileDecimals: number;
}

const MAX_NAMED_FILES = 16_384;

let defaults: RawOptions | undefined;

export function defaultScope(): Scope {
  const reading = { kbBase: 1024, warn() {} } as const;
  const presetOf = (name: OptionName): unknown => {
    const { type: kind, default: preset } = OPTIONS[name];
    return preset === null ? null : kind.parse(preset, reading);
  };
  defaults ??= Object.fromEntries(OPTION_NAMES.map((name) => [name, presetOf(name)])) as RawOptions;
  return { options: { ...defaults }, given: {}, percentileDecimals: 2 };
}

/** Values are never changed in place, so this is a full copy. */
export function copyScope(scope: Scope): Scope {
  return { ...scope, options: { ...scope.options }, given: { ...scope.given } };
}

type Effect<T> = (change: { options: RawOptions; previous: T; note: (message: string) => void }) => void;

/** What setting an option does to others at once, so that their order matters. */
const EFFECTS: { [Name in OptionName]?: Effect<RawOptions[Name]> } = {
  rwmixread: ({ options }) => void (options.rwmixwrite = 100 - options.rwmixread),
  rwmixwrite: ({ options }) => void (options.rwmixread = 100 - options.rwmixwrite),
  direct: ({ options }) => void (options.buffered = !options.direct),
  buffered: ({ options }) => void (options.direct = !options.buffered),
  cpumask: ({ options }) => void (options.cpus_allowed = options.cpumask),
  bsrange: ({ options }) => void (options.bssplit = null),
  gtod_reduce({ options }) {
    if (!options.gtod_reduce) return;
    options.disable_lat = options.disable_clat = options.disable_slat = options.disable_bw_measurement = true;
    options.clat_percentiles = options.lat_percentiles = options.slat_percentiles = false;
  },
  // A file takes the folder that is in force when it is named, and joins those named before, even globally.
  filename({ options, previous, note }) {
    const folder = options.directory?.[0];
    const added = options.filename!.map((path) => (folder === undefined ? path : `${folder}/${path}`));
    options.filename = (previous ?? []).concat(added);
    options.nrfiles = options.filename.length;
    if (options.nrfiles > MAX_NAMED_FILES) {
      throw new ValueError(`Name at most ${count(MAX_NAMED_FILES)} files, or use nrfiles or opendir`, 'LIMIT_EXCEEDED');
    }
    if (previous) note(`adds to ${excerpt(previous[0]!)}, named earlier, and does not replace it`);
  },
  directory({ options, note }) {
    if (options.filename) note(`does not apply to ${excerpt(options.filename[0]!)}, which was named before it`);
  },
};

function maxDecimals(text: string): number {
  return Math.max(0, ...Array.from(text.matchAll(/\.(\d{0,20})/g), ([, digits]) => digits!.length));
}

function applySetting(scope: Scope, { name, value, origin }: Setting, warnings: Warnings): void {
  const { options, given } = scope;
  const { type: kind } = OPTIONS[name];
  const text = value || kind.bare;
  if (text === undefined) throw errorAt(origin, `${name} has no value`, `Give one: ${kind.syntax}`);
  const note = (message: string): void => warnings.add(origin, `${name}=${excerpt(text)} ${message}`);
  const previous = options[name];
  try {
    (options as Record<OptionName, unknown>)[name] = kind.parse(
      text,
      { kbBase: options.kb_base, warn: note },
      previous,
    );
    (EFFECTS[name] as Effect<unknown> | undefined)?.({ options, previous, note });
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    throw errorAt(origin, `${name}=${excerpt(text)} cannot be used`, error.message, error.code);
  }
  given[name] = origin;
  if (name === 'percentile_list') scope.percentileDecimals = maxDecimals(text);
}

const ENGINE_OPTIONS = OPTION_NAMES.filter((name) => OPTIONS[name].engines);

/** An engine's options go with it, so a section that changes the engine does not inherit them. */
function resetEngineOptions(scope: Scope): void {
  for (const name of ENGINE_OPTIONS) {
    (scope.options as Record<OptionName, unknown>)[name] = defaults![name];
    delete scope.given[name];
  }
}

export function applySettings(scope: Scope, settings: readonly Setting[], warnings: Warnings): void {
  const inherited = scope.options.ioengine;
  for (const setting of settings) if (!OPTIONS[setting.name].engines) applySetting(scope, setting, warnings);
  const { ioengine } = scope.options;
  if (ioengine !== inherited) resetEngineOptions(scope);
  for (const setting of settings) {
    const { engines } = OPTIONS[setting.name];
    if (!engines) continue;
    if (!engines.includes(ioengine)) {
      const problem = `${setting.name} is not an option of the ${ioengine} engine`;
      throw errorAt(setting.origin, problem, `Leave it out, or set ioengine to ${list(engines, 'or')}`);
    }
    applySetting(scope, setting, warnings);
  }
}

export function asTyped(settings: readonly Setting[]): TypedOptions {
  return settings.map(({ name, value }) => [name, value ?? '']);
}
