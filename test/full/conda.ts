import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { USER_ENV, succeed } from '../integration/install/support.ts';
import { PROJECT } from '../support/files.ts';
import { machineFeature } from '../support/needs.ts';

export const CONDA = machineFeature('command -v micromamba', 'install micromamba');

/** Installs packages from conda-forge under .cache/, once. Remove the directory to get newer ones. */
export function fromConda(name, ...packages) {
  const prefix = join(PROJECT, '.cache/conda', name);
  if (!existsSync(join(prefix, 'conda-meta/history'))) {
    succeed(
      ['micromamba', 'create', '--yes', '--quiet', '--prefix', prefix, '-c', 'conda-forge', ...packages],
      PROJECT,
    );
  }
  return prefix;
}

export const firstOnPath = (...directories) => ({ PATH: [...directories, USER_ENV.PATH].join(':') });
