import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { expectSame, jsonIn, words } from '../support/fio.ts';
import { shapeOf } from './shape.ts';
import { sizesIn } from './work.ts';

/** The reads and the writes of each entry, in whatever measure the format has. */
function amountsIn(output) {
  if (/^\{$/m.test(output)) return jsonIn(output).jobs.map(({ read, write }) => [read.io_bytes, write.io_bytes]);
  const issued = [...output.matchAll(/issued rwts: total=(\d+),(\d+)/g)];
  if (issued.length > 0) return issued.map(([, reads, writes]) => [Number(reads), Number(writes)]);
  const lines = output.match(/^[345];.*/gm).map((line) => line.split(';'));
  return lines.map((fields) => [Number(fields[5]), Number(fields[fields[0] === '5' ? 52 : 46])]);
}

/**
 * Without the counts, which are compared apart, and the lines about layout, of which clones that share a file get more
 * or fewer. If JSON is asked for after the second job, fio has already printed a line for the first.
 */
const settledPart = (output) =>
  output
    .replace(/(issued rwts:).*/g, '$1')
    .replace(/^.*: Laying out .*\n/gm, '')
    .replace(/^(.*: \(g=.*\n)+(?=\{)/, '');

/**
 * Runs a command line as it is, with DIR, FILE and OUT for paths, and expects the same files and the same shape of
 * output. A job that the clock ends must go in the same directions, and any other must do the same amount.
 */
export async function expectSameRun(context, line, { isTimed = /time_based/.test(line) } = {}) {
  const { report } = await expectSame(context, async (folder) => {
    const paths = { DIR: folder.dir, FILE: folder.path('file'), OUT: folder.path('out') };
    const { code, stdout, stderr } = await folder.run(
      words(line).map((word) => word.replace(/\b(DIR|FILE|OUT)\b/, (key) => paths[key])),
    );
    expect(code, stderr).toBe(0);
    const output = (existsSync(paths.OUT) ? folder.text('out') : stdout).replaceAll(folder.dir, 'DIR');
    const isData = (name) => !/^out$|\.log$|\.state$/.test(name);
    return {
      report: shapeOf(settledPart(output)),
      amounts: /create_only/.test(line)
        ? []
        : amountsIn(output).map(([reads, writes]) => [reads > 0, writes > 0, isTimed || reads + writes]),
      names: folder.names(),
      sizes: sizesIn(folder, folder.names().filter(isData)),
    };
  });
  expect(report.length).toBeGreaterThan(1);
}
