#include "job/data.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace iodyno {
namespace {

template <class Vector>
[[gnu::always_inline]] inline void fill_with(uint64_t* state, uint8_t* to, size_t length) {
  constexpr size_t kVectors = RandomBytes::kStep / sizeof(Vector);
  Vector older[kVectors];  // std::array would drop the vector attribute
  Vector newer[kVectors];
  std::memcpy(older, state, RandomBytes::kStep);
  std::memcpy(newer, state + RandomBytes::kLanes, RandomBytes::kStep);
  for (const uint8_t* end = to + length; to < end; to += RandomBytes::kStep) {
#pragma GCC unroll 8
    for (size_t i = 0; i < kVectors; ++i) {
      const Vector mixed = older[i] ^ (older[i] << 23U);
      older[i] = newer[i];
      newer[i] = mixed ^ older[i] ^ (mixed >> 18U) ^ (older[i] >> 5U);
      const Vector output = newer[i] + older[i];
      std::memcpy(to + i * sizeof(Vector), &output, sizeof(Vector));
    }
  }
  std::memcpy(state, older, RandomBytes::kStep);
  std::memcpy(state + RandomBytes::kLanes, newer, RandomBytes::kStep);
}

using Vector128 = uint64_t __attribute__((vector_size(16)));
void fill_128(uint64_t* state, uint8_t* to, size_t length) { fill_with<Vector128>(state, to, length); }

#if defined(__x86_64__)
using Vector256 = uint64_t __attribute__((vector_size(32)));
[[gnu::target("avx2")]] void fill_256(uint64_t* state, uint8_t* to, size_t length) {
  fill_with<Vector256>(state, to, length);
}
#endif

}  // namespace

RandomBytes::RandomBytes(Random& seeds) : fill_(fill_128) {
  for (uint64_t& word : state_) word = seeds.next();
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) fill_ = fill_256;
#endif
}

DataSource::DataSource(const JobSpec& spec)
    : spec_(spec.data),
      is_plain_random_(!spec_.zeros && spec_.compressible == 0 && spec_.duplicate == 0),
      buffers_stay_zero_(!spec.does(kRead) && !spec.verifies()),
      random_(spec.seed, kForData),
      bytes_(random_),
      last_unique_(bytes_) {}

void DataSource::fill_shaped(uint8_t* to, size_t length) {
  if (spec_.zeros) {
    if (!buffers_stay_zero_) std::memset(to, 0, length);
    return;
  }
  // A duplicate is regenerated from the state that generated its original, so no earlier block has to be kept.
  if (random_.fraction() >= spec_.duplicate) {
    last_unique_ = RandomBytes(random_);
  } else if (spec_.working_set_blocks != 0) {
    return fill_from(Random(spec_.working_set_seed, random_.below(spec_.working_set_blocks)).next(), to, length);
  }
  fill_chunks(last_unique_, to, length);
}

void DataSource::fill_from(uint64_t seed, uint8_t* to, size_t length) const {
  Random seeds(seed);
  fill_chunks(RandomBytes(seeds), to, length);
}

// The filler goes into every chunk, so that a compressor of any record size finds its share.
void DataSource::fill_chunks(RandomBytes source, uint8_t* to, size_t length) const {
  const size_t step =
      spec_.chunk_size == 0 || spec_.compressible == 0 || spec_.compressible == 1 ? length : spec_.chunk_size;
  for (size_t at = 0; at < length; at += step) {
    const size_t chunk = std::min(step, length - at);
    const auto incompressible = static_cast<size_t>(std::lround(static_cast<double>(chunk) * (1 - spec_.compressible)));
    const size_t in_whole_steps = incompressible / RandomBytes::kStep * RandomBytes::kStep;
    source.fill(to + at, in_whole_steps);
    if (incompressible > in_whole_steps) {
      std::array<uint8_t, RandomBytes::kStep> rest{};
      source.fill(rest.data(), rest.size());
      std::memcpy(to + at + in_whole_steps, rest.data(), incompressible - in_whole_steps);
    }
    if (spec_.filler.empty()) {
      std::memset(to + at + incompressible, 0, chunk - incompressible);
    } else {
      spec_.filler.fill({to + at + incompressible, chunk - incompressible}, 0);
    }
  }
}

}  // namespace iodyno
