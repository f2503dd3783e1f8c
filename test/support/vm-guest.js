// The half of vm.ts that runs in the guest, where nothing compiles TypeScript.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';

/** Runs a built command, with arguments as the shell reads them. Under emulation, each start takes seconds. */
const command = (file) => (args) => {
  const main = fileURLToPath(new URL(`../../dist/cli/${file}`, import.meta.url));
  const shell = ['-c', `exec "$0" "$1" ${args}`, process.execPath, main];
  const { status, signal, stdout, stderr } = spawnSync('sh', shell, { cwd: '/tmp', encoding: 'utf8' });
  return { code: status, signal, stdout, stderr };
};

/** The kernel's counts for a block device, or for the one that holds a file. Merged I/Os count as they were issued. */
function diskCounts(path) {
  const status = statSync(path);
  const number = status.isBlockDevice() ? status.rdev : status.dev;
  const name = `${(number >> 8) & 0xfff}:${(number & 0xff) | ((number >> 12) & 0xfff00)}`;
  const fields = readFileSync(`/sys/dev/block/${name}/stat`, 'utf8').trim().split(/\s+/).map(Number);
  const from = (first) => ({ ios: fields[first] + fields[first + 1], bytes: fields[first + 2] * 512 });
  return { read: from(0), write: from(4), trim: from(11) };
}

/** What `work` resolves with, and what the kernel counted on the device of `path` meanwhile. */
async function counted(path, work) {
  const before = diskCounts(path);
  const result = await work();
  const kernel = diskCounts(path);
  for (const op of Object.keys(kernel)) for (const unit of ['ios', 'bytes']) kernel[op][unit] -= before[op][unit];
  return { result, kernel };
}

const TRACING = '/sys/kernel/tracing';

/**
 * What `work` resolves with, and the I/O commands that the NVMe driver set up meanwhile, on any drive. Passthrough is
 * in no counter of the block layer, but it is in this trace.
 */
async function traced(work) {
  if (!existsSync(`${TRACING}/trace`)) spawnSync('mount', ['-t', 'tracefs', 'none', TRACING]);
  const enable = (flag) => writeFileSync(`${TRACING}/events/nvme/nvme_setup_cmd/enable`, flag);
  writeFileSync(`${TRACING}/trace`, '');
  enable('1');
  const result = await Promise.resolve(work()).finally(() => enable('0'));
  const lines = readFileSync(`${TRACING}/trace`, 'utf8').matchAll(
    /cmd=\(nvme_cmd_(\w+) (?:slba=(\d+), len=(\d+), ctrl=(0x\w+))?/g,
  );
  const commands = Array.from(lines, ([, op, sector, length, control]) =>
    sector ? { op, sector: Number(sector), sectors: Number(length) + 1, fua: (control & 0x4000) !== 0 } : { op },
  );
  return { result, commands };
}

/** Saves each outcome at once, so that a case that hangs or crashes does not lose the earlier ones. */
export async function runCases(tools) {
  const { default: cases } = await import(`${process.env.RIG_OUT}/cases.mjs`);
  for (const { id, body, input } of cases) {
    const since = performance.now();
    const cleanUps = [];
    const outcome = {};
    const fail = (error) => (outcome.error ??= inspect(error, { depth: 1 }));
    try {
      outcome.value = await body({
        ...tools,
        input,
        counted,
        traced,
        cli: command('main.js'),
        fio: command('fio-main.js'),
        /** An empty directory on ext4. */
        dir: mkdtempSync('/tmp/case-'),
        /** Runs a shell command when the case ends, last first, even if the case throws. */
        defer: (script) => void cleanUps.unshift(script),
      });
    } catch (error) {
      fail(error);
    }
    for (const script of cleanUps) {
      try {
        tools.sh(script);
      } catch (error) {
        fail(error);
      }
    }
    outcome.seconds = Math.round((performance.now() - since) / 100) / 10;
    writeFileSync(`${process.env.RIG_OUT}/${id}.json`, JSON.stringify(outcome));
  }
}
