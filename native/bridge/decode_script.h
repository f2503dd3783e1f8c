#pragma once

#include "bridge/fields.h"
#include "job/file_rules.h"
#include "sources/spec.h"

namespace iodyno {

inline FileRules decode_file_rules(const Value& value) {
  FileRules rules;
  const FieldReader read(value);
  read("action", rules.action, {"open", "nothing", "create", "stat", "lstat", "statx", "unlink", "mkdir", "rmdir"});
  read("allocation", rules.allocation, {"none", "if-possible", "posix", "keep-size", "truncate"});
  read("advice", rules.advice, {"none", "random", "sequential", "no-reuse"});
  read("locking", rules.locking, {"none", "exclusive", "readwrite"});
  read("opensAtSetUp", rules.opens_at_set_up)("creates", rules.creates)("maps", rules.maps);
  read("mapsHugePages", rules.maps_huge_pages);
  read("dropsCache", rules.drops_cache)("dropsCacheOnClose", rules.drops_cache_on_close);
  read("syncsOnClose", rules.syncs_on_close)("unlinksEachPass", rules.unlinks_each_pass);
  read("writeHint", rules.write_hint)("mostOpen", rules.most_open);
  return rules;
}

inline Popularity decode_popularity(const Value& value) {
  Popularity popularity;
  const FieldReader read(value);
  read("kind", popularity.kind, {"uniform", "zipf", "pareto", "normal", "zoned"});
  read("skew", popularity.skew)("centre", popularity.centre);
  if (popularity.kind != Popularity::kZoned) return popularity;
  for (const Value& zone : value["zones"].list()) {
    popularity.zones.push_back({zone["weight"].number(), zone["share"].number(), zone["bytes"].whole()});
  }
  return popularity;
}

inline PassesSpec decode_passes(const Value& value) {
  PassesSpec spec;
  for (const Op op : {kRead, kWrite, kTrim}) {
    const Value& fields = value["lanes"][kOpNames[op]];
    Lane& lane = spec.lanes[op];
    const FieldReader read(fields);
    read("sizeStep", lane.size_step)("alignment", lane.alignment);
    read("randomShare", lane.random_share)("bytesPerSecond", lane.bytes_per_second);
    lane.popularity = decode_popularity(fields["popularity"]);
  }
  spec.loops = value["loops"].whole_or(kNever);
  spec.file_popularity = decode_popularity(value["filePopularity"]);
  const FieldReader read(value);
  read("bytes", spec.bytes)("ios", spec.ios)("repeatsToAmount", spec.repeats_to_amount);
  read("wraps", spec.wraps)("sameEachPass", spec.same_each_pass)("visitsOnce", spec.visits_once);
  read("trimsFirst", spec.trims_first)("sizesByOrder", spec.sizes_by_order)("shrinksLast", spec.shrinks_last);
  read("skip", spec.skip)("run", spec.run)("runStays", spec.run_stays);
  read("zoneSize", spec.zone_size)("zoneRange", spec.zone_range)("zoneSkip", spec.zone_skip);
  read("filesInTurn", spec.files_in_turn)("fileRun", spec.file_run);
  read("fsyncEvery", spec.fsync_every)("fdatasyncEvery", spec.fdatasync_every);
  read("syncRangeEvery", spec.sync_range_every);
  return spec;
}

inline CheckSpec decode_check(const Value& value) {
  CheckSpec spec;
  if (const Value& name = value["digest"]; !name.is_null()) spec.digest = find_digest(name.text());
  const FieldReader read(value);
  read("mode", spec.mode, {"none", "own-writes", "every-read", "earlier-writes"});
  read("pretends", spec.pretends)("interval", spec.interval)("headerOffset", spec.header_offset);
  read("pattern", spec.pattern)("patternInterval", spec.pattern_interval);
  read("checksSequence", spec.checks_sequence)("checksSeed", spec.checks_seed)("mayOverlap", spec.may_overlap);
  read("backlog", spec.backlog)("batch", spec.batch)("jobNumber", spec.job_number)("dumpFolder", spec.dump_folder);
  return spec;
}

inline SampleLogSpec decode_logs(const Value& value) {
  constexpr std::array kKinds{"whole", "submission", "completion", "bandwidth", "count"};
  SampleLogSpec spec;
  const FieldReader read(value);
  for (size_t kind = 0; kind < kKinds.size(); ++kind) FieldReader{value.maybe("paths")}(kKinds[kind], spec.paths[kind]);
  read("withOffset", spec.with_offset)("withIssueTime", spec.with_issue_time);
  read("priority", spec.priority)("epochClock", spec.epoch_clock);
  return spec;
}

inline ScriptSpec decode_script(const Value& value) {
  ScriptSpec spec;
  if (const Value& passes = value.maybe("passes"); !passes.is_null()) spec.passes = decode_passes(passes);
  if (const Value& check = value.maybe("check"); !check.is_null()) spec.check = decode_check(check);
  if (const Value& fields = value.maybe("latencyTarget"); !fields.is_null()) {
    LatencyTarget& target = spec.latency_target.emplace();
    const FieldReader read(fields);
    read("ns", target.ns)("windowNs", target.window_ns)("percent", target.percent);
    read("keepsSeeking", target.keeps_seeking);
  }
  spec.logs = decode_logs(value.maybe("logs"));
  const FieldReader read(value);
  read("replay", spec.replay)("lowDepth", spec.low_depth)("serializesOverlap", spec.serializes_overlap);
  read("fillsDevice", spec.fills_device)("syncRangeFlags", spec.sync_range_flags);
  for (const Op op : {kRead, kWrite, kTrim}) FieldReader{value.maybe("longestNs")}(kOpNames[op], spec.longest_ns[op]);
  FieldReader{value.maybe("forgiven")}("read", spec.forgiven[0])("write", spec.forgiven[1])("check", spec.forgiven[2]);
  return spec;
}

}  // namespace iodyno
