#include "sources/cursor.h"

namespace iodyno {

Cursor::Cursor(Terrain& terrain, const Region& region)
    : terrain_(terrain), spec_(terrain.spec), region_(region), end_(std::max(region.size, region.reach)) {
  enter_zone(0);
}

void Cursor::enter_zone(uint64_t start) {
  zone_start_ = start < end_ ? start : 0;
  zone_span_ = spec_.zone_size == 0 ? region_.size : std::min(spec_.zone_range, end_ - zone_start_);
  in_zone_ = 0;
  next_.fill(zone_start_);
  shuffles_.clear();
  pickers_ = {};
}

Cursor::Move Cursor::place(Step& step) {
  if (spec_.zone_size != 0 && in_zone_ >= spec_.zone_size) enter_zone(zone_start_ + spec_.zone_range + spec_.zone_skip);
  const double random_share = spec_.lanes[step.op].random_share;
  if (random_share == 0 ? !place_in_sequence(step) : !continue_run(step)) {
    if (random_share == 0) return kExhausted;
    const bool goes_on = random_share < 1 && terrain_.offsets.fraction() >= random_share && place_in_sequence(step);
    if (!goes_on && !place_at_random(step)) return kExhausted;
    left_in_run_ = spec_.run - 1;
  }
  last_[step.op] = step.offset;
  next_[step.op] = step.offset + step.length;
  in_zone_ += step.length;
  step.offset += region_.offset;
  return std::exchange(wrapped_, false) ? kWrapped : kPlaced;
}

const Sizes& Cursor::sizes_for(Op op, bool at_random) const {
  if (spec_.sizes_by_order) return terrain_.sizes[at_random ? kWrite : kRead];
  return terrain_.sizes[op];
}

bool Cursor::continue_run(Step& step) {
  if (left_in_run_ == 0) return false;
  --left_in_run_;
  if (spec_.run_stays) next_[step.op] = last_[step.op];
  return place_in_sequence(step);
}

uint64_t Cursor::skipped_from(uint64_t at) const {
  if (spec_.skip == 0 || at == zone_start_) return at;
  const int64_t to = static_cast<int64_t>(at) + spec_.skip;
  if (to < 0) return static_cast<uint64_t>(std::max<int64_t>(static_cast<int64_t>(region_.size) + spec_.skip, 0));
  // As in fio, only a skip as long as the whole file wraps. With an offset, one can pass the end and not be that long.
  return static_cast<uint64_t>(to) < region_.offset + end_ ? static_cast<uint64_t>(to) : 0;
}

bool Cursor::place_in_sequence(Step& step) {
  const Sizes& sizes = sizes_for(step.op, false);
  // A read's last block may hang over the region's end, where the file goes on. A write's never does.
  const uint64_t limit = spec_.zone_size != 0 || (step.op == kRead && !sizes.vary()) ? end_ : region_.size;
  const auto fits = [&](uint64_t at) {
    if (at >= (spec_.zone_size != 0 ? end_ : region_.size)) return false;
    step.offset = at;
    step.length = sizes.draw(terrain_.lengths);
    if (step.length > limit - at) step.length = spec_.shrinks_last ? limit - at : sizes.within(limit - at);
    return step.length != 0;
  };
  uint64_t at = next_[step.op];
  if (at < end_ || spec_.skip < 0) {
    at = skipped_from(at);
    if (spec_.zone_size != 0 && at >= zone_start_ + spec_.zone_range) at = zone_start_;
    if (fits(at)) return true;
  }
  wrapped_ = spec_.wraps;
  return spec_.wraps && fits(0);
}

bool Cursor::place_at_random(Step& step) {
  const Sizes& sizes = sizes_for(step.op, true);
  if (zone_span_ < sizes.least()) return false;
  if (!spec_.visits_once) return place_anywhere(step, sizes);
  if (place_once(step, sizes)) return true;
  if (!spec_.wraps && spec_.zone_size == 0) return false;
  shuffles_.clear();
  wrapped_ = spec_.zone_size == 0;
  return place_once(step, sizes);
}

Cursor::Shuffle& Cursor::shuffle_for(uint64_t unit, bool vary) {
  auto shuffle = shuffles_.begin();
  while (shuffle != shuffles_.end() && shuffle->unit != unit) ++shuffle;
  if (shuffle == shuffles_.end()) {
    const uint64_t count = zone_span_ / unit;
    shuffle = shuffles_.insert(shuffle, {unit, count, Permutation(count, terrain_.offsets), 0, {}});
  }
  if (vary && shuffle->taken.empty()) shuffle->taken.resize(shuffle->count);
  return *shuffle;
}

// A long I/O stops short of a block that the pass has had, so that each is still visited once.
bool Cursor::place_once(Step& step, const Sizes& sizes) {
  const bool vary = terrain_.sizes[kRead].vary() || terrain_.sizes[kWrite].vary() || sizes.vary();
  Shuffle& shuffle = shuffle_for(sizes.least(), vary);
  while (shuffle.position < shuffle.count) {
    const uint64_t first = shuffle.permutation.at(shuffle.position++);
    step.offset = zone_start_ + first * shuffle.unit;
    step.length = sizes.least();
    if (shuffle.taken.empty()) return true;
    if (shuffle.taken[first]) continue;
    const uint32_t wished = sizes.draw(terrain_.lengths);
    uint64_t blocks = 0;
    while (blocks * shuffle.unit < wished && first + blocks < shuffle.count && !shuffle.taken[first + blocks]) {
      shuffle.taken[first + blocks++] = true;
    }
    step.length = static_cast<uint32_t>(std::min<uint64_t>(wished, blocks * shuffle.unit));
    return true;
  }
  return false;
}

bool Cursor::place_anywhere(Step& step, const Sizes& sizes) {
  const Lane& lane = spec_.lanes[step.op];
  std::unique_ptr<Picker>& picker = pickers_[step.op];
  if (!picker) {
    const uint64_t places = (zone_span_ - sizes.least()) / lane.alignment + 1;
    picker = std::make_unique<Picker>(lane.popularity, places, lane.alignment, Random(terrain_.hot_seed));
  }
  const uint64_t at = picker->draw(terrain_.offsets) * lane.alignment;
  step.offset = zone_start_ + at;
  step.length = sizes.draw(terrain_.lengths);
  if (step.length > zone_span_ - at) step.length = sizes.within(zone_span_ - at);
  return true;
}

}  // namespace iodyno
