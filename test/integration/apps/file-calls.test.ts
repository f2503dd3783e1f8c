import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { nodeCommand } from '../../support/children.ts';
import {
  between,
  CLIENT_TXT,
  DBENCH,
  traceDbenchPass,
  traceIodynoPass,
  appTestCommand,
  callPercentages,
  traceCalls,
} from '../../support/file-calls.ts';
import { MiB, PROJECT } from '../../support/files.ts';
import { need, needs, program } from '../../support/needs.ts';

const texts = (calls) => calls.map(({ text }) => text);
const is = (pattern) => (call) => pattern.test(call.text);

needs(program('strace'));

describe('fs-mark', () => {
  it('makes the calls of fs_mark, in the same order, in each of its threads', async (context) => {
    need(context, program('fs_mark', 'fsmark'));
    const loops = async (command) =>
      (await traceCalls(command, /^write 16384 /)).map((calls) =>
        calls.slice(calls.findIndex(is(/^open O_RDWR O_CREAT O_TRUNC/)), calls.findLastIndex(is(/^fsync/)) + 2),
      );
    const theirs = await loops(['fs_mark', '-d', 'files', '-s', String(MiB), '-n', '3', '-t', '4']);
    const ours = await loops(appTestCommand({ app: 'fs-mark', parameters: { files: 3, threads: 4 } }));
    expect(theirs.map((calls) => calls.length)).toEqual([203, 203, 203, 203]);
    expect(ours.map(texts)).toEqual(theirs.map(texts));
    const names = new Set(ours.flat().flatMap(({ name, leaves }) => (name === 'open' ? leaves : [])));
    expect([...names].map((name) => name.length)).toEqual(Array(12).fill(40));
  });
});

describe('dbench', { timeout: 180_000 }, () => {
  needs(DBENCH);

  it('makes the calls of dbench for every kind of request, with the same names, sizes and results', async () => {
    const load = readFileSync(join(PROJECT, 'test/fixtures/every-request.txt'), 'utf8');
    // Only the client's number, and how the top directory is reached, differ.
    const formatCalls = (calls) =>
      calls.map(({ text, leaves }) => `${text} ${leaves.join(' ')}`.replace(/client0+/, 'client0'));
    const theirs = formatCalls(await traceDbenchPass(load));
    expect(theirs.length).toBeGreaterThan(100);
    expect(formatCalls(await traceIodynoPass(load))).toEqual(theirs);
  });

  it("generates a load whose calls are in the proportions of dbench's own", async () => {
    const lines = readFileSync(CLIENT_TXT, 'latin1').split('\n', 11_500).join('\n');
    const pass = await traceDbenchPass(lines);
    // The start of client.txt makes the files that the rest uses.
    const theirs = callPercentages(pass.slice(Math.floor(pass.length / 3)));
    const runLongEnough = nodeCommand(async ({ iodyno }) => {
      for (let ms = 400, reads = 0; reads < 1500; ms = Math.ceil(ms * Math.min(2000 / reads, 8))) {
        const tests = [{ app: 'dbench', parameters: { duration: `${ms}ms` } }];
        const scorecard = await iodyno.suite({ name: 'traced', tests }, { target: '.' });
        reads = scorecard.tests[0].operations.read?.histogram.counts.reduce((a, b) => a + b) ?? 0;
      }
    });
    const [calls] = await traceCalls(runLongEnough, /^utimensat/);
    // Always the same part of the load, however fast this machine is.
    const reads = calls.filter(is(/^pread64/));
    const ours = callPercentages(calls.slice(calls.indexOf(reads[0]), calls.indexOf(reads[1499])));
    expect(Object.keys(theirs)).toEqual(expect.arrayContaining(Object.keys(ours)));
    for (const [call, share] of Object.entries(theirs)) {
      expect(Math.abs((ours[call] ?? 0) - share), `${call}: ${ours[call]}, ${share}`).toBeLessThan(0.2 + share / 10);
    }
  });
});

describe('iozone', () => {
  it('writes each record with one call, and flushes once', async () => {
    const [calls] = await traceCalls(
      appTestCommand({ app: 'iozone', parameters: { fileSize: '1MiB' } }),
      /^write 4096 /,
    );
    expect(texts(between(calls, is(/O_CREAT/), is(/^fsync/)))).toEqual([
      'open O_RDWR O_CREAT O_TRUNC',
      ...Array(256).fill('write 4096 = 4096'),
      'fsync',
    ]);
  });
});

describe('compilebench', () => {
  it('creates a directory, then opens, writes and closes each file in it, and flushes none', async () => {
    const [calls] = await traceCalls(
      appTestCommand({ app: 'compilebench' }, { scale: 0.002 }),
      /^open O_RDWR O_CREAT O_TRUNC/,
    );
    const tree = between(calls, is(/^mkdir/), is(/^write/));
    expect(tree.filter(is(/^open/))).toHaveLength(426);
    expect(`${tree.map(({ name }) => name).join(' ')} close`).toMatch(/^mkdir( mkdir( open( write)+ close)+)+$/);
  });
});
