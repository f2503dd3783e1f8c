// What a build from source needs, and the command that fixes a missing addon. The install script and the library's
// messages both come from here.
const { existsSync, readFileSync } = require('node:fs');
const path = require('node:path');

const ROOT = path.dirname(__dirname);
/** This file exists only after a build that failed. */
const FAILURE_LOG = path.join(ROOT, 'build/failure.log');

const INSTALLERS = {
  'apt-get': 'apt-get update && apt-get install -y g++ make python3',
  dnf: 'dnf install -y gcc-c++ make python3',
  zypper: 'zypper install -y gcc-c++ make python3',
  apk: 'apk add g++ make python3 linux-headers',
  pacman: 'pacman -S --needed gcc make python',
};

const isOnPath = (program) =>
  (process.env.PATH ?? '').split(path.delimiter).some((directory) => existsSync(path.resolve(directory, program)));

function missingTools() {
  const { CXX, MAKE, PYTHON, npm_config_python: python } = process.env;
  const compiler = CXX?.trim().split(/\s+/)[0] || 'g++';
  return [[compiler], [MAKE || 'make'], [python || PYTHON || 'python3', 'python']]
    .filter((names) => !names.some(isOnPath))
    .map(([name]) => name);
}

const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Not `npm rebuild`, which needs other flags for a global install, and more for an npm that blocks install scripts. */
function remedy() {
  const build = `npm run build:addon --prefix ${quoted(ROOT)}`;
  const missing = missingTools();
  if (missing.length === 0) return `Build it with \`${build}\``;
  const installer = Object.entries(INSTALLERS).find(([program]) => isOnPath(program))?.[1];
  if (!installer) return `Install ${missing.join(', ')}, then build it with \`${build}\``;
  const asRoot = process.getuid() === 0 ? installer : installer.replace(/^|(?<=&& )/g, 'sudo ');
  return `Build it with \`${asRoot} && ${build}\``;
}

function whyNotBuilt() {
  const missing = missingTools();
  if (missing.length > 0) return `this machine has no ${missing.join(' and no ')}`;
  if (!existsSync(FAILURE_LOG)) return 'npm skipped its install script, or there was no compiler at the time';
  const lines = readFileSync(FAILURE_LOG, 'utf8').split('\n');
  const firstError = lines.find((line) => /error[: ]|ERR! stack/i.test(line))?.replace('gyp ERR! stack ', '');
  return `the build, which needs a C++20 compiler, failed (${firstError?.trim().slice(0, 160) ?? 'no error was given'}; see ${FAILURE_LOG})`;
}

/** With the headers that came with this Node, node-gyp downloads nothing. */
function headersEnv() {
  const prefix = path.dirname(path.dirname(process.execPath));
  const isNeeded = !process.env.npm_config_nodedir && existsSync(path.join(prefix, 'include/node/common.gypi'));
  return isNeeded ? { npm_config_nodedir: prefix } : {};
}

module.exports = { FAILURE_LOG, headersEnv, isOnPath, missingTools, remedy, ROOT, whyNotBuilt };
