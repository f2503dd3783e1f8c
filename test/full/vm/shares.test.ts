// Folders on the kernel's own network and FAT clients, which differ from POSIX in what an open file survives.
import { describe, expect } from 'vitest';
import { nodeCommand } from '../../support/children.ts';
import { program } from '../../support/needs.ts';
import { createVms } from '../../support/vm.ts';

/** Every kind of new file, and an abort. It is sent as source text. */
async function useNewFiles({ iodyno, fs, failure, sleep, env }) {
  const dir = env.FOLDER;
  const workload = { pattern: 'randrw', blockSize: '64KiB', size: '1MiB', ios: 20, jobs: 2 };
  const status = async (target, more = {}) => (await iodyno.run({ target, workload: { ...workload, ...more } })).status;
  const kept = { dir, keep: 'kept' };
  const file = { file: `${dir}/made` };
  const statuses = [
    ...(await Promise.all([status(dir), status(dir, { direct: false })])),
    await status(kept),
    await status(kept),
    await status(kept, { size: '2MiB' }),
    await status(file, { pattern: 'write', verify: !env.IODYNO_NO_ADDON }),
  ];
  const isVerified = Boolean(env.IODYNO_NO_ADDON) || (await iodyno.verify({ target: file })).ok;
  const stopper = new AbortController();
  const aborted = await failure(
    iodyno.run({ target: dir, workload, signal: stopper.signal, onProgress: () => stopper.abort() }),
  );
  // Under emulation, clean-up can outlast the time that an abort waits for it.
  for (let tries = 0; tries < 300 && fs.readdirSync(dir).length > 2; tries++) await sleep(100);
  return { statuses, isVerified, aborted: aborted.name, left: fs.readdirSync(dir).toSorted() };
}

const NEW_FILES_WORK = {
  statuses: Array(6).fill('complete'),
  isVerified: true,
  aborted: 'AbortError',
  left: ['kept', 'made'],
};

/** Ends in the way that END names, while it holds a draft. */
const END_EARLY = nodeCommand(async ({ iodyno, env }) => {
  const onProgress = () => (env.END === 'exit' ? process.exit() : process.kill(process.pid, 'SIGKILL'));
  await iodyno.run({
    target: { dir: env.FOLDER, keep: 'kept' },
    workload: { pattern: 'read', size: '1MiB', ios: 1 },
    onProgress,
  });
});

const mountImage = (type) => `set -e; truncate -s 256M /tmp/${type}.img; mkfs.${type} /tmp/${type}.img
  mkdir /run/${type}; mount -o loop /tmp/${type}.img /run/${type}`;

const FILESYSTEMS = [
  { type: 'smb' },
  { type: '9p' },
  { type: 'nfs' },
  { type: 'vfat', mount: mountImage('vfat'), needs: [program('mkfs.vfat', 'dosfstools')] },
  { type: 'exfat', mount: mountImage('exfat'), needs: [program('mkfs.exfat', 'exfatprogs')] },
];

/** Where the slow cases run. */
const WITHOUT_ADDON = { '6.12': 'smb' };

const WITH_SUITES = { '6.1': ['9p', 'nfs', 'vfat', 'exfat'], '6.12': ['smb'] };

const vms = createVms(['6.1', '6.12'], { devices: ['smb', '9p', 'nfs'], flags: ['--cpus', '1'] });

