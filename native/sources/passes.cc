#include "sources/passes.h"

namespace iodyno {
namespace {

uint64_t times(uint64_t amount, uint64_t loops) {
  uint64_t product = 0;
  return __builtin_mul_overflow(amount, loops, &product) ? kNever : product;
}

}  // namespace

Passes::Passes(const JobSpec& spec, FileSet& files)
    : job_(spec),
      spec_(*spec.script->passes),
      files_(files),
      terrain_{spec_, {}, spec.hot_seed},
      turns_(spec, files),
      cursors_(spec.regions.size()),
      is_mixed_(spec.does(kRead) && spec.does(kWrite)),
      most_bytes_(times(spec_.bytes, spec_.loops)),
      most_ios_(times(spec_.ios, spec_.loops)) {
  for (const Op op : {kTrim, kRead, kWrite}) {
    terrain_.sizes[op] = Sizes(spec.directions[op], spec_.lanes[op]);
    if (spec.does(op)) only_op_ = op;
  }
  for (const Op op : {kRead, kWrite, kTrim}) {
    pacers_.emplace_back(Random(spec.seed + op, kForArrivals), spec.poisson, 0, spec_.lanes[op].bytes_per_second);
  }
  if (is_mixed_)
    read_share_ = spec.directions[kRead].weight / (spec.directions[kRead].weight + spec.directions[kWrite].weight);
  rewind();
}

void Passes::rewind() {
  const uint64_t seed = job_.seed + (spec_.same_each_pass ? 0 : Random(pass_).next() - Random(0).next());
  choices_ = Random(seed, kForChoices);
  terrain_.offsets = Random(seed, kForOffsets);
  terrain_.lengths = Random(seed, kForOffsets + 1);
  for (std::unique_ptr<Cursor>& cursor : cursors_) cursor.reset();
  turns_.restart();
  pass_has_moved_ = false;
}

void Passes::restart(uint64_t now_ns) {
  bytes_ = 0;
  ios_ = 0;
  for (Pacer& pacer : pacers_) pacer.restart(now_ns, 0);
}

void Passes::delay(uint64_t ns) {
  for (Pacer& pacer : pacers_) pacer.delay(ns);
}

bool Passes::begin_next_pass(uint64_t checked_bytes) {
  if (!pass_has_moved_ || is_spent()) return false;
  if (++pass_ >= spec_.loops) {
    if (!spec_.repeats_to_amount || bytes_ + checked_bytes + job_.largest_block() > spec_.bytes) return false;
  }
  rewind();
  return true;
}

Step Passes::next(uint64_t now_ns) {
  if (write_after_trim_) return *std::exchange(write_after_trim_, std::nullopt);
  if (is_spent()) return {.kind = Step::kEndOfPass};
  Step step;
  if (owed_ == Step::kIo) step.op = choose_direction(now_ns);
  // Files that start over are never all done, so those too small for a block must end the search some other way.
  for (size_t misses = 0; misses <= cursors_.size() + 1000; ++misses) {
    step.file = turns_.next(choices_);
    if (step.file == FileTurns::kAllDone) break;
    if (step.file == FileTurns::kNoRoom) return {.kind = Step::kPause};
    files_.open(step.file);
    if (owed_ != Step::kIo) return {.kind = std::exchange(owed_, Step::kIo), .file = step.file};
    if (place(step)) return accounted(step);
    turns_.finish(step.file);
    cursors_[step.file].reset();
  }
  return {.kind = Step::kEndOfPass};
}

bool Passes::place(Step& step) {
  std::unique_ptr<Cursor>& cursor = cursors_[step.file];
  if (!cursor) cursor = std::make_unique<Cursor>(terrain_, job_.regions[step.file]);
  const Cursor::Move move = cursor->place(step);
  if (move == Cursor::kWrapped) files_.drop_cache_for_a_new_lap(step.file);
  return move != Cursor::kExhausted;
}

// Rates outrank the mix: a direction that is not yet due gives way to one that is due sooner.
Op Passes::choose_direction(uint64_t now_ns) {
  if (!is_mixed_) return only_op_;
  const Op drawn = choices_.fraction() < read_share_ ? kRead : kWrite;
  const Op other = drawn == kRead ? kWrite : kRead;
  const uint64_t due_ns = pacers_[drawn].due_ns();
  return due_ns > now_ns && pacers_[other].due_ns() < due_ns ? other : drawn;
}

Step::Kind Passes::sync_owed() const {
  const auto is_due = [this](uint64_t every) { return every != 0 && writes_ % every == 0; };
  if (is_due(spec_.fsync_every)) return Step::kFsync;
  if (is_due(spec_.fdatasync_every)) return Step::kFdatasync;
  return is_due(spec_.sync_range_every) ? Step::kSyncRange : Step::kIo;
}

Step Passes::accounted(Step step) {
  pass_has_moved_ = true;
  bytes_ += step.length;
  ++ios_;
  if (Pacer& pacer = pacers_[step.op]; pacer.active()) {
    step.due_ns = pacer.due_ns();
    pacer.issued(step.length);
  }
  if (step.op != kWrite) return step;
  ++writes_;
  owed_ = sync_owed();
  if (!spec_.trims_first) return step;
  write_after_trim_ = step;
  step.op = kTrim;
  return step;
}

}  // namespace iodyno
