import { IodynoError } from '../model/errors.js';

/** A fio job file that workloads cannot express. `iodyno run` then runs it by fio's rules; other commands refuse it. */
export class NotWorkloads extends IodynoError {
  readonly path: string;
  readonly text: string;

  constructor(problem: string, path: string, text: string) {
    super('INVALID_OPTION', problem, 'Run the file with `iodyno run --config` or `iodyno fio`');
    this.path = path;
    this.text = text;
  }
}
