#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "job/random.h"

// Generators of bytes that neither compress nor repeat. Every CPU gives the same bytes for a seed.
namespace iodyno {

// Sixteen xorshift128+ generators side by side, in the CPU's widest vectors. Stored verify data depends on its output.
class RandomBytes {
 public:
  static constexpr size_t kLanes = 16;
  static constexpr size_t kStep = kLanes * sizeof(uint64_t);

  explicit RandomBytes(Random& seeds);

  // Rounds `length` up to a multiple of kStep.
  void fill(uint8_t* to, size_t length) { fill_(state_.data(), to, length); }

 private:
  std::array<uint64_t, 2 * kLanes> state_{};
  void (*fill_)(uint64_t* state, uint8_t* to, size_t length);
};

// As fast as a copy: each chunk is one table of random words, XORed with a sequence that no other chunk has.
class MaskedBytes {
 public:
  static constexpr size_t kChunk = 4096;

  explicit MaskedBytes(Random& seeds);

  // Rounds `length` up to a multiple of RandomBytes::kStep.
  void fill(uint8_t* to, size_t length) { fill_(table_.data(), keys_, to, length); }

 private:
  alignas(64) std::array<uint8_t, kChunk> table_{};
  Random keys_;
  void (*fill_)(const uint8_t* table, Random& keys, uint8_t* to, size_t length);
};

}  // namespace iodyno
