import { invalid } from '../../input/readers.js';
import { hostsIn, MOST_HOSTS } from '../host-names.js';
import type { Launch, Launcher, Roster, ViaRequest } from './launcher.js';

/** Each task says where it is before it starts iodyno, so that a node on which that fails has a name too. */
const ANNOUNCE = 'echo "iodyno-node $SLURMD_NODENAME in $SLURM_JOB_ID.$SLURM_STEP_ID of $SLURM_STEP_NODELIST"';
const ANNOUNCEMENT = /iodyno-node (\S+) in (\d+)\.(\d+) of (\S*)/;
/** Slurm breaks a longer line, and a list that was cut short would name nodes that do not exist. */
const LONGEST_WHOLE_LINE = 1000;

/** They would send the tasks' streams elsewhere, or cut their lines in pieces. */
const STREAM_SETTINGS = /^SLURM_(STD(IN|OUT|ERR)MODE|UNBUFFEREDIO)$/;

const isAllocated = (): boolean => process.env.SLURM_JOB_ID !== undefined;

function nodesFor({ hosts, nodes }: ViaRequest): number {
  if (nodes !== null && hosts.length > 0 && nodes !== hosts.length)
    throw invalid('via.nodes', nodes, `Drop it, or name as many hosts: there are ${hosts.length}`);
  const wanted = nodes ?? (hosts.length || (isAllocated() ? Number(process.env.SLURM_JOB_NUM_NODES) : 0));
  if (wanted > MOST_HOSTS) throw invalid('via.nodes', wanted, `Give at most ${MOST_HOSTS}`);
  if (wanted > 0) return wanted;
  throw invalid('via.nodes', undefined, 'Outside an allocation, say how many nodes to ask for (--nodes 2)');
}

/** One node that cannot be reached makes srun give up the whole step, so the others need a new one. */
function stepWithout(via: ViaRequest, nodes: number, lost: readonly string[]): Launch | null {
  const options = via.srunOptions ?? [];
  const excluded = options.findLast((option) => option.startsWith('--exclude=')) ?? '';
  const srunOptions = [...options, `${excluded ? `${excluded},` : '--exclude='}${lost.join()}`];
  const hosts = via.hosts.filter((host) => !lost.includes(host));
  return nodes > lost.length ? step({ ...via, hosts, srunOptions }, nodes - lost.length) : null;
}

/** Of the lines that srun prints itself. */
function srunReader(roster: Roster, via: ViaRequest, nodes: number): (line: string) => void {
  const unreachable = new Map<string, string>();
  return (line) => {
    const [, ended, how] = /^srun: error: ([\w.,[\]-]+): tasks? [\d,-]+: (.*)/.exec(line) ?? [];
    const [, missed, why] = /Task launch for \S+ failed on node (\S+): (.*)/.exec(line) ?? [];
    if (ended) for (const node of hostsIn(ended, "srun's message")) roster.lose(node, `srun says "${how}"`);
    else if (missed) unreachable.set(missed, `srun says "${why}"`);
    else if (line.includes('Application launch failed') && unreachable.size > 0)
      roster.startOver(stepWithout(via, nodes, [...unreachable.keys()]), unreachable);
    else if (/queued and waiting|temporarily disabled|not available/.test(line)) via.onNotice(line);
    else if (!line.includes('support for cpu binding')) roster.hear(null, line);
  };
}

/** srun puts the task's number before each line of a task. */
function sortByNode(roster: Roster, via: ViaRequest, nodes: number): (line: string) => void {
  const readOwn = srunReader(roster, via, nodes);
  const nodeOfTask = new Map<number, string>();
  /** What the tasks say before it is known which nodes there are. */
  let held: [node: string, text: string][] | null = [];
  const release = (names: readonly string[]): void => {
    if (!held) return;
    roster.expect(names);
    for (const [node, text] of held) roster.hear(node, text);
    held = null;
  };
  const releaseAnnounced = (): void =>
    release(Array.from({ length: nodes }, (_, task) => nodeOfTask.get(task) ?? `the node of task ${task}`));

  return (line) => {
    const [, task, text = ''] = /^ *(\d+): (.*)$/s.exec(line) ?? [];
    if (task === undefined) return readOwn(line);
    const known = nodeOfTask.get(Number(task));
    if (known !== undefined) return held ? void held.push([known, text]) : roster.hear(known, text);
    const [, node, job = '', stepId, all = ''] = ANNOUNCEMENT.exec(text) ?? [];
    if (node === undefined) return roster.hear(null, text);
    if (nodeOfTask.set(Number(task), node).size === 1) {
      // While a node is cut off, an srun that is told to end leaves its step running.
      roster.cancelWith(isAllocated() ? ['scancel', '--signal=KILL', `${job}.${stepId}`] : ['scancel', job]);
      if (all !== '' && text.length < LONGEST_WHOLE_LINE) release(hostsIn(all, "Slurm's list of nodes"));
      else setTimeout(releaseAnnounced, via.hostTimeout / 1e6).unref();
    }
    if (nodeOfTask.size === nodes) releaseAnnounced();
  };
}

function step(via: ViaRequest, nodes: number): Launch {
  const options = [
    '--job-name=iodyno',
    '--cpu-bind=none',
    '--mpi=none',
    ...(isAllocated() ? ['--overlap', '--whole'] : []),
    ...(via.srunOptions ?? []),
    `--nodes=${nodes}`,
    `--ntasks=${nodes}`,
    '--ntasks-per-node=1',
    ...(via.hosts.length > 0 ? [`--nodelist=${via.hosts.join()}`] : []),
    '--label',
    // The loss of one node must leave the others running.
    '--kill-on-bad-exit=0',
    '--wait=0',
    '--no-kill',
  ];
  return {
    argv: ['srun', ...options, '/bin/sh', '-c', `${ANNOUNCE}; ${via.command}`],
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !STREAM_SETTINGS.test(name))),
    attach: (roster) => sortByNode(roster, via, nodes),
  };
}

/** One step with a task on each node: in the current allocation, or else in one that ends with it. */
export const slurm: Launcher = {
  ownKeys: ['nodes', 'srunOptions'],
  installing: "Run this on a login node, or install Slurm's client (Debian: slurm-client)",
  advice: 'Check that srun can run there, and that iodyno is installed there (--remote-command)',
  launches: (via) => [step(via, nodesFor(via))],
};
