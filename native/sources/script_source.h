#pragma once

#include <deque>
#include <optional>
#include <set>

#include "job/course.h"
#include "job/thinking.h"
#include "sources/depth_seeker.h"
#include "sources/passes.h"
#include "sources/replay.h"
#include "sources/written.h"
#include "stats/sample_logs.h"
#include "verify/header_codec.h"

namespace iodyno {

// The source of a job that follows a script: passes over files or a recording, with syncs, thinking, read-back and
// logs. It looks one step ahead, and that step waits here until the queue and the clock allow it.
class ScriptSource {
 public:
  ScriptSource(Job& job, Course& course, FileSet& files);

  void begin(uint64_t now_ns);
  [[nodiscard]] bool can_draw(uint64_t now_ns) const { return due_ns() <= now_ns; }
  [[nodiscard]] uint64_t due_ns() const { return course_.ios_left == 0 || is_held_ ? kNever : not_before_ns_; }
  bool draw(Io& io, uint64_t now_ns);
  void completed(Io& io, uint64_t now_ns);
  void failed(Io& io, int error, uint64_t now_ns);
  void abandoned(Io& io) { release(io); }
  bool idle(uint64_t now_ns);
  void finish(uint64_t now_ns);

 private:
  // Each returns false if the step cannot be issued yet.
  bool try_to_draw(Io& io, uint64_t now_ns);
  bool admit(const Step& step, uint64_t now_ns);
  bool hold_until(unsigned in_flight);

  Step next_step(uint64_t now_ns);
  Step next_check();
  void note_change(Step& step);
  void load(Io& io, const Step& step, uint64_t now_ns);
  void trim_here(Io& io);
  [[nodiscard]] bool overlaps_one_in_flight(const Step& step) const;

  void watch_latency(const Io& io, uint64_t now_ns);
  void check(const Io& io, uint64_t now_ns);
  void release(Io& io);
  void suffer(const Failure& failure, unsigned kind, uint64_t now_ns);

  bool perform(const Step& step, uint64_t now_ns);
  void sync(const Step& step);
  bool end_pass(uint64_t now_ns);
  void start_counting(uint64_t now_ns);

  Job& job_;
  const ScriptSpec& spec_;
  Course& course_;
  FileSet& files_;
  const Clock& clock_;
  std::optional<Passes> passes_;
  std::optional<Replay> replay_;
  DataSource data_;
  Thinking thinking_;
  std::optional<DepthSeeker> seeker_;
  SampleLogs logs_;

  std::optional<HeaderCodec> codec_;
  CheckSpec::Mode check_mode_;
  Written written_;
  std::set<uint64_t> failed_writes_;
  std::deque<uint32_t> opened_to_check_;
  uint64_t checks_owed_ = 0;
  uint64_t checked_bytes_ = 0;
  uint64_t checking_since_ns_ = 0;  // 0 outside the read-back that ends a pass
  bool serializes_;

  std::optional<Step> step_;
  uint64_t start_ns_ = 0;
  uint64_t not_before_ns_ = 0;
  unsigned depth_;
  unsigned in_flight_ = 0;
  unsigned resume_at_ = 0;  // in flight
  bool is_held_ = false;
  bool is_counting_ = false;
  bool is_device_full_ = false;
};

}  // namespace iodyno
