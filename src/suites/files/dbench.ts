// Dbench: each client repeats a file server's load in its own directory.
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
import { type LoadFile, formatLine, readLoadFile } from './load-file.js';
import type { Load } from './load.js';
import { flushScores, megabytesPerSecond, toAppRun, reimplementationNote } from './scores.js';
import { type FileOpRequest, FileOpRunner, requireFileOps } from './runner.js';
import { MAX_THREADS } from './script.js';

const MIN_DURATION_NS = 10e6;
const WARMUP_SHARE = 0.2;
const CACHED =
  'As in the original, Dbench reads and writes through the page cache: only its flushes wait for the device.';
const GENERATED = "Dbench's load was generated, with the mix of requests of the original's client.txt.";

/** Errors of a request that is inconsistent with the requests before it. */
const LOAD_ERRNOS = new Set(['ENOENT', 'ENOTDIR', 'EEXIST', 'EISDIR', 'ENOTEMPTY', 'EBADF', 'EBUSY', 'EINVAL']);

const readParameters = record({
  clients: optional(integer(1, MAX_THREADS), 1),
  duration: optional(duration(MIN_DURATION_NS, 'of 10ms or more'), 600e9),
});

interface DbenchSettings {
  clients: number;
  durationNs: number;
  warmupNs: number;
  scale: number;
  loadfile: string | null;
  load: Load | LoadFile;
}

// The tests of one suite share a load, which is slow to read.
const loads = new WeakMap<AppRequest['options'], Promise<Load>>();

function computeNeeds({ clients, load }: DbenchSettings): ResourceNeeds {
  return {
    diskBytes: clients * load.diskBytes,
    inodes: clients * load.inodes,
    memoryBytes: clients * (load.bufferBytes + load.script.paths.length),
    openFiles: clients * load.openFiles,
  };
}

function toRequest({ clients, durationNs, warmupNs, load, loadfile }: DbenchSettings): FileOpRequest {
  const totalNs = warmupNs + durationNs;
  return {
    script: load.script,
    threads: clients,
    loops: null,
    warmupNs,
    durationNs,
    progress: ({ elapsedNs }) => ({
      phase: elapsedNs < warmupNs ? 'warmup' : 'measure',
      fraction: elapsedNs / totalNs,
      remainingNs: Math.max(totalNs - elapsedNs, 0),
    }),
    explainStep({ failure, step }) {
      const errno = errnoName(failure.errno);
      if (!('lines' in load) || !LOAD_ERRNOS.has(errno ?? '')) return null;
      return new IodynoError(
        'INVALID_OPTION',
        `${formatLine(loadfile!, load.lines[step]!)} should succeed, but ${failure.call} failed with ${errno}`,
        'A load must create the files that it uses, keep them under \\clients\\client1, and be repeatable',
      );
    },
  };
}

export const driver: AppDriver<DbenchSettings> = {
  async read({ parameters, key, options, scale }) {
    const { clients, duration: fullNs } = readParameters(parameters, key);
    const loadfile = options.loadfile === undefined ? null : String(options.loadfile);
    if (!loads.has(options)) loads.set(options, loadfile === null ? generateLoad() : readLoadFile(loadfile));
    const durationNs = scaled(fullNs, scale, MIN_DURATION_NS);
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
    spaceBytes: computeNeeds(settings).diskBytes,
  }),
  check: (settings, directory) => requireFileOps('Dbench', directory, settings.scale, () => computeNeeds(settings)),
  async open(settings, context) {
    const notes = [reimplementationNote('Dbench'), CACHED, ...(settings.loadfile === null ? [GENERATED] : [])];
    const runner = await FileOpRunner.open(context);
    return () =>
      runner.isolate(async () => {
        const report = await runner.execute(toRequest(settings));
        const score = [APP_METRICS.dbench.bandwidth, megabytesPerSecond(report)] as const;
        return toAppRun([report], [score, ...flushScores(report)], notes);
      });
  },
};
