// What would fail once a job had begun, refused before it does: one function a rule.
import { createError, IodynoError } from '../../model/errors.js';
import { DIRECTIONS } from '../../model/result.js';
import type { TargetInfo } from '../../model/system.js';
import { requireMemory } from '../../plan/capacity.js';
import { bufferBytes, type JobSpec } from '../../plan/job-spec.js';
import { misaligned, noDirectIo } from '../../workload/rules.js';
import type { Machine } from '../../plan/facts.js';
import { isRandom } from '../parse/modes.js';
import type { FioOptions } from '../parse/types.js';

type Rule = (spec: JobSpec, options: FioOptions, target: TargetInfo, machine: Machine) => void;

/** Other filesystems take what is misaligned, through the page cache. */
const STRICT_FILESYSTEMS = /^(ext[234]|xfs)$/;

const alignment: Rule = (spec, options, { path, directAlignment: step, filesystem }) => {
  if (!spec.direct) return;
  if (step === null) throw noDirectIo(path!, filesystem?.type);
  if (spec.replay || (filesystem && !STRICT_FILESYSTEMS.test(filesystem.type))) return;
  const values = DIRECTIONS.flatMap((direction, i): [string, number][] => {
    const sizes = spec.directions[direction]?.blockSizes.map(({ size }): [string, number] => ['bs', size]);
    return sizes ? [...sizes, ['ba', isRandom(options) ? options.ba[i]! : 0]] : [];
  });
  values.push(['offset', spec.regions[0]!.offset], ["rw's skip", Math.abs(options.rw.skipBytes)]);
  for (const [name, value] of values)
    if (value % step !== 0) throw misaligned(name, value, step, `direct=1 on ${path}`);
};

const engineExists: Rule = ({ engine }, _options, _target, { unavailable }) => {
  const obstacle = unavailable[engine === 'calls' || engine === 'vectored' ? 'sync' : engine];
  if (obstacle) throw createError('ENGINE_UNAVAILABLE', obstacle.problem, obstacle.remedy);
};

const buffersFit: Rule = (spec, { numjobs }, _target, machine) =>
  requireMemory(bufferBytes(spec) * numjobs, 'The buffers', 'Lower bs, iodepth or numjobs', machine);

const headerFits: Rule = ({ verify, directions }) => {
  const LARGEST_HEADER = { sha512: 176, sha256: 112, 'sha3-512': 112 } as Record<string, number>;
  const { digest, interval } = verify?.format === 'fio' ? verify : {};
  const sizes = [directions.read, directions.write].flatMap((one) => one?.blockSizes.map(({ size }) => size) ?? []);
  const needed = LARGEST_HEADER[digest ?? ''] ?? 96;
  if (!digest || Math.min(interval || Infinity, ...sizes) >= needed) return;
  const remedy = `Give bs and verify_interval of at least ${needed}, or use verify=pattern`;
  throw new IodynoError('INVALID_OPTION', `A block has no room for the header of verify=${digest}`, remedy);
};

export const REFUSALS: readonly Rule[] = [engineExists, buffersFit, alignment, headerFits];
