// One job's thread. Node closes its descriptors when it ends.
import { constants } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import type { JobSpec } from '../../plan/job-spec.js';
import { JobLoop } from './job-loop.js';
import { Control, JobState, type Letter, type Orders } from './shared-state.js';
import { failureOf, openSame } from './system-calls.js';

function openFlags({ directions, direct, sync }: JobSpec): number {
  const access = directions.write ? constants.O_RDWR : constants.O_RDONLY;
  return access | (direct ? constants.O_DIRECT : 0) | (sync?.openFlag ? constants[sync.openFlag] : 0);
}

const orders = workerData as Orders;
const control = new Control(orders.control);
const state = new JobState(orders.state);
const fds: number[] = [];
try {
  for (const route of orders.routes) fds.push(openSame(route, openFlags(orders.spec)));
  const loop = new JobLoop(orders, control, state, fds);
  parentPort!.postMessage('ready');
  control.go.wait();
  for (const other of orders.awaited) new JobState(other).finished.wait();
  loop.run();
  if (!orders.spec.background) control.leaveForeground();
} catch (error) {
  control.stopAll();
  orders.port.postMessage({ failure: failureOf(error) } satisfies Letter);
} finally {
  state.finished.raise();
}
