// Real formats on a device: each is refused with blkid and without it, and is blank again after wipefs.
import { expect, it } from 'vitest';
import { rig } from '../support/children.ts';
import { LOOP, need, needs, program } from '../support/needs.ts';
import { tryInScript } from '../support/scripts.ts';

needs(LOOP);

const WRITE = 'fio --filename=$RIG_DEV --rw=write --size=1m';
const LUKS = 'echo x | cryptsetup luksFormat -q --pbkdf pbkdf2 --pbkdf-force-iterations 1000';

it.for([
  ['GFS2', 'gfs2', 'mkfs.gfs2 -O -p lock_nolock -J 8', 'mkfs.gfs2', 'gfs2-utils'],
  ['LVM', 'LVM2_member', 'pvcreate --devices $RIG_DEV', 'pvcreate', 'lvm2'],
  ['bcache', 'bcache', 'make-bcache -B', 'make-bcache', 'bcache-tools'],
  ['LUKS', 'crypto_LUKS', `${LUKS} --type luks1`, 'cryptsetup', 'cryptsetup-bin'],
  ['LUKS', 'crypto_LUKS', `${LUKS} --type luks2`, 'cryptsetup', 'cryptsetup-bin'],
  ['dm-verity', 'DM_verity_hash', 'truncate -s 1M data; veritysetup format data', 'veritysetup', 'cryptsetup-bin'],
  ['exFAT', 'exfat', 'mkfs.exfat', 'mkfs.exfat', 'exfatprogs'],
  ['FAT', 'vfat', 'mkfs.fat -F 16', 'mkfs.fat', 'dosfstools'],
  ['FAT', 'vfat', 'mkfs.fat -F 32', 'mkfs.fat', 'dosfstools'],
  ['ext4', 'ext4', 'mkfs.ext4 -F -b 65536', 'mkfs.ext4', 'e2fsprogs'],
  ['ext4', 'jbd', 'mke2fs -O journal_dev', 'mke2fs', 'e2fsprogs'],
  ['btrfs', 'btrfs', 'mkfs.btrfs', 'mkfs.btrfs', 'btrfs-progs'],
  ['swap', 'swap', 'mkswap -p 8192', 'mkswap', 'util-linux'],
  ['GPT', 'gpt', "echo 'label: gpt' | sfdisk --no-reread --no-tell-kernel", 'sfdisk', 'fdisk'],
  ['MBR', 'dos', "echo 'label: dos' | sfdisk --no-reread --no-tell-kernel", 'sfdisk', 'fdisk'],
])('%s (%s): %s', async ([name, type, format, tool, debianPackage], context) => {
  need(context, program(tool, debianPackage));
  const script = `
    ${format} $RIG_DEV >&2
    try with ${WRITE}
    mount --bind /dev/null "$(command -v blkid)"; try without ${WRITE}
    wipefs -qaf $RIG_DEV; try wiped ${WRITE}`;
  expect(await tryInScript(context, script, rig('with-loop', '--size', '320M'))).toEqual({
    with: expect.stringMatching(new RegExp(`^1 .*${name}.*TYPE=${type}\\b`)),
    without: expect.stringMatching(new RegExp(`^1 (?!.*blkid).*${name}`)),
    wiped: '0',
  });
});

it('a blkid that hangs is ended, and the device is refused', async (context) => {
  const script = `
    mkdir bin; printf '#!/bin/sh\\necho $$ >pid; exec sleep 600\\n' >bin/blkid; chmod +x bin/blkid
    PATH=$PWD/bin:$PATH try fio ${WRITE}
    try running grep -q 'State:.S' /proc/$(<pid)/status`;
  expect(await tryInScript(context, script, rig('with-loop'))).toEqual({
    fio: expect.stringMatching(/^1 .*did not answer within 10 s/),
    running: expect.stringMatching(/^[12]/),
  });
});
