#include "sources/script_source.h"

#include "engines/sync.h"

namespace iodyno {
namespace {

constexpr unsigned kOfChecks = 2;
unsigned error_kind(Op op) { return op == kRead ? 0 : 1; }

}  // namespace

ScriptSource::ScriptSource(Job& job, Course& course, FileSet& files)
    : job_(job),
      spec_(*job.spec.script),
      course_(course),
      files_(files),
      clock_(course.clock()),
      data_(job.spec),
      thinking_(job.spec.think),
      logs_(spec_.logs, job.counters),
      check_mode_(spec_.check ? spec_.check->mode : CheckSpec::kNone),
      written_(spec_.check && spec_.check->may_overlap),
      serializes_(job.spec.depth > 1 && (spec_.serializes_overlap ||
                                         (spec_.check && (spec_.check->may_overlap || spec_.check->backlog != 0)))),
      depth_(job.spec.files.locking == FileRules::kNoLock && !spec_.latency_target ? job.spec.depth : 1) {
  if (spec_.passes) {
    passes_.emplace(job.spec, files);
  } else {
    replay_.emplace(spec_.replay, files);
  }
  if (spec_.check) codec_.emplace(job.spec);
  if (spec_.latency_target) seeker_.emplace(*spec_.latency_target, job.spec.depth);
}

void ScriptSource::begin(uint64_t now_ns) {
  start_ns_ = now_ns;
  if (passes_) passes_->restart(now_ns);
  if (replay_) replay_->restart(now_ns);
  if (seeker_) seeker_->open_window(now_ns);
  job_.counters.target_depth = seeker_ ? 1 : 0;
  if (Trace* trace = files_.trace()) trace->begin(now_ns);
  thinking_.work_from(now_ns);
}

void ScriptSource::start_counting(uint64_t now_ns) {
  is_counting_ = true;
  checked_bytes_ = 0;
  if (passes_ && job_.spec.warmup_ns != 0) passes_->restart(now_ns);
  logs_.begin(now_ns);
  files_.time_openings(job_.recorder.part(job_.spec.does(kRead) ? kRead : kWrite, kCompletion));
}

bool ScriptSource::draw(Io& io, uint64_t now_ns) {
  try {
    if (!is_counting_ && course_.counting()) start_counting(now_ns);
    return try_to_draw(io, now_ns);
  } catch (const Failure& failure) {
    course_.fail(failure, now_ns);
    return false;
  }
}

bool ScriptSource::try_to_draw(Io& io, uint64_t now_ns) {
  if (!step_) step_ = next_step(now_ns);
  if (!admit(*step_, now_ns)) return false;
  Step step = *std::exchange(step_, std::nullopt);
  if (step.op != kRead) note_change(step);
  load(io, step, now_ns);
  if (in_flight_ >= depth_) hold_until(std::min(spec_.low_depth, depth_ - 1));
  if (step.op != kTrim || job_.spec.engine_can_trim()) return true;
  trim_here(io);
  return false;
}

bool ScriptSource::hold_until(unsigned in_flight) {
  is_held_ = true;
  resume_at_ = in_flight;
  return false;
}

bool ScriptSource::admit(const Step& step, uint64_t now_ns) {
  if (step.due_ns > now_ns) {
    not_before_ns_ = step.due_ns;
    return false;
  }
  if (step.kind != Step::kIo || (checking_since_ns_ == 0 && thinking_.is_due(now_ns))) return hold_until(0);
  if (in_flight_ >= depth_ || (serializes_ && overlaps_one_in_flight(step))) return hold_until(in_flight_ - 1);
  files_.open(step.file);
  if (files_.try_lock(step.file, step.op)) return true;
  constexpr uint64_t kLockRetryNs = 10'000;
  not_before_ns_ = now_ns + kLockRetryNs;
  return false;
}

bool ScriptSource::overlaps_one_in_flight(const Step& step) const {
  return std::ranges::any_of(job_.places, [&step](const Io& io) {
    return io.is_in_flight && io.file == step.file && io.offset < step.offset + step.length &&
           step.offset < io.offset + io.length;
  });
}

Step ScriptSource::next_step(uint64_t now_ns) {
  if (checking_since_ns_ != 0) return next_check();
  if (is_device_full_) return {.kind = Step::kEndOfPass};
  if (check_mode_ == CheckSpec::kOwnWrites && spec_.check->backlog != 0 && !(passes_ && passes_->is_spent())) {
    if (checks_owed_ == 0 && written_.size() >= spec_.check->backlog)
      checks_owed_ = std::min(spec_.check->batch, written_.size());
    if (checks_owed_ > 0) {
      --checks_owed_;
      if (const Step step = next_check(); step.kind == Step::kIo) return step;
    }
  }
  // Skipping takes no I/O, so it pauses now and then to let the job see that it is to end.
  constexpr unsigned kMostSkipped = 4096;
  for (unsigned skipped = 0; skipped < kMostSkipped; ++skipped) {
    Step step = passes_ ? passes_->next(now_ns) : replay_->next();
    step.is_check = check_mode_ == CheckSpec::kEveryRead && step.op == kRead;
    if (check_mode_ != CheckSpec::kEarlierWrites || step.kind == Step::kEndOfPass) return step;
    if (step.kind != Step::kIo) continue;
    if (step.op != kRead) note_change(step);
    job_.counters.skipped_ios[step.op] += 1;
    job_.counters.skipped_bytes[step.op] += step.length;
  }
  return {.kind = Step::kPause};
}

Step ScriptSource::next_check() {
  while (written_.size() > 0) {
    const Step step = written_.take();
    if (failed_writes_.erase(step.sequence) > 0) continue;
    if (files_.is_open(step.file)) return step;
    if (opened_to_check_.size() >= job_.spec.files.most_open) {
      files_.retire(opened_to_check_.front());
      opened_to_check_.pop_front();
    }
    opened_to_check_.push_back(step.file);
    return step;
  }
  return {.kind = Step::kEndOfPass};
}

void ScriptSource::note_change(Step& step) {
  if (step.op == kTrim) return written_.forget(step);
  step.sequence = job_.counters.writes;
  job_.counters.writes += 1;
  if (check_mode_ != CheckSpec::kOwnWrites && check_mode_ != CheckSpec::kEarlierWrites) return;
  if (spec_.check->digest || !spec_.check->pattern.empty()) written_.add(step);
}

void ScriptSource::load(Io& io, const Step& step, uint64_t now_ns) {
  io.op = step.op;
  io.file = step.file;
  io.offset = step.offset;
  io.length = step.length;
  io.sequence = step.sequence;
  io.is_check = step.is_check;
  if (Trace* trace = files_.trace()) trace->note(step.file, kOpNames[step.op], step.offset, step.length);
  if (step.op == kWrite && codec_) {
    codec_->fill(io, now_ns - start_ns_);
  } else if (step.op == kWrite) {
    data_.fill(io.buffer, io.length);
  }
  io.is_in_flight = true;
  ++in_flight_;
  files_.began(io);
  if (!step.is_check) thinking_.issued();
}

// For the engines that have no call of their own for it.
void ScriptSource::trim_here(Io& io) {
  const Descriptor& file = files_.descriptors()[io.file];
  io.sink = course_.sinks[kTrim];
  io.issued_ns = clock_.now_ns();
  const int error = trim(file, true, io) < 0 ? errno : 0;
  const uint64_t now_ns = clock_.now_ns();
  if (error != 0) {
    failed(io, error, now_ns);
  } else {
    io.sink->record(now_ns - io.issued_ns, io.length);
    if (job_.spec.in_detail) job_.recorder.record_parts(io, now_ns);
    completed(io, now_ns);
  }
  io.issued_ns = 0;
}

void ScriptSource::completed(Io& io, uint64_t now_ns) {
  try {
    if (logs_.is_on() && io.sink == job_.recorder.current(io.op)) logs_.completed(io, now_ns);
    if (io.is_check) check(io, now_ns);
  } catch (const Failure& failure) {
    course_.fail(failure, now_ns);
  }
  if (!io.is_check) thinking_.completed();
  watch_latency(io, now_ns);
  release(io);
}

void ScriptSource::watch_latency(const Io& io, uint64_t now_ns) {
  const DepthSeeker::Turn turn = seeker_ ? seeker_->completed(io.issued_ns, now_ns) : DepthSeeker::kGoOn;
  if (turn == DepthSeeker::kOutOfReach || now_ns - io.issued_ns > spec_.longest_ns[io.op]) {
    course_.fail(Failure("latency", ETIMEDOUT, static_cast<int64_t>(io.offset)).in_file(io.file), now_ns);
  }
  if (!seeker_ || course_.ios_left == 0) return;
  job_.counters.target_depth = seeker_->depth();
  if (job_.spec.files.locking == FileRules::kNoLock) depth_ = seeker_->depth();
  if (turn == DepthSeeker::kSettled) course_.count_afresh(now_ns);
  if (turn == DepthSeeker::kConfirmed) course_.halt(now_ns);
}

void ScriptSource::check(const Io& io, uint64_t now_ns) {
  job_.counters.verified_blocks += 1;
  checked_bytes_ += check_mode_ == CheckSpec::kEveryRead ? 0 : io.length;
  const char* fault = codec_->check(io);
  if (fault == nullptr) return;
  job_.update([&](Outcome& outcome) {
    constexpr size_t kMostNamed = 100;
    if (++outcome.findings.bad_count <= kMostNamed) outcome.findings.bad.push_back({fault, io.offset, 0, io.file});
  });
  suffer(Failure("verify", EILSEQ, static_cast<int64_t>(io.offset)).in_file(io.file), kOfChecks, now_ns);
  if (!spec_.check->dump_folder) return;
  const std::string& name = job_.spec.regions[io.file].name;
  codec_->dump(io,
               *spec_.check->dump_folder + "/" + name.substr(name.rfind('/') + 1) + "." + std::to_string(io.offset));
}

void ScriptSource::failed(Io& io, int error, uint64_t now_ns) {
  job_.counters.failed_ios[io.op] += 1;
  if (io.op == kWrite && codec_) failed_writes_.insert(io.sequence);
  if (spec_.fills_device && (error == ENOSPC || error == EDQUOT)) {
    is_device_full_ = true;
    if (step_ && !step_->is_check) step_.reset();
  } else {
    const Failure failure(kOpNames[io.op], error, static_cast<int64_t>(io.next_offset()));
    suffer(failure.in_file(io.file), error_kind(io.op), now_ns);
  }
  release(io);
}

void ScriptSource::suffer(const Failure& failure, unsigned kind, uint64_t now_ns) {
  const std::vector<int>& forgiven = spec_.forgiven[kind];
  // A read that met the end of the file has no errno of its own.
  if (std::ranges::count(forgiven, failure.error == 0 ? EIO : failure.error) == 0) return course_.fail(failure, now_ns);
  job_.counters.ignored_errors += 1;
  job_.update([&](Outcome& outcome) { outcome.first_forgiven = outcome.first_forgiven.value_or(failure); });
}

void ScriptSource::release(Io& io) {
  io.is_in_flight = false;
  if (--in_flight_ <= resume_at_) is_held_ = false;
  try {
    files_.ended(io);
  } catch (const Failure& failure) {
    course_.fail(failure, clock_.now_ns());
  }
}

bool ScriptSource::idle(uint64_t now_ns) {
  if (course_.ios_left == 0) return false;
  if (!std::exchange(is_held_, false)) {
    course_.sleep_until(not_before_ns_, now_ns);
    return true;
  }
  try {
    if (step_->kind != Step::kIo) return perform(*std::exchange(step_, std::nullopt), now_ns);
  } catch (const Failure& failure) {
    course_.fail(failure, now_ns);
    return false;
  }
  not_before_ns_ = thinking_.think(clock_, course_.stop());
  if (passes_ && job_.spec.think.moves_schedule) passes_->delay(job_.spec.think.ns);
  return true;
}

bool ScriptSource::perform(const Step& step, uint64_t now_ns) {
  if (step.kind == Step::kEndOfPass) return end_pass(now_ns);
  if (step.kind == Step::kPause) {
    not_before_ns_ = now_ns + step.offset;
    return true;
  }
  try {
    sync(step);
  } catch (const Failure& failure) {
    suffer(failure, error_kind(kWrite), now_ns);
  }
  return true;
}

void ScriptSource::sync(const Step& step) {
  if (step.kind == Step::kFsync && is_counting_) job_.counters.fsyncs += 1;
  files_.open(step.file);
  course_.timed_sync([&] {
    if (step.kind == Step::kSyncRange) return files_.sync_range(step.file, spec_.sync_range_flags);
    files_.sync(step.file, step.kind == Step::kFdatasync);
  });
}

bool ScriptSource::end_pass(uint64_t now_ns) {
  if (checking_since_ns_ == 0) {
    if (job_.spec.sync_at_end) files_.sync_all(false);
    if (written_.size() > 0) {
      // Opening them again drops what the writes left in the page cache.
      files_.close_all();
      checking_since_ns_ = clock_.now_ns();
      return true;
    }
  } else {
    job_.counters.verify_ns += now_ns - std::exchange(checking_since_ns_, 0);
  }
  opened_to_check_.clear();
  checks_owed_ = 0;
  const bool goes_on = passes_ && !is_device_full_ && passes_->begin_next_pass(checked_bytes_);
  if (goes_on) {
    files_.end_pass();
  } else {
    files_.close_all();
  }
  return goes_on;
}

void ScriptSource::finish(uint64_t now_ns) {
  if (checking_since_ns_ != 0) job_.counters.verify_ns += now_ns - checking_since_ns_;
  job_.counters.unverified_writes = written_.size();
  const auto carefully = [&](auto work) {
    try {
      work();
    } catch (const Failure& failure) {
      course_.fail(failure, now_ns);
    }
  };
  carefully([&] {
    if (job_.spec.sync_at_end && checking_since_ns_ == 0 && course_.may_tidy_up()) files_.sync_all(false);
    files_.close_all();
  });
  carefully([&] { logs_.flush(); });
  carefully([&] {
    if (Trace* trace = files_.trace()) trace->flush();
  });
}

}  // namespace iodyno
