// Bun and Deno give each thread's hrtime an origin of its own. test/full/runtimes.test.ts runs the real ones.
import { it } from 'vitest';
import { inChild } from '../../support/children.ts';
import { scratchDir } from '../../support/files.ts';
import { DISK, needs } from '../../support/needs.ts';
import { expectPacedRun, PACED_RUN } from '../../support/thread-clocks.ts';

needs(DISK);

it.for([5, -5])("keeps time when the main thread's hrtime is %d s from its jobs'", async (seconds) => {
  const result = await inChild(
    ({ iodyno, input }) => {
      const { hrtime } = process;
      const shifted = () => {
        const [whole, ns] = hrtime();
        return [whole + input.seconds, ns];
      };
      process.hrtime = Object.assign(shifted, hrtime);
      return iodyno.run(input.options);
    },
    { input: { seconds, options: { ...PACED_RUN, target: scratchDir() } } },
  );
  expectPacedRun(result);
});
