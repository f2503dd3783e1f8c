// All the limits of a check. On a cluster, a limit applies to the hosts' total, or to each host with the worst reported.
import { count } from '../../util/format.js';
import { maxBy } from '../../util/lists.js';
import type { JudgedLimit, Verdict } from '../../model/experiment.js';
import type { Result } from '../../model/result.js';
import type { IntervalSummary } from '../../backend/operations.js';
import { LimitEvaluator, worstVerdict } from './limit-evaluator.js';
import type { CheckRequest } from './options.js';

/** Above 1 if the limit is exceeded. */
const ratioToLimit = ({ value, min, max }: JudgedLimit): number =>
  value === null ? Infinity : Math.max(max === null ? 0 : value / max, min === null ? 0 : min / value);

function findWorstHost(hosts: readonly JudgedLimit[]): JudgedLimit {
  const verdict = worstVerdict(hosts.map((host) => host.verdict));
  const withVerdict = hosts.filter((host) => host.verdict === verdict);
  const worst = maxBy(withVerdict, ratioToLimit)!;
  if (worst.host === undefined) return worst;
  const among = verdict === 'fail' ? `${count(withVerdict.length)} that fail` : count(hosts.length);
  const where = withVerdict.length > 1 ? `On ${worst.host}, the worst of ${among}` : `On ${worst.host}`;
  return { ...worst, reason: `${where}: ${worst.reason}` };
}

export class LimitSet {
  /** For each limit, its evaluators by host. The key null stands for the total. */
  readonly #evaluators: Map<string | null, LimitEvaluator>[];

  /** `hosts` is null for a local run. */
  constructor({ limits, requests }: CheckRequest, intervalNs: number, hosts: readonly string[] | null) {
    const keys = limits.map(({ eachHost }) => (eachHost && hosts ? hosts : [null]));
    const evaluatorCount = keys.flat().length;
    this.#evaluators = limits.map((limit, i) => {
      const options = { requests, intervalNs, evaluatorCount, hostCount: limit.eachHost ? 1 : (hosts?.length ?? 1) };
      return new Map(keys[i]!.map((host) => [host, new LimitEvaluator(limit, options)]));
    });
  }

  add(intervals: readonly IntervalSummary[], host: string | null = null): void {
    for (const byHost of this.#evaluators) {
      const evaluator = byHost.get(host) ?? byHost.get(null);
      for (const interval of intervals) evaluator?.add(interval);
    }
  }

  evaluate(outstandingNs: number): Verdict {
    const evaluators = this.#evaluators.flatMap((byHost) => [...byHost.values()]);
    return worstVerdict(evaluators.map((evaluator) => evaluator.evaluate(outstandingNs)));
  }

  conclude(result: Result, outstandingNs: number): JudgedLimit[] {
    const results = new Map<string | null, Result>(result.hosts?.map((host) => [host.name, host]));
    return this.#judgeEach((evaluator, host) => {
      const own = results.get(host) ?? result;
      return evaluator.conclude(own, own.diagnostics.some(({ code }) => code === 'IO_STUCK') ? outstandingNs : 0);
    });
  }

  abandon(why: string, measuredNs: number, stuckNs: number): JudgedLimit[] {
    return this.#judgeEach((evaluator) => evaluator.abandon(why, measuredNs, stuckNs));
  }

  abandonPaused(reason: string): JudgedLimit[] {
    return this.#judgeEach((evaluator) => evaluator.abandonPaused(reason));
  }

  #judgeEach(judge: (evaluator: LimitEvaluator, host: string | null) => JudgedLimit): JudgedLimit[] {
    return this.#evaluators.map((byHost) =>
      findWorstHost(
        [...byHost].map(([host, evaluator]) => ({ ...(host !== null && { host }), ...judge(evaluator, host) })),
      ),
    );
  }
}
