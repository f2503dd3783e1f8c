#include "bridge/bridge.h"

namespace iodyno {
namespace {

using Fields = Value::Fields;

Value encode_trail(const Trail& trail) {
  const Writing& writing = trail.writing;
  return Fields{{"writing", Fields{{"stamp", writing.stamp},
                                   {"seed", writing.seed},
                                   {"offset", writing.offset},
                                   {"blocks", writing.blocks},
                                   {"blockSize", writing.block_size},
                                   {"jobs", writing.jobs},
                                   {"permuted", writing.permuted}}},
                {"job", trail.job},
                {"settled", trail.settled},
                {"sealed", trail.sealed},
                {"leastSettled", trail.least_settled}};
}

Value encode_findings(const Findings& findings) {
  Value::List bad;
  for (const BadBlock& block : findings.bad) {
    bad.emplace_back(Fields{{"kind", block.kind}, {"offset", block.offset}, {"meantFor", block.meant_for}});
  }
  Value::List trails;
  for (const auto& [key, trail] : findings.trails) trails.push_back(encode_trail(trail));
  return Fields{{"writes", findings.writes},
                {"badCount", findings.bad_count},
                {"bad", std::move(bad)},
                {"trails", std::move(trails)},
                {"metUnknownVersion", findings.met_unknown_version}};
}

Value encode_outstanding(const std::optional<Outstanding>& io) {
  if (!io) return {};
  return Fields{{"op", kOpNames[io->op]}, {"offset", io->offset}, {"ageNs", io->age_ns}};
}

}  // namespace

Value encode_failure(const Failure& failure) {
  return Fields{
      {"call", failure.call}, {"errno", failure.error}, {"offset", failure.offset < 0 ? Value() : failure.offset}};
}

Value encode_summary(const Summary& summary) {
  if (summary.count == 0) return {};
  Value::Numbers buckets;
  Value::Numbers counts;
  for (const Bucket& bucket : summary.buckets) {
    buckets.push_back(bucket.index);
    counts.push_back(static_cast<double>(bucket.count));
  }
  return Fields{{"count", summary.count},        {"bytes", summary.bytes},     {"minNs", summary.min_ns},
                {"maxNs", summary.max_ns},       {"sumNs", summary.sum_ns},    {"sumOfSquares", summary.sum_of_squares},
                {"buckets", std::move(buckets)}, {"counts", std::move(counts)}};
}

Value encode_job_report(const Run& run, const Job& job) {
  const Outcome outcome = run.final_outcome(job);
  Fields latency;
  Fields response;
  for (const Op op : {kRead, kWrite, kTrim, kSync}) {
    const Histogram* responses = outcome.ready ? job.recorder.response(op) : nullptr;
    latency.emplace_back(kOpNames[op], outcome.ready ? encode_summary(job.recorder.total(op)) : Value());
    response.emplace_back(kOpNames[op], responses != nullptr ? encode_summary(responses->summary()) : Value());
  }
  const Usage& usage = outcome.usage;
  return Fields{
      {"failure", outcome.failure ? encode_failure(*outcome.failure) : Value()},
      {"ready", outcome.ready},
      {"cutShort", outcome.cut_short},
      {"outstanding", encode_outstanding(run.oldest_outstanding(job))},
      {"window", outcome.start_ns == 0 ? Value() : Fields{{"startNs", outcome.start_ns}, {"endNs", outcome.end_ns}}},
      {"latency", std::move(latency)},
      {"response", std::move(response)},
      {"warmupBytes", outcome.ready ? job.recorder.uncounted().bytes : 0},
      {"behindNs", outcome.behind_ns},
      {"inlineIos", outcome.inline_ios},
      {"usage", Fields{{"userNs", usage.user_ns},
                       {"systemNs", usage.system_ns},
                       {"storageRead", usage.storage_read},
                       {"storageWritten", usage.storage_written}}},
      {"ownCpuNs", outcome.own_cpu_ns},
      {"coreWaitNs", outcome.core_wait_ns},
      {"features", Value::List(outcome.features.begin(), outcome.features.end())},
      {"findings", job.spec.verify ? encode_findings(outcome.findings) : Value()}};
}

}  // namespace iodyno
