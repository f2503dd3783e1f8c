// What results are known to hold, and what they are not.
import {
  findWorkload,
  monitor,
  open,
  plan,
  type Latency,
  type Result,
  run,
  start,
  type Stats,
  type Workload,
  type WorkloadResult,
} from 'iodyno';

type Key = 'read' | 'write' | 'trim' | 'sync' | 'commit';
type Figures = Pick<Result, Key>;
/** The figures whose types have no null. */
type Known<R extends Figures> = {
  [K in Key]-?: R[K] extends Stats ? K | (R[K]['responseTime'] extends Latency ? `${K}.responseTime` : never) : never;
}[Key];
/** `has(result).only<'read'>()` compiles if the result is known to have these figures and no others. */
declare function has<R extends Figures>(
  result: R,
): {
  only<Expected = never>(...mismatch: [Known<R>, Expected] extends [Expected, Known<R>] ? [] : [Known<R>]): void;
};

declare const unknownWorkload: Workload;
declare const either: boolean;
declare const percent: number;
declare const text: string;
const rate = { iops: 100 };
const fsync = { call: 'fsync', every: '10ms' } as const;

has(await run({ workload: { pattern: 'randread' } })).only<'read'>();
has(await run({ workload: { pattern: 'randtrim', rate } })).only<'trim' | 'trim.responseTime'>();
has(await run({ workload: { pattern: 'replay', trace: [] } })).only();
has(await run({ workload: unknownWorkload })).only();
has(await run({ workload: JSON.parse(text) })).only();
has(await run({ workload: { pattern: either ? 'read' : 'write' } })).only();
has(await run({ workload: { pattern: either ? 'read' : 'randrw' } })).only<'read'>();
has(await run({ workload: either ? { pattern: 'read', rate } : { pattern: 'randrw' } })).only<'read'>();

has(await run({ workload: { pattern: 'randrw' } })).only<'read' | 'write'>();
has(await run({ workload: { pattern: 'readwrite', readPercent: 70 } })).only<'read' | 'write'>();
has(await run({ workload: { pattern: 'randrw', readPercent: 0 } })).only<'write'>();
has(await run({ workload: { pattern: 'randrw', readPercent: 100, sync: fsync } })).only<'read'>();
has(await run({ workload: { pattern: 'randrw', readPercent: percent } })).only();
has(await run({ workload: { pattern: 'randrw', ios: 1 } })).only();
has(await run({ workload: { ...unknownWorkload, pattern: 'randrw' } })).only();
has(await run({ workload: { pattern: 'randrw', writes: { rate } } })).only<'read' | 'write' | 'write.responseTime'>();
has(await run({ workload: { pattern: 'randwrite', writes: { rate } } })).only<'write'>();
has(await run({ workload: { pattern: 'read', rate: either ? rate : undefined } })).only<'read'>();

has(await run({ workload: { pattern: 'write', sync: fsync } })).only<'write' | 'sync' | 'commit'>();
has(await run({ workload: { pattern: 'write', sync: 'O_DSYNC' } })).only<'write' | 'commit'>();
has(await run({ workload: { pattern: 'write', sync: either ? fsync : 'O_SYNC' } })).only<'write' | 'commit'>();
has(await run({ workload: { pattern: 'write', sync: either ? fsync : undefined } })).only<'write'>();
has(await run({ workload: { pattern: 'read', sync: fsync } })).only<'read'>();

const running = start({ workload: { pattern: 'read' } });
has(await running.result).only<'read'>();
has(await running.stop()).only();

const gets = { name: 'get', pattern: 'randread', rate } as const;
const log = { name: 'log', pattern: 'write', sync: fsync } as const;
const late = { name: 'late', pattern: 'trim', background: true, startAfter: '1m' } as const;
const list = await run({ workload: [gets, log, { pattern: 'readwrite' }, late] });
has(list).only<'read' | 'read.responseTime' | 'write' | 'sync' | 'commit'>();
has(list.workloads[0]).only<'read' | 'read.responseTime'>();
const [, second, third, fourth] = list.workloads;
has(second).only<'write' | 'sync' | 'commit'>();
has(third).only<'read' | 'write'>();
has(fourth).only();
// @ts-expect-error: there are four
has(list.workloads[4]);

has(findWorkload(list, 'get')).only<'read' | 'read.responseTime'>();
has(findWorkload(list, 'readwrite')).only<'read' | 'write'>();
has(findWorkload(list, either ? 'log' : 'readwrite')).only<'write'>();
has(findWorkload(list, text)).only();
// @ts-expect-error
findWorkload(list, 'gte');
// @ts-expect-error: it has a name, so it is not called by its pattern
findWorkload(list, 'randread');
const found =
  list.workloads.find(({ settings }) => settings.direct) ?? list.workloads.find((one) => one.name === 'x' + text);
if (found) has(found).only();
const byName = list.workloads.find((one) => one.name === 'log');
if (byName) has(byName).only<'write' | 'sync' | 'commit'>();
// @ts-expect-error
list.workloads.find((one) => one.name === 'gte');

const twins = await run({ workload: [{ pattern: 'read', rate }, { pattern: 'read' }] });
has(findWorkload(twins, 'read 2')).only<'read'>();

// An array may hold any of its types of entry, so only what they share is known.
const array = await run({ workload: [gets, { name: 'scan', pattern: 'read' } as const].filter(() => either) });
has(array).only<'read'>();
for (const one of array.workloads) has(one).only<'read'>();
has(findWorkload(array, 'get')).only<'read' | 'read.responseTime'>();
has(await run({ workload: [gets, ...(either ? [log] : [])] })).only<'read' | 'read.responseTime'>();
has(await run({ workload: either ? [gets] : [log] })).only();
has(await run({ workload: either ? gets : [gets, log] })).only<'read' | 'read.responseTime'>();
has(findWorkload(await run({ workload: [gets, unknownWorkload] }), 'get')).only<'read' | 'read.responseTime'>();
has(findWorkload(await run({ workload: [gets, unknownWorkload] }), 'any')).only();

const disk = await open({ target: '.' });
has(findWorkload(await disk.run({ workload: gets }), 'get')).only<'read' | 'read.responseTime'>();
has((await disk.start({ workload: [log] }).result).workloads[0]).only<'write' | 'sync' | 'commit'>();

export const plain: WorkloadResult = findWorkload(await running.stop(), 'any');
export const stalled: boolean = findWorkload(monitor({ target: '.' }).snapshot(), 'read').stalled;
export const { settings } = findWorkload(await plan({ workload: gets }), 'get');
for await (const progress of running) findWorkload(progress, 'read').iops.toFixed();

export const hosts: number = (await run({ workload: gets, via: 'slurm' })).hosts.length;
// @ts-expect-error
export const noHosts: number = (await run({ workload: gets, via: either ? 'slurm' : undefined })).hosts.length;

// A library that exports these has to be able to write their types in its own declarations.
export const { workloads } = list;
export const entry = findWorkload(list, 'get');
export const startAny = <W extends Workload>(workload: W) => start({ workload });

type Ten<T extends unknown[]> = [...T, ...T, ...T, ...T, ...T, ...T, ...T, ...T, ...T, ...T];
declare const hundred: Ten<Ten<[typeof gets]>>;
has(findWorkload(await run({ workload: [...hundred, log] }), 'log')).only<'write' | 'sync' | 'commit'>();
