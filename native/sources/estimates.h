#pragma once

#include <bit>
#include <cstdint>
#include <numbers>

// log and exp with no call and no branch, so that the compiler can do several at once. Each is within a relative
// kEstimateError of the true value.
namespace iodyno {

inline constexpr double kEstimateError = 0x1p-41;

// For a positive normal number.
[[gnu::always_inline]] inline double estimate_log(double x) {
  constexpr auto kHalfRootBits = std::bit_cast<uint64_t>(std::numbers::sqrt2 / 2);
  constexpr auto kOneBits = std::bit_cast<uint64_t>(1.0);
  constexpr uint64_t kMantissa = (uint64_t{1} << 52U) - 1;
  // x = m * 2^e, with m within a factor of sqrt(2) of 1.
  const uint64_t bits = std::bit_cast<uint64_t>(x) + (kOneBits - kHalfRootBits);
  const double e = std::bit_cast<double>((bits >> 52U) | std::bit_cast<uint64_t>(0x1p52)) - (0x1p52 + 1023);
  const auto m = std::bit_cast<double>((bits & kMantissa) + kHalfRootBits);
  // The series of 2 * atanh(s).
  const double s = (m - 1) / (m + 1);
  const double s2 = s * s;
  const double s4 = s2 * s2;
  const double low = (2 + s2 * (2.0 / 3)) + s4 * (2.0 / 5 + s2 * (2.0 / 7));
  const double high = (2.0 / 9 + s2 * (2.0 / 11)) + s4 * (2.0 / 13 + s2 * (2.0 / 15));
  return e * std::numbers::ln2 + s * (low + s4 * s4 * high);
}

// For x from -700 to 700.
[[gnu::always_inline]] inline double estimate_exp(double x) {
  // Adding this rounds to a whole number k, and leaves k in the low bits.
  constexpr double kRounder = 0x1.8p52;
  const double rounded = x * std::numbers::log2e + kRounder;
  const double r = x - (rounded - kRounder) * std::numbers::ln2;
  const double r2 = r * r;
  const double r4 = r2 * r2;
  const double low = (1 + r) + r2 * (1.0 / 2 + r * (1.0 / 6));
  const double middle = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720 + r * (1.0 / 5040));
  const double high = (1.0 / 40320 + r * (1.0 / 362880)) + r2 * (1.0 / 3628800);
  const double series = low + r4 * (middle + r4 * high);
  return std::bit_cast<double>(std::bit_cast<uint64_t>(series) + (std::bit_cast<uint64_t>(rounded) << 52U));
}

}  // namespace iodyno
