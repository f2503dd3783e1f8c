#pragma once

#include <deque>
#include <optional>
#include <set>

#include "job/file_set.h"
#include "job/job.h"
#include "sources/pending_verifies.h"
#include "verify/header_codec.h"

namespace iodyno {

// Verification in fio's format: what a job writes, which blocks it reads back and when, and what it found in them.
class FioVerifier {
 public:
  FioVerifier(Job& job, FileSet& files);

  // Gives a write its sequence number and remembers it. A trim cancels the verification of what it overlaps.
  void track_modification(Step& step);
  void fill(const Io& io, uint64_t elapsed_ns) { codec_.fill(io, elapsed_ns); }
  void write_failed(const Io& io) { failed_writes_.insert(io.sequence); }
  [[nodiscard]] uint64_t unverified_writes() const { return pending_.size(); }

  // The read of the next unverified write, or kEndOfPass if there is none.
  Step next_read();
  // A read between the job's writes, while verify_backlog asks for one.
  std::optional<Step> next_backlog_read();
  void end_pass();

  // Returns false for a damaged block, which it adds to the job's findings.
  bool check(const Io& io);
  void dump_if_asked(const Io& io);

 private:
  Job& job_;
  const FioVerifySpec& spec_;
  FileSet& files_;
  HeaderCodec codec_;
  PendingVerifies pending_;
  std::set<uint64_t> failed_writes_;
  std::deque<uint32_t> opened_to_verify_;
  uint64_t backlog_reads_left_ = 0;
};

}  // namespace iodyno
