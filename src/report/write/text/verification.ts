import type { Verification } from '../../../model/result.js';
import { plural, size } from '../../../util/format.js';
import { readBackLines } from '../phrases.js';
import { paragraphs } from '../table.js';

const UNSEALED =
  'The run that wrote this was cut short, or its final checkpoint is lost: only writes known to have completed were checked.';

export function verificationText({ target, writings, superseded }: Verification): string {
  return paragraphs([
    ...writings.map((writing) => [
      `${target.path}: ${size(writing.size)} from offset ${writing.offset}, written ${writing.writtenAt} by ${plural(writing.jobs, 'job')}`,
      ...readBackLines(writing, Infinity),
      ...(writing.sealed ? [] : [UNSEALED]),
    ]),
    superseded > 0 ? [`Not checked: what is left of ${plural(superseded, 'older run')} in the same region.`] : [],
  ]);
}
