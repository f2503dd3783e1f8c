import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { DeviceInfo } from '../../model/system.js';
import { readDiskStat } from './disk-stat.js';
import { listDirectory, readNumber, readText } from './kernel-files.js';
import type { Mount } from './mounts.js';

/** A block device's folder in sysfs, and that of the whole disk. */
export interface SysfsDevice {
  own: string;
  disk: string;
}

function foldersAt(link: string): SysfsDevice | null {
  if (!existsSync(link)) return null;
  const own = realpathSync.native(link);
  return { own, disk: existsSync(`${own}/partition`) ? dirname(own) : own };
}

/** btrfs numbers its files by a device of its own making, so there the mount's source is asked. */
export function findDevice(number: string, mount?: Mount): SysfsDevice | null {
  const source = mount?.source.startsWith('/dev/') && existsSync(mount.source) ? mount.source : null;
  return (
    foldersAt(`/sys/dev/block/${number}`) ??
    (source ? foldersAt(`/sys/class/block/${basename(realpathSync(source))}`) : null)
  );
}

// The nearest link to the disk is the one that can cap it.
function linkOf(disk: string): DeviceInfo['link'] {
  for (let folder = dirname(disk); folder !== dirname(folder); folder = dirname(folder)) {
    const port = /^ata(\d+)$/.exec(basename(folder))?.[1];
    const sata = port && readText(`${folder}/link${port}/ata_link/link${port}/sata_spd`);
    if (port) return sata && /^\d/.test(sata) ? { kind: 'sata', speed: sata, lanes: null } : null;
    const usb = existsSync(`${folder}/idVendor`) && readText(`${folder}/speed`);
    if (usb) return { kind: 'usb', speed: `${usb} Mbps`, lanes: null };
    const pcie = readText(`${folder}/current_link_speed`);
    if (pcie && /^\d/.test(pcie))
      return { kind: 'pcie', speed: pcie, lanes: readNumber(`${folder}/current_link_width`) };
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
    link: linkOf(disk),
  };
}

/** What the device, and those that it is built on, put between us and a disk. */
export function deviceLayers(disk: string): string[] {
  const name = basename(disk);
  const uuid = name.startsWith('dm-') ? readText(`${disk}/dm/uuid`) : null;
  const own = [
    name.startsWith('loop') && 'a loop device, which is a file on another filesystem',
    /^(nbd|rbd|drbd)\d/.test(name) && 'a network block device',
    uuid?.startsWith('CRYPT-') && 'encryption (dm-crypt)',
    uuid?.endsWith('-tpool') && 'thin provisioning',
  ].filter((layer) => typeof layer === 'string');
  const below = listDirectory(`${disk}/slaves`).flatMap((slave) => foldersAt(`${disk}/slaves/${slave}`) ?? []);
  return [...new Set([...own, ...below.flatMap((folders) => deviceLayers(folders.disk))])];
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
