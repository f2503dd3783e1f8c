// A Dbench client's requests, as steps for the player. A load file and the generated load both come this way.
import { KEEP_FOLDERS, LOOK_UP, MAY_MISS, type Script, ScriptWriter } from './script.js';
import { spaceFor } from './space.js';

/** What one client does, over and over. */
export interface Load {
  script: Script;
  /** Of one client, at the most. */
  diskBytes: number;
  inodes: number;
  openFiles: number;
  bufferBytes: number;
}

interface Footprint {
  end: number;
  written: number;
}

const WILDCARD = /[<>*?"][^/]*$/;

const flagsFor = (succeeds: boolean): number => LOOK_UP | (succeeds ? 0 : MAY_MISS);

/** Every name is first looked up, as by a server whose clients ignore letter case. */
export class LoadWriter {
  readonly steps: ScriptWriter = new ScriptWriter();
  readonly #footprints = new Map<string, Footprint>();
  readonly #inSlots: Footprint[] = [];
  #largest = 0;

  open(slot: number, path: string, flags: number, succeeds: boolean): void {
    this.steps.open(slot, path, flags | flagsFor(succeeds));
    this.#inSlots[slot] = this.#footprintOf(path);
  }

  transfer(kind: 'read' | 'write', slot: number, offset: number, size: number): void {
    this.steps.onRange(kind, slot, offset, size);
    this.#largest = Math.max(this.#largest, size);
    if (kind === 'read') return;
    const file = this.#inSlots[slot]!;
    file.end = Math.max(file.end, offset + size);
    file.written += spaceFor(size, 1);
  }

  /** A pattern without a wildcard needs no listing. */
  find(pattern: string): void {
    this.steps.onPath(WILDCARD.test(pattern) ? 'list' : 'stat', pattern, LOOK_UP);
  }

  /** Clients race to make the folders that they share, so it may be there already. */
  mkdir(path: string): void {
    this.steps.onPath('mkdir', path, flagsFor(false));
    this.#footprintOf(path);
  }

  rename(from: string, to: string, succeeds: boolean): void {
    this.steps.rename(from, to, flagsFor(succeeds));
    const [source, destination] = [this.#footprintOf(from), this.#footprintOf(to)];
    destination.end = Math.max(destination.end, source.end);
    destination.written = Math.max(destination.written, source.written);
  }

  unlink(path: string, succeeds: boolean): void {
    this.steps.onPath('unlink', path, flagsFor(succeeds));
  }

  /** The original leaves the folders. */
  deltree(path: string): void {
    this.steps.onPath('removeTree', path, KEEP_FOLDERS);
  }

  finish(): Load {
    let bytes = 0;
    for (const { end, written } of this.#footprints.values()) bytes += Math.min(end, written);
    const inodes = this.#footprints.size;
    return {
      script: this.steps.finish(),
      diskBytes: spaceFor(bytes, inodes),
      inodes,
      // With the scratch folder, and one that is being searched.
      openFiles: this.#inSlots.length + 2,
      bufferBytes: 2 * this.#largest,
    };
  }

  #footprintOf(path: string): Footprint {
    if (!this.#footprints.has(path)) this.#footprints.set(path, { end: 0, written: 0 });
    return this.#footprints.get(path)!;
  }
}
