// Programs that compiled against the first release. They are compiled against its declarations too.
import {
  check,
  type CheckOptions,
  compare,
  compareEngines,
  type Duration,
  type Format,
  format,
  type FormatOptions,
  info,
  type Limit,
  listSuites,
  parseFio,
  parseReport,
  percentile,
  plan,
  planSuite,
  type Result,
  type ResultOf,
  run,
  type Running,
  type RunOptions,
  type SeriesOptions,
  type Settings,
  type Size,
  start,
  suite,
  type SuiteDefinition,
  type SuiteOptions,
  sweep,
  type SweepOptions,
  type SyncMode,
  type Target,
  type Variations,
  verify,
  type Workload,
  type WorkloadResult,
} from 'iodyno';

declare const text: string;
declare const either: boolean;
declare const workload: Workload;
declare const workloads: Workload[];
declare const plain: Result;
declare const target: Target;
const read = { pattern: 'read' } as const;

// Generic wrappers
export const one = <W extends Workload>(given: W): Promise<ResultOf<W>> => run({ target, workload: given });
export const many = <W extends readonly Workload[]>(given: W): Promise<Result> => run({ workload: given });
export const whole = <W extends Workload | readonly Workload[]>(given: RunOptions<W>): Promise<ResultOf<W>> =>
  run(given);
export const explicit = <W extends Workload>(given: W) => run<W>({ workload: given });
export const spread = <W extends Workload>(given: W) => run({ workload: { ...given, size: '1GiB' } });
export const listed = <W extends Workload>(given: W[]) => run({ workload: [...given, read], prepare: given });
export const part = <W extends Workload>(given: W & { jobs: 2 }) => run({ workload: given });
export const anyOptions = <O extends RunOptions>(given: O) => [run(given), start(given), plan({ ...given, target })];
export const member = <O extends RunOptions>(given: O['workload']) => plan({ workload: given });
export const swept = <W extends Workload>(given: W) => sweep({ workload: given, vary: { jobs: [1] } });
export const varied = <V extends Variations>(vary: V) => sweep({ vary });
export const checked = <O extends CheckOptions>(given: O) => check(given);
export const suited = <D extends SuiteDefinition, O extends SuiteOptions>(d: D, o: O) => suite(d, o);
export const formatted = <O extends FormatOptions>(given?: O) => format(plain, 'text', given);
export async function readIops<W extends { pattern: 'read' }>(given: W): Promise<number> {
  const result = await run({ workload: given });
  return result.read.iops + result.workloads.length + (result.write?.iops ?? 0);
}
export async function names<W extends Workload>(given: W): Promise<string[]> {
  const result = await run({ workload: [given, read] });
  const single = await start({ workload: given }).result;
  return [result.workloads.find((each) => each.name === text)?.name ?? '', ...single.workloads.map(({ name }) => name)];
}

// Declared types, explicit type arguments and untyped values
export const declared = (given: RunOptions, series: SeriesOptions) => [
  run(given),
  sweep(series),
  compareEngines(series),
];
export const byParameters = (...given: Parameters<typeof run>) => run(...given);
export const workloadOf = (given: Parameters<typeof start>[0]): RunOptions['workload'] | undefined => given && workload;
export const asFunctions: ((given: RunOptions) => unknown)[] = [run, start, plan];
export const asSweep: (given: SweepOptions) => unknown = sweep;
export const awaited: Awaited<ReturnType<typeof run>> = plain;
export const running: ReturnType<typeof start> = start({ workload: read });
export const allRunning: Running[] = [start({ workload: read }), start({ workload: [read, workload] })];
export const asRunning = (given: Running): ReturnType<typeof start> => given;
export const typed: ResultOf<{ pattern: 'read' }> = await run({ workload: { name: 'a', pattern: 'read', jobs: 2 } });
export const untyped: ResultOf<Workload> = plain;
await run<Workload>({ workload });
await run<Workload[]>({ workload: workloads });
(await run<{ pattern: 'read' }>({ workload: read })).read.iops.toFixed();
await run(JSON.parse(text));
await run({ workload: JSON.parse(text), prepare: JSON.parse(text) });
await sweep(JSON.parse(text));
await suite(JSON.parse(text), JSON.parse(text));
await Promise.all([{ workload }, { workload: read }].map(run));
await Promise.all([target].map(info));
await Promise.all(parseFio(text).jobs.flatMap((job) => (job.workload ? run({ workload: job.workload }) : [])));

