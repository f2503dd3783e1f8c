#include "bridge/bridge.h"
#include "bridge/decode_script.h"

namespace iodyno {
namespace {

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
  Tuning tuning;
  const FieldReader read(value);
  read("submitBatch", tuning.submit_batch)("fixedBuffers", tuning.fixed_buffers)("fixedFiles", tuning.fixed_files);
  read("sqPoll", tuning.sq_poll)("sqPollCpu", tuning.sq_poll_cpu)("ioPoll", tuning.io_poll);
  read("forceAsync", tuning.force_async)("vectored", tuning.vectored);
  read("noWait", tuning.no_wait)("atomic", tuning.atomic)("uncached", tuning.uncached);
  read("call", tuning.call, {"seek", "vector", "vector-with-flags", "copy", "allocate", "truncate"});
  read("polledShare", tuning.polled_share)("copiesUncached", tuning.copies_uncached);
  if (const Value& reaping = value.maybe("reaping"); !reaping.is_null()) {
    tuning.reaping = {reaping["atLeast"].small(), reaping["atMost"].small()};
  }
  return tuning;
}

DataShape decode_data(const Value& value) {
  DataShape data;
  const FieldReader read(value);
  read("zeros", data.zeros)("compressible", data.compressible)("duplicate", data.duplicate);
  read("chunk", data.chunk)("filler", data.filler);
  read("workingSet", data.working_set)("workingSetSeed", data.working_set_seed);
  return data;
}

ThinkSpec decode_think(const Value& value) {
  ThinkSpec spec;
  const FieldReader read(value);
  read("ns", spec.ns)("spinNs", spec.spin_ns)("blocks", spec.blocks)("workNs", spec.work_ns)("cycles", spec.cycles);
  read("countsIssues", spec.counts_issues)("movesSchedule", spec.moves_schedule);
  return spec;
}

Memory decode_memory(const Value& value) {
  Memory memory;
  const FieldReader read(value);
  read("shared", memory.shared)("hugePage", memory.huge_page)("folder", memory.folder);
  read("misalignment", memory.misalignment);
  return memory;
}

Region decode_region(const Value& value, const Registry<File>& files) {
  const Value& file = value["file"];
  Region region{file.is_null() ? nullptr : files.get(file.whole()), value["offset"].whole(), value["size"].whole()};
  FieldReader{value}("reach", region.reach)("name", region.name);
  return region;
}

VerifySpec decode_verify(const Value& value) {
  VerifySpec verify;
  verify.mode = one_of<VerifySpec::Mode>(value["mode"], {"stamp", "seal", "check", "survey"});
  if (verify.mode == VerifySpec::kScan) return verify;
  const Value& checkpoint = value["trail"];
  const Value& run = checkpoint["writing"];
  verify.checkpoint = {{run["stamp"].whole(), run["seed"].whole(), run["offset"].whole(), run["blocks"].whole(),
                        run["blockSize"].small(), run["jobs"].small(), run["permuted"].flag()},
                       checkpoint["job"].small(),
                       checkpoint["settled"].whole(),
                       checkpoint["sealed"].flag(),
                       checkpoint["leastSettled"].whole()};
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
  const FieldReader read(job);
  read("group", spec.group)("waitsFor", spec.waits_for)("background", spec.background);
  read("endsOthers", spec.ends_others)("failsAlone", spec.fails_alone);
  read("cpus", spec.cpus)("nice", spec.nice)("ioPriority", spec.io_priority);
  read("tracePath", spec.trace_path)("inDetail", spec.in_detail)("fineIntervals", spec.fine_intervals);

  read("engine", spec.engine, {"io_uring", "libaio", "sync", "null", "posixaio", "vectored", "calls"});
  spec.depth = job["queueDepth"].small();
  spec.tuning = decode_tuning(job["tuning"]);
  spec.open_flags = job["direct"].flag() ? O_DIRECT : 0;
  for (const Value& region : job["regions"].list()) spec.regions.push_back(decode_region(region, files));
  spec.files = decode_file_rules(job.maybe("files"));
  spec.memory = decode_memory(job.maybe("memory"));

  for (const Op op : {kRead, kWrite, kTrim}) spec.directions[op] = decode_direction(job["directions"][kOpNames[op]]);
  const Value& order = job["order"];
  spec.distribution = one_of<Distribution>(order["kind"], {"sequential", "permutation", "uniform", "zipf", "pareto"});
  spec.skew = order["skew"].number();
  spec.hot_seed = order["hotSeed"].whole();
  spec.seed = job["seed"].whole();
  spec.data = decode_data(job["data"]);
  spec.poisson = job["arrival"]["poisson"].flag();
  spec.phase = job["arrival"]["phase"].number();
  spec.think = decode_think(job.maybe("think"));

  const Value& limits = job["limits"];
  spec.warmup_ns = limits["warmupNs"].whole();
  spec.duration_ns = limits["durationNs"].whole_or(kNever);
  spec.ios = limits["ios"].whole_or(kNever);
  spec.bytes = limits["bytes"].whole_or(kNever);
  FieldReader{limits}("lapIos", spec.lap_ios);
  decode_sync(job["sync"], spec);
  if (!job["verify"].is_null()) spec.verify = decode_verify(job["verify"]);
  if (const Value& script = job.maybe("script"); !script.is_null()) spec.script = decode_script(script);
  return spec;
}

}  // namespace iodyno
