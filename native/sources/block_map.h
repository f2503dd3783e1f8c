#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace iodyno {

// A bit for each block, set once a pass has covered it.
class BlockMap {
 public:
  BlockMap() = default;
  explicit BlockMap(uint64_t blocks) : words_(blocks / kWordBits + 1) {
    // The block past the end counts as covered, so that every run stops there.
    words_.back() = uint64_t{1} << (blocks % kWordBits);
  }

  [[nodiscard]] bool empty() const { return words_.empty(); }
  [[nodiscard]] bool is_covered(uint64_t block) const {
    return ((words_[block / kWordBits] >> (block % kWordBits)) & 1U) != 0;
  }

  // Covers up to `wanted` blocks from `first`, stopping at one that is covered already. Returns how many.
  uint64_t cover(uint64_t first, uint64_t wanted) {
    for (uint64_t done = 0;;) {
      uint64_t& word = words_[(first + done) / kWordBits];
      const uint64_t shift = (first + done) % kWordBits;
      const uint64_t room = kWordBits - shift;
      const uint64_t run = std::min({wanted - done, room, static_cast<uint64_t>(std::countr_zero(word >> shift))});
      if (run == 0) return done;
      word |= (UINT64_MAX >> (kWordBits - run)) << shift;
      done += run;
      if (run < room) return done;
    }
  }

 private:
  static constexpr uint64_t kWordBits = 64;
  std::vector<uint64_t> words_;
};

}  // namespace iodyno
