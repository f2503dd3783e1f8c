import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import {
  attempt,
  COMPILER,
  copyOfCheckout,
  expectNativeRun,
  newApp,
  once,
  runByCommand,
  runEveryWay,
  SLOW,
  succeed,
  workspace,
} from '../integration/install/support.ts';

const folder = workspace();
const url = once(() => `git+file://${copyOfCheckout(folder('repository'))}`);

needs(COMPILER);

test("as a dependency, builds without liburing on the kernel's own interface", SLOW, () => {
  const headers = folder('headers');
  writeFileSync(join(headers, 'liburing.h'), '#error liburing is not installed\n');
  const app = newApp(folder('app'));
  succeed(['npm', 'install', url()], app, { CPATH: headers });
  for (const result of runEveryWay(app)) expectNativeRun(result, 'kernel');
});

test('with -g, builds and runs', SLOW, () => {
  const prefix = folder('global');
  // Unoptimised, to be quick.
  succeed(['npm', 'install', '--global', '--install-links', '--prefix', prefix, url()], prefix, { CXXFLAGS: '-O0' });
  expectNativeRun(runByCommand([join(prefix, 'bin/iodyno')], prefix));
});

test('with -g alone, names the flag that npm needs', SLOW, () => {
  const prefix = folder('global');
  const { status, output } = attempt(['npm', 'install', '--global', '--prefix', prefix, url()], prefix);
  expect(status).not.toBe(0);
  expect(output).toContain('Run the same command with --install-links');
});
