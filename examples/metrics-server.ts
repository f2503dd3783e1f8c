// An HTTP server that watches its data directory: /metrics is for Prometheus, and /ready for a load balancer.
// Usage: node metrics-server.ts DIRECTORY [PORT]
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { monitor } from 'iodyno';

const [directory = '.', port = '8080'] = process.argv.slice(2);

const disk = monitor({ target: directory, stallAfter: '1s' })
  .on('plan', ({ warnings }) => warnings.forEach(({ message }) => console.warn(message)))
  .on('stall', ({ op, ageNs }) => console.warn(`The disk has stalled: ${op}, for ${Math.round(ageNs / 1e6)} ms so far`))
  .on('error', (error) => console.warn(error.message))
  .on('recover', () => console.warn('The disk has recovered'));

const server = createServer((request, response) => {
  if (request.url === '/metrics') {
    response.setHeader('content-type', 'text/plain; version=0.0.4').end(disk.metrics());
  } else if (request.url === '/ready') {
    const { state, stalled } = disk.snapshot();
    response.writeHead(state === 'running' && !stalled ? 200 : 503).end();
  } else {
    response.end('hello\n');
  }
});
server.listen(Number(port), '127.0.0.1', () =>
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`),
);

process.once('SIGTERM', () => {
  server.close();
  void disk.stop();
});
