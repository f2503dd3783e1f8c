import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { compare, format, run } from '../../../dist/index.js';
import { CLI, cli, launch, withMounts } from '../../support/children.ts';
import { scratchDir } from '../../support/files.ts';
import { MOUNTS, need, ROOT } from '../../support/needs.ts';

const NULL_RUN = 'run --engine null --pattern read --ios 100';
const result = await run({ workload: { engine: 'null', pattern: 'read', ios: 100 } });

function directoryWith(context, files = {}) {
  const cwd = scratchDir(context);
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(cwd, name), text);
  return {
    cwd,
    run: (line, options = {}) => cli(line.split(' '), { cwd, context, ...options }),
    text: (name) => fs.readFileSync(join(cwd, name), 'utf8'),
    names: () => fs.readdirSync(cwd),
  };
}

describe.concurrent('--output', () => {
  it('may be repeated, each in the format of its extension', async (context) => {
    const dir = directoryWith(context);
    await dir.run(`${NULL_RUN} --output r.json --output r.md --output ./r.md --output plain --format csv`);
    const saved = JSON.parse(dir.text('r.json'));
    expect([dir.text('r.md'), dir.text('plain')]).toEqual([format(saved, 'markdown'), format(saved, 'csv')]);
  });

  it.for([NULL_RUN, 'sweep --engine null --ios 100', 'run --config job.fio'])(
    'replaces nothing in a dry run: %s',
    async (line, context) => {
      const dir = directoryWith(context, { 'old.json': 'earlier', 'job.fio': '[a]\nsize=4k\n[b]\nsize=4k\nstonewall' });
      const { code, stderr } = await dir.run(`${line} --dry-run --output old.json --output new.json`);
      expect([code, stderr]).toEqual([0, expect.stringContaining('not saved in old.json')]);
      expect([dir.text('old.json'), JSON.parse(dir.text('new.json')).kind]).toEqual(['earlier', 'plan']);
    },
  );

  it('keeps the owner and mode of a file, and a link to one that is missing', async (context) => {
    need(context, ROOT);
    const dir = directoryWith(context, { 'r.json': 'earlier' });
    const path = join(dir.cwd, 'r.json');
    fs.chownSync(path, 1234, 5678);
    fs.chmodSync(path, 0o664);
    fs.symlinkSync('later.csv', join(dir.cwd, 'link.csv'));
    const { ino } = fs.statSync(path);
    await dir.run(`${NULL_RUN} --output r.json --output link.csv`, { wrap: ['sh', '-c', 'umask 77; exec "$@"', 'sh'] });
    expect(fs.statSync(path)).toMatchObject({ uid: 1234, gid: 5678, mode: 0o100664 });
    expect(fs.statSync(path).ino).not.toBe(ino);
    expect(dir.text('later.csv')).toBe(format(JSON.parse(dir.text('r.json')), 'csv'));
  });

  it('may be bind-mounted, also in a read-only directory, beside the draft of a killed process 1', async (context) => {
    need(context, MOUNTS);
    const dir = directoryWith(context, { long: 'x'.repeat(1e6), short: 'x', '.iodyno-1.draft': 'stale' });
    const script = `mkdir ro; touch a.json ro/b.json; mount --bind -o ro ro ro; mount --bind long a.json; mount --bind short ro/b.json`;
    const wrap = [...withMounts(script), 'unshare', '--pid', '--fork', '--mount-proc'];
    const { code } = await dir.run(`${NULL_RUN} --output a.json --output ro/b.json --output c.json`, { wrap });
    expect([code, dir.text('long'), dir.text('short')]).toEqual([0, dir.text('c.json'), dir.text('c.json')]);
    expect(dir.names()).toEqual(['.iodyno-1.draft', 'a.json', 'c.json', 'long', 'ro', 'short']);
  });

  it('that fails does not cost the others', async (context) => {
    const dir = directoryWith(context);
    const { code, stderr } = await dir.run(`${NULL_RUN} --output /dev/full --output r.json`);
    expect([code, stderr, dir.names()]).toEqual([1, expect.stringContaining('ENOSPC'), ['r.json']]);
  });
});

describe.concurrent('an earlier PASS does not outlast', () => {
  const passed = { ...compare(result, result), verdict: 'pass', reason: 'Earlier.' };
  const EARLIER = {
    'v.xml': format(passed, 'junit'),
    'v.json': JSON.stringify(passed),
    'v.md': format(passed, 'markdown'),
  };
  const OUTPUTS = '--junit v.xml --output v.json --output v.md';

  function expectNoVerdict(dir, words) {
    expect(dir.text('v.xml')).toMatch(/tests="1" failures="0" errors="1"/);
    expect(JSON.parse(dir.text('v.json')).kind).toBe('error');
    for (const name of Object.keys(EARLIER)) expect(dir.text(name)).toContain(words);
  }

  it.for([
    ['check absent --min read.iops=1', 'does not exist'],
    ['check . --mni read.iops=1', 'unknown option'],
    ['check . --config absent.json', 'cannot be read'],
    ['check . --preset wal --output absent/r.csv', 'cannot be saved'],
    ['compare absent.json other.json', 'cannot be read'],
  ])('%s', async ([line, words], context) => {
    const dir = directoryWith(context, EARLIER);
    expect((await dir.run(`${line} ${OUTPUTS}`)).code).toBe(2);
    expectNoVerdict(dir, words);
  });

  it.for([
    ['SIGINT', 'interrupted'],
    ['SIGKILL', 'it was killed'],
  ])('a check that gets %s', async ([signal, words], context) => {
    const dir = directoryWith(context, EARLIER);
    const line = `check . --keep kept --size 1m --rate-iops 10 --warmup 50 --budget 600 --min read.iops=1 ${OUTPUTS}`;
    const { child, done } = launch([process.execPath, CLI, ...line.split(' ')], { cwd: dir.cwd, context });
    await vi.waitUntil(() => dir.names().includes('kept'), 30_000);
    child.kill(signal);
    await done;
    expectNoVerdict(dir, words);
  });

  it.for(['check . --preset etcd --dry-run', 'compare base.json'])(
    '%s, which spares a saved result',
    async (line, context) => {
      const saved = '{ "kind": "result", "target": { "kind": "dir" } }';
      const dir = directoryWith(context, { 'r.json': saved });
      expect((await dir.run(`${line} --output r.json`)).code).toBe(2);
      expect(dir.text('r.json')).toBe(saved);
    },
  );

  it('a refusal, which still spares an input and a file that is no report', async (context) => {
    const dir = directoryWith(context, { ...EARLIER, notes: 'precious' });
    await dir.run('compare --mistyped v.json v.json --output v.json --output notes --junit v.xml');
    expect([dir.text('v.json'), dir.text('notes')]).toEqual([EARLIER['v.json'], 'precious']);
    expect(dir.text('v.xml')).toContain('unknown option');
  });
});
