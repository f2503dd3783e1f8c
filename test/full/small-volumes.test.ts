// Each command on a volume or in a cgroup that has no room for its default size, and verdicts on memory.
import { expect, test } from 'vitest';
import { inCgroup, writableCgroup } from '../support/cgroups.ts';
import { CLI, cli, execute, inChild, rig, withMounts } from '../support/children.ts';
import { MiB, scratchDir } from '../support/files.ts';
import { localHosts, words } from '../support/local-hosts.ts';
import { LOOP, need, needs } from '../support/needs.ts';
import { diagnosticCodes } from '../support/results.ts';

needs(LOOP);

const SMALL = [
  ...rig('with-loop', '--size', '200M', '--mount', '--direct'),
  'sh',
  '-ec',
  'cd "$RIG_DIR"; exec "$@"',
  'sh',
];

async function reportOf(args, wrap = SMALL) {
  const { code, stdout, stderr } = await cli([...words(args), '--json'], { wrap });
  expect(stdout, stderr).not.toBe('');
  return { code, report: JSON.parse(stdout) };
}

test.each([
  '. --duration 100ms',
  'suite cdm3 --only SEQ1M --duration 100ms --runs 1',
  'sweep . --vary queue-depth=1,2 --duration 100ms',
  'engines . --queue-depths 1 --repeat 1 --duration 100ms',
])('iodyno %s shrinks to fit 200 MiB', async (args) => {
  const { code, report } = await reportOf(args);
  expect(code).toBe(0);
  for (const { status, parameters, results } of report.tests) {
    expect([status, parameters.size]).toEqual(['complete', 128 * MiB]);
    expect(diagnosticCodes(results[0])).toContain('SIZE_REDUCED');
  }
});

test('a check passes on 200 MiB, and says that it shrank', async () => {
  const { code, report } = await reportOf('check . --pattern randread --min read.iops=5');
  expect([code, report.reason]).toEqual([0, expect.stringMatching(/SIZE_REDUCED.*reduced to 128 MiB/)]);
});

test("an application's test is reduced, and marked as such", async () => {
  const { code, report } = await reportOf('suite fs-mark --only 1000 --runs 1');
  expect(code).toBe(0);
  expect(report.tests).toMatchObject([{ status: 'complete', parameters: { files: 100, reducedTo: 0.1 } }]);
  expect(report.findings.map((finding) => finding.code)).toContain('SIZE_REDUCED');
});

test('only the target that has no room is reduced', async () => {
  const plan = await inChild(
    ({ iodyno, env, input }) =>
      iodyno.plan({ workload: [env.RIG_DIR, input].map((target) => ({ pattern: 'read', target })) }),
    { wrap: SMALL, input: scratchDir() },
  );
  expect(plan.files.map(({ sizeBytes }) => sizeBytes / MiB)).toEqual([128, 1024]);
});

test("scratch in memory shrinks to fit the cgroup's limit", async (context) => {
  need(context, writableCgroup('memory'));
  const dir = scratchDir();
  const wrap = [
    ...withMounts(`mount -t tmpfs none '${dir}'`),
    ...inCgroup('memory', { 'memory.limit_in_bytes': 256 * MiB }),
  ];
  const { code, report } = await reportOf(`run ${dir} --pattern read --no-direct --ios 10`, wrap);
  expect([code, report.workloads[0].settings.size]).toEqual([0, 64 * MiB]);
});

test('hosts all get the size that fits the smallest, and a host on memory does not pass', async (context) => {
  const b = 'exec unshare --mount sh -ec \'mount -t tmpfs -o size=40m none "$PWD"; cd "$PWD"; exec sh -c "$0"\' "$1"';
  const hosts = localHosts(context, { a: '', b });
  const { code, report } = await hosts.json(words('check . --pattern randread --duration 500ms --min read.iops=5'));
  expect(report.result.hosts.map(({ workloads }) => workloads[0].settings.size / MiB)).toEqual([32, 32]);
  expect([code, report.reason]).toEqual([21, expect.stringMatching(/On b: .*memory/)]);
});

test('a loop device over tmpfs passes no check and no comparison, and can still fail', async () => {
  const dir = scratchDir();
  const script = `
    iodyno() { '${process.execPath}' '${CLI}' "$@" >&2; echo $?; }
    iodyno check $RIG_DIR --preset etcd --budget 5
    iodyno check $RIG_DIR --pattern randtrim --size 32m --bytes 100% --min trim.iops=5 --budget 5
    iodyno check $RIG_DIR --pattern randread --size 8m --min read.iops=1000000000
    iodyno sweep $RIG_DIR --repeat 5 --size 8m --duration 200ms --rate-iops 1000 --output ${dir}/a.json
    iodyno compare ${dir}/a.json ${dir}/a.json --metrics read.iops`;
  const wrap = [...withMounts(`mount -t tmpfs none '${dir}'`), ...rig('with-loop', '--mount')];
  const { stdout, stderr } = await execute([...wrap, 'sh', '-c', script], { env: { TMPDIR: dir } });
  expect(words(stdout.trim().replaceAll('\n', ' ')), stderr).toEqual(['21', '21', '20', '0', '21']);
  expect(stderr).toContain('so no disk was measured. Choose a target on a disk');
  expect(stderr).toContain('No disk was measured: the target is memory');
});
