// The system calls of the file workloads and of their originals, from strace, normalised for comparison.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execute, nodeCommand } from './children.ts';
import { scratchDir } from './files.ts';
import { program, installable } from './needs.ts';

export const CLIENT_TXT = '/usr/share/dbench/client.txt';
export const DBENCH = [
  program('strace'),
  program('dbench'),
  installable(`[ -r ${CLIENT_TXT} ]`, 'install dbench (Debian)'),
];

/** Equivalent calls share one name. */
const NAMES = {
  open: /^(open|openat)$/,
  stat: /^(l?stat|newfstatat)$/,
  statfs: /^f?statfs$/,
  mkdir: /^mkdir(at)?$/,
  rename: /^rename(at2?)?$/,
  unlink: /^unlink(at)?$/,
};
const TRACED =
  '%file,fstat,fstatfs,close,write,pread64,pwrite64,fsync,fdatasync,sync,syncfs,getdents64,fcntl,ftruncate,fallocate';

function parse(line) {
  const [, call, given, result] = /^(\w+)\((.*)\) += (-1 \w+|\d+)/.exec(line) ?? [];
  if (!call) return [];
  const paths = [...given.matchAll(/"([^"]*)"(?!\.\.\.)/g)].map(([, path]) => path);
  const alias = Object.keys(NAMES).find((name) => NAMES[name].test(call)) ?? call;
  const name = alias === 'stat' && paths[0] === '' ? 'fstat' : alias;
  const isTransfer = /^p?(read|write)/.test(name);
  const details = isTransfer
    ? [/(, \d+)+$/.exec(given)[0].slice(2), `= ${result}`]
    : [
        ...(given.match(/\bO_(RDWR|WRONLY|CREAT|TRUNC|DIRECTORY|D?SYNC|DIRECT)\b|l_\w+=\w+/g) ?? []),
        ...(result.startsWith('-') ? [result.slice(3)] : []),
      ];
  const leaves = isTransfer || name.endsWith('statfs') ? [] : paths.filter(Boolean).map((path) => basename(path));
  return [{ name, leaves, text: [name, ...details].join(' ') }];
}

/** The calls of each thread or process that makes a call that matches `marker`, busiest first. */
export async function traceCalls(command, marker, cwd = scratchDir()) {
  const traces = scratchDir();
  const strace = ['strace', '-ff', '--seccomp-bpf', '-s0', '-e', `trace=${TRACED}`, '-o', join(traces, 'of')];
  const { stdout, stderr } = await execute([...strace, ...command], { cwd });
  const workers = readdirSync(traces)
    .map((name) => readFileSync(join(traces, name), 'utf8').split('\n').flatMap(parse))
    .filter((calls) => calls.some(({ text }) => marker.test(text)))
    .toSorted((a, b) => b.length - a.length);
  if (workers.length === 0) throw new Error(`${command[0]} made no such calls:\n${stdout}${stderr}`);
  return workers;
}

/** The command that runs one application's test in its working directory. */
export const appTestCommand = (test, options = {}) =>
  nodeCommand(({ iodyno, input }) => iodyno.suite(input.suite, { target: '.', ...input.options }), {
    suite: { name: 'traced', tests: [test] },
    options,
  });

/** From the first call that `isFirst` to the last that `isLast`. */
export const between = (calls, isFirst, isLast) =>
  calls.slice(calls.findIndex(isFirst), calls.findLastIndex(isLast) + 1);

// Both programs repeat a load until the time is up or a request fails, so a failing request follows this end marker.
const END = 'QUERY_PATH_INFORMATION "\\the-end" 1004 NT_STATUS_OBJECT_NAME_NOT_FOUND';

async function tracePass(load, failing, commandFor) {
  const path = join(scratchDir(), 'load.txt');
  writeFileSync(path, `${load.trim()}\n${END}\n${failing}\n`);
  const [calls] = await traceCalls(commandFor(path), /^utimensat/);
  const end = calls.findIndex(({ leaves }) => leaves[0] === 'the-end');
  return calls.slice(
    calls.findIndex(({ leaves }) => leaves[0] === 'clients'),
    end,
  );
}

export const traceDbenchPass = (load) =>
  tracePass(load, 'Close 999999 NT_STATUS_OK', (path) => ['dbench', '-c', path, '1']);

export const traceIodynoPass = (load) =>
  tracePass(load, 'Unlink "\\absent" 0x6 NT_STATUS_OK', (loadfile) => appTestCommand({ app: 'dbench' }, { loadfile }));

/** Each call's share in percent, with calls that failed with ENOENT counted separately. */
export function callPercentages(calls): Record<string, number> {
  const shares = {};
  for (const { name, text } of calls) {
    const key = text.endsWith('ENOENT') ? `${name} ENOENT` : name;
    shares[key] = (shares[key] ?? 0) + 100 / calls.length;
  }
  return shares;
}
