// All the limits of a check. On many hosts, a limit is tried on their total, or on each and then told of the worst.
import type { JudgedLimit, Verdict } from '../../model/experiment.js';
import type { Result } from '../../model/result.js';
import { count } from '../../util/format.js';
import type { IntervalSummary } from '../../backend/operations.js';
import { Trial, worstOf } from './judge.js';
import type { CheckRequest } from './request.js';

/** Above 1 where the limit is broken. */
const strainOf = ({ value, min, max }: JudgedLimit): number =>
  value === null ? Infinity : Math.max(max === null ? 0 : value / max, min === null ? 0 : min / value);

function worstHost(judged: readonly JudgedLimit[]): JudgedLimit {
  const verdict = worstOf(judged.map((one) => one.verdict));
  const alike = judged.filter((one) => one.verdict === verdict);
  const worst = alike.reduce((a, b) => (strainOf(b) > strainOf(a) ? b : a));
  if (worst.host === undefined) return worst;
  const among = verdict === 'fail' ? `${count(alike.length)} that fail` : count(judged.length);
  const place = alike.length > 1 ? `On ${worst.host}, the worst of ${among}` : `On ${worst.host}`;
  return { ...worst, reason: `${place}: ${worst.reason}` };
}

export class Panel {
  /** For each limit, its trials by host. Null stands for all that ran. */
  readonly #trials: Map<string | null, Trial>[];

  /** `hosts` is null on this machine. */
  constructor({ limits, requests }: CheckRequest, intervalNs: number, hosts: readonly string[] | null) {
    const subjects = limits.map(({ eachHost }) => (eachHost && hosts ? hosts : [null]));
    const trialCount = subjects.flat().length;
    this.#trials = limits.map((limit, i) => {
      const together = limit.eachHost ? 1 : (hosts?.length ?? 1);
      return new Map(subjects[i]!.map((host) => [host, new Trial(limit, trialCount, requests, intervalNs, together)]));
    });
  }

  add(intervals: readonly IntervalSummary[], host: string | null = null): void {
    for (const byHost of this.#trials) {
      const trial = byHost.get(host) ?? byHost.get(null);
      for (const interval of intervals) trial?.add(interval);
    }
  }

  look(outstandingNs: number): Verdict {
    return worstOf(this.#trials.flatMap((byHost) => [...byHost.values()].map((trial) => trial.look(outstandingNs))));
  }

  conclude(result: Result, outstandingNs: number): JudgedLimit[] {
    const results = new Map<string | null, Result>(result.hosts?.map((host) => [host.name, host]));
    return this.#judged((trial, host) => {
      const own = results.get(host) ?? result;
      return trial.conclude(own, own.diagnostics.some(({ code }) => code === 'IO_STUCK') ? outstandingNs : 0);
    });
  }

  abandon(why: string, measuredNs: number, stuckNs: number): JudgedLimit[] {
    return this.#judged((trial) => trial.abandon(why, measuredNs, stuckNs));
  }

  #judged(judge: (trial: Trial, host: string | null) => JudgedLimit): JudgedLimit[] {
    return this.#trials.map((byHost) =>
      worstHost([...byHost].map(([host, trial]) => ({ ...(host !== null && { host }), ...judge(trial, host) }))),
    );
  }
}
