#pragma once

#include <span>

#include "job/batching.h"
#include "job/course.h"
#include "job/file_set.h"

namespace iodyno {

// Where a job's I/Os come from. Each one that draw() gives comes back through completed(), failed() or abandoned().
// due_ns() is when can_draw() next holds, or kNever if that takes a completion or idle(). idle() is called with nothing
// in flight and nothing to draw, and returns whether the job goes on.
template <class S>
concept Source = requires(S source, Io& io, uint64_t now_ns, int error) {
  source.begin(now_ns);
  { source.can_draw(now_ns) } -> std::same_as<bool>;
  { source.due_ns() } -> std::same_as<uint64_t>;
  { source.draw(io, now_ns) } -> std::same_as<bool>;
  source.completed(io, now_ns);
  source.failed(io, error, now_ns);
  source.abandoned(io);
  { source.idle(now_ns) } -> std::same_as<bool>;
  source.finish(now_ns);
};

// The job loop. A job gets the simplest source that can do what it asks, so that what is off costs nothing.
template <Engine E, Source S>
class Loop {
 public:
  Loop(E& engine, Job& job, Control& control, FileSet& files)
      : engine_(engine),
        job_(job),
        control_(control),
        course_(job, control),
        source_(job, course_, files),
        batching_(job.spec),
        depth_(job.spec.depth),
        free_count_(depth_),
        in_detail_(job.spec.in_detail) {
    for (Io& io : job.places) free_.push_back(&io);
  }

  // Leaves only when drained: until then the kernel may write to our buffers.
  void run() {
    const Clock clock = control_.clock;
    uint64_t now_ns = clock.now_ns();
    course_.begin(now_ns);
    source_.begin(now_ns);
    while (true) {
      const unsigned issued = issue(now_ns);
      if (issued > 0 || free_count_ < depth_) [[likely]] {
        now_ns = exchange(issued, now_ns, clock);
        continue;
      }
      if (!source_.idle(now_ns)) break;
      now_ns = clock.now_ns();
      if (course_.has_event(now_ns)) course_.advance(now_ns);
    }
    source_.finish(now_ns);
    course_.finish();
  }

 private:
  [[nodiscard]] bool can_issue(uint64_t now_ns) const { return free_count_ > 0 && source_.can_draw(now_ns); }

  // Wait only when there is nothing more to issue, and no longer than until the next I/O is due. In detail, a
  // submission never waits, so that its own time can be told.
  [[nodiscard]] Wanted wanted(unsigned issued, uint64_t now_ns) const {
    if constexpr (E::kSynchronous) return {};
    if (can_issue(now_ns) || (issued > 0 && (in_detail_ || batching_.expects_inline()))) return batching_.in_passing();
    const uint64_t due_ns = free_count_ > 0 ? source_.due_ns() : kNever;
    return batching_.awaited(depth_ - free_count_, due_ns == kNever ? kNever : due_ns - now_ns);
  }

  // The places that were issued stay listed just past the free ones, until the next completion.
  std::span<Io*> just_issued(unsigned issued) {
    return std::span(free_).subspan(E::kSynchronous ? 0 : free_count_, issued);
  }

  unsigned issue(uint64_t now_ns) {
    const unsigned limit = E::kSynchronous ? 1 : batching_.limit();
    unsigned issued = 0;
    for (; issued < limit && can_issue(now_ns); ++issued) {
      Io& io = *free_[E::kSynchronous ? 0 : free_count_ - 1];
      if (!source_.draw(io, now_ns)) break;
      free_count_ = E::kSynchronous ? 0 : free_count_ - 1;
      io.sink = course_.sinks[io.op];
      engine_.queue(io);
    }
    return issued;
  }

