// Hosts as people list them: by name, by range, or in a file.
import { IodynoError } from '../model/errors.js';
import { count } from '../util/format.js';
import { invalid, showValue } from '../input/readers.js';
import { readUserFile } from '../input/user-file.js';

export const MOST_HOSTS = 4_096;
const MOST_FILE_BYTES = 16 * 2 ** 20;

// ssh hands a name to a shell for ProxyCommand and Match exec, so only what no shell acts on may be in one.
const NAME = /^(?=.{1,300}$)(ssh:\/\/)?(\w[\w.+-]*@)*[\w:][\w.:%+-]*$/;

function tooMany(where: string): IodynoError {
  return new IodynoError('LIMIT_EXCEEDED', `${where} names too many hosts`, `Give at most ${count(MOST_HOSTS)}`);
}

/** `n[08-10,12]` is n08, n09, n10 and n12, as Slurm and pdsh write it. */
function expandRanges(entry: string, where: string): string[] {
  const [, before = '', ranges, after = ''] = /^([^[]*)\[([\d,-]+)](.*)$/.exec(entry) ?? [];
  if (ranges === undefined) return [entry];
  const endings = expandRanges(after, where);
  const names: string[] = [];
  for (const range of ranges.split(',')) {
    const [, first, last = first] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(range) ?? [];
    if (first === undefined || Number(last) < Number(first))
      throw invalid(where, entry, "Give ranges that go up, such as 'node[01-16]'");
    for (let n = Number(first); n <= Number(last); n++) {
      const stem = before + String(n).padStart(first.length, '0');
      if (names.push(...endings.map((ending) => stem + ending)) > MOST_HOSTS) throw tooMany(where);
    }
  }
  return names;
}

/** The names in a list with commas or spaces between its entries. */
export function hostsIn(list: string, where: string): string[] {
  const names: string[] = [];
  for (const [entry] of list.matchAll(/(?:\[[\d,-]*]|[^\s,]){1,65536}/g)) {
    if (entry.split('[').length > 16) throw tooMany(where);
    if (names.push(...expandRanges(entry, where)) > MOST_HOSTS) throw tooMany(where);
  }
  for (const name of names) {
    if (!NAME.test(name))
      throw invalid(where, name, "Give host names such as 'node1', 'user@10.0.0.7' or 'node[01-16]'");
    if (/^[^:]+:\d+$/.test(name))
      throw invalid(where, name, `Drop the number, or write 'ssh://${name}' if it is a port`);
  }
  return names;
}

/** A host that is named again, in any letter case, is still one host. */
export function distinct(names: readonly string[], where: string): string[] {
  const byKey = new Map<string, string>();
  for (const name of names) if (!byKey.has(name.toLowerCase())) byKey.set(name.toLowerCase(), name);
  if (byKey.size > MOST_HOSTS) throw tooMany(where);
  return [...byKey.values()];
}

/** A host a line. It takes MPI's and PBS's files too, which add `slots=4` or name a host once for each core. */
export function readHostfile(path: string): string[] {
  const lines = readUserFile(path, 'hostfile', MOST_FILE_BYTES).split(/\r\n?|\n/);
  const listed = lines.map((line) =>
    line
      .replace(/#.*/s, '')
      .replace(/\s(max[-_])?slots=\d+/gi, '')
      // What a spreadsheet adds to a column of names.
      .replace(/[";]/g, ',')
      .trim(),
  );
  // On one line, commas make a list. On several, they make columns, and the second one is not of hosts.
  const isList = listed.filter(Boolean).length === 1;
  const names = new Set<string>();
  for (const [index, entries] of listed.entries()) {
    const where = `Line ${index + 1} of ${path}`;
    const fields = entries.replace(/\[[\d,-]*]/g, '').split(isList ? /(?<!,)\s(?!,)/ : /[\s,]/);
    if (fields.filter(Boolean).length > 1) {
      const remedy = 'Give one host on each line, and put # before a title or a remark';
      throw new IodynoError(
        'INVALID_OPTION',
        `${where} is ${showValue(lines[index])}, which is not one host's name`,
        remedy,
      );
    }
    for (const name of hostsIn(entries, where)) names.add(name);
    if (names.size > MOST_HOSTS) throw tooMany(path);
  }
  if (names.size > 0) return [...names];
  throw new IodynoError('INVALID_OPTION', `The hostfile ${path} names no host`, 'Give one host on each line');
}
