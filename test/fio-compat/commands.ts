import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { expectSame, inProcess, jsonIn, words } from '../support/fio.ts';
import { outputShape } from './shape.ts';
import { sizesIn } from './work.ts';

/** The reads and the writes of each entry, in the unit that the format uses. */
function amountsIn(output) {
  if (/^\{$/m.test(output)) return jsonIn(output).jobs.map(({ read, write }) => [read.io_bytes, write.io_bytes]);
  const issued = [...output.matchAll(/issued rwts: total=(\d+),(\d+)/g)];
  if (issued.length > 0) return issued.map(([, reads, writes]) => [Number(reads), Number(writes)]);
  const lines = output.match(/^[345];.*/gm).map((line) => line.split(';'));
  return lines.map((fields) => [Number(fields[5]), Number(fields[fields[0] === '5' ? 52 : 46])]);
}

/**
 * Removes the counts, which are compared separately, and the layout lines, whose number varies when clones share a
 * file. If JSON is asked for after the second job, fio has already printed a line for the first.
 */
const deterministicPart = (output) =>
  output
    .replace(/(issued rwts:).*/g, '$1')
    .replace(/^.*: Laying out .*\n/gm, '')
    .replace(/^(.*: \(g=.*\n)+(?=\{)/, '');

/**
 * Runs a command line through fio, iodyno-fio and runFio(), with DIR, FILE and OUT for paths, and expects the same files and the same shape of
 * output. A time-based job must do I/O in the same directions, and any other job must also do the same amount.
 */
export async function expectSameRun(context, line, { isTimed = /time_based/.test(line) } = {}) {
  const observe = async (runner) => {
    const paths = { DIR: runner.dir, FILE: runner.path('file'), OUT: runner.path('out') };
    const { code, stdout, stderr } = await runner.run(
      words(line).map((word) => word.replace(/\b(DIR|FILE|OUT)\b/, (key) => paths[key])),
    );
    expect(code, stderr).toBe(0);
    const output = (existsSync(paths.OUT) ? runner.text('out') : stdout).replaceAll(runner.dir, 'DIR');
    const isData = (name) => !/^out$|\.log$|\.state$/.test(name);
    return {
      report: outputShape(deterministicPart(output)),
      amounts: /create_only/.test(line)
        ? []
        : amountsIn(output).map(([reads, writes]) => [reads > 0, writes > 0, isTimed || reads + writes]),
      names: runner.names(),
      sizes: sizesIn(runner, runner.names().filter(isData)),
    };
  };
  const seen = await expectSame(context, observe);
  expect(seen.report.length).toBeGreaterThan(1);
  if (!line.includes('ioengine=mmap')) expect(await observe(inProcess(context)), 'runFio()').toEqual(seen);
}
