import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { machineFeature } from './needs.ts';

/** A group below our own, so that every limit that is set on us still holds for it. */
function parentOf(controller) {
  const own = new RegExp(`^\\d+:(?:[^:]*,)?${controller}(?:,[^:]*)?:(.*)$`, 'm').exec(
    existsSync('/proc/self/cgroup') ? readFileSync('/proc/self/cgroup', 'utf8') : '',
  );
  return own ? `/sys/fs/cgroup/${controller}${own[1]}` : '/nonexistent';
}

export const writableCgroup = (controller) =>
  machineFeature(`[ -w '${parentOf(controller)}' ]`, `run as root, with a version 1 ${controller} cgroup`);

/** A wrapper that runs its command in a new group with these settings. */
export function inCgroup(controller, settings) {
  const folder = `${parentOf(controller)}/iodyno-test-${process.pid}`;
  mkdirSync(folder);
  onTestFinished(async () => {
    while (readFileSync(`${folder}/tasks`, 'utf8') !== '') await sleep(20);
    rmdirSync(folder);
  });
  for (const [file, value] of Object.entries(settings)) writeFileSync(`${folder}/${file}`, String(value));
  return ['sh', '-ec', `echo $$ > '${folder}/cgroup.procs'; exec "$@"`, 'sh'];
}
