// Saves a suite's scorecard as its tests end, so that a run that is killed can be resumed.
import type { ExperimentControl } from '../experiment/experiment.js';
import { IodynoError } from '../model/errors.js';
import { suiteText } from '../report/write/text/systems.js';
import { printNotice } from './live.js';
import type { Output } from './output.js';

/** Each save writes all the tests so far. Saves are skipped while they have taken more than this, plus a share of the run. */
const ALLOWANCE_MS = 500;
const SHARE_OF_RUN = 0.1;

/** A failed save, on a full disk for example, does not stop the suite: the final scorecard is saved and printed anyway. */
export function saveCheckpoints(output: Output): Pick<ExperimentControl, 'onTest' | 'isOnTestDue'> {
  const { replaceable } = output;
  if (replaceable.length === 0) return {};
  const startedMs = performance.now();
  let askedMs = 0;
  let spentMs = 0;
  return {
    isOnTestDue() {
      askedMs = performance.now();
      return spentMs <= ALLOWANCE_MS + (askedMs - startedMs) * SHARE_OF_RUN;
    },
    onTest(scorecard) {
      try {
        output.save(scorecard, suiteText, replaceable);
      } catch (error) {
        if (!(error instanceof IodynoError)) throw error;
        printNotice(`${error.message} The suite continues.`);
      }
      spentMs += performance.now() - askedMs;
    },
  };
}
