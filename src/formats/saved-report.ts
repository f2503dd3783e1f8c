import { IodynoError } from '../contract/errors.js';
import type { Scorecard } from '../contract/scorecard.js';
import { readReport } from '../experiment/read-report.js';
import { readUserFile } from './user-file.js';

const MOST_BYTES = 256 * 2 ** 20;

function parsed(text: string, path: string): unknown {
  const refuse = (problem: string, remedy: string): never => {
    throw new IodynoError('UNKNOWN_FORMAT', `${path} ${problem}`, remedy);
  };
  const saveAsJson = 'Save a report as JSON, with --output FILE.json';
  if (text.trim() === '') refuse('is empty', saveAsJson);
  // npm prints its banner above a script's output, and a pasted report comes in a Markdown fence.
  const start = text.search(/^[ \t]*(\{|\[\s*\{)/m);
  if (start < 0) refuse('is not JSON', saveAsJson);
  const json = text
    .slice(start)
    .trim()
    .replace(/\n```$/, '');
  try {
    return JSON.parse(json);
  } catch (error) {
    const { message } = error as SyntaxError;
    const position = Number(/position (\d+)/.exec(message)?.[1] ?? NaN);
    if (message.includes('end of JSON') || position >= json.length)
      return refuse('is cut short: its JSON does not end', 'Save or copy it again');
    if (message.includes('after JSON'))
      return refuse('holds more than one report, or other text after the first', 'Keep one report in a file');
    const line = Number.isNaN(position) ? '' : ` at line ${text.slice(0, start + position).split('\n').length}`;
    return refuse(`is not valid JSON${line} (${message.replace(/ in JSON at .*/s, '')})`, 'Save it again');
  }
}

/** A result, a scorecard or a check that iodyno saved as JSON. */
export function readSavedReport(path: string): Scorecard {
  return readReport(parsed(readUserFile(path, 'report', MOST_BYTES), path), path);
}
