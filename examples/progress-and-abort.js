// Streams a long run's progress, and aborts it on Ctrl-C or when the time allowed has passed.
// Usage: node progress-and-abort.js DIRECTORY [SECONDS]
import { AbortError, start } from 'iodyno';

const [directory = '.', seconds = '5'] = process.argv.slice(2);
const controller = new AbortController();
process.once('SIGINT', () => controller.abort());
setTimeout(() => controller.abort(), Number(seconds) * 1000).unref();

const running = start({
  target: directory,
  workload: { pattern: 'randread', queueDepth: 16, size: '32MiB', duration: '10m' },
  signal: controller.signal,
});

try {
  for await (const { phase, iops } of running) console.log(`${phase}: ${Math.round(iops)} IOPS`);
} catch (error) {
  if (!(error instanceof AbortError)) throw error;
  console.log(`aborted after ${error.result?.read?.ios ?? 0} reads`);
}
