#include "sources/cursor.h"

namespace iodyno {

Cursor::Cursor(CursorShared& shared, const Region& region)
    : shared_(shared), order_(shared.spec.order), region_(region), end_(std::max(region.size, region.bytes_to_eof)) {
  enter_zone(0);
}

void Cursor::enter_zone(uint64_t start) {
  zone_start_ = start < end_ ? start : 0;
  zone_span_ = order_.zone_size == 0 ? region_.size : std::min(order_.zone_range, end_ - zone_start_);
  zone_bytes_ = 0;
  next_.fill(zone_start_);
  shuffles_.clear();
  samplers_ = {};
}

Cursor::Result Cursor::next(Step& step) {
  if (order_.zone_size != 0 && zone_bytes_ >= order_.zone_size)
    enter_zone(zone_start_ + order_.zone_range + order_.zone_skip);
  const double random_share = shared_.spec.directions[step.op].random_share;
  if (random_share == 0 ? !next_sequential(step) : !continue_run(step)) {
    if (random_share == 0) return kExhausted;
    const bool is_sequential = random_share < 1 && shared_.offsets.fraction() >= random_share && next_sequential(step);
    if (!is_sequential && !next_random(step)) return kExhausted;
    left_in_run_ = order_.run_length - 1;
  }
  last_[step.op] = step.offset;
  next_[step.op] = step.offset + step.length;
  zone_bytes_ += step.length;
  step.offset += region_.offset;
  return std::exchange(wrapped_, false) ? kWrapped : kAssigned;
}

const SizeMix& Cursor::sizes_for(Op op, bool at_random) const {
  if (order_.sizes_by_randomness) return shared_.sizes[at_random ? kWrite : kRead];
  return shared_.sizes[op];
}

bool Cursor::continue_run(Step& step) {
  if (left_in_run_ == 0) return false;
  --left_in_run_;
  if (order_.run_repeats_offset) next_[step.op] = last_[step.op];
  return next_sequential(step);
}

uint64_t Cursor::apply_skip(uint64_t at) const {
  if (order_.skip_bytes == 0 || at == zone_start_) return at;
  const int64_t to = static_cast<int64_t>(at) + order_.skip_bytes;
  if (to < 0)
    return static_cast<uint64_t>(std::max<int64_t>(static_cast<int64_t>(region_.size) + order_.skip_bytes, 0));
  // As in fio, only a skip as long as the whole file wraps. With an offset, a shorter skip can pass the end.
  return static_cast<uint64_t>(to) < region_.offset + end_ ? static_cast<uint64_t>(to) : 0;
}

bool Cursor::next_sequential(Step& step) {
  const SizeMix& sizes = sizes_for(step.op, false);
  // A read's last block may extend past the region's end, if the file does. A write's never does.
  const uint64_t limit = order_.zone_size != 0 || (step.op == kRead && !sizes.varies()) ? end_ : region_.size;
  const auto fits = [&](uint64_t at) {
    if (at >= (order_.zone_size != 0 ? end_ : region_.size)) return false;
    step.offset = at;
    step.length = sizes.draw(shared_.lengths);
    if (step.length > limit - at) step.length = order_.shorten_last_io ? limit - at : sizes.longest_within(limit - at);
    return step.length != 0;
  };
  uint64_t at = next_[step.op];
  if (at < end_ || order_.skip_bytes < 0) {
    at = apply_skip(at);
    if (order_.zone_size != 0 && at >= zone_start_ + order_.zone_range) at = zone_start_;
    if (fits(at)) return true;
  }
  wrapped_ = shared_.wrap;
  return shared_.wrap && fits(0);
}

bool Cursor::next_random(Step& step) {
  const SizeMix& sizes = sizes_for(step.op, true);
  if (zone_span_ < sizes.min()) return false;
  if (!order_.without_replacement) return next_sampled(step, sizes);
  if (next_without_replacement(step, sizes)) return true;
  if (!shared_.wrap && order_.zone_size == 0) return false;
  shuffles_.clear();
  wrapped_ = order_.zone_size == 0;
  return next_without_replacement(step, sizes);
}

Cursor::Shuffle& Cursor::shuffle_for(uint64_t unit, bool varies) {
  auto shuffle = shuffles_.begin();
  while (shuffle != shuffles_.end() && shuffle->unit != unit) ++shuffle;
  if (shuffle == shuffles_.end()) {
    const uint64_t count = zone_span_ / unit;
    shuffle = shuffles_.insert(shuffle, {unit, count, Permutation(count, shared_.offsets), 0, {}});
  }
  if (varies && shuffle->taken.empty()) shuffle->taken.resize(shuffle->count);
  return *shuffle;
}

// A long I/O stops short of a block that the pass has covered, so that each is still visited once.
bool Cursor::next_without_replacement(Step& step, const SizeMix& sizes) {
  const bool varies = shared_.sizes[kRead].varies() || shared_.sizes[kWrite].varies() || sizes.varies();
  Shuffle& shuffle = shuffle_for(sizes.min(), varies);
  while (shuffle.position < shuffle.count) {
    const uint64_t first = shuffle.permutation.at(shuffle.position++);
    step.offset = zone_start_ + first * shuffle.unit;
    step.length = sizes.min();
    if (shuffle.taken.empty()) return true;
    if (shuffle.taken[first]) continue;
    const uint32_t drawn = sizes.draw(shared_.lengths);
    uint64_t blocks = 0;
    while (blocks * shuffle.unit < drawn && first + blocks < shuffle.count && !shuffle.taken[first + blocks]) {
      shuffle.taken[first + blocks++] = true;
    }
    step.length = static_cast<uint32_t>(std::min<uint64_t>(drawn, blocks * shuffle.unit));
    return true;
  }
  return false;
}

bool Cursor::next_sampled(Step& step, const SizeMix& sizes) {
  const DirectionSpec& direction = shared_.spec.directions[step.op];
  const uint64_t alignment = direction.alignment != 0 ? direction.alignment : shared_.spec.smallest_block();
  std::unique_ptr<Sampler>& sampler = samplers_[step.op];
  if (!sampler) {
    const uint64_t positions = (zone_span_ - sizes.min()) / alignment + 1;
    sampler = std::make_unique<Sampler>(direction.distribution, positions, alignment, order_.hot_seed);
  }
  const uint64_t at = sampler->draw(shared_.offsets) * alignment;
  step.offset = zone_start_ + at;
  step.length = sizes.draw(shared_.lengths);
  if (step.length > zone_span_ - at) step.length = sizes.longest_within(zone_span_ - at);
  return true;
}

}  // namespace iodyno
