// The public suite functions. Their code is loaded on the first call, so that importing iodyno stays fast.
import type { Checked, NamedKeysOf } from '../model/checked.js';
import type { Scorecard } from '../model/scorecard.js';
import type { SuiteDefinition, SuiteListing, SuiteName, SuiteOptions } from '../model/suite.js';
import type { SuitePlan } from '../model/suite-plan.js';
import type { OrString } from '../model/units.js';

/**
 * Runs a built-in suite, such as `'cdm'` or `'pts-fio'`, or a definition of your own. A test that fails or cannot run
 * is a row with the reason, and the others continue.
 */
export async function suite<Definition, Given>(
  nameOrDefinition: OrString<SuiteName> | Checked<SuiteDefinition, Definition>,
  options: Checked<NamedKeysOf<SuiteOptions>, Given>,
): Promise<Scorecard> {
  const [{ withSuite }, { runExperiment }] = await Promise.all([
    import('../suites/build.js'),
    import('../experiment/run.js'),
  ]);
  return withSuite(nameOrDefinition, options, runExperiment);
}

/** Says how long `suite` would take, how much it would write, and which tests cannot run. It writes nothing. */
export async function planSuite<Definition, Given>(
  nameOrDefinition: OrString<SuiteName> | Checked<SuiteDefinition, Definition>,
  options: Checked<NamedKeysOf<SuiteOptions>, Given>,
): Promise<SuitePlan> {
  const [{ withSuite }, { estimateExperiment }] = await Promise.all([
    import('../suites/build.js'),
    import('../experiment/estimate.js'),
  ]);
  return withSuite(nameOrDefinition, options, (experiment, control) => estimateExperiment(experiment, control));
}

/** The built-in suites, each with its definition. */
export async function listSuites(): Promise<SuiteListing[]> {
  return (await import('../suites/catalogue.js')).listBuiltInSuites();
}
