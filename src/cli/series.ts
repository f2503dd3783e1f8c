// What the commands that run several tests share.
import type { Command } from 'commander';
import { AbortError } from '../model/errors.js';
import type { Scorecard } from '../model/scorecard.js';
import { type Programme, runProgramme } from '../experiment/series/programme.js';
import { planSeries, programmeFor, type Series } from '../experiment/series/series.js';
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

/** Gives the exit code. An interruption prints the tests that had run. */
export async function reportProgramme(
  programme: Programme,
  output: Output,
  toText: (scorecard: Scorecard, width?: number) => string,
): Promise<number> {
  try {
    const scorecard = await withLiveLine((onProgress, signal) =>
      runProgramme({ ...programme, supervision: { ...programme.supervision, onProgress, signal } }),
    );
    output.emit(scorecard, toText);
    return EXIT_FOR_STATUS[scorecard.status];
  } catch (error) {
    if (error instanceof AbortError && error.scorecard) output.emit(error.scorecard, toText);
    throw error;
  }
}

export async function runAndReport(series: Series, command: Command, output: Output): Promise<number> {
  if (!command.opts().dryRun) return reportProgramme(programmeFor(series), output, scorecardText);
  output.emit(await planSeries(series), planText);
  return EXIT.done;
}
