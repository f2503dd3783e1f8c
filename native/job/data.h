#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "job/random.h"
#include "job/spec.h"

namespace iodyno {

// Bytes that neither compress nor repeat: sixteen xorshift128+ generators side by side, in the CPU's widest vectors.
// Every CPU gives the same bytes for a seed.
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

// Generates the contents of a job's writes.
class DataSource {
 public:
  explicit DataSource(const JobSpec& spec);

  void fill(uint8_t* to, size_t length) {
    if (is_plain_random_) [[likely]] {
      bytes_.fill(to, length);
    } else {
      fill_shaped(to, length);
    }
  }

  // Gives the same bytes for the same seed.
  void fill_from(uint64_t seed, uint8_t* to, size_t length) const;

 private:
  void fill_shaped(uint8_t* to, size_t length);
  void fill_chunks(RandomBytes source, uint8_t* to, size_t length) const;

  DataSpec spec_;
  bool is_plain_random_;
  bool buffers_stay_zero_;
  Random random_;
  RandomBytes bytes_;
  RandomBytes last_unique_;
};

}  // namespace iodyno
