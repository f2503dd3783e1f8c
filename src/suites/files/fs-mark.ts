// FS-Mark: each thread writes and flushes one file after another, all in one folder.
import { plural } from '../../util/format.js';
import { APP_METRICS, fsMarkTest } from '../../analysis/scorecard/app-tests.js';
import type { ResourceNeeds } from '../../target/resources.js';
import { integer, optional, record } from '../../input/readers.js';
import { size } from '../../input/units.js';
import type { AppDriver } from '../app.js';
import { MiB, scaledTestName, scaled } from '../driver-kit.js';
import { flushScores, outcomeOf, perSecond, reimplemented } from './outcome.js';
import { Playground, requirePlayground } from './playground.js';
import { CREATE, LOOP, MAY_MISS, MOST_LOOPS, MOST_PLAYERS, PLAYER, scriptOf, TRUNCATE } from './script.js';
import { spaceFor } from './space.js';

const WRITE_BYTES = 16 * 1024;
const NAME = `${PLAYER}-${LOOP}`.padEnd(40, '-');

const readParameters = record({
  // A hundredth, which leaves room for any scale.
  files: optional(integer(1, MOST_LOOPS / 100), 1000),
  fileSize: optional(size(0, 2 ** 40), MiB),
  threads: optional(integer(1, MOST_PLAYERS), 1),
});

interface Settings {
  full: ReturnType<typeof readParameters>;
  /** For each thread. */
  files: number;
  scale: number;
}

function needsOf({ files, fileSize, threads }: Settings['full'], scale: number): ResourceNeeds {
  const inodes = scaled(files, scale) * threads;
  return { diskBytes: spaceFor(inodes * fileSize, inodes), inodes, openFiles: 2 * threads };
}

export const driver: AppDriver<Settings> = {
  read(request) {
    const full = readParameters(request.parameters, request.key);
    return { full, files: scaled(full.files, request.scale), scale: request.scale };
  },
  identify: ({ full, files }) =>
    scaledTestName(fsMarkTest(full), { files }, files !== full.files && plural(files, 'file')),
  estimate: ({ full, files, scale }) => ({
    durationNs: null,
    bytesToWrite: files * full.threads * full.fileSize,
    spaceBytes: needsOf(full, scale).diskBytes,
  }),
  check: ({ full, scale }, folder) => requirePlayground('FS-Mark', folder, scale, (other) => needsOf(full, other)),
  async open({ full: { fileSize, threads }, files }, context) {
    const ground = await Playground.open(context);
    const script = scriptOf((writer) => {
      // The original tries this before every file, which takes the lock of the folder above.
      writer.onPath('mkdir', 'files', MAY_MISS);
      writer.open(0, `files/${NAME}`, CREATE | TRUNCATE);
      writer.append(0, fileSize, WRITE_BYTES);
      writer.onFile('fsync', 0);
      writer.onFile('close', 0);
    });
    const inAll = script.operations * files * threads;
    return () =>
      ground.run(async () => {
        const report = await ground.play({
          script,
          players: threads,
          loops: files,
          progress: ({ operations }) => ({ phase: 'measure', fraction: operations / inAll }),
        });
        const score = [APP_METRICS['fs-mark'].files, perSecond(report, () => files)] as const;
        return outcomeOf([report], [score, ...flushScores(report)], [reimplemented('FS-Mark')]);
      });
  },
};
