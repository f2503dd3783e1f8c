export type { Cluster, HostFailure, HostResult, Straggler } from '../contract/result.js';
export { type Plan, plan, type WorkloadPlan } from '../run/preview.js';
export { run, type Running, start } from '../run/run.js';
