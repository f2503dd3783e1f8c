// Ends jobs whose rate has settled. Clones that are reported as one are judged as one.
import { every, sleep } from '../../util/timers.js';
import { SteadyState } from '../report/steady-state.js';
import type { CrewRun } from './crew-run.js';

type Member = [run: CrewRun, clone: number];

function unitsOf(runs: readonly CrewRun[]): Member[][] {
  const units = new Map<string, Member[]>();
  for (const run of runs) {
    const { job, clones, firstIndex } = run.crew;
    for (const clone of SteadyState.of(job.options) ? clones.keys() : []) {
      const key = job.options.group_reporting ? `group ${job.group}` : `clone ${firstIndex + clone}`;
      units.set(key, [...(units.get(key) ?? []), [run, clone]]);
    }
  }
  return [...units.values()];
}

async function watchUnit(members: Member[], over: AbortSignal): Promise<void> {
  const runs = [...new Set(members.map(([run]) => run))];
  const { options } = runs[0]!.crew.job;
  const steady = SteadyState.of(options)!;
  for (const [run, clone] of members) run.steadyStates[clone] = steady;

  const latest = members.map(() => ({ bytes: 0, ios: 0 }));
  const read = (): { bytes: number; ios: number; elapsedNs: number } => {
    const samples = new Map(runs.map((run) => [run, run.sample()]));
    const moved = { bytes: 0, ios: 0, elapsedNs: 0 };
    for (const [i, [run, clone]] of members.entries()) {
      const sample = samples.get(run);
      const now = sample ? { bytes: sample.bytes[clone]!, ios: sample.ios[clone]! } : latest[i]!;
      moved.bytes += now.bytes - latest[i]!.bytes;
      moved.ios += now.ios - latest[i]!.ios;
      latest[i] = now;
    }
    moved.elapsedNs = (performance.now() - readAtMs) * 1e6;
    readAtMs = performance.now();
    return moved;
  };
  let readAtMs = 0;

  const LOOK_AGAIN_MS = 5;
  while (runs.some(({ state }) => state === 'waiting' || state === 'preparing')) {
    if (!(await sleep(LOOK_AGAIN_MS, over))) return;
  }
  await sleep((options.ramp_time + options.steadystate_ramp_time) / 1e6, over);
  read();
  await every(options.steadystate_check_interval / 1e6, over, () => {
    if (runs.every(({ state }) => state === 'done') || !steady.add(read())) return;
    for (const run of runs) if (run.steadyStates.every((one) => one?.figures().attained)) run.dismiss();
  });
}

export async function watchSteadiness(runs: readonly CrewRun[], over: AbortSignal): Promise<void> {
  await Promise.all(unitsOf(runs).map((members) => watchUnit(members, over)));
}
