// IOzone's write test with -e: one new file, written in records through the page cache and flushed once.
import { size as sizeInWords } from '../../util/format.js';
import { APP_METRICS, iozoneTest } from '../../analysis/scorecard/app-tests.js';
import type { ResourceNeeds } from '../../target/resources.js';
import { invalid, optional, record } from '../../input/readers.js';
import { size } from '../../input/units.js';
import type { AppDriver } from '../app.js';
import { MiB, scaledTestName, scaled } from '../driver-kit.js';
import { megabytesPerSecond, outcomeOf, reimplemented } from './outcome.js';
import { Playground, requirePlayground } from './playground.js';
import { CREATE, ScriptWriter, TRUNCATE } from './script.js';
import { spaceFor } from './space.js';

/** Not zero, which some filesystems and devices do not store at all. */
const FILLER = 0xa5;

const readParameters = record({
  recordSize: optional(size(1, 256 * MiB), 4096),
  fileSize: optional(size(1, 2 ** 46), 8192 * MiB),
});

interface Settings {
  full: ReturnType<typeof readParameters>;
  fileSize: number;
  scale: number;
}

const fileSizeAt = ({ recordSize, fileSize }: Settings['full'], scale: number): number =>
  scaled(fileSize / recordSize, scale) * recordSize;

function needsOf(full: Settings['full'], scale: number): ResourceNeeds {
  return { diskBytes: spaceFor(fileSizeAt(full, scale), 1), inodes: 1, memoryBytes: 2 * full.recordSize };
}

export const driver: AppDriver<Settings> = {
  read({ parameters, key, scale }) {
    const full = readParameters(parameters, key);
    if (full.fileSize % full.recordSize !== 0) {
      const remedy = `Give a multiple of recordSize, which is ${sizeInWords(full.recordSize)}`;
      throw invalid(`${key}.fileSize`, parameters.fileSize ?? full.fileSize, remedy);
    }
    return { full, fileSize: fileSizeAt(full, scale), scale };
  },
  identify: ({ full, fileSize }) =>
    scaledTestName(iozoneTest(full), { fileSize }, fileSize !== full.fileSize && sizeInWords(fileSize)),
  estimate: ({ full, fileSize, scale }) => ({
    durationNs: null,
    bytesToWrite: fileSize,
    spaceBytes: needsOf(full, scale).diskBytes,
  }),
  check: ({ full, scale }, folder) => requirePlayground('IOzone', folder, scale, (other) => needsOf(full, other)),
  async open({ full, fileSize }, context) {
    const ground = await Playground.open(context);
    const writer = new ScriptWriter();
    writer.open(0, 'records', CREATE | TRUNCATE);
    writer.beginLoop();
    writer.append(0, fileSize, full.recordSize);
    writer.onFile('fsync', 0);
    const script = writer.finish(FILLER);
    return () =>
      ground.run(async () => {
        const report = await ground.play({
          script,
          progress: ({ bytes }) => ({ phase: 'measure', fraction: bytes / fileSize }),
        });
        const score = [APP_METRICS.iozone.bandwidth, megabytesPerSecond(report)] as const;
        return outcomeOf([report], [score], [reimplemented('IOzone')]);
      });
  },
};