  // The timed span. Returns the time at its end.
  [[gnu::always_inline]] uint64_t exchange(unsigned issued, uint64_t before_ns, const Clock& clock) {
    const Wanted completions = wanted(issued, before_ns);
    if (issued > 0) {
      const uint64_t issued_ns = clock.now_ns();
      for (Io* io : just_issued(issued)) io->issued_ns = issued_ns;
    }
    const unsigned ready = engine_.exchange(completions);
    const uint64_t now_ns = clock.now_ns();

    if (course_.has_event(now_ns)) [[unlikely]] {
      course_.advance(now_ns);
    }
    if (!E::kSynchronous && in_detail_) {
      reap_in_detail(issued, ready, now_ns);
    } else {
      engine_.reap(ready, [this, now_ns](Io& io, int64_t result) { complete(io, result, now_ns); });
    }
    if (!E::kSynchronous && completions.at_least == 0 && issued > 0) {
      batching_.observe(free_count_ == depth_);
      if (free_count_ == depth_) course_.inline_ios += issued;
    }
    return now_ns;
  }

  void reap_in_detail(unsigned issued, unsigned ready, uint64_t now_ns) {
    JobCounters& counters = job_.counters;
    if (issued > 0) JobCounters::count_batch(counters.submissions, issued);
    if (ready > 0) JobCounters::count_batch(counters.completions, ready);
    for (Io* io : just_issued(issued)) io->submitted_ns = now_ns;
    counters.refill(issued, depth_ - free_count_, depth_, !can_issue(now_ns));
    engine_.reap(ready, [this, now_ns](Io& io, int64_t result) {
      // An I/O that ended inside its submission has no separate time for that.
      if (io.submitted_ns == now_ns) io.submitted_ns = 0;
      if (result == io.remaining()) job_.recorder.record_parts(io, now_ns);
      complete(io, result, now_ns);
    });
  }

  [[gnu::always_inline]] void complete(Io& io, int64_t result, uint64_t now_ns) {
    if (result != io.remaining()) [[unlikely]] {
      retry_or_fail(io, result, now_ns);
      return;
    }
    io.sink->record(now_ns - io.issued_ns, io.length);
    source_.completed(io, now_ns);
    release(io);
  }

  void release(Io& io) {
    io.moved = 0;
    io.issued_ns = 0;
    if constexpr (!E::kSynchronous) free_[free_count_] = &io;
    free_count_ = E::kSynchronous ? 1 : free_count_ + 1;
  }

  // The rest of a short transfer is the same I/O: it counts once, when all of it has moved.
  [[gnu::noinline]] void retry_or_fail(Io& io, int64_t result, uint64_t now_ns) {
    const bool transient = result == -EINTR || (result == -EAGAIN && !job_.spec.tuning.no_wait);
    if (result > 0 || (transient && !control_.stop.happened())) {
      if (result > 0 && io.moved == 0) job_.counters.short_ios[io.op] += 1;
      io.moved += static_cast<uint32_t>(std::max<int64_t>(result, 0));
      engine_.queue(io);
      return;
    }
    if (transient) {
      source_.abandoned(io);
    } else {
      source_.failed(io, result == 0 && io.op == kWrite ? ENOSPC : static_cast<int>(-result), now_ns);
    }
    release(io);
  }

  E& engine_;
  Job& job_;
  Control& control_;
  Course course_;
  S source_;
  Batching batching_;
  std::vector<Io*> free_;
  unsigned depth_;
  unsigned free_count_;
  bool in_detail_;
};

// Gives the job its queue and its histograms.
inline void equip(Job& job) {
  const JobSpec& spec = job.spec;
  job.places = std::vector<Io>(spec.depth);
  job.flush.op = kSync;
  for (const Op op : {kRead, kWrite, kTrim}) {
    if (!spec.does(op) && !(op == kRead && spec.script && spec.script->check)) continue;
    job.recorder.enable(op, Pacer(spec).active());
    if (spec.in_detail) job.recorder.enable_parts(op);
  }
  if (spec.sync_every != 0 || spec.sync_at_end || spec.script) job.recorder.enable(kSync, false);
  if (spec.warmup_ns != 0) job.recorder.enable_warmup();
  if (spec.fine_intervals) job.recorder.enable_fine_intervals();
}

}  // namespace iodyno
