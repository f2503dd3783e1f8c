#pragma once

#include <memory>
#include <vector>

#include "job/spec.h"
#include "sources/distribution.h"
#include "sources/size_mix.h"
#include "sources/step.h"

namespace iodyno {

// What the cursors of a job share.
struct CursorShared {
  CursorShared(const JobSpec& job_spec, bool wraps)
      : spec(job_spec),
        wrap(wraps),
        sizes{SizeMix(spec.directions[kRead]), SizeMix(spec.directions[kWrite]), SizeMix(spec.directions[kTrim])} {}

  const JobSpec& spec;
  bool wrap;
  std::array<SizeMix, kDirections> sizes;
  Random offsets{0};
  Random lengths{0};
};

// Chooses the offsets and lengths in one file during one pass, by fio's rules.
class Cursor {
 public:
  enum Result : uint8_t { kAssigned, kWrapped, kExhausted };

  Cursor(CursorShared& shared, const Region& region);

  // Sets the step's offset and length, for its direction.
  Result next(Step& step);

 private:
  // The random order of the blocks of one size. Directions with the same smallest block share it.
  struct Shuffle {
    uint64_t unit;
    uint64_t count;
    Permutation permutation;
    uint64_t position = 0;
    std::vector<bool> taken;  // empty unless lengths vary
  };

  bool next_sequential(Step& step);
  bool next_random(Step& step);
  bool next_without_replacement(Step& step, const SizeMix& sizes);
  bool next_sampled(Step& step, const SizeMix& sizes);
  bool continue_run(Step& step);
  [[nodiscard]] uint64_t apply_skip(uint64_t at) const;
  [[nodiscard]] const SizeMix& sizes_for(Op op, bool at_random) const;
  Shuffle& shuffle_for(uint64_t unit, bool varies);
  void enter_zone(uint64_t start);

  CursorShared& shared_;
  const OrderSpec& order_;
  const Region& region_;
  // These offsets are from the region's start.
  uint64_t end_;  // of the file, which may be past the region's
  uint64_t zone_start_ = 0;
  uint64_t zone_span_ = 0;
  uint64_t zone_bytes_ = 0;
  std::array<uint64_t, kDirections> next_{};
  std::array<uint64_t, kDirections> last_{};
  uint64_t left_in_run_ = 0;
  bool wrapped_ = false;
  std::vector<Shuffle> shuffles_;
  std::array<std::unique_ptr<Sampler>, kDirections> samplers_;
};

}  // namespace iodyno
