import { it } from 'vitest';
import { MARIADB, POSTGRES, SQLITE } from '../support/databases.ts';
import { DISK, need, URING } from '../support/needs.ts';
import { expectWholeReview } from '../support/reviews.ts';

it('pts-2024 runs whole, and lines up with the published drives', async (context) => {
  need(context, DISK, URING, SQLITE, POSTGRES, MARIADB);
  // Scaled with the rest, a run would end before 4 GiB in flight has come back.
  await expectWholeReview('pts-2024', '--duration', '3s');
});
