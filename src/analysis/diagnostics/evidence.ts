import type { Diagnostic, WorkloadResult } from '../../model/result.js';
import type { MeasuredWorkload, Measurement } from '../measurement.js';
import type { Totals } from '../totals.js';

/** One workload, as planned, as measured and as reported. */
export interface Evidence extends MeasuredWorkload {
  totals: Totals;
  result: WorkloadResult;
}

export type Finding = Omit<Diagnostic, 'workload'>;

/** One function a diagnostic. `all` holds every workload of the run. */
export type Check = (evidence: Evidence, run: Measurement, all: readonly Evidence[]) => Finding | null;

export const warning = (code: Diagnostic['code'], message: string): Finding => ({ code, severity: 'warning', message });
export const note = (code: Diagnostic['code'], message: string): Finding => ({ code, severity: 'info', message });
