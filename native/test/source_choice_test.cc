#include <doctest/doctest.h>

#include "sources/choice.h"
#include "test/support.h"

namespace iodyno {

TEST_CASE("a job that cycles gets the cheapest source that has its features") {
  JobSpec spec = make_job(kWrite, 100);
  make_random(spec);
  SourceKind expected = SourceKind::kFull;
  SUBCASE("one pattern") { expected = SourceKind::kPlain; }
  SUBCASE("a mix") { spec.directions[kRead] = spec.directions[kWrite]; }
  SUBCASE("a rate") { spec.directions[kWrite].iops = 10; }
  SUBCASE("a skew") {
    make_random(spec, {Distribution::kZipf, 1.2});
    expected = SourceKind::kPlain;
  }
  SUBCASE("periodic syncs") { spec.sync.fsync_every = 1; }
  SUBCASE("partly random offsets") {
    spec.directions[kWrite].random_share = 0.5;
    expected = SourceKind::kGeneral;
  }
  CHECK(choose_source(spec) == expected);
}

TEST_CASE("fio's passes get the plain source if they come to one pattern") {
  JobSpec spec = make_job(kRead, 100);
  spec.arrival.per_direction = true;
  spec.files.drop_cache = true;

  spec.limits = {.bytes = 10 * kBlock + 1, .passes = PassSpec{.count = 1}};
  CHECK(choose_source(spec) == SourceKind::kPlain);
  CHECK(pattern_budget(spec).ios == 11);

  spec.limits = {.duration_ns = kSecond, .passes = PassSpec{.wrap = true}};
  CHECK(choose_source(spec) == SourceKind::kPlain);
  CHECK(pattern_budget(spec).ios_per_pass == 100);

  SUBCASE("but not with two passes") { spec.limits = {.bytes = kBlock, .passes = PassSpec{.count = 2}}; }
  SUBCASE("but not with a rate") { spec.directions[kRead].iops = 10; }
  SUBCASE("but not with a skew and a choice of files") {
    make_random(spec, {Distribution::kZipf, 1.2});
    spec.order.file_distribution.emplace();
  }
  SUBCASE("but not with a partial last block") { spec.regions[0].size += 1; }
  CHECK(choose_source(spec) == SourceKind::kGeneral);
}

}  // namespace iodyno
