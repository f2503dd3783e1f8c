// An HTTP server that checks its data folder as it starts, and serves meanwhile. /ready waits for the verdict.
// Usage: node server-start-up-check.js FOLDER [PORT]
import { createServer } from 'node:http';
import { run } from 'iodyno';

const [folder = '.', port = '8080'] = process.argv.slice(2);
let disk = { state: 'checking' };

const server = createServer((request, response) => {
  if (request.url !== '/ready') return void response.end('hello\n');
  response.writeHead(disk.state === 'pass' ? 200 : 503, { 'content-type': 'application/json' });
  response.end(JSON.stringify(disk));
});
server.listen(Number(port), '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));

try {
  const { sync } = await run({
    target: folder,
    workload: {
      pattern: 'write',
      blockSize: '4KiB',
      size: '16MiB',
      direct: false,
      duration: '1s',
      sync: { call: 'fdatasync', every: 1 },
    },
  });
  disk = { state: sync.latency.p50Ns <= 50e6 ? 'pass' : 'fail', syncMs: sync.latency.p50Ns / 1e6 };
} catch (error) {
  disk = { state: 'fail', reason: error.message };
}
