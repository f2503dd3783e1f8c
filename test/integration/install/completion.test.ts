// Asks TypeScript's language server what an editor would offer.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { PROJECT, scratchDir } from '../../support/files.ts';
import { linkedApp } from './support.ts';

/** `|` is the cursor. */
const CASES = {
  "run({ workload: { pattern: 'read', | } })": 'queueDepth',
  "run({ workload: { pattern: '|' } })": 'randread',
  "run({ workload: { pattern: 'read', blockSize: '|' } })": '4KiB',
  "run({ workload: [{ pattern: 'read', duration: '|' }] })": 'forever',
  "start({ workload: { pattern: 'read', warmup: '|' } })": '5s',
  "plan({ workload: { pattern: 'read', rate: { bandwidth: '|' } } })": '100MB/s',
  "run({ workload: { pattern: 'write', sync: { call: 'fsync', every: '|' } } })": 'end',
  "open({ target: '.', size: '|' })": '4GiB',
  "monitor({ stallAfter: '|' })": '500ms',
  "check({ limits: [{ metric: '|' }] })": 'commit.p99',
  "check({ limits: [{ metric: 'read.p99', max: '|' }] })": '10ms',
  "suite('|', { target: '.' })": 'pts-fio',
  "suite('dbench', { | })": 'loadfile',
  "sweep({ vary: { '|' } })": 'rate.iops',
  "sweep({ workload: [{ name: 'get' }], vary: { '|' } })": 'get.queueDepth',
  "findWorkload(await run({ workload: [{ name: 'get', pattern: 'read' }] }), '|')": 'get',
};

function startServer(cwd) {
  const server = spawn(join(PROJECT, 'node_modules/.bin/tsc'), ['--lsp', '--stdio'], {
    cwd,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const closed = once(server, 'close');
  onTestFinished(async () => {
    server.stdin.end();
    await closed;
  });
  const send = (message) => {
    const body = JSON.stringify({ jsonrpc: '2.0', ...message });
    server.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  };
  const waiting = [];
  let unread = '';
  // In latin1 a character is a byte, which is what Content-Length counts.
  server.stdout.setEncoding('latin1').on('data', (text) => {
    unread += text;
    for (let header; (header = /^Content-Length: (\d+)\r\n\r\n/.exec(unread));) {
      const end = header[0].length + Number(header[1]);
      if (unread.length < end) return;
      const { id, method, result, error } = JSON.parse(unread.slice(header[0].length, end));
      unread = unread.slice(end);
      if (!method) waiting[id](result ?? error);
      else if (id !== undefined) send({ id, result: null });
    }
  });
  return {
    notify: (method, params) => send({ method, params }),
    request: (method, params) => new Promise((resolve) => send({ id: waiting.push(resolve) - 1, method, params })),
  };
}

test('editors offer keys, units, metrics, suites and the names of workloads', async () => {
  const app = linkedApp(scratchDir());
  const calls = Object.keys(CASES);
  const imports = "import { check, findWorkload, monitor, open, plan, run, start, suite, sweep } from 'iodyno';";
  const text = [imports, ...calls.map((call) => `${call.replace('|', '')};`)].join('\n');
  writeFileSync(join(app, 'app.mts'), text);
  writeFileSync(join(app, 'tsconfig.json'), '{ "compilerOptions": { "module": "nodenext", "strict": true } }');
  const uri = pathToFileURL(join(app, 'app.mts')).href;
  const { notify, request } = startServer(app);
  await request('initialize', { processId: process.pid, rootUri: pathToFileURL(app).href, capabilities: {} });
  notify('initialized', {});
  notify('textDocument/didOpen', { textDocument: { uri, languageId: 'typescript', version: 1, text } });
  for (const [i, call] of calls.entries()) {
    const position = { line: i + 1, character: call.indexOf('|') };
    const answer = await request('textDocument/completion', { textDocument: { uri }, position });
    const offered = answer?.items?.map(({ label }) => label.replaceAll(/["'?]/g, ''));
    expect.soft(offered ?? [], call).toContain(CASES[call]);
  }
});
