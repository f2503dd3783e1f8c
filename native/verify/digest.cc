// Written from the algorithms' specifications, so that the addon links no library. All assume a little-endian CPU.
#include "verify/digest.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "verify/crc32c.h"

namespace iodyno {
namespace {

using Bytes = std::span<const uint8_t>;

template <class Word>
Word load(const uint8_t* from) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  return word;
}
uint32_t swapped(uint32_t word) { return __builtin_bswap32(word); }
uint64_t swapped(uint64_t word) { return __builtin_bswap64(word); }

template <class Word, Word kPolynomial, bool kReflected>
void crc(Bytes data, uint8_t* sum) {
  constexpr unsigned kTopShift = sizeof(Word) * 8 - 8;
  static constexpr std::array<Word, 256> kTable = [] {
    std::array<Word, 256> table{};
    for (uint64_t byte = 0; byte < table.size(); ++byte) {
      uint64_t value = kReflected ? byte : byte << kTopShift;
      for (int bit = 0; bit < 8; ++bit) {
        const bool carries = ((kReflected ? value : value >> (kTopShift + 7)) & 1U) != 0;
        value = (kReflected ? value >> 1U : value << 1U) ^ (carries ? kPolynomial : 0);
      }
      table[byte] = static_cast<Word>(value);
    }
    return table;
  }();
  uint64_t value = 0;
  for (const uint8_t byte : data) {
    value = kReflected ? (value >> 8U) ^ kTable[(value ^ byte) & 0xffU]
                       : (value << 8U) ^ kTable[((value >> kTopShift) ^ byte) & 0xffU];
  }
  std::memcpy(sum, &value, sizeof(Word));
}

void crc7(Bytes data, uint8_t* sum) {
  crc<uint8_t, 0x12, false>(data, sum);
  *sum >>= 1U;
}

void crc32c(Bytes data, uint8_t* sum) {
  const uint32_t value = uninverted_crc32c(data);
  std::memcpy(sum, &value, sizeof value);
}

void xxh32(Bytes data, uint8_t* sum) {
  constexpr std::array<uint32_t, 5> kPrimes{2654435761, 2246822519, 3266489917, 668265263, 374761393};
  constexpr uint32_t kSeed = 1;
  size_t at = 0;
  uint32_t hash = kSeed + kPrimes[4];
  if (data.size() >= 16) {
    std::array<uint32_t, 4> lanes{kSeed + kPrimes[0] + kPrimes[1], kSeed + kPrimes[1], kSeed, kSeed - kPrimes[0]};
    while (at + 16 <= data.size()) {
      for (uint32_t& lane : lanes) {
        lane = std::rotl(lane + load<uint32_t>(&data[at]) * kPrimes[1], 13) * kPrimes[0];
        at += 4;
      }
    }
    hash = std::rotl(lanes[0], 1) + std::rotl(lanes[1], 7) + std::rotl(lanes[2], 12) + std::rotl(lanes[3], 18);
  }
  hash += static_cast<uint32_t>(data.size());
  for (; at + 4 <= data.size(); at += 4)
    hash = std::rotl(hash + load<uint32_t>(&data[at]) * kPrimes[2], 17) * kPrimes[3];
  for (; at < data.size(); ++at) hash = std::rotl(hash + data[at] * kPrimes[4], 11) * kPrimes[0];
  hash = (hash ^ (hash >> 15U)) * kPrimes[1];
  hash = (hash ^ (hash >> 13U)) * kPrimes[2];
  hash ^= hash >> 16U;
  std::memcpy(sum, &hash, sizeof hash);
}

// Feeds whole blocks, then the padding that MD5, SHA-1 and SHA-2 share.
template <size_t kBlock, class Compress>
void in_padded_blocks(Bytes data, uint64_t length_word, Compress compress) {
  for (; data.size() >= kBlock; data = data.subspan(kBlock)) compress(data.data());
  std::array<uint8_t, 2 * kBlock> tail{};
  std::copy(data.begin(), data.end(), tail.begin());
  tail[data.size()] = 0x80;
  const size_t end = data.size() < kBlock - kBlock / 8 ? kBlock : 2 * kBlock;
  std::memcpy(&tail[end - sizeof length_word], &length_word, sizeof length_word);
  for (size_t at = 0; at < end; at += kBlock) compress(&tail[at]);
}

void md5(Bytes data, uint8_t* sum) {
  static const std::array<uint32_t, 64> kSines = [] {
    std::array<uint32_t, 64> sines{};
    for (unsigned i = 0; i < sines.size(); ++i) sines[i] = static_cast<uint32_t>(std::abs(std::sin(i + 1.0)) * 0x1p32);
    return sines;
  }();
  constexpr std::array<int, 16> kRotations{7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  std::array<uint32_t, 4> state{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  in_padded_blocks<64>(data, data.size() * 8, [&](const uint8_t* block) {
    auto [a, b, c, d] = state;
#pragma GCC unroll 64
    for (unsigned i = 0; i < 64; ++i) {
      const std::array<uint32_t, 4> mixes{d ^ (b & (c ^ d)), (d & b) + (~d & c), b ^ c ^ d, c ^ (b | ~d)};
      const std::array<unsigned, 4> words{i, 5 * i + 1, 3 * i + 5, 7 * i};
      const uint32_t mixed = a + kSines[i] + load<uint32_t>(block + words[i / 16] % 16 * 4) + mixes[i / 16];
      a = std::exchange(d, std::exchange(c, b));
      b += std::rotl(mixed, kRotations[i / 16 * 4 + i % 4]);
    }
    state = {state[0] + a, state[1] + b, state[2] + c, state[3] + d};
  });
  std::memcpy(sum, state.data(), sizeof state);
}

// The header holds the five words in the CPU's order.
void sha1(Bytes data, uint8_t* sum) {
  constexpr std::array<uint32_t, 4> kRounds{0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
  std::array<uint32_t, 5> state{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  in_padded_blocks<64>(data, swapped(uint64_t{data.size()} * 8), [&](const uint8_t* block) {
    std::array<uint32_t, 80> w{};
    auto [a, b, c, d, e] = state;
    for (unsigned i = 0; i < w.size(); ++i) {
      w[i] =
          i < 16 ? swapped(load<uint32_t>(block + 4 * i)) : std::rotl(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1);
      const std::array<uint32_t, 4> mixes{d ^ (b & (c ^ d)), b ^ c ^ d, (b & c) | (d & (b | c)), b ^ c ^ d};
      const uint32_t mixed = std::rotl(a, 5) + mixes[i / 20] + e + kRounds[i / 20] + w[i];
      e = std::exchange(d, std::exchange(c, std::rotl(std::exchange(b, std::exchange(a, mixed)), 30)));
    }
    state = {state[0] + a, state[1] + b, state[2] + c, state[3] + d, state[4] + e};
  });
  std::memcpy(sum, state.data(), sizeof state);
}

// The first 64 bits of the fractional part of the square or cube root of a number below 512, found bit by bit.
uint64_t root_fraction(uint64_t number, unsigned degree) {
  __uint128_t root = 0;
  for (unsigned bit = 69; bit-- > 0;) {
    const __uint128_t trial = root | (__uint128_t{1} << bit);
    std::array<uint32_t, 8> power{1};
    for (unsigned times = 0; times < degree; ++times) {
      __uint128_t carry = 0;
      for (uint32_t& limb : power) {
        carry += trial * limb;
        limb = static_cast<uint32_t>(carry);
        carry >>= 32U;
      }
    }
    if (power[2 * degree] < number) root = trial;
  }
  return static_cast<uint64_t>(root);
}

struct Sha2Constants {
  std::array<uint64_t, 8> first{};
  std::array<uint64_t, 80> rounds{};

  Sha2Constants() {
    for (uint64_t number = 2, found = 0; found < rounds.size(); ++number) {
      uint64_t divisor = 2;
      while (number % divisor != 0) ++divisor;
      if (divisor < number) continue;
      if (found < first.size()) first[found] = root_fraction(number, 2);
      rounds[found++] = root_fraction(number, 3);
    }
  }
};

template <class Word>
void sha2(Bytes data, uint8_t* sum) {
  static const Sha2Constants kConstants;
  constexpr bool kWide = sizeof(Word) == 8;
  constexpr unsigned kDropped = kWide ? 0 : 32;
  constexpr auto k = kWide ? std::array{1, 8, 7, 19, 61, 6, 28, 34, 39, 14, 18, 41}
                           : std::array{7, 18, 3, 17, 19, 10, 2, 13, 22, 6, 11, 25};
  const auto small = [&k](Word x, int at) -> Word {
    return std::rotr(x, k[at]) ^ std::rotr(x, k[at + 1]) ^ (x >> k[at + 2]);
  };
  const auto big = [&k](Word x, int at) -> Word {
    return std::rotr(x, k[at]) ^ std::rotr(x, k[at + 1]) ^ std::rotr(x, k[at + 2]);
  };

  std::array<Word, 8> state{};
  for (unsigned i = 0; i < state.size(); ++i) state[i] = static_cast<Word>(kConstants.first[i] >> kDropped);
  in_padded_blocks<16 * sizeof(Word)>(data, swapped(uint64_t{data.size()} * 8), [&](const uint8_t* block) {
    std::array<Word, sizeof(Word) == 8 ? 80 : 64> w{};
    std::array<Word, 8> v = state;
    for (unsigned i = 0; i < w.size(); ++i) {
      w[i] = i < 16 ? swapped(load<Word>(block + sizeof(Word) * i))
                    : w[i - 16] + small(w[i - 15], 0) + w[i - 7] + small(w[i - 2], 3);
      const auto [a, b, c, d, e, f, g, h] = v;
      const Word mixed =
          h + big(e, 9) + (g ^ (e & (f ^ g))) + static_cast<Word>(kConstants.rounds[i] >> kDropped) + w[i];
      v = {mixed + big(a, 6) + ((a & b) | (c & (a | b))), a, b, c, d + mixed, e, f, g};
    }
    for (unsigned i = 0; i < state.size(); ++i) state[i] += v[i];
    // fio expects the second half of the last block after the digest.
    if constexpr (sizeof(Word) == 8) std::memcpy(sum + sizeof state, block + sizeof state, sizeof state);
  });
  for (Word& word : state) word = swapped(word);
  std::memcpy(sum, state.data(), sizeof state);
}

void keccak(std::array<uint64_t, 25>& lanes) {
  unsigned register_bits = 1;
  for (int round = 0; round < 24; ++round) {
    std::array<uint64_t, 5> row{};
#pragma GCC unroll 25
    for (unsigned i = 0; i < 25; ++i) row[i % 5] ^= lanes[i];
#pragma GCC unroll 25
    for (unsigned i = 0; i < 25; ++i) lanes[i] ^= row[(i + 4) % 5] ^ std::rotl(row[(i + 1) % 5], 1);
    uint64_t moving = lanes[1];
#pragma GCC unroll 24
    for (unsigned step = 0, x = 1, y = 0; step < 24; ++step) {
      x = std::exchange(y, (2 * x + 3 * y) % 5);
      moving = std::exchange(lanes[x + 5 * y], std::rotl(moving, static_cast<int>((step + 1) * (step + 2) / 2)));
    }
    for (unsigned y = 0; y < 25; y += 5) {
      std::copy_n(&lanes[y], 5, row.begin());
      for (unsigned x = 0; x < 5; ++x) lanes[y + x] ^= ~row[(x + 1) % 5] & row[(x + 2) % 5];
    }
    for (unsigned bit = 1; bit <= 64; bit *= 2) {
      lanes[0] ^= uint64_t{register_bits & 1U} << (bit - 1);
      register_bits = ((register_bits << 1U) ^ ((register_bits >> 7U) * 0x171)) & 0xffU;
    }
  }
}

template <size_t kSize>
void sha3(Bytes data, uint8_t* sum) {
  constexpr size_t kRate = 200 - 2 * kSize;
  std::array<uint64_t, 25> lanes{};
  const auto absorb = [&lanes](const uint8_t* block) {
    for (size_t i = 0; i < kRate / 8; ++i) lanes[i] ^= load<uint64_t>(block + 8 * i);
    keccak(lanes);
  };
  for (; data.size() >= kRate; data = data.subspan(kRate)) absorb(data.data());
  std::array<uint8_t, kRate> tail{};
  std::copy(data.begin(), data.end(), tail.begin());
  tail[data.size()] = 0x06;
  tail.back() |= 0x80U;
  absorb(tail.data());
  std::memcpy(sum, lanes.data(), kSize);
}

void no_digest(Bytes /*data*/, uint8_t* /*sum*/) {}

constexpr auto kDigests = std::to_array<Digest>({
    {"meta", 1, 0, 0, no_digest},
    {"md5", 2, 16, 16, md5},
    {"crc64", 3, 8, 8, crc<uint64_t, 0x95ac9329ac4bc9b5, true>},
    {"crc32", 4, 4, 4, crc<uint32_t, 0x04c11db7, false>},
    {"crc32c", 5, 4, 4, crc32c},
    {"crc16", 7, 2, 2, crc<uint16_t, 0xa001, true>},
    {"crc7", 8, 1, 1, crc7},
    {"sha256", 9, 64, 32, sha2<uint32_t>},
    {"sha512", 10, 128, 64, sha2<uint64_t>},
    {"sha3-224", 11, 28, 28, sha3<28>},
    {"sha3-256", 12, 32, 32, sha3<32>},
    {"sha3-384", 13, 48, 48, sha3<48>},
    {"sha3-512", 14, 64, 64, sha3<64>},
    {"xxhash", 15, 4, 4, xxh32},
    {"sha1", 16, 20, 20, sha1},
    {"pattern_hdr", 17, 0, 0, no_digest},
});

}  // namespace

Digest find_digest(std::string_view name) {
  for (const Digest& digest : kDigests) {
    if (digest.name == name) return digest;
  }
  throw std::invalid_argument("unknown digest");
}

}  // namespace iodyno
