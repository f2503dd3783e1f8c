import { it } from 'vitest';
import { MARIADB, POSTGRES, SQLITE } from '../support/databases.ts';
import { DISK, need, URING } from '../support/needs.ts';
import { expectWholeReview } from '../support/reviews.ts';

it('pts-2024 runs in full, and matches every chart of the published drives', async (context) => {
  need(context, DISK, URING, SQLITE, POSTGRES, MARIADB);
  // With the scaled duration, a run would end before its 4 GiB of I/O in flight completes.
  await expectWholeReview('pts-2024', '--duration', '3s');
});
