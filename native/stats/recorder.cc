#include "stats/recorder.h"

namespace iodyno {

void Recorder::enable(Op op, bool with_response_times) {
  lanes_[op].current = std::make_unique<Histogram>();
  lanes_[op].closed = std::make_unique<Histogram>();
  if (with_response_times) lanes_[op].response = std::make_unique<Histogram>();
}

void Recorder::enable_parts(Op op) {
  for (const Part part : {kSubmission, kCompletion}) {
    lanes_[lane_of(op, part)].current = std::make_unique<Histogram>();
    lanes_[lane_of(op, part)].closed = std::make_unique<Histogram>();
  }
}

void Recorder::reset() {
  close_interval();
  for (const Lane& lane : lanes_) {
    if (lane.closed) lane.closed->clear();
  }
}

Interval Recorder::interval_of(unsigned lane, const LatencySummary& summary) const {
  return {interval_, static_cast<Op>(lane % kOps), are_intervals_fine_ ? summary : summary.coarse(),
          static_cast<Part>(lane / kOps)};
}

void Recorder::move_to_interval(uint64_t index) {
  if (index == interval_) return;
  close_interval();
  interval_ = index;
}

void Recorder::close_interval() {
  for (unsigned index = 0; index < lanes_.size(); ++index) {
    const Lane& lane = lanes_[index];
    if (!lane.current || lane.current->count() == 0) continue;
    const LatencySummary summary = lane.current->summary();
    lane.current->clear();
    lane.closed->add(summary);
    auto* letter = new Letter{interval_of(index, summary), outbox_.load(std::memory_order_relaxed)};
    while (!outbox_.compare_exchange_weak(letter->next, letter, std::memory_order_release, std::memory_order_relaxed)) {
    }
  }
}

Recorder::IoCount Recorder::measured_count() const {
  IoCount moved;
  for (const Op op : {kRead, kWrite, kTrim}) {
    const Lane& lane = lanes_[op];
    if (!lane.current) continue;
    moved.ios += lane.closed->count() + lane.current->count();
    moved.bytes += lane.closed->bytes() + lane.current->bytes();
  }
  return moved;
}

LatencySummary Recorder::total(Op op, Part part) const {
  const Lane& lane = lanes_[lane_of(op, part)];
  if (!lane.current) return {};
  LatencySummary summary = lane.closed->summary();
  summary.add(lane.current->summary());
  return summary;
}

std::vector<Interval> Recorder::take_intervals() {
  std::vector<Interval> intervals;
  for (Letter* next = outbox_.exchange(nullptr, std::memory_order_acquire); next != nullptr;) {
    const std::unique_ptr<Letter> letter(next);
    intervals.push_back(std::move(letter->interval));
    next = letter->next;
  }
  return intervals;
}

std::vector<Interval> Recorder::open_intervals() const {
  std::vector<Interval> intervals;
  for (unsigned index = 0; index < lanes_.size(); ++index) {
    const Histogram* open = lanes_[index].current.get();
    if (open != nullptr && open->count() > 0) intervals.push_back(interval_of(index, open->summary()));
  }
  return intervals;
}

}  // namespace iodyno
