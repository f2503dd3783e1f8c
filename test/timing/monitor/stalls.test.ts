import { expect, it } from 'vitest';
import { onSwitchedFaultfs } from '../../support/monitors.ts';
import { FAULTFS, needs } from '../../support/needs.ts';

needs(FAULTFS);

it(
  'a stall is reported soon after stallAfter, and its end soon after the I/O returns',
  { retry: 2 },
  async (context) => {
    const { value } = await onSwitchedFaultfs(context, async ({ watch, next, switchOn, switchOff }) => {
      const probe = watch({
        workload: { pattern: 'randread', size: '1MiB', rate: { iops: 100 } },
        stallAfter: '200ms',
      });
      const timeMs = async (change, event) => {
        const since = performance.now();
        change('read.hang');
        await next(probe, event);
        return performance.now() - since;
      };
      await next(probe, 'probe');
      const times = { stallMs: await timeMs(switchOn, 'stall'), recoverMs: await timeMs(switchOff, 'recover') };
      await probe.stop();
      return times;
    });
    expect(value.stallMs).toBeGreaterThan(195);
    expect(value.stallMs).toBeLessThan(350);
    expect(value.recoverMs).toBeLessThan(200);
  },
);
