import type { FioInvocation } from '../parse/types.js';
import type { RunFigures } from './figures.js';
import { formatJsonReport } from './json.js';
import { formatNormalReport } from './normal.js';
import { summarizeGroups } from './summary.js';
import { formatTerseReport } from './terse.js';

/** The final report, or one for --status-interval. The formats come in fio's fixed order. */
export function formatReport(
  run: RunFigures,
  { flags, globalTyped }: Pick<FioInvocation, 'flags' | 'globalTyped'>,
): string {
  const { formats, terseVersion } = flags;
  const groups = summarizeGroups(run.clones);
  const withBins = formats.includes('json+');
  return [
    formats.includes('terse') ? formatTerseReport(run, groups, terseVersion) : '',
    formats.includes('json') || withBins ? formatJsonReport(run, groups, globalTyped, withBins) : '',
    formats.includes('normal') ? formatNormalReport(run, groups) : '',
  ].join('');
}
