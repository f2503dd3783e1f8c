#pragma once

#include "job/course.h"
#include "job/data.h"
#include "job/file_set.h"
#include "job/pattern.h"
#include "job/thinking.h"
#include "verify/sector_codec.h"

namespace iodyno {

// The source of a job that follows one pattern until a limit. Without `Full`, mixes, skew, rates, byte limits, periodic
// syncs, thinking and verify are compiled out.
template <bool Full>
class PatternSource {
 public:
  PatternSource(Job& job, Course& course, FileSet& files)
      : job_(job),
        course_(course),
        files_(files),
        pattern_(job.spec),
        data_(job.spec),
        thinking_(job.spec.think),
        until_sync_(job.spec.sync_every == 0 ? kNever : job.spec.sync_every) {
    if constexpr (!Full) {
      for (Io& io : job.places) pattern_.shape(io);
    }
    if (Full && job.spec.verify) verifier_.emplace(*job.spec.verify, job.spec.regions[0], job.places);
  }

  void begin(uint64_t /*now_ns*/) {}

  [[nodiscard]] bool can_draw(uint64_t now_ns) const { return is_open() && (!Full || next_ns() <= now_ns); }
  [[nodiscard]] uint64_t due_ns() const { return Full && is_open() ? next_ns() : kNever; }

  bool draw(Io& io, uint64_t now_ns) {
    --course_.ios_left;
    if constexpr (Full) {
      draw_with_every_feature(io, now_ns);
    } else {
      pattern_.place<false>(io);
      if (io.op == kWrite) data_.fill(io.buffer, io.length);
    }
    return true;
  }

  void completed(Io& io, uint64_t now_ns) {
    if constexpr (Full) {
      if (io.due_ns != 0) job_.recorder.response(io.op)->record(now_ns - io.due_ns, 0);
      if (verifier_) verifier_->completed(io);
    }
  }

  void failed(const Io& io, int error, uint64_t now_ns) {
    job_.counters.failed_ios[io.op] += 1;
    course_.fail(Failure(kOpNames[io.op], error, static_cast<int64_t>(io.next_offset())).in_file(io.file), now_ns);
  }
  void abandoned(const Io& /*io*/) {}

  bool idle(uint64_t now_ns) {
    if (Full && until_sync_ == 0 && course_.may_tidy_up()) {
      until_sync_ = job_.spec.sync_every;
      sync(now_ns);
    } else if (course_.ios_left == 0) {
      if (!course_.begin_next_lap()) return false;
      files_.drop_cache_for_a_new_lap(0);
    } else if (Full && verifier_ && verifier_->at_end_of_pass()) {
      verifier_->begin_next_pass();
    } else if (Full && thinking_.is_due(0)) {
      rested_at_ns_ = thinking_.think(course_.clock(), course_.stop());
    } else {
      course_.sleep_until(next_ns(), now_ns);
    }
    return true;
  }

  void finish(uint64_t now_ns) {
    course_.close_schedule(now_ns);
    if (job_.spec.sync_at_end && course_.may_tidy_up()) sync(now_ns);
    if (verifier_) job_.update([this](Outcome& outcome) { outcome.findings = verifier_->take_result(); });
  }

 private:
  [[nodiscard]] uint64_t next_ns() const { return std::max(course_.pacer.due_ns(), rested_at_ns_); }

  [[nodiscard]] bool is_open() const {
    return course_.ios_left > 0 &&
           !(Full && (until_sync_ == 0 || thinking_.is_due(0) || (verifier_ && verifier_->at_end_of_pass())));
  }

  void draw_with_every_feature(Io& io, uint64_t now_ns) {
    thinking_.issued();
    pattern_.shape(io);
    if (verifier_ && verifier_->assigns_offset(io.op)) {
      verifier_->assign_offset(io);
    } else {
      pattern_.place<true>(io);
    }
    if (io.op == kWrite) {
      data_.fill(io.buffer, io.length);
      if (verifier_) verifier_->stamp(io);
      --until_sync_;
    }
    if (course_.pacer.active()) {
      io.due_ns = course_.counting() ? course_.pacer.due_ns() : 0;
      course_.pacer.issued(io.length);
      course_.last_issue_ns = now_ns;
    }
    if (course_.bytes_left <= io.length) course_.ios_left = 0;
    course_.bytes_left -= io.length;
  }

  // A sync covers only writes that have completed, so it runs on a drained queue, whatever the engine.
  void sync(uint64_t now_ns) {
    try {
      course_.timed_sync([this] { files_.sync_all(job_.spec.sync_data_only); });
    } catch (const Failure& failure) {
      course_.fail(failure, now_ns);
    }
  }

  Job& job_;
  Course& course_;
  FileSet& files_;
  Pattern pattern_;
  DataSource data_;
  Thinking thinking_;
  uint64_t rested_at_ns_ = 0;
  uint64_t until_sync_;
  std::optional<Verifier<SectorCodec>> verifier_;
};

inline bool needs_every_feature(const JobSpec& spec) {
  const bool is_skewed = spec.distribution == Distribution::kZipf || spec.distribution == Distribution::kPareto;
  return is_skewed || !Pattern(spec).has_one_shape() || Pacer(spec).active() || spec.bytes != kNever ||
         spec.sync_every != 0 || spec.think.ns != 0 || spec.verify;
}

}  // namespace iodyno
