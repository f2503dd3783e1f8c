#pragma once

#include <vector>

#include "job/job.h"

namespace iodyno {

// Times each measured write from when it was due, or else issued, to the end of the sync that covers it.
class CommitTimer {
 public:
  explicit CommitTimer(const Job& job)
      : writes_(job.recorder.current(kWrite)),
        commits_(job.recorder.part(kWrite, kCommit)),
        commits_at_once_(job.spec.sync.open_flag != SyncFlag::kNone) {
    if (!commits_at_once_) unsynced_.reserve(kMaxGroups);
  }

  void completed(const Io& io, uint64_t now_ns) {
    if (io.sink != writes_) return;
    const uint64_t since_ns = io.due_ns != 0 ? io.due_ns : uint64_t{io.issued_ns};
    if (commits_at_once_) return commits_->record(now_ns - since_ns, io.length);
    if (unsynced_.empty() || unsynced_.back().count == writes_per_group_) open_group(since_ns);
    unsynced_.back().add({static_cast<double>(static_cast<int64_t>(since_ns - origin_ns_)), 1, io.length});
  }

  void synced(uint64_t now_ns) {
    for (const Group& group : unsynced_) {
      const double mean_ns = group.sum_ns / static_cast<double>(group.count);
      commits_->record(now_ns - origin_ns_ - static_cast<uint64_t>(static_cast<int64_t>(mean_ns)), group.bytes,
                       group.count);
    }
    unsynced_.clear();
    writes_per_group_ = 1;
  }

 private:
  // Memory is bounded: past this many unsynced writes, consecutive ones share their mean time.
  static constexpr size_t kMaxGroups = 4096;

  struct Group {
    double sum_ns = 0;  // from `origin_ns_`
    uint64_t count = 0;
    uint64_t bytes = 0;

    void add(const Group& other) { *this = {sum_ns + other.sum_ns, count + other.count, bytes + other.bytes}; }
  };

  void open_group(uint64_t since_ns) {
    if (unsynced_.empty()) origin_ns_ = since_ns;
    if (unsynced_.size() == kMaxGroups) {
      for (size_t i = 0; i < kMaxGroups / 2; ++i) {
        unsynced_[i] = unsynced_[2 * i];
        unsynced_[i].add(unsynced_[2 * i + 1]);
      }
      unsynced_.resize(kMaxGroups / 2);
      writes_per_group_ *= 2;
    }
    unsynced_.emplace_back();
  }

  const Histogram* writes_;
  Histogram* commits_;
  bool commits_at_once_;
  uint64_t origin_ns_ = 0;
  uint64_t writes_per_group_ = 1;
  std::vector<Group> unsynced_;
};

}  // namespace iodyno
