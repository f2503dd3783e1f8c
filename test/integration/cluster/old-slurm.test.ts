import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { cli } from '../../support/children.ts';
import { scratchDir } from '../../support/files.ts';

// It refuses an unknown option as getopt does, and runs one task on this machine.
const SRUN = `#!/bin/sh
echo "$*" | head -n 1 >>"$0.calls"
while [ "$1" != /bin/sh ]; do
  case $1 in --overlap | --whole)
    echo "srun: unrecognized option '$1'" >&2; echo 'Try "srun --help" for more information' >&2; exit 255
  esac
  shift
done
export SLURMD_NODENAME=n1 SLURM_STEP_ID=0 SLURM_STEP_NODELIST=n1
"$@" | sed -u 's/^/0: /'
`;

it('a run starts in an allocation of a Slurm without --overlap (stand-in for srun 20.02)', async () => {
  const bin = scratchDir();
  writeFileSync(join(bin, 'srun'), SRUN, { mode: 0o755 });
  const env = { PATH: `${bin}:${process.env.PATH}`, SLURM_JOB_ID: '7', SLURM_JOB_NUM_NODES: '1' };
  const args = 'run . --via slurm --pattern randread --size 1m --ios 20 --json'.split(' ');
  const { code, stdout, stderr } = await cli(args, { env, cwd: scratchDir() });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(JSON.parse(stdout).hosts).toMatchObject([{ name: 'n1', read: { ios: 20 } }]);
  const calls = readFileSync(join(bin, 'srun.calls'), 'utf8').trim().split('\n');
  expect(calls.map((call) => call.includes('--overlap --whole'))).toEqual([true, false]);
});
