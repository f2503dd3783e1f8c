#pragma once

#include "job/data.h"
#include "job/file_set.h"
#include "sources/choice.h"
#include "sources/pattern.h"
#include "sources/think_timer.h"
#include "verify/sector_codec.h"

namespace iodyno {

// The source of a job that repeats one pattern on open files until a limit. Without `Full`, mixes, skew, rates, byte
// limits, periodic syncs, think time and verification are compiled out.
template <bool Full>
class PatternSource {
 public:
  PatternSource(Job& job, JobTimer& timer, FileSet& files)
      : job_(job),
        timer_(timer),
        schedule_(timer.pacer.shared_schedule()),
        files_(files),
        pattern_(job.spec),
        data_(job.spec),
        think_(job.spec.think),
        writes_until_sync_(sync_period()) {
    timer.set_budget(pattern_budget(job.spec));
    if constexpr (!Full) {
      for (Io& io : job.slots) pattern_.assign_shape(io);
    }
    if (const VerifySpec* verify = job.spec.iodyno_verify()) verifier_.emplace(*verify, job.spec.regions[0], job.slots);
  }

  void begin(uint64_t /*now_ns*/) {}

  [[nodiscard, gnu::always_inline]] bool can_draw(uint64_t now_ns) const {
    return has_next() && (!Full || next_ns() <= now_ns);
  }
  [[nodiscard]] uint64_t due_ns() const { return Full && has_next() ? next_ns() : kNever; }

  bool draw(Io& io, uint64_t now_ns) {
    --timer_.ios_left;
    if constexpr (Full) {
      draw_full(io, now_ns);
    } else {
      pattern_.assign_offset<false>(io);
      if (io.op == kWrite) data_.fill(io.buffer, io.length);
    }
    return true;
  }

  void completed(Io& io, uint64_t now_ns) {
    if constexpr (Full) {
      timer_.record_response(io, now_ns);
      if (verifier_) verifier_->completed(io);
    }
  }

  void failed(const Io& io, int error, uint64_t now_ns) {
    job_.counters.failed_ios[io.op] += 1;
    timer_.fail(Failure(kOpNames[io.op], error, static_cast<int64_t>(io.next_offset())).in_file(io.file), now_ns);
  }
  void abandoned(const Io& /*io*/) {}

  bool idle(uint64_t now_ns) {
    if (Full && writes_until_sync_ == 0 && !timer_.is_aborted()) {
      writes_until_sync_ = sync_period();
      const SyncCall call = job_.spec.sync.fsync_every != 0 ? SyncCall::kFsync : SyncCall::kFdatasync;
      sync(call, job_.periodic_syncs.get(), now_ns);
    } else if (timer_.ios_left == 0) {
      if (!timer_.begin_next_pass()) return false;
      files_.drop_cache_after_wrap(0);
    } else if (Full && verifier_ && verifier_->at_end_of_pass()) {
      verifier_->begin_next_pass();
    } else if (Full && think_.is_due(0)) {
      think_end_ns_ = think_.start_pause(timer_.clock(), timer_.stop());
    } else {
      timer_.sleep_until(next_ns(), now_ns);
    }
    return true;
  }

  void finish(uint64_t now_ns) {
    timer_.close_schedules(now_ns, timer_.ios_left_at_halt(), timer_.bytes_left);
    if (job_.spec.sync.at_end && !timer_.is_aborted()) sync(*job_.spec.sync.at_end, nullptr, now_ns);
    if (verifier_) job_.update([this](Outcome& outcome) { outcome.findings = verifier_->take_result(); });
  }

 private:
  [[nodiscard]] uint64_t sync_period() const {
    const SyncSpec& sync = job_.spec.sync;
    return sync.is_periodic() ? std::max(sync.fsync_every, sync.fdatasync_every) : kNever;
  }

  [[nodiscard]] uint64_t next_ns() const { return std::max(schedule_.due_ns(), think_end_ns_); }

  // False if the queue has to drain first.
  [[nodiscard]] bool has_next() const {
    return timer_.ios_left > 0 &&
           !(Full && (writes_until_sync_ == 0 || think_.is_due(0) || (verifier_ && verifier_->at_end_of_pass())));
  }

  void draw_full(Io& io, uint64_t now_ns) {
    think_.issued();
    pattern_.assign_shape(io);
    if (verifier_ && verifier_->assigns_offset(io.op)) {
      verifier_->assign_offset(io);
    } else {
      pattern_.assign_offset<true>(io);
    }
    if (io.op == kWrite) {
      data_.fill(io.buffer, io.length);
      if (verifier_) verifier_->stamp(io);
      --writes_until_sync_;
    }
    if (schedule_.active()) timer_.issued_on_schedule(schedule_, io, now_ns);
    if (timer_.bytes_left <= io.length) timer_.ios_left = 0;
    timer_.bytes_left -= io.length;
  }

  // A sync covers only writes that have completed, so it runs on a drained queue, whatever the engine.
  void sync(SyncCall call, Histogram* also, uint64_t now_ns) {
    try {
      files_.for_each_to_sync([&](uint32_t file) { timer_.time_sync([&] { files_.sync(file, call); }, also); });
    } catch (const Failure& failure) {
      timer_.fail(failure, now_ns);
    }
  }

  Job& job_;
  JobTimer& timer_;
  Schedule& schedule_;
  FileSet& files_;
  Pattern pattern_;
  DataSource data_;
  ThinkTimer think_;
  uint64_t think_end_ns_ = 0;
  uint64_t writes_until_sync_;
  std::optional<Verifier<SectorCodec>> verifier_;
};

using PlainSource = PatternSource<false>;
using FullSource = PatternSource<true>;

}  // namespace iodyno
