// npm's prepare script: it makes dist/ in a checkout, and in the clone that npm makes of a git URL.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// Only errors: `npm pack` prints the tarball's name on stdout, for scripts to read.
const sh = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

// With -g, npm's install in the clone inherits the flag, and leaves a link to the clone where the package should go.
const {
  npm_config_global: isGlobal,
  npm_config_install_links: copiesLinks,
  _PACOTE_NO_PREPARE_: isClone,
} = process.env;
if (isClone && isGlobal === 'true' && copiesLinks !== 'true') {
  console.error('iodyno: npm would delete this install with its clone. Run the same command with --install-links.');
  process.exit(1);
}

// With -g or --omit=dev, npm has not installed the tools.
if (!existsSync('node_modules/typescript')) {
  sh('npm install --global=false --prefix . --include=dev --ignore-scripts --no-save');
}
sh('npm run --silent --global=false --prefix . build:js');
