import { getSystemErrorMap } from 'node:util';

/** The C library's messages that differ from libuv's by more than a capital letter. Scripts search for them. */
const LIBC_MESSAGES: Record<number, string> = {
  0: 'Success',
  5: 'Input/output error',
  12: 'Cannot allocate memory',
  16: 'Device or resource busy',
  17: 'File exists',
  21: 'Is a directory',
  25: 'Inappropriate ioctl for device',
  36: 'File name too long',
  61: 'No data available',
  84: 'Invalid or incomplete multibyte or wide character',
  95: 'Operation not supported',
  116: 'Stale file handle',
  122: 'Disk quota exceeded',
};

export function strerror(errno: number): string {
  const message = LIBC_MESSAGES[errno] ?? getSystemErrorMap().get(-errno)?.[1] ?? `Unknown error ${errno}`;
  return message.charAt(0).toUpperCase() + message.slice(1);
}
