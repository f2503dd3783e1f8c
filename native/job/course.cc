#include "job/course.h"

namespace iodyno {

void Course::begin(uint64_t now_ns) {
  const JobSpec& spec = job_.spec;
  if (spec.warmup_ns == 0) {
    start_counting(now_ns);
  } else {
    warm_at_ns_ = (spec.waits_for.empty() ? control_.start_ns : now_ns) + spec.warmup_ns;
    sinks.fill(job_.recorder.warmup());
    sinks[kSync] = nullptr;
    pacer.restart(now_ns, mean_length());
  }
  if (spec.lap_ios != 0) ios_left = spec.lap_ios;
  advance(now_ns);
}

void Course::start_counting(uint64_t at_ns) {
  const JobSpec& spec = job_.spec;
  counting_ = true;
  for (const Op op : {kRead, kWrite, kTrim, kSync}) sinks[op] = job_.recorder.current(op);
  if (spec.lap_ios == 0) ios_left = spec.ios;
  bytes_left = spec.bytes;
  inline_ios = 0;
  job_.counters.clear_queue_counts();
  pacer.restart(at_ns, mean_length());
  if (spec.duration_ns != kNever) {
    // Jobs that started together end together, even if one had to wait for a core.
    deadline_ns_ = (spec.waits_for.empty() ? control_.start_ns + spec.warmup_ns : at_ns) + spec.duration_ns;
    last_interval_ = (deadline_ns_ - 1 - control_.origin_ns) / control_.interval_ns;
    // One that gets its core only after the end still makes one submission, so that it has a figure.
    deadline_ns_ = std::max(deadline_ns_, at_ns + 1);
  }
  mark_start(at_ns);
}

void Course::mark_start(uint64_t at_ns) {
  job_.update([&](Outcome& outcome) {
    outcome.start_ns = at_ns;
    outcome.usage_at_start = current_thread_usage();
  });
}

void Course::count_afresh(uint64_t now_ns) {
  if (!counting_) return;
  job_.recorder.reset();
  job_.counters.clear_queue_counts();
  mark_start(now_ns);
}

void Course::halt(uint64_t now_ns) {
  is_told_to_halt_ = true;
  advance(now_ns);
}

void Course::fail(const Failure& failure, uint64_t now_ns) {
  has_failed_ = true;
  job_.fail(failure, control_);
  halt(now_ns);
}

bool Course::begin_next_lap() {
  if (halted_ns_ == 0) ios_left = job_.spec.lap_ios;
  return ios_left != 0;
}

void Course::advance(uint64_t now_ns) {
  const bool stopped = is_told_to_halt_ || stop_.happened();
  if (!counting_ && now_ns >= warm_at_ns_ && halted_ns_ == 0) start_counting(warm_at_ns_);
  if (halted_ns_ == 0 && (stopped || now_ns >= deadline_ns_)) {
    halted_ns_ = std::min(now_ns, deadline_ns_);
    withheld_ios_ = std::exchange(ios_left, 0);
    cut_short_ = now_ns < deadline_ns_ && (withheld_ios_ > 0 || job_.spec.lap_ios != 0) && control_.stop.happened();
  }
  next_event_ns_ = halted_ns_ == 0 ? warm_at_ns_ : kNever;
  if (!counting_) return;

  // What drains after the deadline belongs to the last interval, not to a sliver of a new one.
  const uint64_t elapsed_ns = std::max(now_ns, control_.origin_ns) - control_.origin_ns;
  const uint64_t index = std::min(elapsed_ns / control_.interval_ns, last_interval_);
  job_.recorder.move_to_interval(index);
  if (halted_ns_ == 0) next_event_ns_ = std::min(deadline_ns_, control_.origin_ns + (index + 1) * control_.interval_ns);
}

void Course::sleep_until(uint64_t then_ns, uint64_t now_ns) const {
  const uint64_t wake_ns = std::min(then_ns, next_event_ns_);
  if (wake_ns > now_ns) stop_.await_change(0, wake_ns - now_ns);
}

// Once the last I/O has completed. A job that used up its count is behind only by how late it issued the last one.
void Course::close_schedule(uint64_t now_ns) {
  const uint64_t last_chance_ns = withheld_ios_ > 0 ? halted_ns_ : last_issue_ns;
  if (!counting_ || !pacer.active() || pacer.due_ns() >= last_chance_ns) return;
  behind_ns_ = last_chance_ns - pacer.due_ns();
  record_unissued(last_chance_ns, now_ns);
}

void Course::finish() {
  // N I/Os at a rate take N gaps. Ending on the last one would report more than the cap.
  uint64_t now_ns = control_.clock.now_ns();
  while (halted_ns_ == 0 && now_ns < pacer.paid_up_ns()) {
    sleep_until(pacer.paid_up_ns(), now_ns);
    now_ns = control_.clock.now_ns();
    advance(now_ns);
  }
  const Usage usage = current_thread_usage();
  job_.recorder.close_interval();
  job_.update([&](Outcome& outcome) {
    outcome.finished = true;
    outcome.cut_short = cut_short_;
    outcome.end_ns = now_ns;
    outcome.inline_ios = inline_ios;
    outcome.behind_ns = behind_ns_;
    if (counting_) outcome.usage = usage.since(outcome.usage_at_start);
  });
}

// I/Os that fell due and were never issued have waited too. Leaving them out would hide a stall at the end of the run,
// so each enters the response times with its wait so far.
void Course::record_unissued(uint64_t until_ns, uint64_t now_ns) {
  constexpr uint64_t kMostSteps = 4096;
  const uint32_t length = mean_length();
  const double gap_ns = pacer.mean_gap_ns(length);
  const auto due = static_cast<uint64_t>(std::ceil(static_cast<double>(until_ns - pacer.due_ns()) / gap_ns));
  const uint64_t unissued = std::min({due, withheld_ios_, bytes_left / length + 1});
  const double all_weights = job_.spec.total(&Direction::weight);

  for (const Op op : {kRead, kWrite, kTrim}) {
    const double share = job_.spec.directions[op].weight / all_weights;
    const auto count = static_cast<uint64_t>(static_cast<double>(unissued) * share);
    const uint64_t step = count / kMostSteps + 1;
    for (uint64_t done = 0; done < count; done += step) {
      const uint64_t due_ns = pacer.due_ns() + static_cast<uint64_t>(static_cast<double>(done) * gap_ns / share);
      job_.recorder.response(op)->record(now_ns - std::min(due_ns, now_ns), 0, std::min(step, count - done));
    }
  }
}

uint32_t Course::mean_length() const {
  double bytes = 0;
  double weights = 0;
  for (const Direction& direction : job_.spec.directions) {
    for (const BlockSize& block : direction.block_sizes) {
      bytes += direction.weight * block.weight * block.size;
      weights += direction.weight * block.weight;
    }
  }
  return std::max(static_cast<uint32_t>(std::lround(bytes / weights)), 1U);
}

}  // namespace iodyno
