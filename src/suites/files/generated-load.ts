// An office worker's day on a file server, with the mix of requests that Dbench's own load file has.
import { mapYielding } from '../../util/event-loop.js';
import { deckOf, Dice } from './dice.js';
import { type Load, LoadWriter } from './load.js';
import { CREATE, FOLDER, PLAYER } from './script.js';

const KiB = 1024;
const PAGE = 4 * KiB;
const SLOT = 0;

// Counts are for one loop of 100,000 requests.
const EPISODES = {
  /** Opens a standing file and reads in it. */
  consult: 9210,
  /** Three ways to use a new file, which is then removed: leave it empty, write it, or write and flush it. */
  reserve: 1870,
  draft: 1015,
  save: 605,
  openMissing: 4590,
  stat: 10_350,
  statMissing: 5320,
  find: 2930,
  findMissing: 3130,
  statfs: 2870,
} as const;

/** A size, and how far it strays to either side. */
type Spread = readonly [mean: number, stray: number];

const READS: readonly (readonly [number, Spread])[] = [
  [3604, [1171, 1100]],
  [18_157, [PAGE, 0]],
  [1707, [11_390, 7000]],
  [3632, [60 * KiB, 0]],
];

const MIDDLING_WRITE: Spread = [20_538, 8000];

/** Besides these, a written file starts with one byte that sets its size, and a saved one has three writes more. */
const DRAFT_WRITES: readonly (readonly [number, Spread])[] = [
  [707, [1278, 1200]],
  [1567, [PAGE, 0]],
  [83, MIDDLING_WRITE],
  [2828, [65_492, 44]],
];

const DRAFT_BYTES = 76 * KiB;

const HOME = `clients/client${PLAYER}`;
const FOLDERS = ['accounts', 'archive', 'drawings', 'letters', 'mail', 'plans', 'reports', 'sheets', 'slides'].map(
  (name) => `${HOME}/office/${name}`,
);
const STANDING = FOLDERS.flatMap((folder, i) =>
  Array.from({ length: 9 }, (_, j) => ({ path: `${folder}/paper${j}.doc`, bytes: (1 + ((i + j) % 7)) * 64 * KiB })),
);
const inEachFolder = (name: string): string[] => FOLDERS.map((folder) => `${folder}/${name}`);
const NEW = inEachFolder('new.tmp');
const MISSING = ['absent.ini', 'unknown.dll', 'lost.doc'].flatMap(inEachFolder);
const [MATCHING, UNMATCHED] = [inEachFolder('*.doc'), inEachFolder('*.bak')];

/** Deals `total` out over `turns` calls, as evenly as whole numbers allow. */
function dealer(total: number, turns: number): () => number {
  let turn = 0;
  return () => Math.floor((total * ++turn) / turns) - Math.floor((total * (turn - 1)) / turns);
}

