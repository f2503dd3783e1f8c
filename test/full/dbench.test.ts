import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { CLIENT_TXT, DBENCH, traceDbenchPass, traceIodynoPass } from '../support/file-calls.ts';
import { need } from '../support/needs.ts';

it("makes the same system calls as dbench, in order, for the whole of dbench's loadfile", async (context) => {
  need(context, DBENCH);
  // Deltree is the one request whose calls differ: dbench stats each entry before it removes it.
  const load = readFileSync(CLIENT_TXT, 'latin1').replaceAll(/^Deltree.*\n/gm, '');
  const [theirs, ours] = await Promise.all([traceDbenchPass(load), traceIodynoPass(load)]);
  expect(theirs.length).toBeGreaterThan(1_000_000);
  const differs = theirs.findIndex(({ text }, i) => text !== ours[i]?.text);
  expect(ours.slice(differs, differs + 10)).toEqual(theirs.slice(differs, differs + 10));
  expect([differs, ours.length]).toEqual([-1, theirs.length]);
});
