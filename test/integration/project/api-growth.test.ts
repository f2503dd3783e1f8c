// The public API only grows. When this fails, fix the code and not the released snapshot.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { PROJECT } from '../../support/files.ts';

/** Maps the name of each top-level declaration to its lines, without comments. */
function parseDeclarations(text) {
  const declarations = new Map();
  let lines = [];
  for (const line of text.replaceAll(/\/\*\*[^]*?\*\//g, '').split('\n')) {
    const name = /^(?:export )?declare \w+ (\w+)/.exec(line)?.[1];
    if (name) declarations.set(name, (lines = declarations.get(name) ?? []));
    if (line.trim() && line !== 'export { }') lines.push(line);
  }
  return declarations;
}

/** The indentation is a token, so that a nested property cannot pass for an outer one. */
const tokenize = (line) => line.replace(/;$/, '').match(/^ +|'[^']*'|\w+|\S/g);

/** Members added to a union, or strings added to a list such as that of the error codes. */
const isAddedMembers = (tokens) => /^\||\|$|^(,'[^']*')+$|^('[^']*',)+$/.test(tokens.join(''));

function isSameOrWider(releasedLine, line) {
  const tokens = tokenize(line);
  const insertions = [];
  let next = 0;
  for (const token of tokenize(releasedLine)) {
    const found = tokens.indexOf(token, next);
    if (found < 0) return false;
    insertions.push(tokens.slice(next, found));
    next = found + 1;
  }
  return [...insertions, tokens.slice(next)].every((inserted) => inserted.length === 0 || isAddedMembers(inserted));
}

function findLostLines(releasedText, currentText) {
  const current = parseDeclarations(currentText);
  return [...parseDeclarations(releasedText)].flatMap(([name, lines]) =>
    lines
      .filter((released) => !current.get(name)?.some((line) => isSameOrWider(released, line)))
      .map((line) => `${name}: ${line.trim()}`),
  );
}

/**
 * Lines that now say the same in other words: with names for editors to offer, or with a check for unknown keys. The
 * compiler compares these instead, in test/types/rewritten.ts and released.ts.
 */
const REWRITTEN = [
  /^(run|start|plan|info|verify|sweep|compareEngines|check|compare|suite|planSuite|format): /,
  /^(parseFio|parseReport|mergeResults): /,
  /^(Size|Duration|Rate|ResultOf|Running): export declare /,
  /^(Op: declare type Op|Running: result|Settings: (sync|tuning)|AppTest: app|IncludedSuite: include|CompareOptions: metrics)\b/,
  /^(Limit: (metric|min|max)|Workload: (rate|iops|bandwidth|arrival))\b/,
];

it('every released line is still in its declaration', () => {
  const released = readFileSync(join(PROJECT, 'test/fixtures/released/api.snap'), 'utf8');
  expect(parseDeclarations(released).get('Workload').length).toBeGreaterThan(20);
  const lost = findLostLines(released, readFileSync(join(PROJECT, 'dist/index.d.cts'), 'utf8'));
  expect(lost.filter((line) => !REWRITTEN.some((pattern) => pattern.test(line)))).toEqual([]);
});

const asInterface = (member) => `export declare interface A {\n    ${member}\n}`;

it.for([
  ["a: 'x' | 'y';", "a: 'w' | 'x' | 'n' | 'y' | 'z';", 'kept'],
  ['a: number;', 'a: number | {\n        b: string;\n    };', 'kept'],
  ["a: ['x', 'y'];", "a: ['x', 'n', 'y', 'z'];", 'kept'],
  ['a: number;', '/** Comment. */\n    b: string;\n    a: number;', 'kept'],
  ["a: 'x' | 'y';", "a: 'x';", 'lost'],
  ['a?: number;', 'a: number;', 'lost'],
  ['a: number;', 'a?: number;', 'lost'],
  ['a: number;', 'a: number[];', 'lost'],
  ['a: number;', 'b: {\n        a: number;\n    };', 'lost'],
  ['a: number;', '}\nexport declare interface B {\n    a: number;', 'lost'],
])('the comparison counts %j, changed to %j, as %s', ([released, current, expected]) => {
  expect(findLostLines(asInterface(released), asInterface(current)).length > 0 ? 'lost' : 'kept').toBe(expected);
});
