// Runs an experiment for a command, and prints its scorecard.
import type { Command } from 'commander';
import { AbortError } from '../model/errors.js';
import type { Scorecard } from '../model/scorecard.js';
import { estimateExperiment } from '../experiment/estimate.js';
import type { Experiment, ExperimentControl } from '../experiment/experiment.js';
import { runExperiment } from '../experiment/run.js';
import { planText } from '../report/write/text/plan.js';
import { scorecardText } from '../report/write/text/scorecard.js';
import { EXIT, EXIT_FOR_STATUS } from './exit-codes.js';
import type { Flag } from './flags.js';
import { withLiveLine } from './live.js';
import type { Output } from './output.js';

export const LABEL_FLAG: Flag = {
  usage: '--label <text>',
  key: 'label',
  help: "the scorecard's name (the target's path)",
};

/** Returns the exit code. After Ctrl-C it prints the tests that had run. */
export async function runAndReport(
  experiment: Experiment,
  control: ExperimentControl,
  output: Output,
  toText: (scorecard: Scorecard, width?: number) => string,
): Promise<number> {
  try {
    const scorecard = await withLiveLine((onProgress, signal) =>
      runExperiment(experiment, { ...control, onProgress, signal }),
    );
    output.emit(scorecard, toText);
    return EXIT_FOR_STATUS[scorecard.status];
  } catch (error) {
    if (error instanceof AbortError && error.scorecard) output.emit(error.scorecard, toText);
    throw error;
  }
}

/** For sweeps and engine comparisons. Returns the exit code. */
export async function runOrEstimate(experiment: Experiment, command: Command, output: Output): Promise<number> {
  if (!command.opts().dryRun) return runAndReport(experiment, {}, output, scorecardText);
  output.emitPlan(await estimateExperiment(experiment), planText);
  return EXIT.done;
}
