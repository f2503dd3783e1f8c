import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { decodeText, readUserFileAsync, requireDecoded } from '../../../src/input/user-file.ts';
import { scratchFile } from '../../support/files.ts';
import { need, program } from '../../support/needs.ts';

const TEXT = '[a]\r\nsize=1m\rdirectory=/mnt/größe\n';

it.for(['latin1', 'utf16le'])('the command in the remedy converts %s', async (encoding, context) => {
  need(context, program('iconv', 'libc-bin'));
  const bytes = Buffer.from(TEXT, encoding);
  const { message } = await readUserFileAsync(scratchFile(bytes), 'job file', 1000)
    .then((text) => requireDecoded(text, 'The file', 3))
    .catch((error) => error);
  const [command, ...args] = /iconv.*UTF-8/.exec(message)[0].split(' ');
  const { stdout } = spawnSync(command, args, { input: bytes });
  expect(decodeText(stdout, 'The file')).toBe(TEXT);
});
