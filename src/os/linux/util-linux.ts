// Asks util-linux's programs what Node cannot find out itself.
import { isAbsolute } from 'node:path';
import { IS_LINUX } from '../platform.js';
import { findProgram, pathDirectories } from '../programs.js';

export const ANSWER_TIMEOUT_MS = 10_000;

/** `code` is null if the program was killed, or did not end in time. */
interface Answer {
  code: number | null;
  output: string;
}

/** Null if the program is missing or cannot start. `input` becomes its standard input. */
async function ask(name: string, args: string[], input: number | 'ignore', stop?: AbortSignal): Promise<Answer | null> {
  // cron and ordinary users lack the last two. The working directory is never searched.
  const directories = [...pathDirectories().filter((path) => isAbsolute(path)), '/usr/sbin', '/sbin'];
  const program = IS_LINUX ? await findProgram(name, directories) : null;
  if (program === null) return null;
  const { spawn } = await import('node:child_process');
  return new Promise<Answer | null>((resolve) => {
    const child = spawn(program, args, { stdio: [input, 'pipe', 'ignore'] });
    const finish = (answer: Answer | null): void => {
      clearTimeout(timer);
      stop?.removeEventListener('abort', giveUp);
      resolve(answer);
    };
    // A program that hangs in the kernel outlives SIGKILL, so its end is not waited for.
    const giveUp = (): void => {
      child.kill('SIGKILL');
      child.stdout?.destroy();
      child.unref();
      finish({ code: null, output: '' });
    };
    const timer = setTimeout(giveUp, ANSWER_TIMEOUT_MS);
    let output = '';
    child.on('error', () => finish(null)).on('close', (code) => finish({ code, output }));
    child.stdout?.setEncoding('utf8').on('data', (text: string) => (output += text));
    if (stop?.aborted) giveUp();
    else stop?.addEventListener('abort', giveUp);
  }).catch(() => null);
}

const BLKID_AMBIVALENT = 8;

/** The TYPE and PTTYPE that `blkid -p` finds on an open device, as `TYPE=gfs2`. Empty where there is no blkid. */
export async function probeWithBlkid(fd: number, stop: AbortSignal): Promise<string[] | 'ambivalent' | 'no-answer'> {
  const answer = await ask('blkid', ['-p', '-o', 'export', '-s', 'TYPE', '-s', 'PTTYPE', '/proc/self/fd/0'], fd, stop);
  if (answer?.code === null) return 'no-answer';
  if (answer?.code === BLKID_AMBIVALENT) return 'ambivalent';
  // BusyBox's blkid ignores the options, and quotes its values.
  return answer?.output.replaceAll('"', '').match(/(?<!\S)(PT)?TYPE=[\w.+-]+/g) ?? [];
}

/** The identity of each loop device's backing file, by the device's name. Only a user who may open the device learns it. */
export async function readBackingIdentities(): Promise<Map<string, string>> {
  const answer = await ask('losetup', ['--list', '--noheadings', '-O', 'NAME,BACK-MAJ:MIN,BACK-INO'], 'ignore');
  const rows = answer?.output.matchAll(/^\s*\/dev\/(loop\d+)\s+(\d+:\d+)\s+(\d+)/gm) ?? [];
  return new Map([...rows].map(([, name, device, inode]) => [name!, `${device}/${inode}`]));
}
