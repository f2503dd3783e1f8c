export const LIMITS = {
  queueDepth: 32_768,
  /** Over all the workloads of a run. */
  jobs: 4_096,
  blockBytes: 2 ** 30,
  blockSizesInMix: 64,
  /** Over all the clones of a fio job. */
  filesInJob: 2 ** 22,
  configFileBytes: 16 * 2 ** 20,
  /** Past this many, intervals are merged in pairs. */
  intervals: 4_096,
} as const;
