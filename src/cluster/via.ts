// Validates the `via` option before anything is started.
import { IodynoError } from '../model/errors.js';
import type { Via } from '../model/options.js';
import { integer, invalid, listOf, oneOf, optional, type Reader, record, text } from '../input/readers.js';
import { duration } from '../input/units.js';
import { uniqueHosts, parseHosts, MAX_HOSTS, readHostfile } from './host-names.js';
import type { Launcher, ViaRequest } from './launchers/launcher.js';
import { slurm } from './launchers/slurm.js';
import { ssh } from './launchers/ssh.js';
import { workerCommand } from './launchers/worker-command.js';

const LAUNCHERS: Readonly<Record<Via['launcher'], Launcher>> = { ssh, slurm };

/** An sshd, such as a jump host's, begins to drop connections when more than 10 are logging in. */
const DEFAULT_PARALLEL = 10;

const argumentList = listOf(text, 256);

const hostList: Reader<string[]> = (value, key) => {
  const entries = Array.isArray(value) ? listOf(text, MAX_HOSTS)(value, key) : [text(value, key)];
  const names = parseHosts(entries.join(','), key);
  if (names.length === 0) throw invalid(key, value, 'Give at least one host');
  return names;
};

const listener: Reader<ViaRequest['onNotice']> = (value, key) => {
  if (typeof value === 'function') return value as ViaRequest['onNotice'];
  throw invalid(key, value, 'Give a function');
};

const readKeys = record({
  launcher: oneOf(Object.keys(LAUNCHERS) as Via['launcher'][]),
  hosts: optional(hostList, []),
  hostfile: optional(text, null),
  nodes: optional(integer(1, MAX_HOSTS), null),
  sshConfig: optional(text, null),
  srunOptions: optional(
    (value, key) => (Array.isArray(value) && value.length === 0 ? null : argumentList(value, key)),
    null,
  ),
  remoteCommand: optional((value, key) => (Array.isArray(value) ? argumentList(value, key) : text(value, key)), null),
  hostTimeout: optional(duration(1e9, 'of 1s or more'), 8e9),
  parallel: optional(integer(1, 256), DEFAULT_PARALLEL),
  onNotice: optional(listener, () => {}),
} satisfies Record<keyof Via, Reader<unknown>>);

export function readVia(value: unknown): { launcher: Launcher; via: ViaRequest } {
  const read = readKeys(typeof value === 'string' ? { launcher: value } : value, 'via');
  const launcher = LAUNCHERS[read.launcher];
  for (const [name, { ownKeys }] of Object.entries(LAUNCHERS)) {
    const foreign = ownKeys.find((key) => read[key] !== null && !launcher.ownKeys.includes(key));
    if (foreign)
      throw new IodynoError('INVALID_OPTION', `via.${foreign} is for ${name}, not ${read.launcher}`, 'Drop it');
  }
  const hosts = uniqueHosts([...read.hosts, ...(read.hostfile === null ? [] : readHostfile(read.hostfile))], 'via');
  return { launcher, via: { ...read, hosts, command: workerCommand(read.remoteCommand) } };
}
