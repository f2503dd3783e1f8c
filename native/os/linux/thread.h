#pragma once

#include <sched.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "os/linux/failure.h"

namespace iodyno {

// Starts a thread that receives none of the host's signals.
template <class Body>
std::thread start_thread(const char* name, Body body) {
  try {
    return std::thread([name, body = std::move(body)]() mutable {
      sigset_t signals;
      sigfillset(&signals);
      for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&signals, fault);
      sigprocmask(SIG_BLOCK, &signals, nullptr);  // acts on the calling thread alone in Linux
      prctl(PR_SET_NAME, name);
      body();
    });
  } catch (const std::system_error& error) {
    throw Failure("pthread_create", error.code().value());
  }
}

inline void pin_current_thread(const std::vector<unsigned>& cpus) {
  std::vector<cpu_set_t> mask(*std::max_element(cpus.begin(), cpus.end()) / CPU_SETSIZE + 1);
  const size_t size = mask.size() * sizeof(cpu_set_t);
  for (const unsigned cpu : cpus) CPU_SET_S(cpu, size, mask.data());
  checked(sched_setaffinity(0, size, mask.data()), "sched_setaffinity");
}

}  // namespace iodyno
