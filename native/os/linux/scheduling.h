#pragma once

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/linux/failure.h"

// How the kernel schedules the calling thread and its I/O.
namespace iodyno {

inline pid_t current_thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

// By default, each sleep may run 50 µs over.
inline void minimize_timer_slack() { prctl(PR_SET_TIMERSLACK, 1UL); }

inline void add_to_nice(int increment) {
  const pid_t thread = current_thread_id();
  checked(setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + increment), "nice");
}

inline void set_io_priority(int priority) {
  constexpr int kWhoProcess = 1;  // IOPRIO_WHO_PROCESS, which means one thread
  checked(syscall(SYS_ioprio_set, kWhoProcess, current_thread_id(), priority), "ioprio_set");
}

}  // namespace iodyno
