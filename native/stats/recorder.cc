#include "stats/recorder.h"

namespace iodyno {

void Recorder::enable(Op op, bool with_response_times) {
  lanes_[op].current = std::make_unique<Histogram>();
  lanes_[op].closed = std::make_unique<Histogram>();
  if (with_response_times) lanes_[op].response = std::make_unique<Histogram>();
}

void Recorder::move_to_interval(uint64_t index) {
  if (index == interval_) return;
  close_interval();
  interval_ = index;
}

void Recorder::close_interval() {
  for (const Op op : {kRead, kWrite, kTrim, kSync}) {
    const Lane& lane = lanes_[op];
    if (!lane.current || lane.current->count() == 0) continue;
    const Summary summary = lane.current->summary();
    lane.current->clear();
    lane.closed->add(summary);
    auto* letter = new Letter{{interval_, op, summary.coarse()}, outbox_.load(std::memory_order_relaxed)};
    while (!outbox_.compare_exchange_weak(letter->next, letter, std::memory_order_release, std::memory_order_relaxed)) {
    }
  }
}

Recorder::Moved Recorder::counted() const {
  Moved moved;
  for (const Op op : {kRead, kWrite, kTrim}) {
    const Lane& lane = lanes_[op];
    if (!lane.current) continue;
    moved.ios += lane.closed->count() + lane.current->count();
    moved.bytes += lane.closed->bytes() + lane.current->bytes();
  }
  return moved;
}

Summary Recorder::total(Op op) const {
  if (!lanes_[op].current) return {};
  Summary summary = lanes_[op].closed->summary();
  summary.add(lanes_[op].current->summary());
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
  for (const Op op : {kRead, kWrite, kTrim, kSync}) {
    const Histogram* open = current(op);
    if (open != nullptr && open->count() > 0) intervals.push_back({interval_, op, open->summary().coarse()});
  }
  return intervals;
}

}  // namespace iodyno
