// Runs a workload from a worker thread. A result is plain data, so it can be posted between threads.
// Usage: node worker-thread.js DIRECTORY
import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { format, run } from 'iodyno';

if (isMainThread) {
  const worker = new Worker(new URL(import.meta.url), { workerData: process.argv[2] ?? '.' });
  const [result] = await once(worker, 'message');
  console.log(format(result, 'text'));
} else {
  const workload = { pattern: 'randread', queueDepth: 8, size: '32MiB', duration: '500ms' };
  parentPort.postMessage(await run({ target: workerData, workload }));
}
