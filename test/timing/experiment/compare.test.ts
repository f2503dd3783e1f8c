import { expect, test } from 'vitest';
import { compare } from '../../../src/index.ts';
import { onFaultfs } from '../../support/children.ts';
import { FAULTFS, need } from '../../support/needs.ts';

test('real sweeps show a disk that has become four times slower', async (context) => {
  need(context, FAULTFS);
  const body = ({ iodyno, env }) =>
    iodyno.sweep({ target: env.RIG_DIR, workload: { size: '1MiB', ios: 20 }, repeat: 8 });
  const quick = (await onFaultfs({ DELAY_US: 3000 }, body)).value;
  const slow = (await onFaultfs({ DELAY_US: 12_000 }, body)).value;
  expect(compare(quick, slow, { metrics: ['read.p50'] }).verdict).toBe('fail');
  expect(compare(slow, quick, { metrics: ['read.p50'] })).toMatchObject({
    verdict: 'pass',
    changes: [{ verdict: 'better' }],
  });
});
