#!/usr/bin/env node
import { VERSION } from '../model/version.js';

const args = process.argv.slice(2);
// --version is answered before any other module is loaded.
if (args.length === 1 && ['--version', '-V', '-v'].includes(args[0]!)) {
  process.stdout.write(`${VERSION}\n`);
} else {
  const { dispatch } = await import('./dispatch.js');
  process.exitCode = await dispatch(args);
}
