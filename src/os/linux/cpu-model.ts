// The CPU's name. An arm64 kernel gives only the numbers of its designer and part.
import { closeSync, openSync, readSync } from 'node:fs';
import { cpus } from 'node:os';

/** The parts of servers and common boards, by implementer. */
const ARM_DESIGNERS: Record<number, { name: string; parts?: Record<number, string> }> = {
  0x41: {
    name: 'ARM',
    parts: {
      0xd03: 'Cortex-A53',
      0xd05: 'Cortex-A55',
      0xd07: 'Cortex-A57',
      0xd08: 'Cortex-A72',
      0xd09: 'Cortex-A73',
      0xd0b: 'Cortex-A76',
      0xd0c: 'Neoverse-N1',
      0xd40: 'Neoverse-V1',
      0xd41: 'Cortex-A78',
      0xd49: 'Neoverse-N2',
      0xd4f: 'Neoverse-V2',
      0xd84: 'Neoverse-V3',
      0xd8e: 'Neoverse-N3',
    },
  },
  0x43: { name: 'Cavium' },
  0x46: { name: 'Fujitsu', parts: { 0x001: 'A64FX' } },
  0x48: { name: 'HiSilicon', parts: { 0xd01: 'Kunpeng-920' } },
  0x4e: { name: 'NVIDIA' },
  0x51: { name: 'Qualcomm' },
  0x61: { name: 'Apple' },
  0x6d: { name: 'Microsoft' },
  0xc0: { name: 'Ampere' },
};

/** From the start of /proc/cpuinfo. */
export function parseCpuModel(text: string): string | null {
  const field = (name: string): string | undefined => new RegExp(`^${name}\\s*: (.+)$`, 'm').exec(text)?.[1];
  const [implementer, part] = [field('CPU implementer'), field('CPU part')];
  if (!implementer || !part) return field('model name') ?? null;
  const { name = `Implementer ${implementer}`, parts } = ARM_DESIGNERS[Number(implementer)] ?? {};
  return `${name} ${parts?.[Number(part)] ?? `part ${part}`}`;
}

/** Reads only the first entry: the whole file, like os.cpus(), is slow on a large machine. */
export function readCpuModel(): string | null {
  try {
    const fd = openSync('/proc/cpuinfo', 'r');
    // On arm64 the part follows a list of features that can be over 1,000 bytes long.
    const start = Buffer.alloc(2048);
    const length = readSync(fd, start);
    closeSync(fd);
    return parseCpuModel(start.toString('utf8', 0, length));
  } catch {
    return cpus()[0]?.model ?? null;
  }
}
