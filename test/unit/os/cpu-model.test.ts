import { expect, it } from 'vitest';
import { parseCpuModel } from '../../../src/os/linux/cpu-model.ts';

const arm = (implementer, part) =>
  `processor\t: 0\nBogoMIPS\t: 243.75\nFeatures\t: fp asimd\nCPU implementer\t: ${implementer}\n` +
  `CPU architecture: 8\nCPU variant\t: 0x3\nCPU part\t: ${part}\nCPU revision\t: 1\n`;

it.for([
  ['ARM Neoverse-N1', arm('0x41', '0xd0c')],
  ['ARM Cortex-A72', `model name\t: ARMv8 Processor rev 3 (v8l)\n${arm('0x41', '0xd08')}`],
  ['Fujitsu A64FX', arm('0x46', '0x001')],
  ['Apple part 0x000', arm('0x61', '0x000')],
  ['Implementer 0x99 part 0xd0c', arm('0x99', '0xd0c')],
  ['AMD EPYC', 'processor\t: 0\nmodel\t\t: 1\nmodel name\t: AMD EPYC\nstepping\t: 1\n'],
  [null, 'processor\t: 0\n'],
])('the CPU is %s', ([model, text]) => expect(parseCpuModel(text)).toBe(model));
