#include "sources/fio_verifier.h"

namespace iodyno {

FioVerifier::FioVerifier(Job& job, FileSet& files)
    : job_(job), spec_(*job.spec.fio_verify()), files_(files), codec_(job.spec), pending_(spec_.may_overlap) {}

void FioVerifier::track_modification(Step& step) {
  if (step.op == kTrim) return pending_.remove_overlapped(step);
  step.sequence = job_.counters.writes;
  job_.counters.writes += 1;
  if (spec_.mode != FioVerifySpec::kOwnWrites && spec_.mode != FioVerifySpec::kEarlierWrites) return;
  if (spec_.digest || !spec_.pattern.empty()) pending_.add(step);
}

Step FioVerifier::next_read() {
  while (pending_.size() > 0) {
    const Step step = pending_.take();
    if (failed_writes_.erase(step.sequence) > 0) continue;
    if (files_.is_open(step.file)) return step;
    if (opened_to_verify_.size() >= job_.spec.files.max_open) {
      files_.close_when_idle(opened_to_verify_.front());
      opened_to_verify_.pop_front();
    }
    opened_to_verify_.push_back(step.file);
    return step;
  }
  return {.kind = Step::kEndOfPass};
}

std::optional<Step> FioVerifier::next_backlog_read() {
  if (spec_.backlog == 0) return std::nullopt;
  if (backlog_reads_left_ == 0 && pending_.size() >= spec_.backlog)
    backlog_reads_left_ = std::min(spec_.backlog_batch, pending_.size());
  if (backlog_reads_left_ == 0) return std::nullopt;
  --backlog_reads_left_;
  const Step step = next_read();
  return step.kind == Step::kIo ? std::optional(step) : std::nullopt;
}

void FioVerifier::end_pass() {
  opened_to_verify_.clear();
  backlog_reads_left_ = 0;
}

bool FioVerifier::check(const Io& io) {
  job_.counters.verified_blocks += 1;
  const char* fault = codec_.check(io);
  if (fault == nullptr) return true;
  job_.update([&](Outcome& outcome) {
    constexpr size_t kMaxListed = 100;
    if (++outcome.findings.bad_count <= kMaxListed) outcome.findings.bad.push_back({fault, io.offset, 0, io.file});
  });
  return false;
}

void FioVerifier::dump_if_asked(const Io& io) {
  if (!spec_.dump_directory) return;
  const std::string& path = job_.spec.regions[io.file].path;
  codec_.dump(io, *spec_.dump_directory + "/" + path.substr(path.rfind('/') + 1) + "." + std::to_string(io.offset));
}

}  // namespace iodyno
