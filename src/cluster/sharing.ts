// Which hosts see the same storage. It is worked out from what each found, with nothing written.
import { groupBy, sumBy } from '../util/lists.js';
import { requireSpace } from '../plan/capacity.js';
import type { FilePlan } from '../workload/schedule.js';
import type { HostPlan, Part } from './protocol.js';

/** Any other is taken to be shared: that mistake costs a host some of its file, and the opposite one spoils the run. */
const LOCAL_FILESYSTEMS =
  /^(ext[234]|xfs|btrfs|zfs|f2fs|bcachefs|jfs|nilfs2|v?fat|exfat|ntfs3?|fuseblk|overlay|tmpfs|ramfs|rootfs)$/;

const isOnNetwork = ({ target: site }: FilePlan): boolean => !LOCAL_FILESYSTEMS.test(site.info.filesystem?.type ?? '');

interface Use<Host> {
  host: Host;
  plan: HostPlan;
  file: FilePlan;
}

function usesOf<Host>(plans: ReadonlyMap<Host, HostPlan>, roles: readonly string[]): Use<Host>[] {
  return [...plans].flatMap(([host, plan]) =>
    plan.schedule.files.filter(({ target: site }) => roles.includes(site.role)).map((file) => ({ host, plan, file })),
  );
}

/** Only the groups of more than one. */
const grouped = <T>(items: readonly T[], keyOf: (item: T) => unknown[]): T[][] =>
  groupBy(items, keyOf).filter((group) => group.length > 1);

/** Each host's parts of the named files that it shares, and the hosts that have such a file to lay out first. */
export function shareFiles<Host>(plans: ReadonlyMap<Host, HostPlan>): { parts: Map<Host, Part[]>; makers: Set<Host> } {
  const uses = usesOf(plans, ['file']);
  // By any host, since the one that serves a folder to the others sees it as local.
  const served = new Set(uses.filter(({ file }) => isOnNetwork(file)).map(({ file }) => file.target.path));
  const groups = grouped(uses, ({ plan, file: { target: site } }) =>
    served.has(site.path) ? [site.path, site.existing === null] : [plan.bootId, site.key],
  );
  const parts = new Map<Host, Part[]>();
  for (const group of groups) {
    for (const [index, { host, file }] of group.entries())
      parts.set(host, [...(parts.get(host) ?? []), { path: file.target.path, index, count: group.length }]);
  }
  const makers = groups.map(([first]) => first!).filter(({ file }) => file.action !== 'use');
  return { parts, makers: new Set(makers.map(({ host }) => host)) };
}

/** Scratch that fits for each host may not fit for all that use one filesystem. */
export function requireSharedSpace(plans: ReadonlyMap<unknown, HostPlan>): void {
  const uses = usesOf(plans, ['scratch', 'kept']).filter(({ file }) => file.target.space);
  const groups = grouped(uses, ({ plan, file }) => {
    const { info, space } = file.target;
    // Only a source such as server:/export is one thing wherever it is mounted.
    const source = info.filesystem?.source ?? '';
    return isOnNetwork(file) && /:\/|^\/\//.test(source) ? [source] : [plan.bootId, space!.key];
  });
  for (const group of groups) {
    const { plan, file } = group[0]!;
    const newBytes = sumBy(group, (use) => use.file.newBytes);
    requireSpace([{ ...file, newBytes }], plan.machine);
  }
}
