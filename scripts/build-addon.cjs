// Builds the addon from source. A failure is two lines, with the compiler's output in a file.
const { spawnSync } = require('node:child_process');
const { mkdirSync, writeFileSync } = require('node:fs');
const { availableParallelism, freemem } = require('node:os');
const path = require('node:path');
const { FAILURE_LOG, headersEnv, missingTools, remedy, ROOT, whyNotBuilt } = require('./toolchain.cjs');

const BYTES_PER_COMPILER = 2 ** 29;

function compile() {
  const memory = Math.min(freemem(), process.constrainedMemory() || Infinity);
  const jobs = Math.max(1, Math.min(availableParallelism(), Math.floor(memory / BYTES_PER_COMPILER)));
  const options = { cwd: ROOT, env: { ...process.env, ...headersEnv() }, encoding: 'utf8', maxBuffer: 2 ** 28 };
  // npm puts a node-gyp on the PATH of its scripts.
  const { status, stderr, error } = spawnSync('node-gyp', ['rebuild', `--jobs=${jobs}`], options);
  if (status === 0) return true;
  mkdirSync(path.dirname(FAILURE_LOG), { recursive: true });
  writeFileSync(FAILURE_LOG, error ? `error: ${error.message}\n` : stderr);
  return false;
}

function buildAddon() {
  if (missingTools().length === 0 && compile()) return true;
  console.error(`iodyno's native addon is not built: ${whyNotBuilt()}. Only the slower node-fs engine will run.`);
  console.error(`${remedy()}.`);
  return false;
}

if (require.main === module) process.exitCode = buildAddon() ? 0 : 1;
module.exports = { buildAddon };
