// Many calls in one host: a shared AbortSignal, and failures that nobody waits for.
import { expect, it } from 'vitest';
import { inChild } from '../../support/children.ts';
import { scratchDir } from '../../support/files.ts';
import { DISK, needs } from '../../support/needs.ts';

needs(DISK);

it('eleven calls of every entry point share a signal with no warning, and all of them hear it', async () => {
  const outcome = await inChild(
    async ({ iodyno, failure, sleep, input: target }) => {
      const events = process.getBuiltinModule('node:events');
      const warnings = [];
      process.on('warning', ({ message }) => warnings.push(message));
      const controller = new AbortController();
      const { signal } = controller;
      const limit = events.getMaxListeners(signal);
      const workload = { pattern: 'randread', size: '64k', duration: '1h', rate: { iops: 1 } };
      const calls = [
        () => iodyno.run({ target, workload, signal }),
        () => iodyno.start({ target, workload, signal }).result,
        () => iodyno.sweep({ target, workload, signal }),
        () => iodyno.compareEngines({ target, workload, engines: ['sync'], queueDepths: [1], signal }),
        () => iodyno.suite({ name: 's', tests: [{ workload }] }, { target, signal }),
        () => iodyno.check({ target, workload, limits: [{ metric: 'read.p99', max: '1h' }], signal }),
        () => iodyno.runFio('[a]\nioengine=null\nsize=1g\nrate_iops=1', { cwd: target, signal }),
      ];
      const elevenOf = (call) => Array.from({ length: 11 }, () => failure(call()));
      const endless = calls.flatMap(elevenOf);
      // These end first, and must not take the others' listener with them.
      await Promise.all(
        [
          () => iodyno.plan({ target, workload, signal }),
          () => iodyno.planSuite('quick', { target, scale: 0.001, signal }),
          () => iodyno.verify({ target: `${target}/none`, signal }),
        ].flatMap(elevenOf),
      );
      controller.abort();
      const names = (await Promise.all(endless)).map(({ name }) => name);
      await sleep(0);
      const listeners = events.getEventListeners(signal, 'abort').length;
      return { warnings, names: [...new Set(names)], listeners, isLimitKept: events.getMaxListeners(signal) === limit };
    },
    { input: scratchDir() },
  );
  expect(outcome).toEqual({ warnings: [], names: ['AbortError'], listeners: 0, isLimitKept: true });
});

it('a failed start() that its caller would not hear of is a process warning, and can be awaited later', async () => {
  const warned = await inChild(async ({ iodyno, failure, once, sleep }) => {
    const seen = [];
    process.on('warning', ({ message }) => seen.push(message));
    const startBad = (pattern) => iodyno.start({ workload: { pattern } });
    const drain = async (running) => {
      const phases = [];
      for await (const { phase } of running) phases.push(phase);
    };
    const ignored = startBad('ignored');
    await failure(startBad('awaited').result);
    await failure(startBad('stopped').stop());
    await failure(drain(startBad('iterated')));
    const workload = { pattern: 'read', engine: 'null', rate: { iops: 10 } };
    iodyno.start({ workload, signal: AbortSignal.abort() });
    await sleep(0);

    let hasLeft = false;
    const onProgress = () => hasLeft && Promise.reject(new Error('after the loop'));
    for await (const progress of iodyno.start({ workload, interval: '10ms', onProgress })) if (progress) break;
    hasLeft = true;
    await once(process, 'warning');
    return [...seen, (await failure(ignored.result)).code];
  });
  expect(warned).toEqual([expect.stringContaining("'ignored'"), 'after the loop', 'INVALID_OPTION']);
});
