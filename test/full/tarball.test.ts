import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { withMounts } from '../support/children.ts';
import { PROJECT } from '../support/files.ts';
import { header, MOUNTS, need, needs, machineFeature, program } from '../support/needs.ts';
import {
  attempt,
  COMPILER,
  COMPILERS,
  copyWithTools,
  expectFallback,
  expectNativeRun,
  expectPortableBinary,
  newApp,
  once,
  pack,
  pathWithout,
  runByCommand,
  runByEachEntryPoint,
  SLOW,
  succeed,
  workspace,
} from '../integration/install/support.ts';

const makeDir = workspace();
const BINARY = `prebuilds/linux-${process.arch}/iodyno.glibc.node`;
const noCompiler = once(() => ({ PATH: pathWithout(COMPILERS, makeDir('path')) }));
const checkout = once(() => copyWithTools(makeDir('checkout')));
const packed = once(() => pack(checkout(), { PATH: pathWithout(/-linux-gnu-g\+\+$/, makeDir('path')) }));

function install(flags, env = {}, app = newApp(makeDir('app'))) {
  const { output } = succeed(['npm', 'install', packed().tarball, ...flags], app, env);
  return { app, output, root: join(app, 'node_modules/iodyno') };
}
const prebuilt = once(() => install(['--ignore-scripts'], noCompiler()));

needs(COMPILER);

describe('npm pack', SLOW, () => {
  test("without a cross compiler, says so and packs the host's binary alone", () => {
    expect(packed().output).toMatch(/no cross compiler .* packed alone/);
    expect(packed().files.filter((file) => file.endsWith('.node'))).toEqual([BINARY]);
  });

  test('leaves no binary in the checkout, and none is committed', () => {
    packed();
    expect(['prebuilds', 'build'].filter((name) => existsSync(join(checkout(), name)))).toEqual([]);
    expect(succeed(['git', 'ls-files', '*.node', '*.a', '*.so', '*.o', '*.tgz'], checkout()).stdout).toBe('');
  });

  test('holds only what users need', () => {
    const needed = [
      /^(package\.json|README\.md|LICENSE|THIRD-PARTY-NOTICES|binding\.gyp)$/,
      /^dist\/(index\.(js|cjs|d\.ts|d\.cts)|(cli|chunks|backend\/node-fs)\/[\w-]+\.c?js|chunks\/report-page\.css)$/,
      /^native\/(?!test\/).*\.(cc|h|txt)$/,
      /^scripts\/[\w-]+\.cjs$/,
      /^(schemas|examples)\/[\w.-]+\.json$/,
      /^prebuilds\//,
    ];
    expect(packed().files).toEqual(expect.arrayContaining(['schemas/suite.schema.json', 'examples/pts-2024.json']));
    expect(packed().files.filter((file) => !needed.some((pattern) => pattern.test(file)))).toEqual([]);
    expect(readFileSync(join(prebuilt().root, 'THIRD-PARTY-NOTICES'), 'utf8')).toMatch(
      /liburing[^]*Axboe[^]*Permission/,
    );
  });

  test.for([['publint', '--strict'], ['attw']])('passes %s', ([tool, ...flags]) => {
    const { status, output } = attempt(
      [join(PROJECT, 'node_modules/.bin', tool), ...flags, packed().tarball],
      checkout(),
    );
    expect(status, output).toBe(0);
  });

  test('makes a binary that needs no newer system than Node 20, and no other library', (context) => {
    // Later headers redirect common functions, such as strtol, to symbols of their own version.
    const oldEnough = machineFeature(
      'getconf GNU_LIBC_VERSION | grep -qE " 2\\.(2[89]|3[0-6])$"',
      'build on Debian 12',
    );
    need(context, program('readelf', 'binutils'), oldEnough);
    expectPortableBinary(join(prebuilt().root, BINARY));
  });
});

describe('the tarball', SLOW, () => {
  test('runs by the command, import and require, with no scripts and no compiler', () => {
    for (const result of runByEachEntryPoint(prebuilt().app, noCompiler())) expectNativeRun(result);
  });

  test('runs through liburing where neither liburing nor libaio is installed', (context) => {
    need(context, MOUNTS, header('liburing.h', 'liburing-dev'));
    const hide = `for library in $(find /usr/lib /usr/lib64 -maxdepth 2 -type f -name 'liburing*' -o -maxdepth 2 -type f -name 'libaio*'); do
      mount --bind /dev/null "$library"; done`;
    expectNativeRun(runByCommand([...withMounts(hide), 'node_modules/.bin/iodyno'], prebuilt().app), 'liburing');
  });

  test('installs with -g, and its script compiles nothing', () => {
    const prefix = makeDir('global');
    install(['--global', '--prefix', prefix]);
    expect(existsSync(join(prefix, 'lib/node_modules/iodyno/build'))).toBe(false);
    expectNativeRun(runByCommand([join(prefix, 'bin/iodyno')], prefix));
  });

  test('gives import and require the same objects', () => {
    const script = `import('iodyno').then((imported) => {
      const required = require('iodyno');
      const names = Object.keys(required);
      console.log(names.length > 0 && names.every((name) => imported[name] === required[name]));
    })`;
    expect(succeed(['node', '-e', script], prebuilt().app).stdout).toBe('true\n');
  });
});

describe('with no binary for this machine', SLOW, () => {
  function withoutBinary() {
    const installed = install(['--ignore-scripts']);
    rmSync(join(installed.root, 'prebuilds'), { recursive: true });
    return installed;
  }
  const runInstallScript = ({ app }, env) =>
    succeed(['npm', 'rebuild', 'iodyno', '--foreground-scripts'], app, env).output;

  test('and no compiler, the install succeeds, and it and every run suggest the same command', () => {
    const installed = withoutBinary();
    const output = runInstallScript(installed, noCompiler());
    expect(output).not.toContain('gyp ERR');
    for (const result of runByEachEntryPoint(installed.app, noCompiler())) {
      const { message, command } = expectFallback(result);
      expect(message).toContain('this machine has no g++');
      expect(message).toMatch(/nstall.* g(cc-c)?\+\+/);
      expect(output).toContain(command);
    }
  });

  test('and a build that fails, the cause is one line and the rest is in a file', () => {
    const installed = withoutBinary();
    const output = runInstallScript(installed, { CXXFLAGS: '-std=c++2099' });
    expect(output).not.toContain('gyp ERR');
    const { message } = expectFallback(runByEachEntryPoint(installed.app)[0]);
    for (const text of [output, message]) expect(text).toMatch(/failed \(.*c\+\+2099.*failure\.log\)/);
  });

  test('and the script skipped, the command in the warning builds the addon', () => {
    const { app } = withoutBinary();
    const { message, command } = expectFallback(runByEachEntryPoint(app)[0]);
    expect(message).toContain('npm skipped its install script');
    // Unoptimised, to be quick.
    succeed(['sh', '-c', command], makeDir('elsewhere'), { npm_config_ignore_scripts: 'true', CXXFLAGS: '-O0' });
    expectNativeRun(runByEachEntryPoint(app)[0]);
  });
});
