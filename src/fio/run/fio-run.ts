// All the jobs of one invocation: planned, laid out, then run in their turns.
import { setMaxListeners } from 'node:events';
import { sumBy } from '../../util/lists.js';
import type { IodynoError } from '../../model/errors.js';
import type { RunController } from '../../exec/run-controller.js';
import type { Handles } from '../../target/handles.js';
import { inspectHost } from '../../target/machine.js';
import { findMount } from '../../os/linux/mounts.js';
import type { FioInvocation } from '../parse/types.js';
import { watchDisks } from '../../os/linux/disk-util.js';
import type { DiskFigures, FioDiagnostic, IdlenessFigures, RunFigures } from '../report/figures.js';
import { formatLayoutLine } from '../report/header.js';
import { watchIdleness } from '../../os/linux/cpu-idle.js';
import type { RunStatus } from '../report/status-line.js';
import { planCrews } from '../compile/crews.js';
import { Ground } from '../compile/ground.js';
import { lengthened } from '../compile/growth.js';
import { layOut } from './chores.js';
import { CrewRun, type Stage } from './crew-run.js';
import { statusOf } from './status.js';
import { takeTurns } from './turns.js';

export class FioRun {
  readonly #invocation: FioInvocation;
  readonly #stage: Stage;
  readonly #runs: CrewRun[];
  #startMs = performance.now();
  #disks: () => DiskFigures[] = () => [];
  #idleness: () => IdlenessFigures | null = () => null;

  private constructor(invocation: FioInvocation, stage: Stage, runs: CrewRun[]) {
    this.#invocation = invocation;
    this.#stage = stage;
    this.#runs = runs;
  }

  /** Makes every refusal that can be foreseen, and writes nothing. */
  static async plan(
    invocation: FioInvocation,
    handles: Handles,
    controller: RunController,
    announce: Stage['announce'],
  ): Promise<FioRun> {
    // Each job listens, and past ten Node would print a warning on stderr.
    setMaxListeners(0, controller.stopSignal);
    const ground = new Ground(await inspectHost(), handles);
    // As in fio, exitall in any job holds for all.
    const exitall = invocation.jobs.some(({ options }) => options.exitall);
    const jobs = invocation.jobs.map((job) => ({ ...job, options: { ...job.options, exitall } }));
    const stage = { ground, controller, announce };
    const crews = await planCrews(jobs, invocation.flags, ground);
    return new FioRun(
      invocation,
      stage,
      crews.map((crew) => new CrewRun(crew, stage)),
    );
  }

  async layOut(): Promise<void> {
    const pending: Promise<void>[] = [];
    const growing = new Set<string>();
    for (const run of this.#runs) {
      const { job, clones } = run.crew;
      for (const clone of clones) {
        const growth = lengthened(job.options, clone.growth);
        const bytes = sumBy(growth, ({ to }) => to);
        if (job.options.create_serialize || growth.some(({ name }) => growing.has(name)))
          await Promise.all(pending.splice(0));
        if (this.#stage.controller.stopSignal.aborted) break;
        if (growth.length > 0) this.#stage.announce(formatLayoutLine(job.name, growth.length, bytes).trimEnd());
        for (const { name } of growth) growing.add(name);
        pending.push(run.attempt(() => layOut(clone, run.crew, this.#stage)));
      }
    }
    await Promise.all(pending);
  }

  async go(): Promise<void> {
    const { ground, controller } = this.#stage;
    const { jobs, flags } = this.#invocation;
    const used = jobs.some(({ options }) => options.disk_util) ? ground.facts : [];
    const mounts = used.map((facts) => (facts.kind === 'device' ? undefined : findMount(facts, ground.host.mounts)));
    this.#disks = watchDisks(used.map(({ device }, i) => ({ device, ...(mounts[i] && { mount: mounts[i] }) })));
    if (flags.idleProf === 'system' || flags.idleProf === 'percpu') this.#idleness = watchIdleness(flags.idleProf);
    this.#startMs = performance.now();
    await takeTurns(this.#runs, controller.stopSignal);
  }

  status(): RunStatus {
    return statusOf(this.#runs, (performance.now() - this.#startMs) * 1e6);
  }

  /** So far. */
  figures(): RunFigures {
    const { elapsedNs, remainingNs } = this.status();
    return {
      nowMs: Date.now(),
      elapsedNs,
      remainingNs: remainingNs ?? 0,
      clones: this.#runs.flatMap((run) => run.figures()),
      diagnostics: [],
      disks: this.#disks(),
      idleness: this.#idleness(),
    };
  }

  async diagnostics(): Promise<FioDiagnostic[]> {
    const found = await Promise.all(this.#runs.map((run) => run.diagnose()));
    const unused = this.#invocation.warnings.map((message): FioDiagnostic => ({
      code: 'OPTION_UNUSED',
      severity: 'info',
      message,
      workload: '',
    }));
    return [...found.flat(), ...unused];
  }

  /** One for each clone that failed, and the first error that each went on from, where it asks to be told. */
  errors(): { job: string; error: IodynoError; isForgiven: boolean }[] {
    return this.#runs.flatMap((run) => {
      const { name: job, options } = run.crew.job;
      return [false, ...(options.error_dump ? [true] : [])].flatMap((isForgiven) =>
        run.errors(isForgiven).map((error) => ({ job, error, isForgiven })),
      );
    });
  }
}