class Scan implements Workload {
  readonly pattern = 'read';
  describe(): string {
    return this.pattern;
  }
}
await run({ workload: new Scan() });
await run({ workload: { ...(workload as Workload & { note?: string }), ...(either && { jobs: 2 }) } });
await run({
  workload: { pattern: 'read', [text]: 1 },
  target: either ? { dir: text } : { file: text, destroyData: true },
});
await run({ workload: { ...read, blockSize: [{ size: text, weight: 1 }], cpus: [0] } satisfies Workload });

// Callbacks
const stopping = start({ workload, onProgress: ({ iops }) => iops > 1 && stopping.stop() });
const card = await sweep({ onProgress: async ({ runsDone }) => runsDone });
await suite(text, {
  target,
  resume: card,
  onTest: ({ tests }) => tests.length,
  via: { launcher: 'ssh', onNotice: (line) => line.length },
});

// Results in variables and collections
let latest = await run({ workload });
latest = plain;
let fromList = await run({ workload: workloads });
fromList = latest;
let named = await run({ workload: { name: 'before', pattern: 'read' } });
named = await run({ workload: { name: 'after', pattern: 'randread' } });
const pair = await run({
  workload: [
    { name: 'a', ...read },
    { name: 'b', pattern: 'write' },
  ],
});
export const results: Result[] = [fromList, named, pair, { ...pair, workloads: [] }];
export const byName: WorkloadResult | undefined = new Map(pair.workloads.map((each) => [each.name, each])).get(text);
export const facts = [
  pair.workloads.map(({ name }) => name).includes(text),
  pair.workloads.find(({ name }) => name === text)?.read?.iops,
  pair.workloads.find((each: WorkloadResult) => each.trim)?.name,
  pair.workloads.length === 0,
  pair.workloads[5]?.name,
  pair.workloads.reduce((ios, each) => ios + (each.read?.ios ?? 0), 0),
  pair.workloads.push(...plain.workloads),
  pair.workloads.sort((a, b) => a.durationNs - b.durationNs),
  percentile(named.read.latency, 99),
];

// Units, names and keys that are only known to be strings
export const size: Size = text;
export const duration: Duration = text;
export const asText = (time: Duration, limit: Limit): string[] => [time, limit.metric];
export const depthOf = (given: Required<Workload>, { tuning }: Settings): number =>
  given.queueDepth + tuning.forceAsync;
export const asSync = ({ sync }: Settings): SyncMode | null => sync;
export const extensions: Record<Format, string> = {
  text,
  markdown: text,
  csv: text,
  html: text,
  prometheus: text,
  'pts-xml': text,
  cdm: text,
  junit: text,
};
const arrivals = ['even', 'poisson'];
const vary: Variations = { 'rate.arrival': arrivals };
vary[`tuning.${text}`] = [true];
await sweep({ vary });
await sweep({ vary: { [text]: [1, 2] } });
await sweep({ vary: { 'rate.arrival': arrivals, 'sync.every': [1, 'end'], 'tuning.sqPoll': [true, false] } });
const suiteOptions: SuiteOptions = { target, loadfile: text };
for (const { name, options, definition } of await listSuites()) {
  for (const { key } of options) suiteOptions[key] = text;
  await planSuite(name, suiteOptions);
  await suite(
    { ...definition, tests: [{ app: text, parameters: { clients: 1 } }, { include: text }] },
    { target, [text]: 1 },
  );
}
await check({ preset: 'etcd', limits: [{ metric: text, min: 1, max: text }] });
await verify({ target, size: text });
compare(card, card, { metrics: [text] });
parseFio(text, { env: { SIZE: '1m', ...process.env } });
format(parseReport(text, {}), 'csv', { labels: [text] });
export const eitherFunction = either ? run : plan;
export const counted: typeof plan = (given) => plan(given);
