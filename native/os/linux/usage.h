#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace iodyno {

// The kernel's account of a thread.
struct Usage {
  uint64_t user_ns = 0;
  uint64_t system_ns = 0;
  uint64_t storage_read = 0;     // bytes fetched from storage, as opposed to the cache
  uint64_t storage_written = 0;  // bytes sent to storage, or dirtied for it
  uint64_t context_switches = 0;
  uint64_t major_faults = 0;
  uint64_t minor_faults = 0;

  Usage& operator+=(const Usage& other);
  [[nodiscard]] Usage since(const Usage& earlier) const;
};

Usage current_thread_usage();

// How long in all this thread has been ready to run, with no core to run on. 0 if the kernel does not say.
uint64_t run_queue_wait_ns();

// For a thread that cannot answer for itself. Its user time is in whole ticks.
Usage read_thread_usage(pid_t thread);

// The number in the name of an io_uring kernel thread (iou-wrk-N, iou-sqp-N): its owner's id outside all namespaces.
std::optional<long> parse_uring_owner(const std::string& name);

// Follows io_uring's kernel threads, which do I/O and burn CPU that their owner's account misses.
class UringThreadUsage {
 public:
  using ByOwner = std::map<long, Usage>;

  // A worker leaves after 5 s of idleness and takes its account along, so scan more often than that.
  void scan(const std::set<pid_t>& known_not_helpers);
  [[nodiscard]] ByOwner by_owner() const;

 private:
  std::map<pid_t, std::pair<long, Usage>> living_;
  ByOwner departed_;
};

}  // namespace iodyno
