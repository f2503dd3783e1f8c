import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { info } from 'iodyno';
import { benchBuffers } from './buffers.js';
import { CASES } from './cases.js';
import { fioVersion } from './contenders.js';
import { benchCore } from './core.js';
import { benchGrowth } from './growth.js';
import { benchHost } from './host.js';
import { benchLoop } from './loop.js';
import { benchMerge } from './merge.js';
import { benchMonitor } from './monitor.js';
import { benchReplay } from './replay.js';
import { benchSetUp } from './set-up.js';
import { benchShapes } from './shapes.js';
import { benchVerify } from './verify.js';

const { values } = parseArgs({
  options: {
    dir: { type: 'string', default: '/var/tmp' },
    rounds: { type: 'string', default: '15' },
    seconds: { type: 'string', default: '0.5' },
    only: { type: 'string', default: '' },
  },
});
const rounds = Number(values.rounds);
const isWanted = (name: string): boolean => new RegExp(values.only).test(name);

const dir = mkdtempSync(join(values.dir, 'iodyno-bench-'));
process.on('exit', () => rmSync(dir, { recursive: true })).on('SIGINT', () => process.exit(130));

const { cpu, kernel, node, filesystem, device } = await info(dir);
console.log(
  `${cpu.model}, ${cpu.count} cores; Linux ${kernel}; ${filesystem?.type} on ${device?.model ?? device?.name}`,
);
console.log(`Node ${node}; ${fioVersion() ?? 'no fio'}; ${rounds} rounds of ${values.seconds} s`);

const cases = CASES.filter(({ name }) => isWanted(name));
if (cases.length > 0) await benchLoop(cases, dir, rounds, Number(values.seconds));
if (isWanted('shapes')) await benchShapes(dir, rounds, Number(values.seconds));
if (isWanted('buffers')) await benchBuffers(dir, rounds, Number(values.seconds));
if (isWanted('core')) benchCore(dir);
if (isWanted('set-up')) await benchSetUp(dir, rounds);
if (isWanted('growth')) await benchGrowth(dir, rounds, Number(values.seconds));
if (isWanted('verify')) await benchVerify(dir, rounds);
if (isWanted('merge')) await benchMerge(dir);
if (isWanted('monitor')) benchMonitor(dir);
if (isWanted('replay')) benchReplay(dir, rounds);
if (isWanted('host')) await benchHost(dir);
