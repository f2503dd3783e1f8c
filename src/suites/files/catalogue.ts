import type { SuiteDefinition } from '../../contract/suite.js';
import type { App } from '../app.js';

export const FILE_APPS: readonly App[] = [];

export const FILE_SUITES: readonly SuiteDefinition[] = [];
