// Compile Bench's initial create: source trees are written one after another, and nothing is flushed meanwhile.
import { mapYielding } from '../../util/event-loop.js';
import { sum } from '../../util/lists.js';
import { plural } from '../../util/format.js';
import { APP_METRICS, compilebenchTest } from '../../analysis/scorecard/app-tests.js';
import { mean } from '../../analysis/statistics.js';
import type { PlayReport } from '../../backend/fileop-operations.js';
import type { ResourceNeeds } from '../../target/resources.js';
import { integer, optional, record } from '../../input/readers.js';
import type { AppDriver, AppRun } from '../app.js';
import { scaledTestName, scaled } from '../driver-kit.js';
import { megabytesPerSecond, outcomeOf, reimplemented } from './outcome.js';
import { FLUSH_ALL, Playground, requirePlayground } from './playground.js';
import { CREATE, LOOP, type Script, ScriptWriter, TRUNCATE } from './script.js';
import { sourceTree, TREE } from './source-tree.js';
import { spaceFor } from './space.js';

const WRITE_BYTES = 256 * 1024;
const UNFLUSHED =
  "As in the original, Compile Bench's bandwidth times no flush, so it is mostly that of the page cache. " +
  'bandwidth.flushed counts the time until all is on the device.';

const readParameters = record({ trees: optional(integer(1, 10_000), 10) });

interface Extent {
  trees: number;
  /** In each. */
  files: number;
}

interface Settings extends Extent {
  fullTrees: number;
  scale: number;
}

/** Fewer trees, and below one, a part of one. */
const extentAt = (fullTrees: number, scale: number): Extent => ({
  trees: scaled(fullTrees, scale),
  files: scaled(TREE.files, Math.min(fullTrees * scale, 1)),
});

const bytesOf = ({ trees, files }: Extent): number => Math.round((trees * files * TREE.bytes) / TREE.files);

function needsOf(extent: Extent): ResourceNeeds {
  const inodes = Math.ceil(extent.trees * extent.files * (1 + TREE.folders / TREE.files));
  return { diskBytes: spaceFor(bytesOf(extent), inodes), inodes };
}

async function treeScript(files: number): Promise<Script> {
  const writer = new ScriptWriter();
  const top = `tree${LOOP}`;
  writer.onPath('mkdir', top);
  await mapYielding(await sourceTree(files), ({ path, fileSizes }) => {
    writer.onPath('mkdir', top + path);
    for (const [number, bytes] of fileSizes.entries()) {
      writer.open(0, `${top}${path}/source${number}.c`, CREATE | TRUNCATE);
      writer.append(0, bytes, WRITE_BYTES);
      writer.onFile('close', 0);
    }
  });
  return writer.finish('a'.charCodeAt(0));
}

async function createTrees(ground: Playground, script: Script, trees: number): Promise<AppRun> {
  const reports: PlayReport[] = [];
  for (let tree = 0; tree < trees; tree++) {
    const report = await ground.play({
      script,
      firstLoop: tree,
      progress: ({ operations }) => ({ phase: 'measure', fraction: (tree + operations / script.operations) / trees }),
    });
    reports.push(report);
  }
  const unflushed = mean(reports.map(megabytesPerSecond));
  reports.push(await ground.play({ script: FLUSH_ALL, progress: () => ({ phase: 'measure', fraction: 1 }) }));
  const players = reports.flatMap((report) => report.players);
  const flushed = (sum(players.map(({ bytes }) => bytes)) * 1e3) / sum(players.map(({ countedNs }) => countedNs));
  const names = APP_METRICS.compilebench;
  const scores = [
    [names.bandwidth, unflushed],
    [names.flushed, flushed],
  ] as const;
  return outcomeOf(reports, scores, [reimplemented('Compile Bench'), UNFLUSHED]);
}

export const driver: AppDriver<Settings> = {
  read(request) {
    const { trees } = readParameters(request.parameters, request.key);
    return { ...extentAt(trees, request.scale), fullTrees: trees, scale: request.scale };
  },
  identify({ trees, files, fullTrees }) {
    if (files < TREE.files) return scaledTestName(compilebenchTest(), { trees, files }, plural(files, 'file'));
    return scaledTestName(compilebenchTest(), { trees }, trees !== fullTrees && plural(trees, 'tree'));
  },
  estimate: (extent) => ({ durationNs: null, bytesToWrite: bytesOf(extent), spaceBytes: needsOf(extent).diskBytes }),
  check: ({ fullTrees, scale }, folder) =>
    requirePlayground('Compile Bench', folder, scale, (other) => needsOf(extentAt(fullTrees, other))),
  async open(settings, context) {
    const script = await treeScript(settings.files);
    const ground = await Playground.open(context);
    return () => ground.run(() => createTrees(ground, script, settings.trees));
  },
};
