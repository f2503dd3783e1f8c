import { maxBy } from '../../util/lists.js';
import type { DeviceInfo } from '../../model/system.js';
import { count, formatNumber } from '../../util/format.js';
import { type Explainer, idsOf, type Load } from './test-summary.js';

interface Ceiling {
  name: string;
  /** What drives get through it in practice, after coding and protocol. */
  megabytesPerSecond: number;
}

const SATA: Readonly<Record<number, Ceiling>> = {
  1.5: { name: 'SATA I', megabytesPerSecond: 135 },
  3: { name: 'SATA II', megabytesPerSecond: 270 },
  6: { name: 'SATA III', megabytesPerSecond: 550 },
};

/** By GT/s: the generation, and the MB/s of a lane after line coding. */
const PCIE_LANES: Readonly<Record<number, readonly [string, number]>> = {
  2.5: ['1.0', 250],
  5: ['2.0', 500],
  8: ['3.0', 985],
  16: ['4.0', 1969],
  32: ['5.0', 3938],
};

function pcie(gigatransfers: number, lanes: number): Ceiling | undefined {
  const [generation, perLane] = PCIE_LANES[gigatransfers] ?? [];
  // Packet headers take the rest.
  const payloadShare = gigatransfers < 8 ? 0.82 : 0.89;
  if (!perLane) return undefined;
  return { name: `PCIe ${generation} x${lanes}`, megabytesPerSecond: perLane * lanes * payloadShare };
}

/** Where the link is not known. SATA I is left out: a great many drives are that slow by themselves. */
const USUAL_LINKS = [SATA[3]!, SATA[6]!, pcie(5, 2)!, pcie(8, 2)!, pcie(8, 4)!, pcie(16, 4)!, pcie(32, 4)!];

function ceilingOf({ kind, speed, lanes }: NonNullable<DeviceInfo['link']>): Ceiling | undefined {
  const rate = Number.parseFloat(speed);
  if (kind === 'sata') return SATA[rate];
  if (kind === 'pcie') return lanes ? pcie(rate, lanes) : undefined;
  const usb = ({ 480: 40, 5000: 440, 10_000: 1030, 20_000: 2030 } as Record<number, number>)[rate];
  return usb ? { name: `USB ${speed}`, megabytesPerSecond: usb } : undefined;
}

// A hard disk's platters give about what SATA II does.
const seeks = ({ test, blockSize, iops }: Load): boolean =>
  test.parameters.pattern === 'randread' && blockSize !== null && blockSize <= 8192 && iops < 1000;

export const linkCeiling: Explainer = (loads, system) => {
  const direct = loads.filter(({ test }) => test.parameters.direct !== false);
  const top = maxBy(direct, ({ megabytesPerSecond }) => megabytesPerSecond);
  // A virtual disk's link is made up.
  if (!top || (system && !/^(sd|nvme)/.test(system.device?.disk ?? ''))) return [];
  const link = system?.device?.link;
  const plateau = direct.filter((load) => load !== top && load.megabytesPerSecond >= 0.88 * top.megabytesPerSecond);
  if (!link && (plateau.length === 0 || direct.some(seeks))) return [];
  const ceiling = (link ? [ceilingOf(link)] : USUAL_LINKS).find(
    (one) => one && Math.abs(top.megabytesPerSecond / one.megabytesPerSecond - 1) <= 0.06,
  );
  if (!ceiling) return [];
  const carried = count(Number(ceiling.megabytesPerSecond.toPrecision(2)));
  const message = [
    `This looks capped by a ${ceiling.name} link, which carries about ${carried} MB/s:`,
    `${plateau.length > 0 ? 'the fastest tests level off at' : 'the speed reaches'} ${formatNumber(top.megabytesPerSecond)} MB/s.`,
    link
      ? 'That is the link in use, but that it sets the pace is an inference: a faster port would tell.'
      : 'That is an inference from the figures: see which port the drive is on.',
  ].join(' ');
  return [{ code: 'LINK_CEILING', message, inferred: true, tests: idsOf([top, ...plateau]) }];
};