describe.for(vms.map((vm) => [vm.kernel, vm]))('Linux %s', ([, vm]) => {
  describe.for(FILESYSTEMS)('$type', ({ type, mount = '', needs = [] }) => {
    /** `body` gets an empty folder on this filesystem as `env.FOLDER`, and `spawn` to run a Node command there. */
    function onFolder(name, body, check, input?) {
      const inGuest = `async (tools) => {
        const { fs, sh, env } = tools;
        if (!fs.existsSync('/run/${type}')) sh(${JSON.stringify(mount)});
        env.FOLDER = fs.mkdtempSync('/run/${type}/case-');
        const { spawnSync } = process.getBuiltinModule('node:child_process');
        const spawn = ([program, ...args], more) => spawnSync(program, args, { env: { ...env, ...more }, encoding: 'utf8' });
        return (${body})({ ...tools, spawn });
      }`;
      vm.it(name, inGuest, check, { input, needs });
    }

    onFolder('scratch, kept scratch, a new file and verify work', useNewFiles, (outcome) =>
      expect(outcome).toEqual(NEW_FILES_WORK),
    );

    // Under emulation, this case takes minutes to start its worker threads.
    if (type === WITHOUT_ADDON[vm.kernel])
      onFolder(
        'new files work without the addon',
        ({ spawn, input }) => spawn(input, { IODYNO_NO_ADDON: '1' }),
        ({ stdout, stderr }) => expect(stdout ? JSON.parse(stdout) : stderr).toEqual(NEW_FILES_WORK),
        nodeCommand(useNewFiles),
      );

    onFolder(
      "an exit leaves nothing, and the next run removes what a kill left, but not another host's",
      async ({ iodyno, fs, sh, env, spawn, input }) => {
        const list = () => fs.readdirSync(env.FOLDER);
        const listScratch = () => list().filter((name) => name.startsWith('iodyno-scratch-'));
        const runAgain = async () => {
          // FAT then gives each file a new inode number.
          sh('sync; echo 2 >/proc/sys/vm/drop_caches');
          await iodyno.run({ target: env.FOLDER, workload: { pattern: 'read', size: '1MiB', ios: 1 } });
        };
        spawn(input, { END: 'exit' });
        const afterExit = listScratch();
        spawn(input, { END: 'kill' });
        const path = `${env.FOLDER}/${listScratch()[0]}/owner.json`;
        const record = JSON.parse(fs.readFileSync(path, 'utf8'));
        fs.writeFileSync(path, JSON.stringify({ ...record, owner: { ...record.owner, host: 'b', boot: 'another' } }));
        await runAgain();
        const ofAnotherHost = listScratch().length;
        fs.writeFileSync(path, JSON.stringify(record));
        await runAgain();
        return { afterExit, ofAnotherHost, left: list() };
      },
      (outcome) => expect(outcome).toEqual({ afterExit: [], ofAnotherHost: 1, left: [] }),
      END_EARLY,
    );

    onFolder(
      'fio jobs lay out, write, verify and unlink',
      async ({ iodyno, fs, env }) => {
        const job = `[global]\nunlink=1\n[small]\nnrfiles=3\nsize=192k\n[large]\nsize=17m\ndirect=1\nnumber_ios=1
          [verified]\nrw=randwrite\nsize=64k\nverify=crc32c\nverify_state_save=0\ndirect=1
          exec_prerun=sync && echo 2 >/proc/sys/vm/drop_caches`;
        const { results } = await iodyno.runFio(job, { cwd: env.FOLDER, env, allowExec: true });
        return { reads: results.map(({ read }) => read.ios), left: fs.readdirSync(env.FOLDER) };
      },
      (outcome) => expect(outcome).toEqual({ reads: [48, 1, 16], left: ['verified.prerun.txt'] }),
    );

    if (WITH_SUITES[vm.kernel].includes(type))
      onFolder(
        'suites and a preset run',
        async ({ iodyno, fs, env, sleep }) => {
          const target = env.FOLDER;
          const unfinished = [];
          const small = { scale: 0.001, runs: 1 };
          for (const [name, more] of Object.entries({
            quick: { size: '8m', duration: '50ms', only: 'randwrite' },
            'fs-mark': { ...small, only: '1,000 files' },
            dbench: { ...small, only: '1 client' },
            iozone: small,
            compilebench: small,
            sqlite: { ...small, only: '1 copy' },
          })) {
            // SQLite cannot lock its database on SMB.
            if (name === 'sqlite' && target.startsWith('/run/smb/')) continue;
            const options = { target, ...more, signal: AbortSignal.timeout(120_000) };
            const { tests } = await iodyno
              .suite(name, options)
              .catch(({ message }) => ({ tests: [{ name, message }] }));
            unfinished.push(...tests.filter(({ status }) => status !== 'complete'));
          }
          const { verdict } = await iodyno.check({ target, preset: 'etcd', budget: '5s' });
          // A check that runs out of budget returns before its clean-up.
          for (let tries = 0; tries < 300 && fs.readdirSync(target).length > 0; tries++) await sleep(100);
          return { unfinished, verdict, left: fs.readdirSync(target) };
        },
        (outcome) => expect(outcome).toEqual({ unfinished: [], verdict: expect.any(String), left: [] }),
      );
  });
});
