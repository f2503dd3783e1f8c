// The rule behind CPU_BOUND, shared by the diagnostic and the finding.

/** CPU time is too coarse to judge a shorter run. */
export const MIN_CPU_WINDOW_NS = 100e6;

export const isCpuSaturated = (busyCores: number, cores: number): boolean => busyCores >= 0.9 * cores;
