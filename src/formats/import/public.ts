export { parseReport, type ParseReportOptions } from './parse-report.js';
