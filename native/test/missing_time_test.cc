#include <doctest/doctest.h>

#include "job/carry_over.h"
#include "job/pause_watch.h"

namespace iodyno {

TEST_CASE("a call from the warm-up is followed to its end, past later calls in the same slots") {
  std::vector<Io> slots(3);
  for (Io& io : slots) io.issued_ns = 90;
  slots[2].op = kWrite;
  CarryOver carry_over;
  carry_over.follow(slots, 100);
  CHECK(carry_over.observe(110));
  slots[1].issued_ns = 111;
  slots[2].issued_ns = 111;
  CHECK(carry_over.observe(500));
  slots[0].issued_ns = 0;
  CHECK(!carry_over.observe(900));
  CHECK(carry_over.uncounted_ns() == std::array<uint64_t, kOps>{400, 10, 0, 0});
}

TEST_CASE("a late tick is a pause, unless the thread waited for a core or for a page") {
  PauseWatch watch;
  uint64_t now_ns = 0;
  const auto tick_after = [&](uint64_t ms, uint64_t runnable_ms, uint64_t major_faults) {
    watch.observe(now_ns += ms * kMillisecond, runnable_ms * kMillisecond, major_faults);
  };
  tick_after(0, 0, 0);
  tick_after(1000, 990, 0);
  // This wait began between the reading of the clock and that of the accounts.
  tick_after(20, 1990, 0);
  tick_after(1020, 1990, 0);
  tick_after(1000, 1990, 1);
  tick_after(20, 1990, 1);
  CHECK(watch.pauses().empty());
  tick_after(1000, 2000, 1);
  REQUIRE(watch.pauses().size() == 1);
  CHECK(watch.pauses()[0].start_ns == now_ns - 980 * kMillisecond);
  CHECK(watch.pauses()[0].end_ns == now_ns - 10 * kMillisecond);
}

}  // namespace iodyno
