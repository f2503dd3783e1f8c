// CPU idle time from /proc/stat, for --idle-prof. fio spins a thread on each CPU instead, which disturbs the run.
import { sum, sumBy } from '../../util/lists.js';
import { clamp } from '../../util/numbers.js';
import { readText } from './kernel-files.js';

/** Percentages of the elapsed time. */
export interface IdlenessFigures {
  system: number;
  /** Null unless the mode is `percpu`. */
  cpus: { cpu: number; idle: number }[] | null;
}

interface Ticks {
  idle: number;
  all: number;
}

function readTicks(): Map<number, Ticks> {
  const ticks = new Map<number, Ticks>();
  for (const [, cpu, columns] of (readText('/proc/stat') ?? '').matchAll(/^cpu(\d+) +(.*)$/gm)) {
    // user, nice, system, idle, iowait, irq, softirq, steal. Guest time, which follows, is included in user and nice.
    const times = columns!.split(' ').slice(0, 8).map(Number);
    ticks.set(Number(cpu), { idle: times[3]! + times[4]!, all: sum(times) });
  }
  return ticks;
}

const idlePercent = ({ idle, all }: Ticks): number => clamp((idle / all) * 100, 0, 100);

/** Takes the first reading. Returns a function that gives the idleness since then, or null before the first tick (10 ms). */
export function watchIdleness(mode: 'system' | 'percpu'): () => IdlenessFigures | null {
  const before = readTicks();
  return () => {
    const cpus = [...readTicks()].flatMap(([cpu, now]) => {
      const then = before.get(cpu);
      return then && now.all > then.all ? { cpu, idle: now.idle - then.idle, all: now.all - then.all } : [];
    });
    if (cpus.length === 0) return null;
    return {
      system: idlePercent({ idle: sumBy(cpus, ({ idle }) => idle), all: sumBy(cpus, ({ all }) => all) }),
      cpus: mode === 'percpu' ? cpus.map((ticks) => ({ cpu: ticks.cpu, idle: idlePercent(ticks) })) : null,
    };
  };
}
