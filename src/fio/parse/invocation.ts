// From fio's arguments to all that they ask for.
import { statSync } from 'node:fs';
import { cpus } from 'node:os';
import { IodynoError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { readUserFile, STANDARD_INPUT } from '../../input/user-file.js';
import { FIO_VERSION } from '../version.js';
import { readArguments } from './arguments.js';
import type { InfoRequest } from './flags.js';
import { engineHelp, helpText, optionHelp } from './help.js';
import { sectionsOf } from './job-file.js';
import { JobList } from './job-list.js';
import { trims, writes } from './modes.js';
import { excerpt, COMMAND_LINE, errorAt, Warnings } from './messages.js';
import { inJob, originOf } from './rules.js';
import type { Section } from './scope.js';
import { formatCommand } from './show-command.js';
import type { Environment } from './substitutions.js';
import type { FioInvocation, FioJob } from './types.js';

function answer(question: InfoRequest): string {
  if (question.about === 'cmdhelp') return optionHelp(question.topic);
  if (question.about === 'enghelp') return engineHelp(question.topic);
  return question.about === 'help' ? `${FIO_VERSION}\n${helpText()}` : `${FIO_VERSION}\n`;
}

function checkReadOnly(job: FioJob): void {
  if (!writes(job.options) && !trims(job.options)) return;
  const problem = inJob(job, `rw=${job.options.rw.mode} would change data under --readonly`);
  throw errorAt(originOf(job, 'rw'), problem, 'Use rw=read or rw=randread, or leave out --readonly');
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** What depends on this machine, and so is not held against a job that is only parsed. */
function checkHere(job: FioJob): void {
  const { opendir, cpus_allowed } = job.options;
  const missing = [...job.directories, ...(opendir === null ? [] : [opendir])].find((path) => !isFolder(path));
  if (missing !== undefined) {
    const origin = originOf(job, missing === opendir ? 'opendir' : 'directory');
    throw errorAt(
      origin,
      inJob(job, `${excerpt(missing)} is not a folder`),
      'Create it, or name another',
      'TARGET_NOT_FOUND',
    );
  }
  if (cpus_allowed && cpus_allowed.at(-1)! >= cpus().length) {
    const origin = job.given.cpus_allowed ?? originOf(job, 'cpumask');
    throw errorAt(
      origin,
      inJob(job, `there is no CPU ${cpus_allowed.at(-1)}`),
      `Give CPUs from 0 to ${cpus().length - 1}`,
    );
  }
}

/** Reads the job files that are named, and touches nothing that a job would. */
export function readInvocation(args: readonly string[], environment: Environment = process.env): FioInvocation {
  const warnings = new Warnings();
  const { flags: asked, sections, files } = readArguments(args, warnings);
  const { infoRequest: question, ...flags } = asked;
  const nothingToRun = (text: string): FioInvocation => ({ flags, text, jobs: [], globalTyped: [], warnings: [] });
  if (question && question.about !== 'showcmd') return nothingToRun(answer(question));

  const jobList = new JobList(warnings, flags.sections);
  const { wants } = jobList;
  const own = sections.filter(({ heading }) => wants(heading));
  for (const section of own) jobList.add(section);

  const commands = files.map((file, i) => {
    if (i > 0) jobList.beginNextFile();
    if (i === 1 && sections[0]!.settings.length > 0) {
      warnings.add(COMMAND_LINE, `The options on the command line apply to ${files[0]} alone, as they do in fio`);
    }
    const text = readUserFile(file === '-' ? STANDARD_INPUT : file, 'job file', LIMITS.configFileBytes);
    const read: Section[] = i === 0 ? [...own] : [];
    for (const section of sectionsOf(text, file === '-' ? 'standard input' : file, { environment, warnings, wants })) {
      jobList.add(section);
      if (question) read.push(section);
    }
    return question ? formatCommand(read) : '';
  });

  const { jobs, globalTyped } = jobList;
  if (question && files.length > 0) return nothingToRun(commands.join(''));
  if (question && jobs.length > 0) return nothingToRun(formatCommand(own));
  const needsJobs = flags.idleProf !== 'calibrate' && !(flags.parseOnly && args.length > 1);
  if (jobs.length === 0 && needsJobs) throw jobList.noJobsError(files);
  if (flags.readonly) jobs.forEach(checkReadOnly);
  if (!flags.parseOnly) jobs.forEach(checkHere);
  if (flags.warningsFatal && warnings.firstFioWarning !== null) {
    throw new IodynoError('INVALID_OPTION', warnings.firstFioWarning, 'Mend that, or leave out --warnings-fatal');
  }
  return { flags, text: null, jobs, globalTyped, warnings: warnings.list() };
}
