import { readText } from './kernel-files.js';

/** The sysctl kernel.io_uring_disabled. Kernels before 6.6 lack it, which is the same as 0. */
export const readIoUringDisabled = (): string => readText('/proc/sys/kernel/io_uring_disabled') ?? '0';
