// Monitors on a filesystem whose faults are switched on and off.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inChild, rig } from './children.ts';
import { scratchDir } from './files.ts';

/** Sent to the child as source text. */
function monitorTools({ iodyno, fs, env, sleep }) {
  const events = [];
  const until = async (isMet) => {
    while (!(await isMet())) await sleep(10);
  };
  return {
    events,
    until,
    /** A fault is a name such as `read.hang`: see faultfs.c. */
    switchOn: (fault) => fs.writeFileSync(`${env.SWITCHES}/${fault}`, ''),
    switchOff: (fault) => fs.rmSync(`${env.SWITCHES}/${fault}`),
    next: (probe, event) => new Promise((resolve) => probe.once(event, resolve)),
    threads: () => fs.readdirSync('/proc/self/task').length,
    /** Starts a monitor whose stalls, errors and recoveries are added to `events`. */
    watch(options) {
      const workload = { size: '1MiB', rate: { iops: 20 } };
      return iodyno
        .monitor({ target: env.RIG_DIR, workload, stallAfter: '500ms', ...options })
        .on('stall', ({ workload: name, op }) => events.push(`stall ${name} ${op}`))
        .on('error', ({ code }) => events.push(code))
        .on('recover', () => events.push('recover'));
    },
  };
}

/** `body` as the source of a function that also gets the tools above. */
export const withMonitorTools = (body) => `(tools) => (${body})({ ...tools, ...(${String(monitorTools)})(tools) })`;

/** Runs `body` in a child on faultfs. `truth` holds that filesystem's own counts. */
export async function onSwitchedFaultfs(context, body, { input = null, env = {} } = {}) {
  const dir = scratchDir(context);
  const options = {
    wrap: rig('with-faultfs'),
    env: { ...env, SWITCHES: dir, TRUTH: join(dir, 'truth') },
    input,
    context,
  };
  const value = await inChild(withMonitorTools(body), options);
  return { value, truth: JSON.parse(readFileSync(join(dir, 'truth'), 'utf8')) };
}

/** The sum of the series of `iodyno_monitor_NAME` that have all of `labels`. */
export function sumSeries(text, name, ...labels) {
  const lines = text
    .split('\n')
    .filter((line) => line.startsWith(`iodyno_monitor_${name}{`) && labels.every((label) => line.includes(label)));
  return lines.length === 0 ? undefined : lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}
