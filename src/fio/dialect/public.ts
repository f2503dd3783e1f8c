export { type ParsedFio, type ParsedFioJob, parseFio, type ParseFioOptions } from './parse-fio.js';
