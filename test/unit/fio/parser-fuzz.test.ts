import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { IodynoError } from '../../../src/model/errors.ts';
import { readInvocation } from '../../../src/fio/parse/invocation.ts';
import { FLAGS } from '../../../src/fio/parse/flags.ts';
import { CANONICAL_NAMES } from '../../../src/fio/parse/option-names.ts';
import { OPTIONS } from '../../../src/fio/parse/options.ts';
import { parseFio } from '../../../src/fio/parse/parse-fio.ts';
import { readWorkload } from '../../../src/workload/workload.ts';

const RUNS = { seed: 41, numRuns: Number(process.env.IODYNO_FUZZ_RUNS ?? 3000) };

const PIECES = [
  ...'0 1 2 7 50 100 512 4k 1m 1g 9p 0x 0xff 1.5 1e9 99999999999999999999 ms s d KiB % %o z'.split(' '),
  ...', : / - + * ^ ( ) . = [ ] ; # \\ " \' ${ } ${A} $ncpus $pagesize __proto__ constructor é'.split(' '),
  ' ',
];
const noise = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join(''));
const plausible = fc.constantFrom('0', '1', '2', '8', '50', '4k', '64k', '1m');

/** Mostly valid values, so that the rules between options are reached too. */
function setting(names) {
  return fc.constantFrom(...names).chain((name) => {
    const words = OPTIONS[CANONICAL_NAMES.get(name)]?.type.syntax.match(/[\w-]+/g) ?? ['json'];
    const word = fc.constantFrom(...words);
    const value = fc.oneof(
      { arbitrary: plausible, weight: 3 },
      { arbitrary: word, weight: 2 },
      noise,
      fc.tuple(word, noise).map((pair) => pair.join(':')),
    );
    return value.map((text) => (text === '' ? name : `${name}=${text}`));
  });
}

function expectClearError(error) {
  expect(error).toBeInstanceOf(IodynoError);
  expect(error.message).toMatch(/^.{10,600}[.?]$/s);
  expect(error.message).not.toMatch(/undefined|NaN|\[object/);
  return null;
}

/** Returns the result, or null after a clear error. */
function tryParse(parse) {
  try {
    return parse();
  } catch (error) {
    return expectClearError(error);
  }
}

it('a job file gives workloads, or a clear error', () => {
  const line = fc.oneof(
    { arbitrary: setting([...CANONICAL_NAMES.keys()]), weight: 20 },
    fc.constantFrom('[b]', '[global]'),
    noise,
  );
  let workloads = 0;
  fc.assert(
    fc.property(fc.array(line, { maxLength: 4 }), (lines) => {
      const parsed = tryParse(() => parseFio(['[a]', ...lines].join('\n'), { env: { A: '4' } }));
      for (const { workload } of parsed?.jobs ?? [])
        if (workload && tryParse(() => readWorkload(workload, ''))) workloads++;
    }),
    RUNS,
  );
  expect(workloads).toBeGreaterThan(RUNS.numRuns / 10);
});

it('a command line gives plain JSON, or a clear error', async () => {
  const argument = setting([...CANONICAL_NAMES.keys(), ...Object.keys(FLAGS)]).map((text) => `--${text}`);
  const context = { cwd: '.', env: {}, allowsStdin: false };
  await fc.assert(
    fc.asyncProperty(fc.array(argument, { maxLength: 3 }), async (extra) => {
      const args = ['--parse-only', '--name=a', ...extra];
      const invocation = await readInvocation({ args }, context).catch(expectClearError);
      const notJson = [];
      JSON.stringify(invocation, (key, value) => {
        if (value === undefined || (typeof value === 'number' && !Number.isFinite(value))) notJson.push(key);
        return value;
      });
      expect(notJson).toEqual([]);
    }),
    RUNS,
  );
});

it('any bytes give jobs, or a clear error', () => {
  const bytes = fc.uint8Array({ maxLength: 40 }).map((tail) => Buffer.concat([Buffer.from('[a]\n'), tail]));
  fc.assert(
    fc.property(bytes, (contents) => void tryParse(() => parseFio(contents))),
    { ...RUNS, numRuns: RUNS.numRuns / 10 },
  );
});
