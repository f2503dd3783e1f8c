#include "job/data.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace iodyno {
namespace {

template <class Vector>
[[gnu::always_inline]] inline void fill_with(uint64_t* state, uint8_t* to, size_t length) {
  constexpr size_t kVectors = Noise::kStep / sizeof(Vector);
  Vector older[kVectors];  // std::array would drop the vector attribute
  Vector newer[kVectors];
  std::memcpy(older, state, Noise::kStep);
  std::memcpy(newer, state + Noise::kLanes, Noise::kStep);
  for (const uint8_t* end = to + length; to < end; to += Noise::kStep) {
#pragma GCC unroll 8
    for (size_t i = 0; i < kVectors; ++i) {
      const Vector mixed = older[i] ^ (older[i] << 23U);
      older[i] = newer[i];
      newer[i] = mixed ^ older[i] ^ (mixed >> 18U) ^ (older[i] >> 5U);
      const Vector output = newer[i] + older[i];
      std::memcpy(to + i * sizeof(Vector), &output, sizeof(Vector));
    }
  }
  std::memcpy(state, older, Noise::kStep);
  std::memcpy(state + Noise::kLanes, newer, Noise::kStep);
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

Noise::Noise(Random& seeds) : fill_(fill_128) {
  for (uint64_t& word : state_) word = seeds.next();
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) fill_ = fill_256;
#endif
}

DataSource::DataSource(const JobSpec& spec)
    : shape_(spec.data),
      is_plain_noise_(!shape_.zeros && shape_.compressible == 0 && shape_.duplicate == 0),
      buffers_stay_zero_(!spec.does(kRead) && !spec.verify && !(spec.script && spec.script->check)),
      random_(spec.seed, kForData),
      noise_(random_),
      last_original_(noise_) {}

void DataSource::fill_shaped(uint8_t* to, size_t length) {
  if (shape_.zeros) {
    if (!buffers_stay_zero_) std::memset(to, 0, length);
    return;
  }
  // A duplicate is made again from the state that made its original, so no earlier block has to be kept.
  if (random_.fraction() >= shape_.duplicate) {
    last_original_ = Noise(random_);
  } else if (shape_.working_set != 0) {
    return fill_from(Random(shape_.working_set_seed, random_.below(shape_.working_set)).next(), to, length);
  }
  fill_chunks(last_original_, to, length);
}

void DataSource::fill_from(uint64_t seed, uint8_t* to, size_t length) const {
  Random seeds(seed);
  fill_chunks(Noise(seeds), to, length);
}

// The filler goes into every chunk, so that a compressor of any record size finds its share.
void DataSource::fill_chunks(Noise source, uint8_t* to, size_t length) const {
  const size_t step = shape_.chunk == 0 || shape_.compressible == 0 || shape_.compressible == 1 ? length : shape_.chunk;
  for (size_t at = 0; at < length; at += step) {
    const size_t chunk = std::min(step, length - at);
    const auto noisy = static_cast<size_t>(std::lround(static_cast<double>(chunk) * (1 - shape_.compressible)));
    const size_t in_whole_steps = noisy / Noise::kStep * Noise::kStep;
    source.fill(to + at, in_whole_steps);
    if (noisy > in_whole_steps) {
      std::array<uint8_t, Noise::kStep> rest{};
      source.fill(rest.data(), rest.size());
      std::memcpy(to + at + in_whole_steps, rest.data(), noisy - in_whole_steps);
    }
    if (shape_.filler.empty()) {
      std::memset(to + at + noisy, 0, chunk - noisy);
    } else {
      shape_.filler.fill({to + at + noisy, chunk - noisy}, 0);
    }
  }
}

}  // namespace iodyno
