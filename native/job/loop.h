#pragma once

#include <span>

#include "job/batching.h"
#include "job/course.h"
#include "job/data.h"
#include "job/pattern.h"
#include "verify/sector_codec.h"

namespace iodyno {

// The job loop. It has two instantiations an engine: without `Full`, mixes, skew, rates, byte limits, periodic syncs
// and verify are compiled out.
template <Engine E, bool Full>
class Loop {
 public:
  Loop(E& engine, Job& job, Control& control, std::span<const Descriptor> files)
      : engine_(engine),
        job_(job),
        control_(control),
        files_(files),
        course_(job, control),
        pattern_(job.spec),
        data_(job.spec),
        batching_(job.spec),
        depth_(job.spec.depth),
        free_count_(depth_),
        until_sync_(job.spec.sync_every == 0 ? kNever : job.spec.sync_every) {
    for (Io& io : job.places) {
      if constexpr (!Full) pattern_.shape(io);
      free_.push_back(&io);
    }
    if (Full && job.spec.verify) verifier_.emplace(*job.spec.verify, job.spec.regions[0], job.places);
  }

  // Leaves only when drained: until then the kernel may write to our buffers.
  void run() {
    const Clock clock = control_.clock;
    uint64_t now_ns = clock.now_ns();
    course_.begin(now_ns);
    while (true) {
      const unsigned issued = issue(now_ns);
      if (issued > 0 || free_count_ < depth_) [[likely]] {
        now_ns = exchange(issued, now_ns, clock);
        continue;
      }
      if (!idle(now_ns)) break;
      now_ns = clock.now_ns();
      if (course_.has_event(now_ns)) course_.advance(now_ns);
    }
    course_.close_schedule(now_ns);
    if (job_.spec.sync_at_end && !control_.stop.happened()) sync();
    if (verifier_) job_.update([this](Outcome& outcome) { outcome.findings = verifier_->take_findings(); });
    course_.finish();
  }

 private:
  [[nodiscard]] bool held_at_barrier() const {
    return Full && (until_sync_ == 0 || (verifier_ && verifier_->at_end_of_pass()));
  }
  [[nodiscard]] bool has_room() const { return free_count_ > 0 && course_.ios_left > 0 && !held_at_barrier(); }
  [[nodiscard]] bool can_issue(uint64_t now_ns) const {
    return has_room() && (!Full || course_.pacer.due_ns() <= now_ns);
  }

  // Wait only when there is nothing more to issue, and no longer than until the next I/O is due.
  [[nodiscard]] bool must_wait(unsigned issued, uint64_t now_ns) const {
    return E::kSynchronous || !(can_issue(now_ns) || (issued > 0 && batching_.expects_inline()));
  }
  [[nodiscard]] uint64_t time_until_due(uint64_t now_ns) const {
    return Full && !E::kSynchronous && has_room() ? course_.pacer.due_ns() - now_ns : kNever;
  }

  // The places that were issued stay listed just past the free ones, until the next completion.
  unsigned issue(uint64_t now_ns) {
    const unsigned limit = E::kSynchronous ? 1 : batching_.limit();
    unsigned issued = 0;
    for (; issued < limit && can_issue(now_ns); ++issued) {
      Io& io = *free_[--free_count_];
      --course_.ios_left;
      if constexpr (Full) {
        draw_with_every_feature(io, now_ns);
      } else {
        pattern_.place<false>(io);
        if (io.op == kWrite) data_.fill(io.buffer, io.length);
      }
      io.sink = course_.sinks[io.op];
      engine_.queue(io);
    }
    return issued;
  }

  // The timed span. Returns the time at its end.
  [[gnu::always_inline]] uint64_t exchange(unsigned issued, uint64_t before_ns, const Clock& clock) {
    const bool wait = must_wait(issued, before_ns);
    const uint64_t timeout_ns = wait ? time_until_due(before_ns) : kNever;
    if (issued > 0) {
      const uint64_t issued_ns = clock.now_ns();
      for (Io* io : std::span(&free_[free_count_], issued)) io->issued_ns = issued_ns;
    }
    const unsigned ready = engine_.exchange(wait, timeout_ns);
    const uint64_t now_ns = clock.now_ns();

    if (course_.has_event(now_ns)) [[unlikely]] {
      course_.advance(now_ns);
    }
    engine_.reap(ready, [this, now_ns](Io& io, int64_t result) { complete(io, result, now_ns); });
    if (!E::kSynchronous && !wait && issued > 0) {
      batching_.observe(free_count_ == depth_);
      if (free_count_ == depth_) course_.inline_ios += issued;
    }
    return now_ns;
  }

