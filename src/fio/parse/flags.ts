// The flags of the command itself, as against the options of a job. --help and the docs read this table.
import { BadValue } from './bad-value.js';
import { converted, type Kind, listOf, NS, number, type Reading, text, time, word } from './kinds.js';
import type { FioFlags, OutputFormat } from './types.js';

/** What is to be printed in place of a run. */
export type Question =
  { about: 'help' | 'version' | 'showcmd' } | { about: 'cmdhelp' | 'enghelp'; topic: string | null };

export interface Asked extends FioFlags {
  question: Question | null;
}

export interface Flag {
  letter?: string;
  /** A word for its value in help. In brackets, the value is optional, and only `=` gives it. */
  value?: string;
  help: string;
  set(flags: Asked, value: string, reading: Reading): void;
}

export function defaultFlags(): Asked {
  return {
    output: null,
    formats: ['normal'],
    terseVersion: 3,
    eta: 'auto',
    etaIntervalNs: NS.s,
    etaNewlineNs: null,
    statusIntervalNs: null,
    readonly: false,
    parseOnly: false,
    warningsFatal: false,
    maxJobs: null,
    auxPath: null,
    bandwidthLog: false,
    idleProf: null,
    sections: [],
    question: null,
  };
}

function into<Key extends keyof Asked>(key: Key, kind: Kind<Asked[Key]>): Flag['set'] {
  return (flags, value, reading) => void (flags[key] = kind.read(value, reading));
}

function sets(change: Partial<Asked>): Flag['set'] {
  return (flags) => void Object.assign(flags, structuredClone(change));
}

function asks(about: 'cmdhelp' | 'enghelp'): Flag['set'] {
  return (flags, topic) => void (flags.question = { about, topic: topic || null });
}

function distinct(formats: OutputFormat[]): OutputFormat[] {
  return [...new Set(formats)].filter((format) => format !== 'json' || !formats.includes('json+'));
}

function interval(leastMs: number): Kind<number> {
  return converted(time('s'), (ns) => {
    if (ns < leastMs * NS.ms) throw new BadValue(`Give ${leastMs}ms or more`);
    return ns;
  });
}

const formats = converted(listOf(word(['normal', 'terse', 'json', 'json+']), ',', 16), distinct);
const terseVersion = converted(
  word(['3', '4', '5'], { refuse: (version) => version === '2' && 'Version 2 is out of scope' }),
  (version) => Number(version) as 3 | 4 | 5,
);

// prettier-ignore
export const FLAGS: Readonly<Record<string, Flag>> = {
  'output': { letter: 'o', value: 'FILE', help: 'Write the report to a file', set: into('output', text) },
  'output-format': { letter: 'F', value: 'LIST', help: 'Any of normal, terse, json and json+, joined by commas', set: into('formats', formats) },
  'minimal': { letter: 'm', help: 'The same as --output-format=terse', set: sets({ formats: ['terse'] }) },
  'append-terse': { letter: 'f', help: 'Add terse to the formats', set: (flags) => void (flags.formats = distinct([...flags.formats, 'terse'])) },
  'terse-version': { letter: 'V', value: 'N', help: '3 (the default), 4 or 5', set: into('terseVersion', terseVersion) },
  'status-interval': { letter: 'L', value: 'TIME', help: 'Print the whole report so far, this often', set: into('statusIntervalNs', interval(1)) },
  'eta': { letter: 'e', value: 'WHEN', help: 'Show progress: auto (on a terminal), always or never', set: into('eta', word(['auto', 'always', 'never'])) },
  'eta-interval': { value: 'TIME', help: 'Time between updates of the progress line', set: into('etaIntervalNs', interval(250)) },
  'eta-newline': { value: 'TIME', help: 'Begin a new progress line this often', set: into('etaNewlineNs', converted(time('s'), (ns) => ns || null)) },
  'bandwidth-log': { letter: 'b', help: 'Log the bandwidth of all jobs together', set: sets({ bandwidthLog: true }) },
  'idle-prof': { value: 'WHAT', help: 'Report idle CPU time: system, percpu or calibrate', set: into('idleProf', word(['system', 'percpu', 'calibrate'])) },
  'section': { letter: 'x', value: 'NAME', help: 'Run only this job; may be repeated', set: (flags, name) => void flags.sections.push(name) },
  'readonly': { letter: 'r', help: 'Refuse any job that writes or trims', set: sets({ readonly: true }) },
  'warnings-fatal': { letter: 'w', help: 'Stop where options would draw a warning from fio', set: sets({ warningsFatal: true }) },
  'aux-path': { value: 'FOLDER', help: 'Where the state and dumps of verify go', set: into('auxPath', text) },
  'max-jobs': { letter: 'j', value: 'N', help: "Sizes fio's table of jobs; no effect here", set: into('maxJobs', number) },
  'alloc-size': { value: 'KIB', help: "Sizes fio's shared memory; no effect here", set: (_, value, reading) => void number.read(value, reading) },
  'parse-only': { letter: 'P', help: 'Check the options and run nothing', set: sets({ parseOnly: true }) },
  'showcmd': { letter: 's', help: 'Print each job file as a command line', set: sets({ question: { about: 'showcmd' } }) },
  'cmdhelp': { letter: 'c', value: '[OPTION]', help: 'Describe an option, or list them all', set: asks('cmdhelp') },
  'enghelp': { value: '[ENGINE[,OPTION]]', help: "List the engines, or describe one's options", set: asks('enghelp') },
  'version': { letter: 'v', help: 'Print the version', set: sets({ question: { about: 'version' } }) },
  'help': { letter: 'h', help: 'Print this page', set: sets({ question: { about: 'help' } }) },
};

/** fio's flags that we refuse, under the reason. */
export const REFUSED_FLAGS: Readonly<Record<string, string>> = {
  "fio's client and server are out of scope (iodyno run --via runs on several hosts)":
    'server daemonize client remote-config',
  'triggers are out of scope': 'trigger trigger-file trigger-timeout trigger-remote',
  "it shows or tests fio's own insides": 'debug cpuclock-test crctest',
  'compressed logs are out of scope': 'inflate-log',
  'merging block traces is out of scope': 'merge-blktrace-only',
};
