// Several tests on files that are laid out once, in interleaved rounds: for sweeps and engine comparisons.
import type { Plan } from '../../model/plan.js';
import type { Finding, Scorecard, ScorecardTest } from '../../model/scorecard.js';
import { RunController } from '../../exec/run-controller.js';
import { LOCAL } from '../../exec/executor.js';
import type { TargetRequest } from '../../workload/target.js';
import type { WorkloadRequest } from '../../workload/workload.js';
import { BlockStage } from './block-stage.js';
import { BlockTrial, type Point } from './block-trial.js';
import { type Programme, runProgramme } from './programme.js';
import { ONCE, requireAnyStage } from './trial.js';

export type { Point };

export interface Series {
  target: TargetRequest | null;
  label: string | null;
  points: readonly Point[];
  prepare: readonly WorkloadRequest[];
  repeat: number;
  /** Each round runs every point once, in an order drawn from this seed. */
  shuffleSeed: number;
  /** Whether an engine that cannot be had is a skipped row rather than a refusal. */
  forgives: 'engines' | null;
  /** Findings of this kind of series, to follow the general ones. */
  conclude?: (tests: readonly ScorecardTest[]) => Finding[];
  supervision: Programme['supervision'];
}

function stageOf({ target, points, prepare, repeat, shuffleSeed, forgives }: Series): BlockStage {
  const trials = points.map((point) => new BlockTrial(point, target, { ...ONCE, runs: repeat }));
  for (const trial of trials) trial.isRepeatOnly = true;
  return new BlockStage(trials, {
    prepare,
    forgives,
    rounds: { shuffleSeed, steadyState: null },
    freshFile: false,
    venues: LOCAL,
  });
}

export function programmeFor(series: Series): Programme {
  const { label, target, points, conclude, supervision } = series;
  return {
    label: label ?? (target ?? points[0]!.request.target)?.path ?? 'no target',
    suite: null,
    stages: [stageOf(series)],
    conclude,
    supervision,
  };
}

export const runSeries = (series: Series): Promise<Scorecard> => runProgramme(programmeFor(series));

/** What `runSeries` would do, with each point listed once and counted for all its repeats. It writes nothing. */
export async function planSeries(series: Series): Promise<Plan> {
  const stage = stageOf(series);
  const controller = new RunController(series.supervision);
  const plan = await controller.run(() => stage.foresee(controller, series.repeat));
  requireAnyStage([stage]);
  return plan!;
}
