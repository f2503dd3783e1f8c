// IOzone's write test with -e: one new file, written in records through the page cache and flushed once.
import { size as formatSize } from '../../util/format.js';
import { APP_METRICS, iozoneTest } from '../../analysis/scorecard/app-tests.js';
import type { ResourceNeeds } from '../../target/resources.js';
import { invalid, optional, record } from '../../input/readers.js';
import { size } from '../../input/units.js';
import type { AppDriver } from '../app.js';
import { MiB, scaledTestName, scaled } from '../driver-kit.js';
import { megabytesPerSecond, toAppRun, reimplementationNote } from './scores.js';
import { FileOpRunner, requireFileOps } from './runner.js';
import { CREATE, estimateSpace, ScriptWriter, TRUNCATE } from './script.js';

/** Not zero, which some filesystems and devices do not store at all. */
const FILL_BYTE = 0xa5;

const readParameters = record({
  recordSize: optional(size(1, 256 * MiB), 4096),
  fileSize: optional(size(1, 2 ** 46), 8192 * MiB),
});

interface IozoneSettings {
  full: ReturnType<typeof readParameters>;
  fileSize: number;
  scale: number;
}

const scaleFileSize = ({ recordSize, fileSize }: IozoneSettings['full'], scale: number): number =>
  scaled(fileSize / recordSize, scale) * recordSize;

function computeNeeds(full: IozoneSettings['full'], scale: number): ResourceNeeds {
  return { diskBytes: estimateSpace(scaleFileSize(full, scale), 1), inodes: 1, memoryBytes: 2 * full.recordSize };
}

export const driver: AppDriver<IozoneSettings> = {
  read({ parameters, key, scale }) {
    const full = readParameters(parameters, key);
    if (full.fileSize % full.recordSize !== 0) {
      const remedy = `Give a multiple of recordSize, which is ${formatSize(full.recordSize)}`;
      throw invalid(`${key}.fileSize`, parameters.fileSize ?? full.fileSize, remedy);
    }
    return { full, fileSize: scaleFileSize(full, scale), scale };
  },
  identify: ({ full, fileSize }) =>
    scaledTestName(iozoneTest(full), { fileSize }, fileSize !== full.fileSize && formatSize(fileSize)),
  estimate: ({ full, fileSize, scale }) => ({
    durationNs: null,
    bytesToWrite: fileSize,
    spaceBytes: computeNeeds(full, scale).diskBytes,
  }),
  check: ({ full, scale }, directory) =>
    requireFileOps('IOzone', directory, scale, (other) => computeNeeds(full, other)),
  async open({ full, fileSize }, context) {
    const runner = await FileOpRunner.open(context);
    const writer = new ScriptWriter();
    writer.open(0, 'records', CREATE | TRUNCATE);
    writer.beginLoop();
    writer.append(0, fileSize, full.recordSize);
    writer.onFile('fsync', 0);
    const script = writer.finish(FILL_BYTE);
    return () =>
      runner.isolate(async () => {
        const report = await runner.execute({
          script,
          progress: ({ bytes }) => ({ phase: 'measure', fraction: bytes / fileSize }),
        });
        const score = [APP_METRICS.iozone.bandwidth, megabytesPerSecond(report)] as const;
        return toAppRun([report], [score], [reimplementationNote('IOzone')]);
      });
  },
};
