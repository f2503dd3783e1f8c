// A tree with the published shape of Compile Bench's kernel: its counts, depths and sizes, under names of our own.
import { mapYielding } from '../../util/event-loop.js';
import { sum } from '../../util/lists.js';
import { Dice } from './dice.js';

export const TREE = { files: 21_280, bytes: 233_176_153, folders: 1263 } as const;

const FOLDERS_BY_DEPTH = [17, 312, 653, 230, 50, 1];

/** Points of the curve from a folder's rank to its files. The median, the p90 and the most are the published ones. */
const FILES_BY_RANK = [
  [0, 1],
  [0.25, 3],
  [0.5, 8],
  [0.75, 17],
  [0.9, 40],
  [0.99, 100],
  [0.997, 200],
  [1, 745],
] as const;

const SIZE_CLASSES = [
  { least: 1, most: 255, files: 1511, mean: 125 },
  { least: 256, most: 1023, files: 2962, mean: 612 },
  { least: 1024, most: 4095, files: 6213, mean: 2363 },
  { least: 4096, most: 16_383, files: 6925, mean: 8549 },
  { least: 16_384, most: 65_535, files: 3161, mean: 30_298 },
  { least: 65_536, most: 262_143, files: 479, mean: 100_982 },
  { least: 262_144, most: 873_603, files: 29, mean: 453_486 },
];

export interface SourceFolder {
  path: string;
  fileSizes: number[];
}

/** Makes sorted `values` add up to `total`. Only those between the median and the p90 move, so that both hold. */
function settle(values: number[], total: number): number[] {
  const [from, to] = [Math.ceil(values.length * 0.55), Math.floor(values.length * 0.88)];
  let missing = total - sum(values);
  for (let at = from; at < to; at++) {
    const share = Math.trunc(missing / (to - at));
    values[at]! += share;
    missing -= share;
  }
  return values;
}

/** Within a class, sizes follow the power of their rank that gives the class its mean. */
function fileSizes(): number[] {
  const classes = SIZE_CLASSES.map(({ least, most, files, mean }) => {
    const power = (most - least) / (mean - least) - 1;
    const sizes = Array.from(
      { length: files },
      (_, i) => least + Math.round((most - least) * (i / (files - 1)) ** power),
    );
    return settle(sizes, files * mean);
  });
  // The means are rounded, which leaves a few bytes over for the largest files.
  const largest = classes.pop()!;
  const others = classes.flat();
  return others.concat(settle(largest, TREE.bytes - sum(others)));
}

function filesPerFolder(): number[] {
  const counts = Array.from({ length: TREE.folders }, (_, i) => {
    const rank = i / (TREE.folders - 1);
    const next = FILES_BY_RANK.findIndex(([point]) => point >= rank) || 1;
    const [[from, low], [to, high]] = [FILES_BY_RANK[next - 1]!, FILES_BY_RANK[next]!];
    return Math.round(low * (high / low) ** ((rank - from) / (to - from)));
  });
  return settle(counts, TREE.files);
}

/** Depth first, so that a folder comes after the one that holds it. */
function folderPaths(dice: Dice): string[] {
  let parents = [''];
  const levels = FOLDERS_BY_DEPTH.map(
    (folders) => (parents = Array.from({ length: folders }, (_, i) => `${dice.pick(parents)}/part${i}`)),
  );
  return levels.flat().toSorted();
}

/** The folders in the order in which they are made, up to the one that holds the last of `files` files. */
export async function sourceTree(files: number): Promise<SourceFolder[]> {
  const dice = new Dice();
  const [paths, counts, sizes] = [folderPaths(dice), filesPerFolder(), fileSizes()];
  let left = files;
  const folders = await mapYielding(paths, (path) => {
    const length = Math.min(dice.draw(counts), left);
    left -= length;
    return { path, fileSizes: Array.from({ length }, () => dice.draw(sizes)) };
  });
  return folders.filter((folder) => folder.fileSizes.length > 0);
}
