import { invalid, isRecord, showValue } from '../input/readers.js';
import type { EntryNamed, NamedEntries, NameIn } from '../model/result-of.js';
import { list } from '../util/format.js';

/**
 * The entry of `workloads` that has this name, in a result, a plan, a progress event or a monitor's snapshot. A
 * workload without a name is called by its pattern. It throws if there is no such entry.
 */
export function findWorkload<List extends readonly { name: string }[], Name extends string>(
  result: { workloads: List },
  name: string extends Name ? Name : Name extends NameIn<List> ? Name : NameIn<List>,
): EntryNamed<NamedEntries<List>, Name>;
export function findWorkload(result: unknown, name: string): unknown {
  const workloads = isRecord(result) ? result.workloads : null;
  if (!Array.isArray(workloads) || !workloads.every(isRecord))
    throw invalid('the result', result, 'Give an object that has workloads, such as the result of a run');
  const found = workloads.find((workload) => workload.name === name);
  if (found) return found;
  const names = workloads.map((workload) => showValue(workload.name));
  const remedy =
    names.length > 0 ? `Use ${list(names, 'or')}` : 'No workload was running: check that workloads is not empty';
  throw invalid("the workload's name", name, remedy);
}
