// Host names, hostfiles and paths: read as people write them, and never run as code.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { workerCommand } from '../../../src/cluster/launchers/worker-command.ts';
import { readVia } from '../../../src/cluster/via.ts';
import { run, suite } from '../../../src/index.ts';
import { CLI } from '../../support/children.ts';
import { scratchFile } from '../../support/files.ts';
import { DISK, need } from '../../support/needs.ts';
import { rejection } from '../../support/results.ts';
import { localHosts } from './local-hosts.ts';

const hostsOf = (via) => readVia({ launcher: 'ssh', ...via }).via.hosts;

it.for([
  ['a, b  c', ['a', 'b', 'c']],
  ['n[08-10,12],m', ['n08', 'n09', 'n10', 'n12', 'm']],
  ['r[1-2]n[1-2].lan', ['r1n1.lan', 'r1n2.lan', 'r2n1.lan', 'r2n2.lan']],
  ['me@10.0.0.7,fe80::1%eth0,ssh://me@a:2222', ['me@10.0.0.7', 'fe80::1%eth0', 'ssh://me@a:2222']],
  ['a,A,a', ['a']],
])('reads the hosts %s', ([hosts, names]) => expect(hostsOf({ hosts })).toEqual(names));

it.for(['-oProxyCommand=x', 'a;b', '$(a)', '`a`', 'a|b', "a'b", 'a>b', '*', '~a', 'me@-a', 'a:22', 'n[3-1]', ','])(
  'refuses the host %s',
  (hosts) => expect(() => hostsOf({ hosts })).toThrow(expect.objectContaining({ code: 'INVALID_OPTION' })),
);

it.for(['n[1-4097]', 'n[1-999999999]', '[0-9]'.repeat(40)])('refuses too many hosts at once: %s', (hosts) =>
  expect(() => hostsOf({ hosts })).toThrow(expect.objectContaining({ code: 'LIMIT_EXCEEDED' })),
);

describe('a hostfile', () => {
  it.for([
    ['plain', 'a\nb'],
    ['from Windows', '\ufeffa\r\n\r\nb\r\n'],
    ['in UTF-16', Buffer.from('\ufeffa\r\nb\r\n', 'utf16le')],
    ['with remarks', '# Rack 1\n  a  # the new one\nb\n'],
    ['of MPI', 'a slots=4 max_slots=8\nb slots=4\n'],
    ['with one list', 'a, b\n'],
    ['of PBS', 'a\na\nb\nb\n'],
    ['from a spreadsheet', '"a";\n"b";\n'],
  ])('is read: %s', ([, contents]) => expect(hostsOf({ hostfile: scratchFile(contents) })).toEqual(['a', 'b']));

  it.for([
    ['Our storage clients\na\n', /Line 1 .* put # before a title/],
    ['a\n10.0.0.2 b\n', /Line 2 .* not one host's name/],
    ['a,rack1\nb,rack2\n', /Line 1 .* not one host's name/],
    ['# none\n', /names no host/],
  ])('is refused with the cause: %j', ([contents, message]) =>
    expect(() => hostsOf({ hostfile: scratchFile(contents) })).toThrow(message),
  );
});

it.for([
  [{ launcher: 'ssh' }, /--hosts a,b/],
  [{ launcher: 'pbs' }, /ssh.*slurm/],
  [{ launcher: 'ssh', host: 'a' }, /hosts/],
  [{ launcher: 'ssh', hosts: 'a', nodes: 2 }, /nodes is for slurm/],
  [{ launcher: 'slurm', hosts: 'a', nodes: 2 }, /name as many hosts/],
  ['slurm', /Outside an allocation/],
  [{ launcher: 'ssh', hosts: 'a' }, /ssh is not on the PATH.*openssh-client/],
])('via %j is refused before anything starts', async ([via, message], { onTestFinished }) => {
  vi.stubEnv('PATH', '/nonexistent').stubEnv('SLURM_JOB_ID', undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await rejection(run({ via, target: '.', workload: { pattern: 'read' } }))).message).toMatch(message);
});

it("an application's suite is refused before anything starts", async (context) => {
  const { bin, dir } = localHosts(context);
  vi.stubEnv('PATH', bin);
  context.onTestFinished(() => void vi.unstubAllEnvs());
  const error = await rejection(suite('sqlite', { target: dir, via: { launcher: 'ssh', hosts: 'a' } }));
  expect(error.message).toContain('only block tests run on many hosts');
  expect(readdirSync(bin)).not.toContain('arguments');
});

it('the words of a command come out of a shell as they went in', () => {
  const word = fc.string({ unit: fc.constantFrom(...'\'"\\$`;&|<>(){}*?~#! \n\taé'.split('')) });
  const property = fc.property(fc.array(word, { minLength: 1 }), (given) => {
    const printed = execFileSync('sh', ['-c', workerCommand(['printf', '%s\\0', ...given])], { encoding: 'utf8' });
    expect(printed.split('\0')).toEqual([...given, 'worker', '']);
  });
  fc.assert(property, { seed: 9, numRuns: 40 });
});

it("an odd path works as a target and as a program's, and the target is in no command line", async (context) => {
  need(context, DISK);
  const hosts = localHosts(context, { a: '' });
  const name = `it's "é" $(touch made) \`touch made\`;\n& 日`;
  mkdirSync(join(hosts.dir, name));
  const program = join(hosts.bin, `${name}.js`);
  symlinkSync(CLI, program);
  const result = await hosts.inChild(
    ({ iodyno, input: { via, target, remoteCommand } }) =>
      iodyno.run({ target, via: { ...via, remoteCommand }, workload: { pattern: 'read', size: '1MiB', ios: 1 } }),
    { target: name, remoteCommand: [process.execPath, program] },
  );
  expect(result.target.path).toBe(join(hosts.dir, name));
  expect(hosts.files()).toEqual([name]);
  expect(readFileSync(join(hosts.bin, 'arguments'), 'utf8')).not.toContain(hosts.dir);
});
