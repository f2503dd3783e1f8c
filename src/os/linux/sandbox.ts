import { release, version } from 'node:os';

/** gVisor gives the same made-up build date in every release. */
export const isGvisor = (): boolean =>
  version().includes('Sun Jan 10 15:06:54 PST 2016') || release().includes('gvisor');
