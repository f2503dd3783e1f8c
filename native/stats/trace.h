#pragma once

#include "job/spec.h"
#include "stats/clock.h"
#include "stats/line_file.h"

namespace iodyno {

// Records a job's file actions and I/Os, as a version 3 fio I/O log.
class Trace {
 public:
  Trace(const JobSpec& spec, const Clock& clock) : regions_(spec.regions), clock_(clock), file_(spec.trace_path) {
    (file_ << "fio version 3 iolog").end_line();
    for (uint32_t file = 0; file < regions_.size(); ++file) note(file, "add");
  }

  // Lines written before this call have the time 0.
  void begin(uint64_t now_ns) { start_ns_ = now_ns; }

  void note(uint32_t file, std::string_view action) { line(file, action).end_line(); }
  void note(uint32_t file, std::string_view action, uint64_t offset, uint64_t length) {
    (line(file, action) << " " << offset << " " << length).end_line();
  }
  void flush() { file_.flush(); }

 private:
  LineFile& line(uint32_t file, std::string_view action) {
    const uint64_t microseconds = start_ns_ == 0 ? 0 : (clock_.now_ns() - start_ns_) / 1000;
    return file_ << microseconds << " " << regions_[file].name << " " << action;
  }

  const std::vector<Region>& regions_;
  const Clock& clock_;
  LineFile file_;
  uint64_t start_ns_ = 0;
};

}  // namespace iodyno
