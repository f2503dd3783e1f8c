#include "stats/clock.h"

#include "os/linux/descriptor.h"

namespace iodyno {
namespace {

struct Instant {
  uint64_t ticks = 0;
  uint64_t ns = 0;
};

// Both clocks at one moment: the tightest of several tries, since any one may be interrupted.
Instant read_both() {
  Instant best;
  uint64_t tightest = UINT64_MAX;
  for (int attempt = 0; attempt < 16; ++attempt) {
    const uint64_t before = Clock::ticks();
    const uint64_t ns = monotonic_ns();
    const uint64_t width = Clock::ticks() - before;
    if (width >= tightest) continue;
    tightest = width;
    best = {before + width / 2, ns};
  }
  return best;
}

bool kernel_trusts_counter() {
  const std::string source = read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource");
  return source == "tsc\n" || source == "arch_sys_counter\n";
}

}  // namespace

Clock Clock::calibrated() {
  Clock clock;
  if (!kernel_trusts_counter()) return clock;
  const Instant first = read_both();
  const timespec pause = to_timespec(kMillisecond);
  while (monotonic_ns() - first.ns < kMillisecond) nanosleep(&pause, nullptr);
  const Instant last = read_both();
  if (last.ticks <= first.ticks) return clock;
  clock.first_tick_ = first.ticks;
  clock.ns_per_tick_ = static_cast<uint64_t>((static_cast<__uint128_t>(last.ns - first.ns) << kFractionBits) /
                                             (last.ticks - first.ticks));
  return clock;
}

}  // namespace iodyno
