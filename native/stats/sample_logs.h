#pragma once

#include <optional>

#include "sources/spec.h"
#include "stats/clock.h"
#include "stats/job_counters.h"
#include "stats/line_file.h"

namespace iodyno {

// Logs with a line for each I/O.
class SampleLogs {
 public:
  SampleLogs(const SampleLogSpec& spec, JobCounters& counters) : spec_(spec), counters_(counters) {
    for (size_t kind = 0; kind < files_.size(); ++kind) {
      if (!spec.paths[kind].empty()) files_[kind].emplace(spec.paths[kind]);
    }
  }

  void begin(uint64_t now_ns) {
    start_ns_ = now_ns;
    if (spec_.epoch_clock) epoch_ns_ = read_clock_ns(*spec_.epoch_clock);
  }

  void completed(const Io& io, uint64_t now_ns) {
    const uint64_t issued_ns = io.issued_ns;
    const uint64_t submitted_ns = std::max(io.submitted_ns, issued_ns);
    const uint64_t bandwidth = io.length * kMillisecond / std::max<uint64_t>(now_ns - submitted_ns, 1);
    add(SampleLogSpec::kTotal, io, now_ns, now_ns - issued_ns, 0);
    add(SampleLogSpec::kSubmission, io, submitted_ns, submitted_ns - issued_ns, since_start(submitted_ns));
    add(SampleLogSpec::kCompletion, io, now_ns, now_ns - submitted_ns, since_start(submitted_ns));
    add(SampleLogSpec::kBandwidth, io, now_ns, bandwidth, 0);
    add(SampleLogSpec::kIops, io, now_ns, 1, 0);
    if (files_[SampleLogSpec::kBandwidth]) counters_.bandwidth[io.op].add(static_cast<double>(bandwidth));
  }

  void flush() {
    for (std::optional<LineFile>& file : files_) {
      if (file) file->flush();
    }
  }

 private:
  [[nodiscard]] uint64_t since_start(uint64_t ns) const { return std::max(ns, start_ns_) - start_ns_; }

  void add(SampleLogSpec::Kind kind, const Io& io, uint64_t at_ns, uint64_t value, uint64_t issue_ns) {
    if (!files_[kind]) return;
    LineFile& file = *files_[kind];
    file << (epoch_ns_ + since_start(at_ns)) / kMillisecond << ", " << value << ", " << uint64_t{io.op} << ", "
         << io.length << ", ";
    if (spec_.with_offset) file << io.offset << ", ";
    file << spec_.priority;
    if (spec_.with_issue_time) file << ", " << issue_ns;
    file.end_line();
  }

  const SampleLogSpec& spec_;
  JobCounters& counters_;
  std::array<std::optional<LineFile>, SampleLogSpec::kKinds> files_;
  uint64_t start_ns_ = 0;
  uint64_t epoch_ns_ = 0;
};

}  // namespace iodyno
