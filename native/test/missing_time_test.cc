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
  slots[1].issued_ns = slots[2].issued_ns = 111;
  CHECK(carry_over.observe(500));
  slots[0].issued_ns = 0;
  CHECK(!carry_over.observe(900));
  CHECK(carry_over.uncounted_ns() == std::array<uint64_t, kOps>{400, 10, 0, 0});
}

TEST_CASE("a late tick is a pause, unless the thread waited for a core or for a page") {
  PauseWatch watch;
  watch.observe(kSecond, 0, 0);
  watch.observe(2 * kSecond, 990 * kMillisecond, 0);
  watch.observe(3 * kSecond, 990 * kMillisecond, 1);
  CHECK(watch.pauses().empty());
  watch.observe(4 * kSecond, kSecond, 1);
  REQUIRE(watch.pauses().size() == 1);
  CHECK(watch.pauses()[0].start_ns == 3 * kSecond + PauseWatch::kTickNs);
  CHECK(watch.pauses()[0].end_ns == 4 * kSecond - 10 * kMillisecond);
}

}  // namespace iodyno
