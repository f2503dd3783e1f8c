#pragma once

#include <memory>
#include <vector>

#include "sources/picker.h"
#include "sources/sizes.h"
#include "sources/step.h"

namespace iodyno {

// What the cursors of a job share.
struct Terrain {
  const PassesSpec& spec;
  std::array<Sizes, kDirections> sizes;
  uint64_t hot_seed = 0;
  Random offsets{0};
  Random lengths{0};
};

// Where the next I/O goes in one file, during one pass.
class Cursor {
 public:
  enum Move : uint8_t { kPlaced, kWrapped, kExhausted };

  Cursor(Terrain& terrain, const Region& region);

  // Sets the step's offset and length, for its direction.
  Move place(Step& step);

 private:
  // The random order of the blocks of one alignment. Directions that have the same share it.
  struct Shuffle {
    uint64_t unit;
    uint64_t count;
    Permutation permutation;
    uint64_t position = 0;
    std::vector<bool> taken;  // only where lengths vary
  };

  bool place_in_sequence(Step& step);
  bool place_at_random(Step& step);
  bool place_once(Step& step, const Sizes& sizes);
  bool place_anywhere(Step& step, const Sizes& sizes);
  bool continue_run(Step& step);
  [[nodiscard]] uint64_t skipped_from(uint64_t at) const;
  [[nodiscard]] const Sizes& sizes_for(Op op, bool at_random) const;
  Shuffle& shuffle_for(uint64_t unit, bool vary);
  void enter_zone(uint64_t start);

  Terrain& terrain_;
  const PassesSpec& spec_;
  const Region& region_;
  // All from the region's start.
  uint64_t end_;  // of the file, which may be past the region's
  uint64_t zone_start_ = 0;
  uint64_t zone_span_ = 0;
  uint64_t in_zone_ = 0;
  std::array<uint64_t, kDirections> next_{};
  std::array<uint64_t, kDirections> last_{};
  uint64_t left_in_run_ = 0;
  bool wrapped_ = false;
  std::vector<Shuffle> shuffles_;
  std::array<std::unique_ptr<Picker>, kDirections> pickers_;
};

}  // namespace iodyno
