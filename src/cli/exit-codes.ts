import type { Status } from '../contract/result.js';

export const EXIT = { done: 0, failed: 1, refused: 2, interrupted: 130 } as const;

export const EXIT_FOR_STATUS: Readonly<Record<Status, number>> = {
  complete: EXIT.done,
  failed: EXIT.failed,
  stopped: EXIT.interrupted,
};
