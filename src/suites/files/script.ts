// Builds scripts of file operations. Keep in step with native/fileops/script.h, which documents the flags.
import { type PackedScript, STEP_KINDS, type StepKind } from '../../backend/fileop-operations.js';

export const CREATE = 1;
export const TRUNCATE = 2;
export const DIRECTORY = 4;
export const LOOK_UP = 8;
export const MAY_FAIL = 16;
const APPEND = 32;
export const KEEP_DIRECTORIES = 64;

/** In a path, these become the thread number and the loop number. */
export const THREAD = '\x01'.repeat(4);
export const LOOP = '\x02'.repeat(8);
export const MAX_THREADS = 1024;
export const MAX_LOOPS = 100_000_000;

const STEP_BYTES = 16;
const CODES = Object.fromEntries(STEP_KINDS.map((kind, code) => [kind, code])) as Record<StepKind, number>;

export interface Script extends PackedScript {
  /** How many timed operations a loop has. */
  operations: number;
}

/** Paths are relative to the scratch directory. A slot holds one of a thread's open files. */
export class ScriptWriter {
  #steps = new DataView(new ArrayBuffer(64 * STEP_BYTES));
  #length = 0;
  #firstTimed = 0;
  #operations = 0;
  readonly #paths = new Map<string, number>();
  #pathBytes = 0;

  /** The steps so far run once, before the clock starts. */
  beginLoop(): void {
    this.#firstTimed = this.#length;
    this.#operations = 0;
  }

  open(slot: number, path: string, flags: number): void {
    this.#add('open', flags, slot, this.#internPath(path), 0);
  }

  onFile(kind: 'close' | 'fsync' | 'fstat' | 'touch', slot: number): void {
    this.#add(kind, 0, slot, 0, 0);
  }

  onRange(kind: 'read' | 'write' | 'lock' | 'unlock', slot: number, offset: number, size: number): void {
    this.#add(kind, 0, slot, size, offset);
  }

  /** Writes at the file position, `pieceBytes` per call. */
  append(slot: number, bytes: number, pieceBytes: number): void {
    this.#add('write', APPEND, slot, Math.max(Math.min(bytes, pieceBytes), 1), bytes);
    this.#operations += Math.ceil(bytes / pieceBytes) - 1;
  }

  onPath(kind: 'stat' | 'list' | 'mkdir' | 'unlink' | 'removeTree', path: string, flags: number = 0): void {
    this.#add(kind, flags, 0, this.#internPath(path), 0);
  }

  rename(from: string, to: string, flags: number): void {
    this.#add('rename', flags, 0, this.#internPath(from), this.#internPath(to));
  }

  onFilesystem(kind: 'statfs' | 'syncfs'): void {
    this.#add(kind, 0, 0, 0, 0);
  }

  /** `fillByte` is the byte that is written. */
  finish(fillByte: number = 0): Script {
    return {
      steps: new Uint8Array(this.#steps.buffer, 0, this.#length * STEP_BYTES),
      paths: Buffer.from([...this.#paths.keys(), ''].join('\0')),
      firstTimed: this.#firstTimed,
      fillByte,
      operations: this.#operations,
    };
  }

  #internPath(path: string): number {
    let at = this.#paths.get(path);
    if (at === undefined) {
      this.#paths.set(path, (at = this.#pathBytes));
      this.#pathBytes += Buffer.byteLength(path) + 1;
    }
    return at;
  }

  // Little-endian, as every platform of the addon is.
  #add(kind: StepKind, flags: number, slot: number, sizeOrPath: number, offsetOrPath: number): void {
    const at = this.#length++ * STEP_BYTES;
    if (at === this.#steps.byteLength) {
      const larger = new Uint8Array(2 * at);
      larger.set(new Uint8Array(this.#steps.buffer));
      this.#steps = new DataView(larger.buffer);
    }
    const steps = this.#steps;
    steps.setUint8(at, CODES[kind]);
    steps.setUint8(at + 1, flags);
    steps.setUint16(at + 2, slot, true);
    steps.setUint32(at + 4, sizeOrPath, true);
    steps.setUint32(at + 8, offsetOrPath % 2 ** 32, true);
    steps.setUint32(at + 12, Math.floor(offsetOrPath / 2 ** 32), true);
    this.#operations++;
  }
}

export function buildScript(write: (writer: ScriptWriter) => void): Script {
  const writer = new ScriptWriter();
  write(writer);
  return writer.finish();
}

const BLOCK_BYTES = 4096;

/** A file's last block, its inode and its name together take about one block. */
export const estimateSpace = (bytes: number, files: number): number => bytes + files * BLOCK_BYTES;
