import { format } from 'iodyno';
import { expect, it } from 'vitest';
import { application, twoDrives } from '../../support/sample-scorecards.ts';
import { cluster, measured } from './samples.ts';

it.for([{ labels: [] }, { labels: ['many'] }])(
  'gives each host a row, and names the stragglers and lost hosts (%j)',
  async (options) => {
    const text = format(await cluster(), 'text', options);
    expect(text).toMatch(/\na +read .*s\n(.*\n)*b +read .*s\n(.*\n)*c +read .* slow\n(.*\n)*d +failed\n/);
    expect(text).toMatch(/\nStraggler: c had .* read IOPS, 10% of the others' median.*\nd failed: Connection lost\./);
  },
);

it('no line is longer than the width, at any width', async () => {
  const [fast, slow] = twoDrives();
  const many = Array.from({ length: 9 }, (_, i) => ({ ...fast, label: `${'a long name '.repeat(i)}硬盘${i}` }));
  const reports = [
    await measured(),
    await cluster(),
    slow,
    application('mine', 'on'),
    [...many, slow, await cluster()],
  ];
  for (const width of [40, 41, 53, 67, 80, 132])
    for (const report of reports) {
      const lines = format(report, 'text', { width }).replaceAll('硬盘', 'wide').split('\n');
      expect(lines.filter((line) => line.length > width)).toEqual([]);
    }
});
