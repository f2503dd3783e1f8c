import { invalid } from '../../workload/readers.js';
import { hostsIn } from '../host-names.js';
import type { Launcher, Roster, ViaRequest } from './launcher.js';

/** Each task says where it is before it starts iodyno, so that a node on which that fails has a name too. */
const ANNOUNCE = 'echo "iodyno-node $SLURMD_NODENAME of $SLURM_STEP_NODELIST"';

/** They would send the tasks' streams elsewhere, or cut their lines in pieces. */
const STREAM_SETTINGS = /^SLURM_(STD(IN|OUT|ERR)MODE|UNBUFFEREDIO)$/;

function nodesFor({ hosts, nodes }: ViaRequest, isAllocated: boolean): number {
  if (nodes !== null && hosts.length > 0 && nodes !== hosts.length)
    throw invalid('via.nodes', nodes, `Drop it, or name as many hosts: there are ${hosts.length}`);
  const wanted = nodes ?? (hosts.length || (isAllocated ? Number(process.env.SLURM_JOB_NUM_NODES) : 0));
  if (wanted > 0) return wanted;
  throw invalid('via.nodes', undefined, 'Outside an allocation, say how many nodes to ask for (--nodes 2)');
}

/** srun puts the task's number before each line. */
function sortByNode(roster: Roster, onNotice: ViaRequest['onNotice']): (line: string) => void {
  const nodeOfTask = new Map<string, string>();
  let isListed = false;
  return (line) => {
    const [, task, text = ''] = /^ *(\d+): (.*)$/s.exec(line) ?? [];
    if (task === undefined) {
      const [, nodes, how = ''] = /^srun: error: ([\w.,[\]-]+): tasks? [\d,-]+: (.*)/.exec(line) ?? [];
      if (/queued and waiting|temporarily disabled/.test(line)) onNotice(line);
      if (nodes === undefined) return roster.hear(null, line);
      return hostsIn(nodes, "srun's message").forEach((node) => roster.lose(node, how));
    }
    const [, node, all = ''] = (!nodeOfTask.has(task) && /^iodyno-node (\S+) of (\S*)/.exec(text)) || [];
    if (node === undefined) return roster.hear(nodeOfTask.get(task) ?? null, text);
    nodeOfTask.set(task, node);
    // Slurm breaks a long line, and a list that was cut short would name nodes that do not exist.
    if (!isListed && text.length < 1000) roster.expect(hostsIn(all, "Slurm's list of nodes"));
    isListed = true;
    roster.expect([node]);
  };
}

/** One step with a task on each node: in the current allocation, or else in one that ends with it. */
export const slurm: Launcher = {
  ownKeys: ['nodes', 'srunOptions'],
  installing: "Run this on a login node, or install Slurm's client (Debian: slurm-client)",
  advice: 'Check that srun can run there, and that iodyno is installed there (--remote-command)',

  launches(via) {
    const isAllocated = process.env.SLURM_JOB_ID !== undefined;
    const nodes = nodesFor(via, isAllocated);
    const options = [
      '--job-name=iodyno',
      '--cpu-bind=none',
      '--mpi=none',
      ...(isAllocated ? ['--overlap', '--whole'] : []),
      ...(via.srunOptions ?? []),
      `--nodes=${nodes}`,
      `--ntasks=${nodes}`,
      '--ntasks-per-node=1',
      ...(via.hosts.length > 0 ? [`--nodelist=${via.hosts.join(',')}`] : []),
      '--label',
      // The loss of one node must leave the others running.
      '--kill-on-bad-exit=0',
      '--wait=0',
      '--no-kill',
    ];
    return [
      {
        argv: ['srun', ...options, '/bin/sh', '-c', `${ANNOUNCE}; ${via.command}`],
        env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !STREAM_SETTINGS.test(name))),
        attach: (roster) => sortByNode(roster, via.onNotice),
      },
    ];
  },
};
