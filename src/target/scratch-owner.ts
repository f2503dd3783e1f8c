// Identifies the process that owns a scratch directory, and tells whether it has exited. In doubt, it has not.
import { connect, createServer, type Server } from 'node:net';
import { hostname } from 'node:os';
import { readPidNamespace } from '../os/linux/processes.js';
import { readBootId } from '../os/linux/system.js';
import { IS_LINUX, isPidFree } from '../os/platform.js';
import { isLocalFilesystem } from '../plan/facts.js';

/** A process, and the directory as that process sees it. Stored in owner.json, which other releases read. */
export interface Owner {
  host: string;
  boot: string | null;
  pidNamespace: string | null;
  pid: number;
  device: string;
  /** On a filesystem that only one machine can have mounted. */
  isLocal: boolean;
}

export async function currentOwner(device: bigint, filesystem: string): Promise<Owner> {
  return {
    host: hostname(),
    boot: readBootId(),
    pidNamespace: await readPidNamespace(),
    pid: process.pid,
    device: String(device),
    isLocal: isLocalFilesystem(filesystem),
  };
}

/**
 * Listens on a socket that accepts connections while this process lives. Unlike a pid, it is never reused, and works
 * across containers. Null if the filesystem cannot hold a socket.
 */
export function listenForLiveness(path: string): Promise<Server | null> {
  return new Promise((resolve) => {
    const server = createServer((client) => client.destroy()).unref();
    server.on('error', () => resolve(null)).listen({ path, exclusive: true }, () => resolve(server));
  });
}

/** Resolves with 'connected', or with the error's code. */
function tryConnect(path: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const socket = connect(path, () => {
      socket.destroy();
      resolve('connected');
    });
    socket.on('error', (error: NodeJS.ErrnoException) => resolve(error.code));
  });
}

export async function hasExited(owner: Owner, self: Owner, socketPath: string | null): Promise<boolean> {
  // Only Linux has boot ids, and PID namespaces that hide a live process.
  if (!IS_LINUX) return !owner.boot && owner.host === self.host && isPidFree(owner.pid);
  if (!owner.boot || !self.boot) return false;
  // Either this machine has restarted, or the directory is another machine's, whose processes cannot be seen from here.
  if (owner.boot !== self.boot) return owner.isLocal && self.isLocal && owner.host === self.host;
  // Through another mount of a network filesystem, even a live socket refuses connections.
  const outcome = socketPath !== null && owner.device === self.device ? await tryConnect(socketPath) : 'ENOENT';
  // Node unlinks the socket when a thread ends, as after a worker's terminate().
  if (outcome !== 'ENOENT') return outcome === 'ECONNREFUSED';
  return self.pidNamespace !== null && owner.pidNamespace === self.pidNamespace && isPidFree(owner.pid);
}
