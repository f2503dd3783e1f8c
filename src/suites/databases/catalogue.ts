import type { SuiteDefinition } from '../../contract/suite.js';
import type { App } from '../app.js';

export const DATABASE_APPS: readonly App[] = [];

export const DATABASE_SUITES: readonly SuiteDefinition[] = [];
