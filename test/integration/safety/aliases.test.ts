// Makes a run's outputs, at random, other names for its inputs and for each other.
import { createHash, randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { run, runFio } from '../../../dist/index.js';
import { cli, execute } from '../../support/children.ts';
import { KiB, scratchDir } from '../../support/files.ts';
import { IODYNO_FIO } from '../../support/fio.ts';

const SEED = Number(process.env.IODYNO_SEED ?? 1);
const DATA = randomBytes(64 * KiB);
const RESULT = JSON.stringify(await run({ workload: { engine: 'null', pattern: 'read', ios: 100 } }));
const READS = { pattern: 'randread', direct: false, engine: 'sync', ios: 4 };

/** Each gives a path that reaches `to`. A link is made at `at`, so it also serves an output whose name is fixed. */
const LINKS = {
  symbolic: (cwd, at, to) => fs.symlinkSync(to, join(cwd, at)),
  hard: (cwd, at, to) => (fs.existsSync(join(cwd, to)) ? fs.linkSync : fs.symlinkSync)(join(cwd, to), join(cwd, at)),
  chain(cwd, at, to) {
    fs.symlinkSync(`../../${to}`, join(cwd, 'deep/er', at));
    fs.symlinkSync(`down/${at}`, join(cwd, at));
  },
};
const SPELLINGS = {
  same: (_, to) => to,
  absolute: (cwd, to) => `${cwd}//./${to}`,
  parentOfLink: (_, to) => `down/../../${to}`,
};

const FIO_JOBS = {
  inputs: {
    'job.fio': `[global]\ninclude common.fio\n[r]\nfilename=data\n[t]\nread_iolog=trace\n`,
    'common.fio': 'size=16k\n',
    data: DATA,
    replayed: DATA,
    trace: 'fio version 2 iolog\nreplayed add\nreplayed open\nreplayed read 0 4096\nreplayed close\n',
    pattern: 'abc',
  },
  named: ['report', 'iolog', 'written'],
  fixed: ['w_bw.1.log', 'w_clat.1.log', 'w.prerun.txt', 'w.postrun.txt', 'local-w-0-verify.state', 'agg-read_bw.log'],
  /** Jobs may write one another's data. */
  mayShare: ['written data', 'written replayed'],
  args: ({ report, iolog, written }) =>
    `--output=${report} --bandwidth-log --name=w --size=16k --rw=write --filename=${written} --write_iolog=${iolog}
     --buffer_pattern='pattern' --verify=md5 --write_bw_log=w --write_lat_log=w --exec_prerun=true --exec_postrun=true job.fio`,
};

const COMMANDS = [
  {
    inputs: { 'run.json': JSON.stringify({ target: 'data', workload: READS }), data: DATA },
    named: ['a', 'b'],
    /** Two reports in one format may be one file. */
    mayShare: ['b a'],
    args: ({ a, b }) => `run --config run.json --output ${a} --output ${b} --format csv`,
  },
  {
    inputs: { 'job.fio': '[a]\ninclude common.fio\n', 'common.fio': 'filename=data\n', data: DATA },
    named: ['a'],
    args: ({ a }) => `run --config job.fio --output ${a} --format json`,
  },
  {
    inputs: FIO_JOBS.inputs,
    unused: ['pattern'],
    named: ['a'],
    args: ({ a }) => `run --config job.fio --output ${a} --format json`,
  },
  {
    inputs: { 'suite.json': JSON.stringify([{ workload: READS }]), data: DATA },
    named: ['a'],
    args: ({ a }) => `suite suite.json data --output ${a} --format json`,
  },
  {
    inputs: { data: DATA, other: DATA },
    named: ['a'],
    args: ({ a }) => `sweep --vary target=data,other --ios 4 --no-direct --repeat 1 --output ${a} --format json`,
  },
  {
    inputs: { data: DATA },
    named: ['a', 'b'],
    args: ({ a, b }) => `check data --no-direct --ios 4 --min read.iops=1 --output ${a} --format json --junit ${b}`,
  },
  {
    inputs: { before: RESULT, after: RESULT },
    named: ['a', 'b'],
    args: ({ a, b }) => `compare before after --output ${a} --format json --junit ${b}`,
  },
  { inputs: { one: RESULT, two: RESULT }, named: ['a'], args: ({ a }) => `report one two --output ${a} --format csv` },
  { inputs: { data: DATA }, named: ['a'], args: ({ a }) => `info data --output ${a}` },
];

const digest = (path) => createHash('sha256').update(fs.readFileSync(path)).digest('hex');

const snapshot = (cwd) =>
  Object.fromEntries(
    fs
      .readdirSync(cwd, { withFileTypes: true })
      .map((entry) => [entry.name, entry.isFile() && digest(join(cwd, entry.name))]),
  );

/** Every way to make one output another name for an input or an earlier output. */
function listAliases({ inputs, named, fixed = [], unused = [], mayShare = [] }) {
  const outputs = [...named, ...fixed];
  return outputs.flatMap((output, i) =>
    [...Object.keys(inputs), ...outputs.slice(0, i)]
      .filter((to) => !unused.includes(to) && !mayShare.includes(`${output} ${to}`))
      .flatMap((to) =>
        Object.keys({ ...LINKS, ...(named.includes(output) && SPELLINGS) }).map((how) => ({ output, to, how })),
      ),
  );
}

/** `start` gives the error's message, or null if the run took place. */
async function attempt(context, scenario, alias, start) {
  const cwd = scratchDir(context);
  fs.mkdirSync(join(cwd, 'deep/er'), { recursive: true });
  fs.symlinkSync('deep/er', join(cwd, 'down'));
  for (const [name, contents] of Object.entries(scenario.inputs)) fs.writeFileSync(join(cwd, name), contents);
  const paths = Object.fromEntries(scenario.named.map((name) => [name, name]));
  if (alias?.how in LINKS) LINKS[alias.how](cwd, alias.output, alias.to);
  else if (alias) paths[alias.output] = SPELLINGS[alias.how](cwd, alias.to);

  const before = snapshot(cwd);
  const refusal = await start(scenario.args(paths).split(/\s+/), cwd);
  const after = snapshot(cwd);
  if (alias) {
    expect([after, refusal]).toEqual([before, expect.stringContaining('the run itself uses that file')]);
    return;
  }
  expect(refusal).toBeNull();
  expect(after).toMatchObject(before);
  expect(Object.keys(after)).toEqual(expect.arrayContaining([...scenario.named, ...(scenario.fixed ?? [])]));
}

const viaRunFio = (args, cwd) =>
  runFio({ args }, { cwd, destroyData: true, allowExec: true }).then(
    () => null,
    ({ message }) => message,
  );
const viaFioCommand = (args, cwd, context) =>
  execute([process.execPath, IODYNO_FIO, ...args], { cwd, context }).then(({ code, stderr }) => (code ? stderr : null));
const viaCommand = (args, cwd, context) =>
  cli(args, { cwd, context }).then(({ code, stderr }) => (code === 1 || code === 2 ? stderr : null));

describe.concurrent('an output that is another name for a file of the run is refused, and nothing changes', () => {
  it.for([
    { name: 'runFio', scenario: FIO_JOBS, start: viaRunFio, runs: 80 },
    { name: 'iodyno-fio', scenario: FIO_JOBS, start: viaFioCommand, runs: 6 },
    ...COMMANDS.map((scenario) => ({ name: scenario.args({ a: 'A', b: 'B' }), scenario, start: viaCommand, runs: 2 })),
  ])('$name', { timeout: 300_000 }, async ({ scenario, start, runs }, context) => {
    const check = (alias) => attempt(context, scenario, alias, (args, cwd) => start(args, cwd, context));
    await check(null);
    const numRuns = Number(process.env.IODYNO_FUZZ_RUNS ?? runs);
    const aliases = fc.noBias(fc.constantFrom(...listAliases(scenario)));
    await fc.assert(fc.asyncProperty(aliases, check), { seed: SEED, numRuns, endOnFailure: true });
  });
});
