// npm's install script. It never fails the install: without the addon the node-fs engine still runs, and every
// result says how to get the others.
const { spawnSync } = require('node:child_process');
const { existsSync } = require('node:fs');
const path = require('node:path');
const { buildAddon } = require('./build-addon.cjs');
const { ROOT } = require('./toolchain.cjs');

// Uses a child process, since a binary for another system may crash rather than throw.
const addonLoads = () =>
  spawnSync(process.execPath, ['-e', "require('node-gyp-build')('.')"], { cwd: ROOT }).status === 0;

// For a git URL, npm first installs in a temporary clone, only to pack it. The real install comes afterwards.
const isTemporaryClone = Boolean(process.env['_PACOTE_NO_PREPARE_']) && existsSync(path.join(ROOT, 'src'));
const wantsSource = process.env.npm_config_build_from_source === 'true';

if (process.platform === 'linux' && !isTemporaryClone && (wantsSource || !addonLoads())) buildAddon();