  void draw_with_every_feature(Io& io, uint64_t now_ns) {
    pattern_.shape(io);
    if (verifier_ && verifier_->places(io.op)) {
      verifier_->place(io);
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

  void complete(Io& io, int64_t result, uint64_t now_ns) {
    if (result != io.remaining()) [[unlikely]] {
      retry_or_fail(io, result, now_ns);
      return;
    }
    io.sink->record(now_ns - io.issued_ns, io.length);
    if constexpr (Full) {
      if (io.due_ns != 0) job_.recorder.response(io.op)->record(now_ns - io.due_ns, 0);
      if (verifier_) verifier_->completed(io);
    }
    release(io);
  }

  void release(Io& io) {
    io.moved = 0;
    io.issued_ns = 0;
    free_[free_count_++] = &io;
  }

  // The rest of a short transfer is the same I/O: it counts once, when all of it has moved.
  [[gnu::noinline]] void retry_or_fail(Io& io, int64_t result, uint64_t now_ns) {
    const bool transient = result == -EINTR || result == -EAGAIN;
    if (result > 0 || (transient && !control_.stop.happened())) {
      io.moved += static_cast<uint32_t>(std::max<int64_t>(result, 0));
      engine_.queue(io);
      return;
    }
    if (!transient) {
      const int error = result == 0 && io.op == kWrite ? ENOSPC : static_cast<int>(-result);
      job_.fail(Failure(kOpNames[io.op], error, static_cast<int64_t>(io.next_offset())), control_);
      course_.advance(now_ns);
    }
    release(io);
  }

  // With nothing in flight and nothing to issue. Returns whether the job goes on.
  bool idle(uint64_t now_ns) {
    if (Full && until_sync_ == 0 && !control_.stop.happened()) {
      until_sync_ = job_.spec.sync_every;
      sync();
    } else if (course_.ios_left == 0) {
      return false;
    } else if (Full && verifier_ && verifier_->at_end_of_pass()) {
      verifier_->begin_next_pass();
    } else {
      course_.sleep_until(course_.pacer.due_ns(), now_ns);
    }
    return true;
  }

  // A sync covers only writes that have completed, so it runs on a drained queue, whatever the engine.
  void sync() {
    const bool data_only = job_.spec.sync_data_only;
    const uint64_t issued_ns = control_.clock.now_ns();
    job_.flush.issued_ns = issued_ns;
    int error = 0;
    for (const Descriptor& file : files_) {
      if (uninterrupted([&] { return data_only ? fdatasync(file.get()) : fsync(file.get()); }) < 0) error = errno;
    }
    const uint64_t now_ns = control_.clock.now_ns();
    job_.flush.issued_ns = 0;
    Histogram* sink = course_.sinks[kSync];
    if (course_.has_event(now_ns)) course_.advance(now_ns);
    if (error != 0) {
      job_.fail(Failure(data_only ? "fdatasync" : "fsync", error), control_);
    } else if (sink != nullptr) {
      sink->record(now_ns - issued_ns, 0);
    }
  }

  E& engine_;
  Job& job_;
  Control& control_;
  std::span<const Descriptor> files_;
  Course course_;
  Pattern pattern_;
  DataSource data_;
  Batching batching_;
  std::vector<Io*> free_;
  unsigned depth_;
  unsigned free_count_;
  uint64_t until_sync_;
  std::optional<Verifier<SectorCodec>> verifier_;
};

inline bool needs_full_loop(const JobSpec& spec) {
  const bool plain_order =
      spec.distribution == Distribution::kSequential || spec.distribution == Distribution::kPermutation;
  return !plain_order || !Pattern(spec).has_one_shape() || Pacer(spec).active() || spec.bytes != kNever ||
         spec.sync_every != 0 || spec.verify;
}

// Gives the job its queue and its histograms.
inline void equip(Job& job) {
  const JobSpec& spec = job.spec;
  job.places = std::vector<Io>(spec.depth);
  job.flush.op = kSync;
  for (const Op op : {kRead, kWrite, kTrim}) {
    if (spec.does(op)) job.recorder.enable(op, Pacer(spec).active());
  }
  if (spec.sync_every != 0 || spec.sync_at_end) job.recorder.enable(kSync, false);
  if (spec.warmup_ns != 0) job.recorder.enable_warmup();
}

}  // namespace iodyno
