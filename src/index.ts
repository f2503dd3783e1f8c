export { mergeResults } from './cluster/library.js';
export { plan, run, type Running, start } from './cluster/run.js';
export { AbortError, type ErrorCode, IodynoError, type SystemCall } from './contract/errors.js';
export type * from './contract/experiment.js';
export type * from './contract/options.js';
export type * from './contract/plan.js';
export type {
  BadBlock,
  Cluster,
  Cpu,
  Diagnostic,
  Histogram,
  HostFailure,
  HostResult,
  Interval,
  JobResult,
  JobStats,
  Latency,
  Phase,
  Progress,
  ReadBack,
  Result,
  ResultOf,
  Settings,
  Stats,
  Status,
  Straggler,
  Verification,
  WorkloadResult,
} from './contract/result.js';
export type * from './contract/scorecard.js';
export type * from './contract/suite.js';
export type * from './contract/system.js';
export { compare } from './experiment/compare.js';
export { check, compareEngines, findings, sweep } from './experiment/library.js';
export { type ParsedFio, type ParsedFioJob, parseFio, type ParseFioOptions } from './fio/dialect/parse-fio.js';
export { type Format, format, type FormatOptions } from './formats/format.js';
export { parseReport, type ParseReportOptions } from './formats/import/parse-report.js';
export { percentile } from './result/histogram.js';
export { info } from './run/info.js';
export { verify } from './run/verify.js';
export { listSuites, planSuite, suite } from './suites/library.js';
export type { SuitePlan, TestPlan } from './suites/plan.js';
