export type * from '../contract/suite.js';
