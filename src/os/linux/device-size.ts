import { readNumber } from './kernel-files.js';

/** What sysfs says of the block device `major:minor`. Null if sysfs does not list it. */
export function readDeviceSize(device: string): { size: number; isReadOnly: boolean } | null {
  const sectors = readNumber(`/sys/dev/block/${device}/size`);
  if (sectors === null) return null;
  return { size: sectors * 512, isReadOnly: readNumber(`/sys/dev/block/${device}/ro`) === 1 };
}
