import { groupBy, maxBy } from '../../util/lists.js';
import type { Finding } from '../../model/scorecard.js';
import { count, formatNumber, time } from '../../util/format.js';
import { type Explainer, idsOf, type Load, nameOf, roughly } from './test-summary.js';

/** Above this, moving the bytes is a good part of an I/O's time, and more bandwidth would help. */
const LARGEST_SMALL_BLOCK = 16 * 1024;
const WORTHWHILE_GAIN = 1.2;

function roughTime(ns: number): string {
  const [amount = '', unit] = time(Number(ns.toPrecision(2))).split(' ');
  return `${roughly(Number(amount))} ${unit}`;
}

function findingFor(alike: readonly Load[]): Finding[] {
  const speed = ({ iops }: Load): number => iops;
  const single = maxBy(
    alike.filter(({ depth }) => depth === 1),
    speed,
  );
  const deep = maxBy(
    alike.filter(({ depth }) => depth !== null && depth > 1),
    speed,
  );
  // Where depth gains nothing, something other than waiting sets the pace.
  if (!single || (deep && deep.iops < WORTHWHILE_GAIN * single.iops)) return [];
  const { directions, iops, megabytesPerSecond, test } = single;
  const syncs = typeof test.parameters['sync.every'] === 'number';
  const each = `${directions.length > 1 ? 'an I/O' : `a ${directions[0]}`}${syncs ? ', syncs included' : ''}`;
  const message = [
    `At depth 1, ${nameOf(single)} are bound by latency: about ${roughTime(1e9 / iops)} ${each}, one after another,`,
    `makes ${formatNumber(iops)} IOPS (${roughly(megabytesPerSecond)} MB/s), so more bandwidth will not help.`,
    deep
      ? `At depth ${count(deep.depth!)} they reach about ${roughly(deep.megabytesPerSecond)} MB/s (${formatNumber(deep.iops)} IOPS).`
      : syncs
        ? 'More writes to each sync would.'
        : 'More I/Os in flight may.',
  ].join(' ');
  return [{ code: 'LATENCY_BOUND', message, inferred: false, tests: idsOf(deep ? [single, deep] : [single]) }];
}

/** One for each pattern, at its smallest block. */
export const latencyBound: Explainer = (loads) => {
  const small = loads.filter(({ blockSize }) => blockSize !== null && blockSize <= LARGEST_SMALL_BLOCK);
  return groupBy(small, ({ test, directions }) => [test.parameters.pattern, directions]).flatMap((ofPattern) => {
    const single = maxBy(
      ofPattern.filter(({ depth }) => depth === 1),
      (load) => -load.blockSize!,
    );
    const kindOf = ({ blockSize, test: { parameters } }: Load): string =>
      JSON.stringify([blockSize, parameters.direct, parameters.readPercent, parameters.sync, parameters['sync.every']]);
    return single ? findingFor(ofPattern.filter((load) => kindOf(load) === kindOf(single))) : [];
  });
};
