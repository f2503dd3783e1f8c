// --idle-prof, from the kernel's own accounts. fio spins a thread on each CPU; that would disturb what is measured.
import { sum } from '../../util/lists.js';
import { readText } from '../../os/linux/kernel-files.js';
import type { IdlenessFigures } from './figures.js';

interface Ticks {
  idle: number;
  all: number;
}

function readTicks(): Map<number, Ticks> {
  const ticks = new Map<number, Ticks>();
  for (const [, cpu, columns] of (readText('/proc/stat') ?? '').matchAll(/^cpu(\d+) +(.*)$/gm)) {
    // user, nice, system, idle, iowait, irq, softirq, steal; guests' time, which follows, is in the first two already.
    const times = columns!.split(' ').slice(0, 8).map(Number);
    ticks.set(Number(cpu), { idle: times[3]! + times[4]!, all: sum(times) });
  }
  return ticks;
}

const idlePercent = ({ idle, all }: Ticks): number => Math.min(Math.max((idle / all) * 100, 0), 100);

/** Takes the first reading. The function that it returns gives null until the kernel has counted a tick (10 ms). */
export function watchIdleness(mode: 'system' | 'percpu'): () => IdlenessFigures | null {
  const before = readTicks();
  return () => {
    const cpus = [...readTicks()].flatMap(([cpu, now]) => {
      const then = before.get(cpu);
      return then && now.all > then.all ? { cpu, idle: now.idle - then.idle, all: now.all - then.all } : [];
    });
    if (cpus.length === 0) return null;
    return {
      system: idlePercent(
        cpus.reduce((a: Ticks, b) => ({ idle: a.idle + b.idle, all: a.all + b.all }), { idle: 0, all: 0 }),
      ),
      cpus: mode === 'percpu' ? cpus.map((ticks) => ({ cpu: ticks.cpu, idle: idlePercent(ticks) })) : null,
    };
  };
}
