// What a run did, in terms that do not depend on time or on chance.
import { statSync } from 'node:fs';
import { rig } from '../support/children.ts';
import { blocksOf } from '../support/files.ts';
import { FAULTFS, need } from '../support/needs.ts';

const DIRECTIONS = ['read', 'write', 'trim'];
const SECTOR = 512;
const ZEROS = Buffer.alloc(SECTOR);

export const sizesIn = (folder, names = folder.names()) =>
  Object.fromEntries(names.map((name) => [name, statSync(folder.path(name)).size]));

/** The runs of sectors that hold anything but zeros: `0-8192 16384-20480`. */
export function filledRanges(bytes) {
  const marks = blocksOf(bytes, SECTOR).map((sector) => (sector.equals(ZEROS) ? '.' : '#'));
  const runs = [...marks.join('').matchAll(/#+/g)];
  return runs.map((run) => `${run.index * SECTOR}-${(run.index + run[0].length) * SECTOR}`).join(' ');
}

export const totalOf = (job, key) => DIRECTIONS.reduce((sum, direction) => sum + job[direction][key], 0);

const byDirection = (job, key) => DIRECTIONS.map((direction) => job[direction][key]).join('/');

/** How much of a job's work chance leaves fixed, from all of it down to only which way it went. */
export const COUNTS = {
  exact: (job) => ({
    ios: byDirection(job, 'total_ios'),
    bytes: byDirection(job, 'io_bytes'),
    syncs: job.sync.lat_ns.N,
    fsyncs: job.sync.total_ios,
  }),
  mixed: (job) => ({ ios: totalOf(job, 'total_ios'), bytes: totalOf(job, 'io_bytes') }),
  directions: (job) => ({ directions: DIRECTIONS.filter((direction) => job[direction].total_ios > 0) }),
};

export const jobsIn = (json, counts = COUNTS.exact) =>
  json?.jobs.map((job) => ({ name: job.jobname, group: job.groupid, error: job.error, ...counts(job) }));

export async function workOf(folder, args, counts = COUNTS.exact) {
  const { code, json } = await folder.report(args);
  return { code, jobs: jobsIn(json, counts), files: sizesIn(folder) };
}

/** The outcome of a job on a file of 1 MiB behind these faults (see faultfs.c). */
export function behindFaults(context, folder, faults, args) {
  need(context, FAULTFS);
  const script = 'head -c 1M /dev/zero >$RIG_BACKING/f; "$@" --filename=$RIG_DIR/f';
  const wrap = [...rig('with-faultfs'), 'sh', '-c', script, 'sh'];
  return folder.report(`--name=j --direct=1 ${args}`, { wrap, env: faults });
}

/** The I/Os of a version 3 I/O log, without their times: `f read 0 4096`. */
export const iosIn = (log) =>
  log
    .split('\n')
    .map((line) => line.split(' ').slice(1))
    .filter((fields) => fields.length === 4)
    .map((fields) => fields.join(' '));
