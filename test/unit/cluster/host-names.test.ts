// Host names and hostfiles, as people write them.
import { describe, expect, it } from 'vitest';
import { readVia } from '../../../src/cluster/via.ts';
import { scratchFile } from '../../support/files.ts';

const readHosts = (via) => readVia({ launcher: 'ssh', ...via }).via.hosts;

it.for([
  ['a, b  c', ['a', 'b', 'c']],
  ['n[08-10,12],m', ['n08', 'n09', 'n10', 'n12', 'm']],
  ['r[1-2]n[1-2].lan', ['r1n1.lan', 'r1n2.lan', 'r2n1.lan', 'r2n2.lan']],
  ['me@10.0.0.7,fe80::1%eth0,ssh://me@a:2222', ['me@10.0.0.7', 'fe80::1%eth0', 'ssh://me@a:2222']],
  ['a,A,a', ['a']],
])('reads the hosts %s', ([hosts, names]) => expect(readHosts({ hosts })).toEqual(names));

it.for(['-oProxyCommand=x', 'a;b', '$(a)', '`a`', 'a|b', "a'b", 'a>b', '*', '~a', 'me@-a', 'a:22', 'n[3-1]', ','])(
  'refuses the host %s',
  (hosts) => expect(() => readHosts({ hosts })).toThrow(expect.objectContaining({ code: 'INVALID_OPTION' })),
);

it.for(['n[1-4097]', 'n[1-999999999]', '[0-9]'.repeat(40)])('refuses too many hosts at once: %s', (hosts) =>
  expect(() => readHosts({ hosts })).toThrow(expect.objectContaining({ code: 'LIMIT_EXCEEDED' })),
);

describe('a hostfile', () => {
  it.for([
    ['plain', 'a\nb'],
    ['from Windows', '\ufeffa\r\n\r\nb\r\n'],
    ['in UTF-16', Buffer.from('\ufeffa\r\nb\r\n', 'utf16le')],
    ['with comments', '# Rack 1\n  a  # the new one\nb\n'],
    ['with a comment in Windows-1252', Buffer.from('# Größe\na # é\nb\n', 'latin1')],
    ['of MPI', 'a slots=4 max_slots=8\nb slots=4\n'],
    ['with one list', 'a, b\n'],
    ['of PBS', 'a\na\nb\nb\n'],
    ['from a spreadsheet', '"a";\n"b";\n'],
  ])('is read: %s', ([, contents]) => expect(readHosts({ hostfile: scratchFile(contents) })).toEqual(['a', 'b']));

  it.for([
    ['Our storage clients\na\n', /Line 1 .* put # before a title/],
    ['a\n10.0.0.2 b\n', /Line 2 .* not one host's name/],
    ['a,rack1\nb,rack2\n', /Line 1 .* not one host's name/],
    ['# none\n', /names no host/],
  ])('is refused with the cause: %j', ([contents, message]) =>
    expect(() => readHosts({ hostfile: scratchFile(contents) })).toThrow(message),
  );
});
