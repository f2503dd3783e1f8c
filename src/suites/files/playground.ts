// A scratch folder, and the addon's players in it.
import { constants } from 'node:os';
import { IodynoError } from '../../model/errors.js';
import { errnoName, backendFor, SystemFailure } from '../../backend/client.js';
import { loadAddon } from '../../backend/addon/load.js';
import { explainMissingAddon } from '../../backend/addon/missing-addon.js';
import type { NativeFailure } from '../../backend/operations.js';
import type { PlayLimits, PlayReport, PlaySample } from '../../backend/fileop-operations.js';
import { explainFailure } from '../../target/failures.js';
import { Handles } from '../../target/handles.js';
import { type ResourceNeeds, requireResources } from '../../target/resources.js';
import { makeScratchDirectory } from '../../target/scratch-directory.js';
import type { AppContext, AppProgress } from '../app.js';
import { withProgress } from '../driver-kit.js';
import { type Script, scriptOf } from './script.js';

export interface Play extends Partial<PlayLimits> {
  script: Script;
  /** How far the whole run has come. */
  progress: (sample: PlaySample) => Pick<AppProgress, 'phase' | 'fraction' | 'remainingNs'>;
  /** Words a failure that is the script's fault, and not the target's. */
  blame?: (fault: NonNullable<PlayReport['fault']>) => IodynoError | null;
}

const ONCE = { players: 1, firstLoop: 0, loops: 1, warmupNs: 0, durationNs: null };
const NOT_STARTED: PlaySample = { elapsedNs: 0, operations: 0, bytes: 0 };

/** With a player left behind in a call and no ioTimeout, a removal that takes this long is taken to hang as well. */
const REMOVAL_PATIENCE_NS = 10e9;

/** One call that flushes others' writes, or removes gigabytes, may rightly take far longer than an I/O. */
const LEAST_CHORE_TIMEOUT_NS = 60e9;

const UNSUPPORTED = ['EINVAL', 'EOPNOTSUPP', 'ENOSYS', 'ENOLCK'] as const;

/** Where freed blocks are discarded at once, each unlink waits for the device. */
const REMOVERS = 8;

const REMOVE_ALL = scriptOf((writer) => writer.onPath('removeTree', '.'));
export const FLUSH_ALL: Script = scriptOf((writer) => writer.onFilesystem('syncfs'));

/** Words itself the failures whose usual remedies are for block I/O. */
function explainFault(failure: NativeFailure, folder: string): IodynoError {
  const errno = errnoName(failure.errno);
  const problem = `${failure.call} failed with ${errno} in ${folder}`;
  const call = { operation: failure.call, errno, offset: null };
  if (errno === 'ENOMEM') return new IodynoError('NOT_ENOUGH_MEMORY', problem, 'Free some memory', call);
  if (errno === 'EMFILE' || errno === 'ENFILE')
    return new IodynoError('RESOURCE_LIMIT', problem, 'Raise the limit on open files (ulimit -n)', call);
  if (failure.call === 'removeTree' && errno === 'ELOOP') {
    const nested = `Folders in ${folder} came to be nested too deep`;
    return new IodynoError('LIMIT_EXCEEDED', nested, 'Give a load that does not rename them into each other', call);
  }
  if (!UNSUPPORTED.some((name) => constants.errno[name] === failure.errno)) return explainFailure(failure, folder);
  return new IodynoError('TARGET_UNSUPPORTED', problem, 'Choose a filesystem that supports this call', call);
}

/** Refuses `what` unless the addon is there and it fits. */
export async function requirePlayground(
  what: string,
  folder: string,
  scale: number,
  needsAt: (scale: number) => ResourceNeeds,
): Promise<void> {
  const loaded = loadAddon();
  if ('error' in loaded) {
    const { problem, remedy } = explainMissingAddon(loaded.error);
    const advice = process.platform === 'linux' ? remedy : 'Run it on Linux';
    throw new IodynoError('ENGINE_UNAVAILABLE', `${what} is played natively, and ${problem}`, advice);
  }
  await requireResources(what, folder, scale, needsAt);
}

export class Playground {
  readonly #context: AppContext;
  #folder = 0;
  #leftBehind = false;

