#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "job/random.h"

namespace iodyno {

// A keyed shuffle of 0..count-1, in constant memory and with no division. Part of the stored verify format.
class Permutation {
 public:
  Permutation(uint64_t count, Random& keys)
      : count_(count), mask_(std::bit_ceil(count) - 1), shift_(static_cast<unsigned>(std::popcount(mask_)) / 2 + 1) {
    rekey(keys);
  }

  void rekey(Random& keys) {
    for (uint64_t& key : keys_) key = keys.next();
  }

  // Values past the end are shuffled again until they fall inside, which takes under two rounds on average.
  [[nodiscard]] uint64_t at(uint64_t position) const {
    uint64_t x = position;
    do {
      // Each step is one-to-one on the masked bits.
      for (const uint64_t key : keys_) {
        x = (x * 0x9e3779b97f4a7c15 + key) & mask_;
        x ^= x >> shift_;
      }
    } while (x >= count_);
    return x;
  }

 private:
  uint64_t count_;
  uint64_t mask_;
  unsigned shift_;
  std::array<uint64_t, 3> keys_{};
};

}  // namespace iodyno
