import { verificationText } from '../report/write/text/verification.js';
import { verify } from '../api/verify.js';
import { newCommand, parse } from './command.js';
import { EXIT } from './exit-codes.js';
import { addFlags, applyFlags, SUPERVISION_FLAGS, workloadFlags } from './flags.js';
import { withLiveLine } from './live.js';
import { asTarget, openOutput } from './open-output.js';

const FLAGS = [...workloadFlags('size', 'offset'), ...SUPERVISION_FLAGS];
const EXAMPLES = ['iodyno run disk.test --create --pattern randwrite --size 64m --verify', 'iodyno verify disk.test'];

export async function main(args: string[]): Promise<number> {
  const command = newCommand(
    'iodyno verify',
    'Checks what an earlier run wrote with --verify. It only reads.',
    EXAMPLES,
    ['text'],
  );
  addFlags(command, 'Where to look:', FLAGS).argument('<target>', 'a file or a block device');
  const [target = ''] = parse(command, args).args;
  const output = await openOutput(command.opts(), asTarget(target), ['text']);
  const verification = await withLiveLine((onProgress, signal) =>
    verify({ ...applyFlags(command, FLAGS), target, onProgress, signal }),
  );
  output.emit(verification, verificationText);
  return verification.ok ? EXIT.done : EXIT.failed;
}
