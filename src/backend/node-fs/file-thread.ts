// The thread that makes one target's blocking calls, in the order asked.
import { parentPort } from 'node:worker_threads';
import { FILE_CALLS } from './file-calls.js';
import { toFailure } from './system-calls.js';

parentPort!.on('message', ([name, ...args]: [keyof typeof FILE_CALLS, ...unknown[]]) => {
  try {
    parentPort!.postMessage({ value: Reflect.apply(FILE_CALLS[name], null, args) });
  } catch (error) {
    parentPort!.postMessage({ failure: toFailure(error) });
  }
});
