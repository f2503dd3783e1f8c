#include "sources/passes.h"

namespace iodyno {

Passes::Passes(const JobSpec& spec, FileSet& files, Pacer& pacer)
    : spec_(spec),
      passes_(spec.limits.passes.value_or(PassSpec{.wrap = spec.regions.size() == 1})),
      files_(files),
      pacer_(pacer),
      shared_(spec, passes_.wrap),
      selector_(spec, files),
      cursors_(spec.regions.size()),
      only_op_(spec.first_direction()),
      is_mixed_(spec.does(kRead) && spec.does(kWrite)) {
  for (const Op op : {kRead, kWrite, kTrim}) {
    if (pacer.schedule(op).active()) schedules_[op] = &pacer.schedule(op);
  }
  const double read_weight = spec.directions[kRead].weight;
  if (is_mixed_) read_share_ = read_weight / (read_weight + spec.directions[kWrite].weight);
  // fio's limits can end a job during its warm-up. Those of a job that cycles cannot.
  if (spec.limits.passes || spec.limits.warmup_ns == 0) end_warmup();
  rewind();
}

void Passes::rewind() {
  const uint64_t seed = spec_.seed + (passes_.repeat_offsets ? 0 : Random(pass_).next() - Random(0).next());
  choices_ = Random(seed, kForChoices);
  shared_.offsets = Random(seed, kForOffsets);
  shared_.lengths = Random(seed, kForOffsets + 1);
  for (std::unique_ptr<Cursor>& cursor : cursors_) cursor.reset();
  selector_.restart();
  pass_has_io_ = false;
}

void Passes::end_warmup() {
  bytes_ = 0;
  ios_ = 0;
  max_bytes_ = spec_.limits.bytes;
  max_ios_ = spec_.limits.ios;
}

bool Passes::begin_next_pass(uint64_t verified_bytes) {
  if (!pass_has_io_ || is_at_limit()) return false;
  const uint64_t until_bytes = passes_.repeat_until_bytes;
  const bool repeats = until_bytes != 0 && bytes_ + verified_bytes + spec_.largest_block() <= until_bytes;
  if (++pass_ >= passes_.count && !repeats) return false;
  rewind();
  return true;
}

Step Passes::next(uint64_t now_ns) {
  if (write_after_trim_) return *std::exchange(write_after_trim_, std::nullopt);
  if (is_at_limit()) return {.kind = Step::kEndOfPass};
  Step step;
  if (pending_sync_ == Step::kIo) step.op = choose_direction(now_ns);
  // Under a skewed file distribution no file is ever done, so only this bound ends a search among files too small for a
  // block.
  for (size_t misses = 0; misses <= cursors_.size() + 1000; ++misses) {
    step.file = selector_.next(choices_);
    if (step.file == FileSelector::kAllDone) break;
    if (step.file == FileSelector::kTooManyOpen) return {.kind = Step::kPause};
    files_.open(step.file);
    if (pending_sync_ != Step::kIo) return {.kind = std::exchange(pending_sync_, Step::kIo), .file = step.file};
    if (assign_range(step)) return count_io(step);
    selector_.finish(step.file);
    cursors_[step.file].reset();
  }
  return {.kind = Step::kEndOfPass};
}

bool Passes::assign_range(Step& step) {
  std::unique_ptr<Cursor>& cursor = cursors_[step.file];
  if (!cursor) cursor = std::make_unique<Cursor>(shared_, spec_.regions[step.file]);
  const Cursor::Result result = cursor->next(step);
  if (result == Cursor::kWrapped) files_.drop_cache_after_wrap(step.file);
  return result != Cursor::kExhausted;
}

Op Passes::choose_direction(uint64_t now_ns) {
  if (!is_mixed_) return only_op_;
  return pacer_.choose_direction(choices_.fraction() < read_share_ ? kRead : kWrite, now_ns);
}

Step::Kind Passes::sync_due() const {
  const auto is_due = [this](uint64_t every) { return every != 0 && writes_ % every == 0; };
  if (is_due(spec_.sync.fsync_every)) return Step::kFsync;
  if (is_due(spec_.sync.fdatasync_every)) return Step::kFdatasync;
  return is_due(spec_.sync.range_every) ? Step::kSyncRange : Step::kIo;
}

// Returns the step, or the trim that goes before it.
Step Passes::count_io(Step step) {
  pass_has_io_ = true;
  bytes_ += step.length;
  ++ios_;
  step.schedule = schedules_[step.op];
  if (step.op != kWrite) return step;
  ++writes_;
  pending_sync_ = sync_due();
  if (!spec_.order.trim_before_write) return step;
  write_after_trim_ = step;
  step.op = kTrim;
  // The trim waits until its write is due, and takes no gap of its own.
  if (const Schedule* schedule = std::exchange(step.schedule, nullptr)) step.due_ns = schedule->due_ns();
  return step;
}

}  // namespace iodyno
