// When each job runs: stonewall, wait_for, startdelay and exitall.
import { sleep } from '../../util/timers.js';
import type { CrewRun } from './crew-run.js';
import { watchSteadiness } from './steadiness.js';

function endOthers(ended: CrewRun, runs: readonly CrewRun[]): void {
  const { options, group } = ended.crew.job;
  if (!options.exitall && !(options.exitall_on_error && ended.errors().length > 0)) return;
  for (const run of runs) {
    const isMeant = { all: true, group: run.crew.job.group === group, stonewall: run.state !== 'waiting' };
    if (isMeant[options.exit_what]) run.dismiss();
  }
}

/** The jobs from one stonewall to the next. Delays count from `sinceMs`, the start of them all. */
async function runBetweenWalls(wave: CrewRun[], runs: readonly CrewRun[], sinceMs: number): Promise<void> {
  const ends = new Map<string, Promise<void>>();
  const go = async (run: CrewRun): Promise<void> => {
    const company = runs.filter(({ state }) => state === 'running');
    for (const one of company.length > 0 ? [run, ...company] : []) one.hadCompany = true;
    await run.go(() => endOthers(run, runs));
  };
  const prompt = wave.filter(({ crew: { job } }) => job.options.wait_for === null && job.options.startdelay.max === 0);
  const allPrepared = Promise.all(prompt.map((run) => run.prepare()));
  const takeTurn = async (run: CrewRun): Promise<void> => {
    const { wait_for: awaited, startdelay: delay } = run.crew.job.options;
    if (prompt.includes(run)) return allPrepared.then(() => go(run));
    const delayMs = (delay.min + Math.random() * (delay.max - delay.min)) / 1e6;
    await Promise.all([ends.get(awaited ?? ''), sleep(sinceMs + delayMs - performance.now(), run.dismissal)]);
    await run.prepare();
    await go(run);
  };
  await Promise.all(
    wave.map((run) => {
      const end = takeTurn(run);
      ends.set(run.crew.job.name, end);
      return end;
    }),
  );
}

export async function takeTurns(runs: readonly CrewRun[], halt: AbortSignal): Promise<void> {
  const dismissAll = (): void => runs.forEach((run) => run.dismiss());
  if (halt.aborted) dismissAll();
  halt.addEventListener('abort', dismissAll);
  const waves: CrewRun[][] = [];
  for (const run of runs) {
    if (run.crew.job.options.stonewall || waves.length === 0) waves.push([]);
    waves.at(-1)!.push(run);
  }
  const sinceMs = performance.now();
  for (const wave of waves) {
    const over = new AbortController();
    const watching = watchSteadiness(wave, over.signal);
    await runBetweenWalls(wave, runs, sinceMs).finally(() => over.abort());
    await watching;
  }
}
