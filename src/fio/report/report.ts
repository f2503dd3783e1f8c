import type { FioInvocation } from '../parse/types.js';
import type { RunFigures } from './figures.js';
import { jsonReport } from './json.js';
import { normalReport } from './normal.js';
import { groupsOf } from './summary.js';
import { terseReport } from './terse.js';

/** The final report, or one for --status-interval. However the formats were listed, they come in fio's order. */
export function reportText(
  run: RunFigures,
  { flags, globalTyped }: Pick<FioInvocation, 'flags' | 'globalTyped'>,
): string {
  const { formats, terseVersion } = flags;
  const groups = groupsOf(run.clones);
  const withBins = formats.includes('json+');
  return [
    formats.includes('terse') ? terseReport(run, groups, terseVersion) : '',
    formats.includes('json') || withBins ? jsonReport(run, groups, globalTyped, withBins) : '',
    formats.includes('normal') ? normalReport(run, groups) : '',
  ].join('');
}