  private constructor(context: AppContext) {
    this.#context = context;
  }

  /** It goes when the test ends. */
  static async open(context: AppContext): Promise<Playground> {
    const scratch = await makeScratchDirectory(context.directory);
    const ground = new Playground(context);
    const handles = new Handles(context.signal, context.ioTimeoutNs);
    context.defer(async () => {
      const hangs = await ground.#removalHangs();
      await handles.close();
      // Node's own calls cannot be left behind, so they must not meet what hangs.
      if (!hangs) return scratch.remove();
      const remedy = 'The device may be hung: look at the kernel log (dmesg). A later run removes the folder';
      throw new IodynoError('IO_TIMEOUT', `The files in ${scratch.path} could not be removed in time`, remedy);
    });
    ground.#folder = (await handles.open('locate', { path: scratch.path }, context.directory)).file;
    return ground;
  }

  /** Does one run: no earlier writes are waiting when it starts, and its files go when it ends. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    const callTimeoutNs = this.#choreTimeoutNs;
    await this.play({ script: FLUSH_ALL, callTimeoutNs, progress: () => ({ phase: 'prepare', fraction: 0 }) });
    const value = await work();
    await this.play({
      script: REMOVE_ALL,
      players: REMOVERS,
      callTimeoutNs,
      progress: () => ({ phase: 'measure', fraction: 1 }),
    });
    return value;
  }

  /** Throws unless every player came to its end. */
  async play({ script, progress, blame, ...limits }: Play): Promise<PlayReport> {
    const { signal, ioTimeoutNs, directory: folder } = this.#context;
    signal.throwIfAborted();
    let sample = (): PlaySample | null => null;
    let before = NOT_STARTED;
    const latest = (): AppProgress => {
      const now = sample() ?? before;
      const seconds = (now.elapsedNs - before.elapsedNs) / 1e9 || Infinity;
      const iops = (now.operations - before.operations) / seconds;
      const bytesPerSecond = (now.bytes - before.bytes) / seconds;
      return { ...progress((before = now)), iops, bytesPerSecond };
    };
    const report = await withProgress(this.#context, latest, () =>
      this.#perform(script, { ...ONCE, callTimeoutNs: ioTimeoutNs, ...limits }, signal, (poll) => (sample = poll)),
    );
    signal.throwIfAborted();
    if (report.fault) throw blame?.(report.fault) ?? explainFault(report.fault.failure, folder);
    return report;
  }

  get #choreTimeoutNs(): number | null {
    const { ioTimeoutNs } = this.#context;
    if (this.#leftBehind) return ioTimeoutNs ?? REMOVAL_PATIENCE_NS;
    return ioTimeoutNs && Math.max(ioTimeoutNs, LEAST_CHORE_TIMEOUT_NS);
  }

  async #perform(
    script: Script,
    limits: PlayLimits,
    signal?: AbortSignal,
    watch?: (poll: () => PlaySample | null) => unknown,
  ): Promise<PlayReport> {
    const { callSync: now, callAsync: later } = await backendFor();
    const play = { play: await later('createPlay', { folder: this.#folder, ...script, ...limits }) };
    const stop = (): null => now('stopPlay', play);
    if (signal?.aborted) stop();
    signal?.addEventListener('abort', stop);
    watch?.(() => now('pollPlay', play));
    try {
      const report = await later('performPlay', play);
      this.#leftBehind ||= report.players.some(({ hung }) => hung);
      return report;
    } catch (error) {
      throw error instanceof SystemFailure ? explainFault(error.failure, this.#context.directory) : error;
    } finally {
      signal?.removeEventListener('abort', stop);
      watch?.(() => null);
      now('dropPlay', play);
    }
  }

  /** Removes the files, far sooner than Node would. After any other failure, the scratch folder's own removal tries. */
  async #removalHangs(): Promise<boolean> {
    if (this.#folder === 0) return false;
    const callTimeoutNs = this.#choreTimeoutNs;
    const report = await this.#perform(REMOVE_ALL, { ...ONCE, players: REMOVERS, callTimeoutNs }).catch(() => null);
    return report?.players.some(({ hung }) => hung) ?? false;
  }
}
