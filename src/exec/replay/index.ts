// What a session needs to replay. It is loaded only if a workload has a trace.
export { observeReplays } from './feed.js';
export { checkTraces, surveyTraces } from './survey.js';
