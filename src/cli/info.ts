import { infoText } from '../report/write/text/info.js';
import { info } from '../api/info.js';
import { newCommand, parse } from './command.js';
import { EXIT } from './exit-codes.js';
import { asTarget, openOutput } from './open-output.js';

export async function main(args: string[]): Promise<number> {
  const description = "Describes the machine, its engines, and a target's filesystem and device. Writes nothing.";
  const command = newCommand('iodyno info', description, ['iodyno info', 'iodyno info . --json'], ['text']);
  const [target = '.'] = parse(command.argument('[target]', 'a directory, a file or a block device', '.'), args).args;
  const output = await openOutput(command.opts(), asTarget(target), ['text']);
  output.emit(await info(target), infoText);
  return EXIT.done;
}
