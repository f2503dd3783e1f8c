// Compiles a Dbench client's requests to a script, for both a load file and the generated load.
import { estimateSpace, KEEP_DIRECTORIES, LOOK_UP, MAY_FAIL, type Script, ScriptWriter } from './script.js';

/** The requests that one client repeats. */
export interface Load {
  script: Script;
  /** These four are upper bounds for one client. */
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

const lookupFlags = (succeeds: boolean): number => LOOK_UP | (succeeds ? 0 : MAY_FAIL);

/** Every name is first looked up, as by a server whose clients ignore letter case. */
export class LoadWriter {
  readonly steps: ScriptWriter = new ScriptWriter();
  readonly #footprints = new Map<string, Footprint>();
  readonly #slotFootprints: Footprint[] = [];
  #maxTransfer = 0;

  open(slot: number, path: string, flags: number, succeeds: boolean): void {
    this.steps.open(slot, path, flags | lookupFlags(succeeds));
    this.#slotFootprints[slot] = this.#footprint(path);
  }

  transfer(kind: 'read' | 'write', slot: number, offset: number, size: number): void {
    this.steps.onRange(kind, slot, offset, size);
    this.#maxTransfer = Math.max(this.#maxTransfer, size);
    if (kind === 'read') return;
    const file = this.#slotFootprints[slot]!;
    file.end = Math.max(file.end, offset + size);
    file.written += estimateSpace(size, 1);
  }

  /** A pattern without a wildcard needs no listing. */
  find(pattern: string): void {
    this.steps.onPath(WILDCARD.test(pattern) ? 'list' : 'stat', pattern, LOOK_UP);
  }

  /** Clients race to create their shared directories, so the path may already exist. */
  mkdir(path: string): void {
    this.steps.onPath('mkdir', path, lookupFlags(false));
    this.#footprint(path);
  }

  rename(from: string, to: string, succeeds: boolean): void {
    this.steps.rename(from, to, lookupFlags(succeeds));
    const [source, destination] = [this.#footprint(from), this.#footprint(to)];
    destination.end = Math.max(destination.end, source.end);
    destination.written = Math.max(destination.written, source.written);
  }

  unlink(path: string, succeeds: boolean): void {
    this.steps.onPath('unlink', path, lookupFlags(succeeds));
  }

  /** The original leaves the directories. */
  deltree(path: string): void {
    this.steps.onPath('removeTree', path, KEEP_DIRECTORIES);
  }

  finish(): Load {
    let bytes = 0;
    for (const { end, written } of this.#footprints.values()) bytes += Math.min(end, written);
    const inodes = this.#footprints.size;
    return {
      script: this.steps.finish(),
      diskBytes: estimateSpace(bytes, inodes),
      inodes,
      // Plus the scratch directory, and a directory that is being searched.
      openFiles: this.#slotFootprints.length + 2,
      bufferBytes: 2 * this.#maxTransfer,
    };
  }

  #footprint(path: string): Footprint {
    if (!this.#footprints.has(path)) this.#footprints.set(path, { end: 0, written: 0 });
    return this.#footprints.get(path)!;
  }
}
