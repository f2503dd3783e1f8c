// Replays a queue that appends messages to a log and reads recent ones, at its own pace and then ten times as fast.
// Usage: replay.ts DIRECTORY
import { open, type TraceIo } from 'iodyno';

const PAGE = 4096;
const MESSAGES = 1000;
const GAP_NS = 1e6;

function* messageQueue(): Generator<TraceIo> {
  for (let message = 0; message < MESSAGES; message++) {
    const atNs = message * GAP_NS;
    yield { op: 'write', offset: message * PAGE, length: PAGE, atNs };
    if (message % 10 === 9) yield { op: 'sync', atNs };
    const recent = Math.max(0, message - Math.floor(Math.random() * 100));
    yield { op: 'read', offset: recent * PAGE, length: PAGE, atNs: atNs + GAP_NS / 2 };
  }
}

await using disk = await open({ target: process.argv[2] ?? '.', size: MESSAGES * PAGE });
for (const speed of [1, 10]) {
  const { read, diagnostics } = await disk.run({
    workload: { pattern: 'replay', trace: messageQueue(), speed, queueDepth: 8 },
  });
  const p99Ns = read?.responseTime?.p99Ns ?? Number.NaN;
  console.log(`Speed ${speed}: the p99 of ${read?.ios} reads is ${(p99Ns / 1e6).toFixed(2)} ms from when each was due`);
  for (const { severity, message } of diagnostics) if (severity === 'warning') console.log(`  ${message}`);
}
