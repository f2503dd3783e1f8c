#include <algorithm>
#include <initializer_list>

#include "bridge/bridge.h"

namespace iodyno {
namespace {

// `names` are in the order of the enum's values.
template <class Enum>
Enum one_of(const Value& value, std::initializer_list<std::string_view> names) {
  const auto* found = std::find(names.begin(), names.end(), value.text());
  if (found == names.end()) throw std::invalid_argument("unknown name " + value.text());
  return static_cast<Enum>(found - names.begin());
}

Direction decode_direction(const Value& value) {
  Direction direction;
  if (value.is_null()) return direction;
  direction.weight = value["weight"].number();
  if (!value["iops"].is_null()) direction.iops = value["iops"].number();
  if (!value["bytesPerSecond"].is_null()) direction.bytes_per_second = value["bytesPerSecond"].number();
  for (const Value& block : value["blockSizes"].list()) {
    direction.block_sizes.push_back({block["size"].small(), block["weight"].number()});
  }
  return direction;
}

Tuning decode_tuning(const Value& value) {
  const Value& fixed_buffers = value["fixedBuffers"];
  return {.submit_batch = static_cast<unsigned>(value["submitBatch"].whole_or(0)),
          .fixed_buffers = fixed_buffers.is_null() ? std::nullopt : std::optional(fixed_buffers.flag()),
          .sq_poll = value["sqPoll"].flag(),
          .io_poll = value["ioPoll"].flag(),
          .force_async = value["forceAsync"].whole()};
}

VerifySpec decode_verify(const Value& value) {
  VerifySpec verify;
  verify.mode = one_of<VerifySpec::Mode>(value["mode"], {"stamp", "seal", "check", "survey"});
  if (verify.mode == VerifySpec::kSurvey) return verify;
  const Value& trail = value["trail"];
  const Value& writing = trail["writing"];
  verify.trail = {
      {writing["stamp"].whole(), writing["seed"].whole(), writing["offset"].whole(), writing["blocks"].whole(),
       writing["blockSize"].small(), writing["jobs"].small(), writing["permuted"].flag()},
      trail["job"].small(),
      trail["settled"].whole(),
      trail["sealed"].flag(),
      trail["leastSettled"].whole()};
  return verify;
}

void decode_sync(const Value& sync, JobSpec& spec) {
  if (sync["flag"].text() == "O_SYNC") spec.open_flags |= O_SYNC;
  if (sync["flag"].text() == "O_DSYNC") spec.open_flags |= O_DSYNC;
  spec.sync_every = sync["every"].whole_or(0);
  spec.sync_at_end = sync["atEnd"].flag();
  spec.sync_data_only = sync["call"].text() == "fdatasync";
}

}  // namespace

JobSpec decode_job(const Value& job, const Registry<File>& files) {
  JobSpec spec;
  spec.group = job["group"].small();
  for (const Value& index : job["waitsFor"].list()) spec.waits_for.push_back(index.small());
  spec.background = job["background"].flag();
  if (!job["cpu"].is_null()) spec.cpu = job["cpu"].small();

  spec.engine = one_of<EngineKind>(job["engine"], {"io_uring", "libaio", "sync", "null"});
  spec.depth = job["queueDepth"].small();
  spec.tuning = decode_tuning(job["tuning"]);
  spec.open_flags = job["direct"].flag() ? O_DIRECT : 0;
  for (const Value& region : job["regions"].list()) {
    const Value& file = region["file"];
    spec.regions.push_back(
        {file.is_null() ? nullptr : files.get(file.whole()), region["offset"].whole(), region["size"].whole()});
  }

  for (const Op op : {kRead, kWrite, kTrim}) spec.directions[op] = decode_direction(job["directions"][kOpNames[op]]);
  const Value& order = job["order"];
  spec.distribution = one_of<Distribution>(order["kind"], {"sequential", "permutation", "uniform", "zipf", "pareto"});
  spec.skew = order["skew"].number();
  spec.hot_seed = order["hotSeed"].whole();
  spec.seed = job["seed"].whole();
  const Value& data = job["data"];
  spec.data = {data["zeros"].flag(), data["compressible"].number(), data["duplicate"].number()};
  spec.poisson = job["arrival"]["poisson"].flag();
  spec.phase = job["arrival"]["phase"].number();

  const Value& limits = job["limits"];
  spec.warmup_ns = limits["warmupNs"].whole();
  spec.duration_ns = limits["durationNs"].whole_or(kNever);
  spec.ios = limits["ios"].whole_or(kNever);
  spec.bytes = limits["bytes"].whole_or(kNever);
  decode_sync(job["sync"], spec);
  if (!job["verify"].is_null()) spec.verify = decode_verify(job["verify"]);
  return spec;
}

}  // namespace iodyno
