// What has to hold for a scorecard to be continued.
import { IodynoError } from '../model/errors.js';
import type { Scorecard } from '../model/scorecard.js';
import type { SystemInfo } from '../model/system.js';
import { showValue } from '../input/readers.js';

function refuse(problem: string): never {
  throw new IodynoError(
    'INVALID_OPTION',
    `The scorecard to resume ${problem}`,
    'Resume it as it was begun, or start afresh and save to another file',
  );
}

function requireSame(traits: Readonly<Record<string, readonly [then: unknown, now: unknown]>>): void {
  for (const [trait, [then, now]] of Object.entries(traits))
    if (then !== now) refuse(`is of another ${trait}: ${showValue(then)}, not ${showValue(now)}`);
}

export function requireSameSuite({ suite: then }: Scorecard, now: NonNullable<Scorecard['suite']>): void {
  if (!then) refuse('is not of a suite');
  requireSame({
    suite: [then.name, now.name],
    'version of the suite': [then.version, now.version],
    scale: [then.scale, now.scale],
    target: [then.target, now.target],
  });
  if (then.digest !== now.digest)
    refuse('was begun with other tests or hosts, or another engine, direct, size, duration or runs');
}

/** The same path can be another disk. */
export function requireSameStorage({ system: then }: Scorecard, now: SystemInfo): void {
  if (!then) return;
  requireSame({ machine: [then.hostname, now.hostname] });
  // A run on the null engine has not looked at the storage.
  if (!then.filesystem && !then.device) return;
  requireSame({
    filesystem: [then.filesystem?.type, now.filesystem?.type],
    'disk model': [then.device?.model, now.device?.model],
  });
}
