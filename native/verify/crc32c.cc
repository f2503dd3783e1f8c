#include "verify/crc32c.h"

#include <array>
#include <cstring>

#if defined(__x86_64__)
#define IODYNO_CRC_TARGET [[gnu::target("sse4.2")]]
#elif defined(__aarch64__)
#include <arm_acle.h>
#include <sys/auxv.h>
#define IODYNO_CRC_TARGET [[gnu::target("+crc")]]
#endif

namespace iodyno {
namespace {

constexpr std::array<uint32_t, 256> kTable = [] {
  constexpr uint32_t kReversedPolynomial = 0x82f63b78;
  std::array<uint32_t, 256> table{};
  for (uint32_t byte = 0; byte < table.size(); ++byte) {
    uint32_t sum = byte;
    for (int bit = 0; bit < 8; ++bit) sum = (sum >> 1U) ^ ((sum & 1U) != 0 ? kReversedPolynomial : 0);
    table[byte] = sum;
  }
  return table;
}();

uint32_t bytewise(uint32_t sum, std::span<const uint8_t> bytes) {
  for (const uint8_t byte : bytes) sum = (sum >> 8U) ^ kTable[(sum ^ byte) & 0xffU];
  return sum;
}

#ifdef IODYNO_CRC_TARGET
#if defined(__x86_64__)
bool cpu_has_crc() { return __builtin_cpu_supports("sse4.2"); }
IODYNO_CRC_TARGET inline uint64_t step(uint64_t sum, uint64_t word) { return __builtin_ia32_crc32di(sum, word); }
#else
bool cpu_has_crc() { return (getauxval(AT_HWCAP) & HWCAP_CRC32) != 0; }
IODYNO_CRC_TARGET inline uint64_t step(uint64_t sum, uint64_t word) { return __crc32cd(sum, word); }
#endif

template <size_t Ways>
IODYNO_CRC_TARGET void side_by_side(const uint8_t* first, size_t stride, size_t length, uint32_t* sums) {
  std::array<uint64_t, Ways> running{};
  running.fill(UINT32_MAX);
  for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
#pragma GCC unroll 8
    for (size_t way = 0; way < Ways; ++way) {
      uint64_t word = 0;
      std::memcpy(&word, first + way * stride + at, sizeof word);
      running[way] = step(running[way], word);
    }
  }
  for (size_t way = 0; way < Ways; ++way) sums[way] = ~static_cast<uint32_t>(running[way]);
}
#endif

}  // namespace

void crc32c_of_pieces(const uint8_t* first, size_t stride, size_t length, std::span<uint32_t> sums) {
#ifdef IODYNO_CRC_TARGET
  if (cpu_has_crc()) {
    size_t done = 0;
    for (; done + 8 <= sums.size(); done += 8) side_by_side<8>(first + done * stride, stride, length, &sums[done]);
    for (; done < sums.size(); ++done) side_by_side<1>(first + done * stride, stride, length, &sums[done]);
    return;
  }
#endif
  portable_crc32c_of_pieces(first, stride, length, sums);
}

uint32_t uninverted_crc32c(std::span<const uint8_t> bytes) {
  const size_t in_words = bytes.size() / sizeof(uint64_t) * sizeof(uint64_t);
  uint32_t sum = 0;
  crc32c_of_pieces(bytes.data(), 0, in_words, {&sum, 1});
  return bytewise(~sum, bytes.subspan(in_words));
}

void portable_crc32c_of_pieces(const uint8_t* first, size_t stride, size_t length, std::span<uint32_t> sums) {
  for (size_t piece = 0; piece < sums.size(); ++piece) {
    sums[piece] = ~bytewise(UINT32_MAX, {first + piece * stride, length});
  }
}

}  // namespace iodyno
