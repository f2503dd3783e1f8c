import { nextTurn } from '../common/gently.js';
import { IodynoError } from '../contract/errors.js';
import type { Result } from '../contract/result.js';
import type { TargetInfo } from '../contract/system.js';
import { noDirectIo } from '../plan/rules.js';
import { type FilePlan, type PlannedWorkload, Schedule } from '../plan/schedule.js';
import { resolveSettings } from '../plan/settings.js';
import { type Machine, NO_TARGET } from '../plan/site.js';
import { openExisting, requireAccess } from '../target/guards.js';
import { Handles } from '../target/handles.js';
import { type Host, surveyHost } from '../target/machine.js';
import { Places } from '../target/places.js';
import type { Request } from '../workload/workload.js';
import { Halted, type Workbench } from './chores.js';
import { layOut, openFile } from './lay-out.js';
import { EngineRefused, isHalt, measure, unmeasured } from './measure.js';
import type { Supervisor } from './supervisor.js';

/** Gives `work` a way to open files, and closes them all afterwards. */
export async function withHandles<T>(supervisor: Supervisor, work: (handles: Handles) => Promise<T>): Promise<T> {
  const handles = new Handles(supervisor.halt, supervisor.ioTimeoutNs);
  try {
    return await work(handles);
  } catch (error) {
    // The device may be hung, and then closing must not be waited for either.
    if (error instanceof IodynoError && error.code === 'IO_TIMEOUT') supervisor.stop();
    throw error;
  } finally {
    await handles.close();
  }
}

/** Targets that are opened, laid out and prepared once, and then measured any number of times. */
export class Session {
  readonly schedule: Schedule;
  readonly host: Host;
  readonly #places: Places;
  readonly #handles: Handles;
  readonly #supervisor: Supervisor;
  #benches: Workbench[] = [];
  #ready: Promise<void> | undefined;

  private constructor(schedule: Schedule, host: Host, places: Places, handles: Handles, supervisor: Supervisor) {
    this.schedule = schedule;
    this.host = host;
    this.#places = places;
    this.#handles = handles;
    this.#supervisor = supervisor;
  }

  /** Finds the targets and makes every refusal that can be foreseen. It writes nothing. `rounds` is all that will run. */
  static async plan(
    rounds: readonly Request[][],
    prepare: readonly Request[],
    handles: Handles,
    supervisor: Supervisor,
  ): Promise<Session> {
    const host = await surveyHost();
    const places = await Places.find(handles, rounds.flat(), prepare, host.mounts);
    await nextTurn();
    const schedule = new Schedule(rounds, prepare, (target) => places.of(target), host);
    for (const { site, action, writable } of schedule.files) {
      requireAccess(places.at(site), action === 'create' || action === 'replace', writable);
    }
    return new Session(schedule, host, places, handles, supervisor);
  }

  targetOf({ file }: PlannedWorkload): TargetInfo {
    const plan = this.schedule.files[file ?? -1];
    return plan ? { ...plan.site.info, sizeBytes: plan.size } : NO_TARGET;
  }

  /** Asks the kernel whether the devices to be written are free, without opening them for writing. */
  async tryDevices(): Promise<void> {
    for (const { site, writable } of this.schedule.files) {
      if (writable && site.role === 'device') await openExisting(this.#handles, this.#places.at(site), false, true);
    }
  }

  /** Opens, lays out and prepares, the first time that it is called. A stop ends it quietly. */
  ready(): Promise<void> {
    return (this.#ready ??= this.#getReady().catch((error: unknown) => {
      if (!isHalt(error)) throw error;
    }));
  }

  /** `requests` are one of the planned rounds, or others that need no more of the files than those did. */
  async measure(requests: readonly Request[]): Promise<Result> {
    const plan = (machine: Machine): PlannedWorkload[] => this.schedule.round(requests, machine);
    try {
      await this.ready();
      return await this.#run(plan, 'measure');
    } catch (error) {
      if (isHalt(error)) return unmeasured(plan(this.host), (workload) => this.targetOf(workload), this.host);
      throw error;
    }
  }

  /** Opens and lays out some of the schedule's files. It is all that is needed to make a file for others to use. */
  async layOut(files: readonly FilePlan[]): Promise<Workbench[]> {
    const { prepare, rounds } = this.schedule;
    const benches: Workbench[] = [];
    // Every file is opened before any is written, so that a refusal comes before the first change.
    for (const plan of files) {
      this.#requireNoHalt();
      const index = this.schedule.files.indexOf(plan);
      const handle = await openFile(this.#handles, this.#places.at(plan.site), plan);
      const needsDirect = [...prepare, ...rounds.flat()].some(
        ({ file, settings }) => file === index && settings.direct,
      );
      if (needsDirect && handle.facts.direct === false)
        throw noDirectIo(plan.site.path, plan.site.info.filesystem?.type);
      const site = { ...plan.site, info: { ...plan.site.info, sizeBytes: plan.size } };
      benches.push({ handle, site, handles: this.#handles, machine: this.host, supervisor: this.#supervisor });
    }
    for (const [index, plan] of files.entries()) {
      this.#requireNoHalt();
      await layOut(benches[index]!, this.#places.at(plan.site), plan);
    }
    return benches;
  }

  async #getReady(): Promise<void> {
    const { files, prepare } = this.schedule;
    this.#benches = await this.layOut(files);
    for (const step of prepare) {
      const site = files[step.file ?? -1]?.site ?? null;
      await this.#run((machine) => [{ ...step, ...resolveSettings(step.request, site, machine) }], 'prepare');
    }
  }

  async #run(
    plan: (machine: Machine) => PlannedWorkload[],
    phase: 'prepare' | 'measure',
    host: Host = this.host,
  ): Promise<Result> {
    this.#requireNoHalt();
    try {
      return await measure(plan(host), phase, { benches: this.#benches, host, supervisor: this.#supervisor });
    } catch (error) {
      if (!(error instanceof EngineRefused)) throw error;
      return this.#run(plan, phase, { ...host, unavailable: { ...host.unavailable, ...error.unavailable } });
    }
  }

  #requireNoHalt(): void {
    if (this.#supervisor.halt.aborted) throw new Halted();
  }
}
