// Dbench: each client plays a file server's load over and over, in a folder of its own.
import { basename } from 'node:path';
import { IodynoError } from '../../model/errors.js';
import { time } from '../../util/format.js';
import { APP_METRICS, dbenchTest } from '../../analysis/scorecard/app-tests.js';
import { errnoName } from '../../backend/client.js';
import type { ResourceNeeds } from '../../target/resources.js';
import { integer, optional, record } from '../../input/readers.js';
import { duration } from '../../input/units.js';
import type { AppDriver, AppRequest } from '../app.js';
import { scaledTestName, scaled } from '../driver-kit.js';
import { generateLoad } from './generated-load.js';
import { type LoadFile, placeIn, readLoadFile } from './load-file.js';
import type { Load } from './load.js';
import { flushScores, megabytesPerSecond, outcomeOf, reimplemented } from './outcome.js';
import { type Play, Playground, requirePlayground } from './playground.js';
import { MOST_PLAYERS } from './script.js';

const LEAST_DURATION_NS = 10e6;
const WARMUP_SHARE = 0.2;
const CACHED =
  'As in the original, Dbench reads and writes through the page cache: only its flushes wait for the device.';
const GENERATED = "Dbench's load was generated, with the mix of requests of the original's client.txt.";

/** What a request gets when it does not fit the ones before it. */
const OF_THE_LOAD = new Set(['ENOENT', 'ENOTDIR', 'EEXIST', 'EISDIR', 'ENOTEMPTY', 'EBADF', 'EBUSY', 'EINVAL']);

const readParameters = record({
  clients: optional(integer(1, MOST_PLAYERS), 1),
  duration: optional(duration(LEAST_DURATION_NS, 'of 10ms or more'), 600e9),
});

interface Settings {
  clients: number;
  durationNs: number;
  warmupNs: number;
  scale: number;
  loadfile: string | null;
  load: Load | LoadFile;
}

// The tests of one suite share a load, since it takes a while to read.
const loads = new WeakMap<AppRequest['options'], Promise<Load>>();

function needsOf({ clients, load }: Settings): ResourceNeeds {
  return {
    diskBytes: clients * load.diskBytes,
    inodes: clients * load.inodes,
    memoryBytes: clients * (load.bufferBytes + load.script.paths.length),
    openFiles: clients * load.openFiles,
  };
}

function playOf({ clients, durationNs, warmupNs, load, loadfile }: Settings): Play {
  const wholeNs = warmupNs + durationNs;
  return {
    script: load.script,
    players: clients,
    loops: null,
    warmupNs,
    durationNs,
    progress: ({ elapsedNs }) => ({
      phase: elapsedNs < warmupNs ? 'warmup' : 'measure',
      fraction: elapsedNs / wholeNs,
      remainingNs: Math.max(wholeNs - elapsedNs, 0),
    }),
    blame({ failure, step }) {
      const errno = errnoName(failure.errno);
      if (!('lines' in load) || !OF_THE_LOAD.has(errno ?? '')) return null;
      return new IodynoError(
        'INVALID_OPTION',
        `${placeIn(loadfile!, load.lines[step]!)} should succeed, but ${failure.call} failed with ${errno}`,
        'A load has to make what it uses, keep it under \\clients\\client1, and bear being played again',
      );
    },
  };
}

export const driver: AppDriver<Settings> = {
  async read({ parameters, key, options, scale }) {
    const { clients, duration: fullNs } = readParameters(parameters, key);
    const loadfile = options.loadfile === undefined ? null : String(options.loadfile);
    if (!loads.has(options)) loads.set(options, loadfile === null ? generateLoad() : readLoadFile(loadfile));
    const durationNs = scaled(fullNs, scale, LEAST_DURATION_NS);
    const warmupNs = Math.round(durationNs * WARMUP_SHARE);
    return { clients, durationNs, warmupNs, scale, loadfile, load: await loads.get(options)! };
  },
  identify({ clients, durationNs, scale, loadfile }) {
    const ran = { duration: `${durationNs / 1e9}s`, ...(loadfile !== null && { loadfile: basename(loadfile) }) };
    return scaledTestName(dbenchTest({ clients }), ran, scale !== 1 && time(durationNs));
  },
  estimate: (settings) => ({
    durationNs: settings.warmupNs + settings.durationNs,
    bytesToWrite: null,
    spaceBytes: needsOf(settings).diskBytes,
  }),
  check: (settings, folder) => requirePlayground('Dbench', folder, settings.scale, () => needsOf(settings)),
  async open(settings, context) {
    const notes = [reimplemented('Dbench'), CACHED, ...(settings.loadfile === null ? [GENERATED] : [])];
    const ground = await Playground.open(context);
    return () =>
      ground.run(async () => {
        const report = await ground.play(playOf(settings));
        const score = [APP_METRICS.dbench.bandwidth, megabytesPerSecond(report)] as const;
        return outcomeOf([report], [score, ...flushScores(report)], notes);
      });
  },
};
