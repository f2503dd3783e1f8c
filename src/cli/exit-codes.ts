import type { Verdict } from '../model/experiment.js';
import type { Status } from '../model/result.js';

export const EXIT = { done: 0, failed: 1, refused: 2, rejected: 20, inconclusive: 21, interrupted: 130 } as const;

export const EXIT_FOR_STATUS: Readonly<Record<Status, number>> = {
  complete: EXIT.done,
  failed: EXIT.failed,
  stopped: EXIT.interrupted,
};

export const EXIT_FOR_VERDICT: Readonly<Record<Verdict, number>> = {
  pass: EXIT.done,
  fail: EXIT.rejected,
  inconclusive: EXIT.inconclusive,
};
