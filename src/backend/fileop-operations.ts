// The player of file operations: the twin of native/bridge/player_operations.cc. There is no portable one.
import type { NativeFailure, LatencySummary } from './operations.js';

/** In the order of native/files/script.h. */
export const STEP_KINDS = [
  'open',
  'close',
  'read',
  'write',
  'fsync',
  'stat',
  'fstat',
  'statfs',
  'touch',
  'list',
  'mkdir',
  'rename',
  'unlink',
  'removeTree',
  'lock',
  'unlock',
  'syncfs',
] as const;

export type StepKind = (typeof STEP_KINDS)[number];

/** What each player does, packed as native/files/script.h has it. */
export interface PackedScript {
  steps: Uint8Array;
  paths: Uint8Array;
  /** Earlier steps are done once, before the start; the rest are the loop. */
  firstTimed: number;
  /** The byte that is written. */
  filler: number;
}

/** It ends with its loops or its duration, whichever comes first. */
export interface PlayLimits {
  players: number;
  firstLoop: number;
  loops: number | null;
  warmupNs: number;
  durationNs: number | null;
  callTimeoutNs: number | null;
}

/** Without the warm-up. */
export interface PlayerReport {
  /** It was left behind in a call. */
  hung: boolean;
  bytes: number;
  countedNs: number;
  cpuNs: number;
}

export interface PlayReport {
  fault: { failure: NativeFailure; step: number } | null;
  players: PlayerReport[];
  latency: Partial<Record<StepKind, LatencySummary>>;
}

/** With the warm-up. */
export interface PlaySample {
  elapsedNs: number;
  operations: number;
  bytes: number;
}

interface Play {
  play: number;
}

export interface BlockingPlayerOperations {
  /** Every path is relative to the handle `folder`. */
  createPlay(_: { folder: number } & PackedScript & PlayLimits): number;
  /** Returns within a second of `stopPlay`, whatever hangs. */
  performPlay(_: Play): PlayReport;
}

export interface InstantPlayerOperations {
  /** Null until the players have started. */
  pollPlay(_: Play): PlaySample | null;
  stopPlay(_: Play): null;
  dropPlay(_: Play): null;
}
