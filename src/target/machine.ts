import { closeSync, openSync, readSync } from 'node:fs';
import { availableParallelism, cpus, freemem, hostname, release, totalmem } from 'node:os';

import { spellExplanation } from '../model/remedy.js';
import type { SystemInfo } from '../model/system.js';
import { VERSION } from '../model/version.js';
import { callAsync } from '../backend/client.js';
import { yieldToEventLoop } from '../util/event-loop.js';
import { loadAddon } from '../backend/addon/load.js';
import { explainMissingAddon } from '../backend/addon/missing-addon.js';
import type { Machine } from '../plan/facts.js';
import { ENGINES, engineTraits } from '../plan/engines.js';
import { Cgroup } from '../os/linux/cgroup.js';
import { explainUnavailableEngine } from './engine-availability.js';
import { parseCpuList, readNumber, readText, toNumber, valueAfter } from '../os/linux/kernel-files.js';
import { type Mount, readMounts } from '../os/linux/mounts.js';

export interface Host extends Machine {
  mounts: Mount[];
  cgroup: Cgroup;
}

// Only the first entry: the whole file, like os.cpus(), takes long on a large machine.
function cpuModel(): string | null {
  try {
    const fd = openSync('/proc/cpuinfo', 'r');
    const start = Buffer.alloc(512);
    readSync(fd, start);
    closeSync(fd);
    return /^model name\s*: (.+)$/m.exec(start.toString())?.[1] ?? null;
  } catch {
    return cpus()[0]?.model ?? null;
  }
}

// macOS counts its file cache as used, so what it calls free is nearly nothing, however much could be had.
const availableMemory = (): number => (process.platform === 'darwin' ? Math.max(freemem(), totalmem() / 4) : freemem());

export function readLimits(): SystemInfo['limits'] {
  const limits = readText('/proc/self/limits');
  return {
    lockedMemoryBytes: toNumber(valueAfter(limits, 'Max locked memory')),
    openFiles: toNumber(valueAfter(limits, 'Max open files')),
    aioMax: readNumber('/proc/sys/fs/aio-max-nr'),
    aioInUse: readNumber('/proc/sys/fs/aio-nr'),
  };
}

async function probeEngines(
  limits: SystemInfo['limits'],
): Promise<Pick<Machine, 'missingAddon' | 'unavailable'> & Pick<SystemInfo, 'ringBackend'>> {
  // Loading takes a few milliseconds, so it gets a turn of the host's event loop to itself.
  await yieldToEventLoop();
  const loaded = loadAddon();
  if ('error' in loaded) {
    const missingAddon = explainMissingAddon(loaded.error);
    const engines = ENGINES.filter((engine) => engineTraits(engine).backend === 'addon');
    const unavailable = Object.fromEntries(engines.map((engine) => [engine, missingAddon]));
    return { missingAddon, unavailable, ringBackend: null };
  }
  const probes = await callAsync('probeEngines', null);
  const unavailable: Machine['unavailable'] = {};
  for (const engine of ['io_uring', 'libaio'] as const) {
    const failure = probes[engine];
    if (failure) unavailable[engine] = explainUnavailableEngine(engine, failure, limits, 1);
  }
  return { missingAddon: null, unavailable, ringBackend: probes.ringBackend };
}

export async function inspectHost(): Promise<Host> {
  await yieldToEventLoop();
  const mounts = readMounts();
  const cgroup = new Cgroup(mounts);
  const { container, spareMemoryBytes } = cgroup.limits();
  const limits = readLimits();
  const { missingAddon, unavailable, ringBackend } = await probeEngines(limits);
  const allowed = valueAfter(readText('/proc/self/status'), 'Cpus_allowed_list');
  const system: SystemInfo = {
    iodyno: VERSION,
    node: process.versions.node,
    platform: process.platform,
    arch: process.arch,
    kernel: release(),
    hostname: hostname(),
    cpu: {
      model: cpuModel(),
      count: availableParallelism(),
      governor: readText('/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor'),
    },
    memory: { totalBytes: totalmem(), availableBytes: Math.min(availableMemory(), spareMemoryBytes ?? Infinity) },
    container,
    limits,
    engines: ENGINES.map((name) => {
      const obstacle = unavailable[name];
      return { name, available: !obstacle, reason: obstacle ? spellExplanation(obstacle) : null };
    }),
    ringBackend,
    filesystem: null,
    device: null,
  };
  return { system, missingAddon, unavailable, allowedCpus: allowed ? parseCpuList(allowed) : null, mounts, cgroup };
}
