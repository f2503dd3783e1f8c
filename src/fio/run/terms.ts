// The core words its remedies in the library's terms. fio's users know others.
const GLOSSARY: readonly (readonly [RegExp, string])[] = [
  [/, or use scratch with layout 'written'/, ', or set overwrite=1 for a new one'],
  [/sync: \{.*\)/, 'end_fsync=1'],
  [/set sync \(--fdatasync 1\)/, 'set fdatasync=1'],
  [/set direct: false \(--no-direct\)/, 'set direct=0'],
  [/set tuning\.fixedBuffers to 'auto' or false/, 'drop fixedbufs'],
  [/, with bytes: '100%'/, ', without time_based'],
  [/tuning\.ioPoll/, 'hipri'],
  [/\bengine '(\w+)'(?: or engine '(\w+)')?/, 'ioengine=$1'],
  [/\bengine (io_uring)/, 'ioengine=$1'],
  [/\bdirect I\/O/, 'direct=1'],
  [/\bblockSize\b/, 'bs'],
  [/\bqueueDepth\b/, 'iodepth'],
  [/lower jobs: each takes a few descriptors/, 'lower openfiles or numjobs'],
  [/\b(or|lower) jobs\b/i, '$1 numjobs'],
  [/\ba warmup\b/, 'a ramp_time'],
  [/\bGive cpus\b/, 'Give cpus_allowed'],
];

/** Only the last sentence, the remedy, changes: the others may hold a user's text. */
export function inFioTerms(message: string): string {
  const at = message.lastIndexOf('. ') + 1;
  const remedy = GLOSSARY.reduce((text, [ours, theirs]) => text.replace(ours, theirs), message.slice(at));
  return message.slice(0, at) + remedy;
}
