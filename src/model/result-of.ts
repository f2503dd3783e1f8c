// What a result is known to hold, from the type of the workloads that were run.
import type { ReadPattern, TrimPattern, Workload, WritePattern } from './options.js';
import type { Cluster, Direction, HostResult, Latency, Op, Result, Stats, WorkloadResult } from './result.js';

type MixedPattern = 'readwrite' | 'randrw';
type Figure = Op | 'commit' | `${Direction}.responseTime`;

type EntryOf<W> = W extends readonly (infer Entry)[] ? Entry : W;
type ValueAt<W, Key> = Key extends keyof W ? W[Key] : undefined;

/** A percentage that is only known to be a number may be 0 or 100. */
type MissingFromMix<W> =
  | (0 extends ValueAt<W, 'readPercent'> ? 'read' : never)
  | (100 extends ValueAt<W, 'readPercent'> ? 'write' : never)
  | (W extends { ios: 1 } ? Direction : 'trim');

/** The directions in which a workload may do no I/O. One in the background may be ended before it starts. */
type MissingDirections<W, Pattern = ValueAt<W, 'pattern'>> = W extends { background: true; startAfter: string }
  ? Direction
  : Pattern extends ReadPattern
    ? 'write' | 'trim'
    : Pattern extends WritePattern
      ? 'read' | 'trim'
      : Pattern extends TrimPattern
        ? 'read' | 'write'
        : Pattern extends MixedPattern
          ? MissingFromMix<W>
          : Direction;

type UnratedDirections<W> = W extends { rate: object }
  ? never
  : | (W extends { pattern: MixedPattern; reads: { rate: object } } ? never : 'read')
    | (W extends { pattern: MixedPattern; writes: { rate: object } } ? never : 'write')
    | 'trim';

/** O_SYNC and O_DSYNC commit without a call. */
type MissingSyncs<W> = W extends { sync: object } ? never : W extends { sync: {} } ? 'sync' : 'sync' | 'commit';

type MissingFigures<W> = W extends unknown
  ? | MissingDirections<W>
    | `${MissingDirections<W> | UnratedDirections<W>}.responseTime`
    | ('write' extends MissingDirections<W> ? 'sync' | 'commit' : MissingSyncs<W>)
  : never;

/** The figures that a workload has, whichever member of the union `W` it is. */
type FiguresOfOne<W> = Exclude<Figure, MissingFigures<W>>;

/** A list lacks only what each entry that is sure to be there lacks. It is never empty. */
type MissingFromRun<W> = W extends readonly [unknown, ...unknown[]] ? MissingFromAll<W> : MissingFigures<EntryOf<W>>;
type MissingFromAll<W, Missing = Figure> = W extends readonly [infer First, ...infer Rest]
  ? MissingFromAll<Rest, Missing & MissingFigures<First>>
  : Missing;

/** The keys of a result that hold these figures, without null. */
export type WithFigures<Figures> = [Figures] extends [never]
  ? unknown
  : {
      [Key in Figures & (Op | 'commit')]: `${Key}.responseTime` extends Figures
        ? Stats & { responseTime: Latency }
        : Stats;
    };

/** The result of one workload of a run. */
export type WorkloadResultOf<W> = WorkloadResult & WithFigures<FiguresOfOne<W>>;

/** A workload without a name is called by its pattern. */
type NameOf<W> = W extends unknown
  ? (ValueAt<W, 'name'> & string) | (undefined extends ValueAt<W, 'name'> ? ValueAt<W, 'pattern'> & string : never)
  : never;

/** A name that is `Taken` gets a number: `'read 2'`. */
type Named<W, Taken> = W extends unknown ? WorkloadResultOf<W> & { name: Numbered<NameOf<W>, Taken> } : never;
type Numbered<Name extends string, Taken> = Name | (Name extends Taken ? `${Name} ${number}` : never);

type NamedResults<W, Taken = never, Earlier = never> = W extends readonly [infer First, ...infer Rest]
  ? NamedResults<Rest, Taken | (string extends NameOf<First> ? never : NameOf<First>), Earlier | Named<First, Taken>>
  : Earlier | (W extends readonly (infer Entry)[] ? Named<Entry, string> : Named<W, never>);

type ResultsByIndex<W> = [W] extends [readonly unknown[]]
  ? { [Index in keyof W & `${number}`]: WorkloadResultOf<W[Index]> }
  : { 0: [Extract<W, readonly unknown[]>] extends [never] ? WorkloadResultOf<W> : WorkloadResult };

/**
 * Only `find` and `findWorkload` see the workloads' names as literal types. Elsewhere a name is a `string`, and results
 * that differ only in their names have compatible types.
 */
export interface FindsByName<Entry> {
  find<Found extends Entry>(
    predicate: (workload: Entry, index: number, all: WorkloadResult[]) => workload is Found,
  ): Found | undefined;
  find<Each extends Entry>(
    predicate: (workload: Each, index: number, all: WorkloadResult[]) => unknown,
  ): Each | undefined;
  /** For the compiler only: no list has this key. */
  readonly '~entries'?: [Entry] | unknown[];
}

/** The result of any `Workload` stays a plain `Result`. */
type Narrowed<W> =
  Workload extends EntryOf<W>
    ? [W] extends [readonly [unknown, ...unknown[]]]
      ? NarrowedByType<W>
      : unknown
    : NarrowedByType<W>;

type NarrowedByType<W> = WithFigures<Exclude<Figure, MissingFromRun<W>>> & {
  workloads: FindsByName<NamedResults<W>> & WorkloadResultOf<EntryOf<W>>[] & ResultsByIndex<W>;
};

/**
 * The result of running `W`, a workload or a list, to its end. The figures that `W` asks for are typed without null.
 * They are still null if the run was too short for one such operation, as with `sync.every` above the number of writes.
 */
export type ResultOf<W> = Narrowed<W> &
  Result &
  // TypeScript resolves these three inside a generic function too, from the constraint of `W`.
  (W extends { pattern: ReadPattern } ? { read: Stats } : unknown) &
  (W extends { pattern: WritePattern } ? { write: Stats } : unknown) &
  (W extends { pattern: TrimPattern } ? { trim: Stats } : unknown);

/** The result of `run` with these options. `via` adds `hosts` and `cluster`. */
export type RunResult<W, Options> = ResultOf<W> &
  ([Options] extends [never]
    ? unknown
    : [Options] extends [{ via: {} }]
      ? { hosts: HostResult[]; cluster: Cluster }
      : unknown);

/** The entries of a list of workloads' results, each with its name. */
export type NamedEntries<List extends readonly unknown[]> = '~entries' extends keyof List
  ? Extract<List['~entries'], [unknown]>[0]
  : List[number];

type MayBeNamed<Entry, Name> = Entry extends { name: infer Own }
  ? [Name & Own] extends [never]
    ? never
    : Entry
  : never;

/** The entry that has this name, or else those that may have it. */
export type EntryNamed<Entry, Name> = Name extends unknown
  ? [Extract<Entry, { name: Name }>] extends [never]
    ? MayBeNamed<Entry, Name>
    : Extract<Entry, { name: Name }>
  : never;

export type NameIn<List extends readonly unknown[]> = NamedEntries<List> extends { name: infer Name } ? Name : never;
