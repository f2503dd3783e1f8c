import { invalid, isRecord, showValue } from '../input/readers.js';
import type { EntryNamed, NamedEntries } from '../model/result-of.js';
import { list } from '../util/format.js';

/**
 * The entry of `workloads` that has this name, in a result, a plan, a progress event or a monitor's snapshot. A
 * workload without a name is called by its pattern. It throws if there is none.
 */
export function findWorkload<List extends readonly { name: string }[], Name extends string>(
  result: { workloads: List },
  name: string extends Name ? Name : Name extends NameIn<List> ? Name : NameIn<List>,
): EntryNamed<NamedEntries<List>, Name>;
export function findWorkload(result: { workloads: readonly { name: string }[] }, name: string): unknown {
  if (!isRecord(result) || !Array.isArray(result.workloads))
    throw invalid('the result', result, 'Give an object that has workloads, such as the result of a run');
  const workloads: readonly { name: string }[] = result.workloads;
  const found = workloads.find((workload) => workload.name === name);
  if (found) return found;
  const names = workloads.map((workload) => showValue(workload.name));
  const remedy = names.length > 0 ? `Use ${list(names, 'or')}` : 'There is none: no workload had started';
  throw invalid("the workload's name", name, remedy);
}

type NameIn<List extends readonly unknown[]> = NamedEntries<List> extends { name: infer Name } ? Name : never;