class Worker implements Record<keyof typeof EPISODES, () => void> {
  readonly #load: LoadWriter;
  readonly #dice: Dice;
  readonly #reads = deckOf(READS);
  readonly #writes = deckOf(DRAFT_WRITES);
  readonly #due = {
    reads: dealer(this.#reads.length, EPISODES.consult),
    fstats: dealer(2750, EPISODES.consult),
    locks: dealer(60, EPISODES.consult),
    writes: dealer(this.#writes.length, EPISODES.draft),
    touches: dealer(1410, EPISODES.draft + EPISODES.save),
    renames: dealer(730, EPISODES.draft + EPISODES.save),
  };

  constructor(load: LoadWriter, dice: Dice) {
    this.#load = load;
    this.#dice = dice;
  }

  consult(): void {
    const load = this.#load;
    const { path, bytes } = this.#dice.pick(STANDING);
    load.open(SLOT, path, 0, true);
    if (this.#due.fstats()) load.steps.onFile('fstat', SLOT);
    const locks = this.#due.locks();
    if (locks) load.steps.onRange('lock', SLOT, 0, 1);
    for (let left = this.#due.reads(); left > 0; left--) this.#within(bytes, 'read', this.#dice.draw(this.#reads));
    if (locks) load.steps.onRange('unlock', SLOT, 0, 1);
    load.steps.onFile('close', SLOT);
  }

  reserve(): void {
    const path = this.#create();
    this.#load.steps.onFile('close', SLOT);
    this.#load.unlink(path, true);
  }

  draft(): void {
    const path = this.#create();
    this.#load.transfer('write', SLOT, DRAFT_BYTES - 1, 1);
    for (let left = this.#due.writes(); left > 0; left--) {
      this.#within(DRAFT_BYTES, 'write', this.#dice.draw(this.#writes));
    }
    this.#putAway(path);
  }

  /** The first flush has to allocate blocks. The second is of one page, written over. */
  save(): void {
    const load = this.#load;
    const path = this.#create();
    const [first, second] = [this.#sizeOf(MIDDLING_WRITE), this.#sizeOf(MIDDLING_WRITE)];
    load.transfer('write', SLOT, first + second - 1, 1);
    load.transfer('write', SLOT, 0, first);
    load.transfer('write', SLOT, first, second);
    load.steps.onFile('fsync', SLOT);
    load.transfer('write', SLOT, 0, PAGE);
    load.steps.onFile('fsync', SLOT);
    this.#putAway(path);
  }

  openMissing(): void {
    this.#load.open(SLOT, this.#dice.pick(MISSING), 0, false);
  }

  stat(): void {
    this.#load.steps.onPath('stat', this.#dice.pick(STANDING).path);
  }

  statMissing(): void {
    this.#load.steps.onPath('stat', this.#dice.pick(MISSING));
  }

  find(): void {
    this.#load.find(this.#dice.pick(MATCHING));
  }

  findMissing(): void {
    this.#load.find(this.#dice.pick(UNMATCHED));
  }

  statfs(): void {
    this.#load.steps.onFilesystem('statfs');
  }

  #sizeOf([mean, stray]: Spread): number {
    return mean - stray + this.#dice.below(2 * stray + 1);
  }

  #within(fileBytes: number, kind: 'read' | 'write', spread: Spread): void {
    const size = this.#sizeOf(spread);
    this.#load.transfer(kind, SLOT, this.#dice.below(Math.floor((fileBytes - size) / PAGE) + 1) * PAGE, size);
  }

  #create(): string {
    const path = this.#dice.pick(NEW);
    this.#load.open(SLOT, path, CREATE, true);
    return path;
  }

  #putAway(path: string): void {
    const load = this.#load;
    if (this.#due.touches()) load.steps.onFile('touch', SLOT);
    load.steps.onFile('close', SLOT);
    const last = this.#due.renames() ? path.replace(/tmp$/, 'old') : path;
    if (last !== path) load.rename(path, last, true);
    load.unlink(last, true);
  }
}

function furnish(load: LoadWriter): void {
  load.mkdir('clients');
  for (const folder of [HOME, `${HOME}/office`, ...FOLDERS]) load.open(SLOT, folder, FOLDER | CREATE, true);
  for (const { path, bytes } of STANDING) {
    load.open(SLOT, path, CREATE, true);
    for (let offset = 0; offset < bytes; offset += 64 * KiB) load.transfer('write', SLOT, offset, 64 * KiB);
  }
  load.steps.onFile('close', SLOT);
}

export async function generateLoad(): Promise<Load> {
  const [load, dice] = [new LoadWriter(), new Dice()];
  furnish(load);
  load.steps.beginLoop();
  const worker = new Worker(load, dice);
  const episodes = deckOf(Object.entries(EPISODES).map(([name, count]) => [count, name as keyof typeof EPISODES]));
  await mapYielding([...episodes], () => worker[dice.draw(episodes)]());
  return load.finish();
}
