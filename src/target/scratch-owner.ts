// Who made a scratch folder, and whether they are gone. Every doubt counts as "still there".
import { readdir, readlink } from 'node:fs/promises';
import { connect, createServer, type Server } from 'node:net';
import { hostname } from 'node:os';
import { readText } from '../os/linux/kernel-files.js';

/** A process, and the folder as that process sees it. */
export interface Owner {
  host: string;
  boot: string | null;
  pidNamespace: string | null;
  pid: number;
  device: string;
  /** On a filesystem that only one machine can have mounted. */
  isLocal: boolean;
}

const LOCAL_FILESYSTEMS = /^(ext[234]|xfs|btrfs|f2fs|zfs|bcachefs|jfs|nilfs2|vfat|exfat|ntfs3|overlay|tmpfs)$/;

export async function thisProcess(device: bigint, filesystem: string): Promise<Owner> {
  return {
    host: hostname(),
    boot: readText('/proc/sys/kernel/random/boot_id'),
    pidNamespace: await readlink('/proc/self/ns/pid').catch(() => null),
    pid: process.pid,
    device: String(device),
    isLocal: LOCAL_FILESYSTEMS.test(filesystem),
  };
}

/**
 * A socket that answers for as long as its maker lives. Unlike a process id, it is never reused, and it means the same
 * in every container. Null where the filesystem cannot hold one.
 */
export function showLife(path: string): Promise<Server | null> {
  return new Promise((resolve) => {
    const server = createServer((caller) => caller.destroy()).unref();
    server.on('error', () => resolve(null)).listen({ path, exclusive: true }, () => resolve(server));
  });
}

function knock(path: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const socket = connect(path, () => {
      socket.destroy();
      resolve('answered');
    });
    socket.on('error', (error: NodeJS.ErrnoException) => resolve(error.code));
  });
}

function isFreeId(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

export async function isGone(owner: Owner, us: Owner, lifeSocket: string | null): Promise<boolean> {
  if (!owner.boot || !us.boot) return false;
  // Either this machine has restarted, or the folder is another machine's, whose processes cannot be seen from here.
  if (owner.boot !== us.boot) return owner.isLocal && us.isLocal && owner.host === us.host;
  // Through another mount of a network filesystem, a live socket refuses too.
  const answer = lifeSocket !== null && owner.device === us.device ? await knock(lifeSocket) : 'ENOENT';
  // Node unlinks the socket when it winds up a thread, as after a worker's terminate().
  if (answer !== 'ENOENT') return answer === 'ECONNREFUSED';
  return us.pidNamespace !== null && owner.pidNamespace === us.pidNamespace && isFreeId(owner.pid);
}

/** Whether another process that we can see works in the folder, or has a file of it open. */
export async function isInUse(realPath: string): Promise<boolean> {
  const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);
  const self = await readlink('/proc/self').catch(() => '');
  for (const pid of (await namesIn('/proc')).filter((name) => /^\d+$/.test(name) && name !== self)) {
    for (const link of ['cwd', ...(await namesIn(`/proc/${pid}/fd`)).map((fd) => `fd/${fd}`)]) {
      const path = await readlink(`/proc/${pid}/${link}`).catch(() => '');
      if (`${path}/`.startsWith(`${realPath}/`)) return true;
    }
  }
  return false;
}
