import { yieldToEventLoop } from '../util/event-loop.js';
import { IodynoError } from '../model/errors.js';
import type { Result } from '../model/result.js';
import type { TargetInfo } from '../model/system.js';
import { noDirectIo } from '../workload/rules.js';
import { type FilePlan, type PlannedWorkload, Schedule } from '../workload/schedule.js';
import { resolveSettings } from '../workload/settings.js';
import { type Machine, NO_TARGET } from '../plan/facts.js';
import { openExisting, requireAccess } from '../target/guards.js';
import { Handles } from '../target/handles.js';
import { type Host, inspectHost } from '../target/machine.js';
import { TargetSet } from '../target/target-set.js';
import type { WorkloadRequest } from '../workload/workload.js';
import { RunStopped, type OpenTarget } from './setup.js';
import { layOut, openFile } from './lay-out.js';
import { EngineRefused, isStopError, measure, emptyResult } from './measure.js';
import type { RunController } from './run-controller.js';

/** Gives `work` a way to open files, and closes them all afterwards. */
export async function withHandles<T>(controller: RunController, work: (handles: Handles) => Promise<T>): Promise<T> {
  const handles = new Handles(controller.stopSignal, controller.ioTimeoutNs);
  try {
    return await work(handles);
  } catch (error) {
    // The device may be hung, and then closing must not be waited for either.
    if (error instanceof IodynoError && error.code === 'IO_TIMEOUT') controller.stop();
    throw error;
  } finally {
    await handles.close();
  }
}

/** Targets that are opened, laid out and prepared once, and then measured any number of times. */
export class Session {
  readonly schedule: Schedule;
  readonly host: Host;
  readonly #places: TargetSet;
  readonly #handles: Handles;
  readonly #controller: RunController;
  #benches: OpenTarget[] = [];
  #ready: Promise<void> | undefined;

  private constructor(schedule: Schedule, host: Host, places: TargetSet, handles: Handles, controller: RunController) {
    this.schedule = schedule;
    this.host = host;
    this.#places = places;
    this.#handles = handles;
    this.#controller = controller;
  }

  /** Finds the targets and makes every refusal that can be foreseen. It writes nothing. `rounds` is all that will run. */
  static async plan(
    rounds: readonly WorkloadRequest[][],
    prepare: readonly WorkloadRequest[],
    handles: Handles,
    controller: RunController,
  ): Promise<Session> {
    const host = await inspectHost();
    const places = await TargetSet.find(handles, rounds.flat(), prepare, host.mounts);
    await yieldToEventLoop();
    const schedule = new Schedule(rounds, prepare, (target) => places.of(target), host);
    for (const { target: site, action, writable } of schedule.files) {
      requireAccess(places.at(site), action === 'create' || action === 'replace', writable);
    }
    return new Session(schedule, host, places, handles, controller);
  }

  targetOf({ file }: PlannedWorkload): TargetInfo {
    const plan = this.schedule.files[file ?? -1];
    return plan ? { ...plan.target.info, sizeBytes: plan.size } : NO_TARGET;
  }

  /** Asks the kernel whether the devices to be written are free, without opening them for writing. */
  async tryDevices(): Promise<void> {
    for (const { target: site, writable } of this.schedule.files) {
      if (writable && site.role === 'device') await openExisting(this.#handles, this.#places.at(site), false, true);
    }
  }

  /** Opens, lays out and prepares, the first time that it is called. A stop ends it quietly. */
  ready(): Promise<void> {
    return (this.#ready ??= this.#getReady().catch((error: unknown) => {
      if (!isStopError(error)) throw error;
    }));
  }

  /** `requests` are one of the planned rounds, or others that need no more of the files than those did. */
  async measure(requests: readonly WorkloadRequest[]): Promise<Result> {
    const plan = (machine: Machine): PlannedWorkload[] => this.schedule.round(requests, machine);
    try {
      await this.ready();
      return await this.#run(plan, 'measure');
    } catch (error) {
      if (isStopError(error)) return emptyResult(plan(this.host), (workload) => this.targetOf(workload), this.host);
      throw error;
    }
  }

  /** Opens and lays out some of the schedule's files. It is all that is needed to make a file for others to use. */
  async layOut(files: readonly FilePlan[]): Promise<OpenTarget[]> {
    const { prepare, rounds } = this.schedule;
    const benches: OpenTarget[] = [];
    // Every file is opened before any is written, so that a refusal comes before the first change.
    for (const plan of files) {
      this.#requireNoHalt();
      const index = this.schedule.files.indexOf(plan);
      const handle = await openFile(this.#handles, this.#places.at(plan.target), plan);
      const needsDirect = [...prepare, ...rounds.flat()].some(
        ({ file, settings }) => file === index && settings.direct,
      );
      if (needsDirect && handle.facts.direct === false)
        throw noDirectIo(plan.target.path, plan.target.info.filesystem?.type);
      const site = { ...plan.target, info: { ...plan.target.info, sizeBytes: plan.size } };
      benches.push({ handle, site, handles: this.#handles, machine: this.host, controller: this.#controller });
    }
    for (const [index, plan] of files.entries()) {
      this.#requireNoHalt();
      await layOut(benches[index]!, this.#places.at(plan.target), plan);
    }
    return benches;
  }

  async #getReady(): Promise<void> {
    const { files, prepare } = this.schedule;
    this.#benches = await this.layOut(files);
    for (const step of prepare) {
      const site = files[step.file ?? -1]?.target ?? null;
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
      return await measure(plan(host), phase, { benches: this.#benches, host, controller: this.#controller });
    } catch (error) {
      if (!(error instanceof EngineRefused)) throw error;
      return this.#run(plan, phase, { ...host, unavailable: { ...host.unavailable, ...error.unavailable } });
    }
  }

  #requireNoHalt(): void {
    if (this.#controller.stopSignal.aborted) throw new RunStopped();
  }
}
