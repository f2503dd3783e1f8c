// The suites as the library offers them. They load on their first call, to keep the import light.
import type { Scorecard } from '../model/scorecard.js';
import type { SuiteDefinition, SuiteListing, SuiteOptions } from '../model/suite.js';
import type { SuitePlan } from '../suites/plan.js';

/**
 * Runs a built-in suite, such as `'cdm'` or `'pts-fio'`, or a definition of your own. A test that fails or cannot run
 * is a row with the reason, and the others go on.
 */
export async function suite(nameOrDefinition: string | SuiteDefinition, options: SuiteOptions): Promise<Scorecard> {
  const [{ withSuite }, { runProgramme }] = await Promise.all([
    import('../suites/programme.js'),
    import('../experiment/series/programme.js'),
  ]);
  return withSuite(nameOrDefinition, options, async (make) => runProgramme(await make()));
}

/** Says how long `suite` would take, how much it would write, and which tests cannot run. It writes nothing. */
export async function planSuite(nameOrDefinition: string | SuiteDefinition, options: SuiteOptions): Promise<SuitePlan> {
  const [{ withSuite }, { planProgramme }] = await Promise.all([
    import('../suites/programme.js'),
    import('../suites/plan.js'),
  ]);
  return withSuite(nameOrDefinition, options, async (make) => planProgramme(await make()));
}

/** The built-in suites, each with its definition. */
export async function listSuites(): Promise<SuiteListing[]> {
  return (await import('../suites/catalogue.js')).listings();
}
