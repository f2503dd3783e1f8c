import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { DeviceInfo } from '../../model/system.js';
import { readDiskStat } from './disk-stat.js';
import { listDirectory, readNumber, readText } from './kernel-files.js';
import type { Mount } from './mounts.js';

/** A block device's directory in sysfs, and that of the whole disk. */
export interface SysfsDevice {
  own: string;
  disk: string;
}

function resolveDevice(link: string): SysfsDevice | null {
  if (!existsSync(link)) return null;
  const own = realpathSync.native(link);
  return { own, disk: existsSync(`${own}/partition`) ? dirname(own) : own };
}

/** btrfs reports an anonymous device number for its files, so the mount's source is the fallback. */
export function findDevice(number: string, mount?: Mount): SysfsDevice | null {
  const source = mount?.source.startsWith('/dev/') && existsSync(mount.source) ? mount.source : null;
  return (
    resolveDevice(`/sys/dev/block/${number}`) ??
    (source ? resolveDevice(`/sys/class/block/${basename(realpathSync(source))}`) : null)
  );
}

/** What sysfs says of the block device `major:minor`. Null if sysfs does not list it. */
export function readDeviceSize(device: string): { size: number; isReadOnly: boolean } | null {
  const sectors = readNumber(`/sys/dev/block/${device}/size`);
  if (sectors === null) return null;
  return { size: sectors * 512, isReadOnly: readNumber(`/sys/dev/block/${device}/ro`) === 1 };
}

// The link nearest to the disk is the one that can limit its speed.
function describeLink(disk: string): DeviceInfo['link'] {
  for (let directory = dirname(disk); directory !== dirname(directory); directory = dirname(directory)) {
    const port = /^ata(\d+)$/.exec(basename(directory))?.[1];
    const sata = port && readText(`${directory}/link${port}/ata_link/link${port}/sata_spd`);
    if (port) return sata && /^\d/.test(sata) ? { kind: 'sata', speed: sata, lanes: null } : null;
    const usb = existsSync(`${directory}/idVendor`) && readText(`${directory}/speed`);
    if (usb) return { kind: 'usb', speed: `${usb} Mbps`, lanes: null };
    const pcie = readText(`${directory}/current_link_speed`);
    if (pcie && /^\d/.test(pcie))
      return { kind: 'pcie', speed: pcie, lanes: readNumber(`${directory}/current_link_width`) };
  }
  return null;
}

export function describeDevice({ own, disk }: SysfsDevice): DeviceInfo {
  const queue = (name: string): number | null => readNumber(`${disk}/queue/${name}`);
  const isSet = (value: number | null): boolean | null => (value === null ? null : value > 0);
  const sectors = readNumber(`${own}/size`);
  const schedulers = readText(`${disk}/queue/scheduler`);
  return {
    name: basename(own),
    disk: basename(disk),
    model: readText(`${disk}/device/model`) ?? readText(`${disk}/device/name`),
    sizeBytes: sectors === null ? null : sectors * 512,
    rotational: isSet(queue('rotational')),
    scheduler: /\[(.+)]/.exec(schedulers ?? '')?.[1] ?? schedulers,
    logicalSectorBytes: queue('logical_block_size'),
    physicalSectorBytes: queue('physical_block_size'),
    writeCache: readText(`${disk}/queue/write_cache`),
    queueSize: queue('nr_requests'),
    supportsTrim: isSet(queue('discard_max_bytes')),
    link: describeLink(disk),
  };
}

/** The layers that this device, and the devices under it, put between a job and the physical disk. */
export function deviceLayers(disk: string): string[] {
  const name = basename(disk);
  const uuid = name.startsWith('dm-') ? readText(`${disk}/dm/uuid`) : null;
  const own = [
    name.startsWith('loop') && 'a loop device, which is a file on another filesystem',
    /^(nbd|rbd|drbd)\d/.test(name) && 'a network block device',
    uuid?.startsWith('CRYPT-') && 'encryption (dm-crypt)',
    uuid?.endsWith('-tpool') && 'thin provisioning',
  ].filter((layer) => typeof layer === 'string');
  const below = listDirectory(`${disk}/slaves`).flatMap((slave) => resolveDevice(`${disk}/slaves/${slave}`) ?? []);
  return [...new Set([...own, ...below.flatMap((slave) => deviceLayers(slave.disk))])];
}

export interface DeviceCounters {
  readBytes: number;
  writtenBytes: number;
}

/** Everything that the whole disk has served, for anyone. */
export function readDeviceCounters(disk: string): DeviceCounters | null {
  const stat = readDiskStat(`/sys/block/${disk}`);
  return stat && { readBytes: stat.readSectors * 512, writtenBytes: stat.writeSectors * 512 };
}
