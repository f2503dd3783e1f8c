// FS-Mark: each thread writes and flushes one file after another, all in one directory.
import { plural } from '../../util/format.js';
import { APP_METRICS, fsMarkTest } from '../../analysis/scorecard/app-tests.js';
import type { ResourceNeeds } from '../../target/resources.js';
import { integer, optional, record } from '../../input/readers.js';
import { size } from '../../input/units.js';
import type { AppDriver } from '../app.js';
import { MiB, scaledTestName, scaled } from '../driver-kit.js';
import { flushScores, toAppRun, perSecond, reimplementationNote } from './scores.js';
import { FileOpRunner, requireFileOps } from './runner.js';
import {
  buildScript,
  CREATE,
  estimateSpace,
  LOOP,
  MAX_LOOPS,
  MAX_THREADS,
  MAY_FAIL,
  THREAD,
  TRUNCATE,
} from './script.js';

const WRITE_BYTES = 16 * 1024;
const NAME = `${THREAD}-${LOOP}`.padEnd(40, '-');

const readParameters = record({
  // A hundredth of the limit, to leave room for any scale.
  files: optional(integer(1, MAX_LOOPS / 100), 1000),
  fileSize: optional(size(0, 2 ** 40), MiB),
  threads: optional(integer(1, MAX_THREADS), 1),
});

interface FsMarkSettings {
  full: ReturnType<typeof readParameters>;
  /** For each thread. */
  files: number;
  scale: number;
}

function computeNeeds({ files, fileSize, threads }: FsMarkSettings['full'], scale: number): ResourceNeeds {
  const inodes = scaled(files, scale) * threads;
  return { diskBytes: estimateSpace(inodes * fileSize, inodes), inodes, openFiles: 2 * threads };
}

export const driver: AppDriver<FsMarkSettings> = {
  read(request) {
    const full = readParameters(request.parameters, request.key);
    return { full, files: scaled(full.files, request.scale), scale: request.scale };
  },
  identify: ({ full, files }) =>
    scaledTestName(fsMarkTest(full), { files }, files !== full.files && plural(files, 'file')),
  estimate: ({ full, files, scale }) => ({
    durationNs: null,
    bytesToWrite: files * full.threads * full.fileSize,
    spaceBytes: computeNeeds(full, scale).diskBytes,
  }),
  check: ({ full, scale }, directory) =>
    requireFileOps('FS-Mark', directory, scale, (other) => computeNeeds(full, other)),
  async open({ full: { fileSize, threads }, files }, context) {
    const runner = await FileOpRunner.open(context);
    const script = buildScript((writer) => {
      // The original calls mkdir before every file, which takes the parent directory's lock.
      writer.onPath('mkdir', 'files', MAY_FAIL);
      writer.open(0, `files/${NAME}`, CREATE | TRUNCATE);
      writer.append(0, fileSize, WRITE_BYTES);
      writer.onFile('fsync', 0);
      writer.onFile('close', 0);
    });
    const totalOperations = script.operations * files * threads;
    return () =>
      runner.isolate(async () => {
        const report = await runner.execute({
          script,
          threads,
          loops: files,
          progress: ({ operations }) => ({ phase: 'measure', fraction: operations / totalOperations }),
        });
        const score = [APP_METRICS['fs-mark'].files, perSecond(report, () => files)] as const;
        return toAppRun([report], [score, ...flushScores(report)], [reimplementationNote('FS-Mark')]);
      });
  },
};
