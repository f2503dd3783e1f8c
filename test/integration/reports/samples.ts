// Reports built on one real run, so that they hold every field of a result.
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { mergeResults, run } from 'iodyno';
import { application, twoDrives } from '../../support/sample-scorecards.ts';
import { scorecardWith, systemWith } from '../../support/synthetic.ts';
import { SCRATCH_ROOT } from '../../support/files.ts';

export const FORMATS = ['text', 'markdown', 'csv', 'html', 'prometheus', 'pts-xml', 'cdm'];

let real;

/** Reads and writes with syncs, under a rate, over five intervals. */
export async function measured() {
  if (!real) {
    const target = mkdtempSync(join(SCRATCH_ROOT, 'iodyno-test-'));
    const workload = { pattern: 'randrw', size: '1MiB', direct: false, ios: 400, rate: { iops: 2000 } };
    const sync = { call: 'fdatasync', every: 100 };
    real = run({ target, workload: { ...workload, sync }, interval: '50ms' }).finally(() =>
      rmSync(target, { recursive: true }),
    );
  }
  return structuredClone(await real);
}

/** Hosts `a` and `b`, `c` at a tenth of their speed, and `d`, which was lost. */
export async function cluster([a, b, c, d] = ['a', 'b', 'c', 'd']) {
  const hosts = await Promise.all([a, b, c].map(async (name) => ({ ...(await measured()), name })));
  for (const figures of [hosts[2], hosts[2].workloads[0]]) figures.read.iops /= 10;
  const result = await mergeResults(hosts);
  result.cluster.failures.push({ host: d, code: 'IO_ERROR', message: 'Connection lost.' });
  return { ...result, status: 'failed' };
}

export const HOSTILE = [
  '</script><script>globalThis.wasRun=1</script><img src=x onerror=globalThis.wasRun=1><!--',
  '=1+1";=2+2,\'',
  'one\ntwo\r\n# three\\n{a="b"} 1',
  '\u001b[2J\u001b]0;title\u0007\u009b31m\u202egnp\0\t',
  '[link](page) | *a* `b` ![c](d) <b>&amp; ]]> $x$ \\',
  '硬盘 😀 \ud800 \uffff $& __proto__',
  '\n  SEQ    1MiB (Q=  8, T= 1):  9999.000 MB/s [   1.0 IOPS] <     1.00 us>\n',
];

/** Puts `text` in every field that a user or another program can set. */
export async function filledWith(text) {
  const result = await cluster(['a', 'b', 'c', 'd'].map((name) => text + name));
  Object.assign(result.target, { path: text });
  Object.assign(result.workloads[0], { name: text, target: result.target });
  result.cluster.failures[0].message = text;
  result.diagnostics = [{ code: 'OTHER_IO', severity: 'warning', message: text, workload: text }];
  const system = systemWith({ disk: text, model: text, scheduler: text }, { hostname: text, kernel: text });
  const [{ tests }] = twoDrives();
  const [app] = application('', '').tests;
  const scorecard = {
    ...scorecardWith([], system),
    label: text,
    systemTable: { [text]: text },
    suite: { name: text, version: 1, scale: 1, target: text },
    findings: [{ code: text, message: text, inferred: false, tests: [text] }],
    tests: [
      { ...tests[0], title: text, parameters: { ...tests[0].parameters, engine: text }, results: [result] },
      { ...tests[1], title: text, status: 'failed', error: text, metrics: [] },
      {
        ...app,
        id: text,
        title: text,
        metrics: [{ ...app.metrics[0], name: text, unit: text }],
        notes: [text],
        facts: { [text]: text },
        operations: { [text]: app.operations.open, other: app.operations.flush },
      },
    ],
  };
  const published = { ...scorecard, label: `${text}!`, source: { tool: text, version: text, title: text, url: text } };
  return { result, scorecards: [scorecard, published] };
}
