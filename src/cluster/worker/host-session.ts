import { open, opendir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { IodynoError } from '../../model/errors.js';
import type { Plan } from '../../model/plan.js';
import type { Result } from '../../model/result.js';
import { plural } from '../../util/format.js';
import type { FilePlan } from '../../workload/schedule.js';
import { describePlan } from '../../exec/preview.js';
import { Session } from '../../exec/session.js';
import type { RunController } from '../../exec/run-controller.js';
import { type Inspection, localExecutor } from '../../exec/executor.js';
import { Handles } from '../../target/handles.js';
import { readText } from '../../os/linux/kernel-files.js';
import type { WorkloadRequest } from '../../workload/workload.js';
import type { Assignment, HostPlan, Part, Seat } from '../protocol.js';
import { allowedOnto, narrowed, seated } from './parts.js';

/** If the server hangs, it is for planning to say so: its calls have a time limit, and can be stopped. */
const LONGEST_REFRESH_MS = 3000;

/** NFS believes what it last knew of a name and a size until the folder and the file are opened again. */
async function refresh(path: string): Promise<void> {
  try {
    await (await opendir(dirname(path))).close();
    await (await open(path)).close();
  } catch {
    // Planning comes next, and says what is wrong.
  }
}

/** One host's side of a session: a method for each call. */
export class HostSession {
  readonly controller: RunController;
  readonly #handles: Handles;
  readonly #seat: Seat;
  readonly #rounds: WorkloadRequest[][];
  readonly #prepare: WorkloadRequest[];
  #parts: readonly Part[] = [];
  /** Planned as if no file were shared. */
  #whole!: Session;
  #own!: Session;
  #madePaths: string[] = [];

  constructor({ rounds, prepare }: Assignment, seat: Seat, controller: RunController) {
    this.controller = controller;
    this.#handles = new Handles(controller.stopSignal, controller.ioTimeoutNs);
    this.#seat = seat;
    this.#rounds = rounds.map((round) => round.map((request) => seated(request, seat)));
    this.#prepare = prepare.map((request) => seated(request, seat));
  }

  survey(): Promise<Inspection> {
    return localExecutor(this.#handles, this.controller).inspect(this.#rounds.flat(), this.#prepare);
  }

  async plan(): Promise<HostPlan> {
    this.#own = this.#whole = await Session.plan(this.#rounds, this.#prepare, this.#handles, this.controller);
    const { schedule, host } = this.#whole;
    const { system, allowedCpus, missingAddon, unavailable } = host;
    const bootId = readText('/proc/sys/kernel/random/boot_id') ?? system.hostname;
    return { schedule, machine: { system, allowedCpus, missingAddon, unavailable }, bootId };
  }

  /** Plans with the parts at once, so that one that is too small is refused before a file is made. */
  async share(parts: readonly Part[]): Promise<void> {
    this.#parts = parts;
    try {
      await this.#planParts();
    } catch (error) {
      if (!(error instanceof IodynoError) || !parts[0]) throw error;
      const { path, count } = parts[0];
      throw new IodynoError(
        error.code,
        `${path} is divided among ${plural(count, 'host')}`,
        error.message.slice(0, -1),
      );
    }
  }

  async preview(repeat: number): Promise<Plan> {
    const own = this.#own;
    await own.tryDevices();
    const files = this.#whole.schedule.files.map((file): FilePlan =>
      this.#partOf(file)?.index ? { ...file, action: 'use', layoutFrom: file.size } : file,
    );
    const { prepare, rounds } = own.schedule;
    return describePlan({ schedule: { files, prepare, rounds }, targetOf: (one) => this.#whole.targetOf(one) }, repeat);
  }

  async make(): Promise<void> {
    await this.#whole.layOut(this.#changing().filter((file) => this.#partOf(file)!.index === 0));
  }

  async ready(): Promise<void> {
    const changed = this.#changing();
    if (changed.length > 0) {
      this.#madePaths = changed.filter(({ action }) => action === 'create').map(({ target: site }) => site.path);
      for (const { target: site } of changed)
        await Promise.race([refresh(site.path), sleep(LONGEST_REFRESH_MS, null, { ref: false })]);
      await this.#planParts();
    }
    await this.#own.ready();
  }

  measure(requests: readonly WorkloadRequest[]): Promise<Result> {
    return this.#own.measure(this.#placed(requests.map((request) => seated(request, this.#seat))));
  }

  close(): Promise<void> {
    return this.#handles.close();
  }

  #partOf({ target: site }: FilePlan): Part | undefined {
    return this.#parts.find(({ path }) => path === site.path);
  }

  /** The shared files that one host makes or extends for all. */
  #changing(): FilePlan[] {
    return this.#whole.schedule.files.filter((file) => file.action !== 'use' && this.#partOf(file));
  }

  #placed(requests: WorkloadRequest[]): WorkloadRequest[] {
    if (this.#parts.length === 0) return requests;
    const { schedule, host } = this.#whole;
    return narrowed(requests, this.#parts, schedule, host).map((request) => allowedOnto(this.#madePaths, request));
  }

  async #planParts(): Promise<void> {
    const rounds = this.#rounds.map((round) => this.#placed(round));
    const prepare = this.#prepare.map((request) => allowedOnto(this.#madePaths, request));
    this.#own = await Session.plan(rounds, prepare, this.#handles, this.controller);
  }
}
