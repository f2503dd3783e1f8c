#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace iodyno {

// A checksum algorithm of fio's block header.
struct Digest {
  static constexpr size_t kMaxSize = 128;

  std::string_view name;
  uint8_t type;        // the header's code for the algorithm
  uint8_t field_size;  // bytes reserved after the header
  uint8_t size;        // bytes that are compared
  void (*compute)(std::span<const uint8_t> data, uint8_t* sum);
};

// Throws if the name is unknown.
Digest find_digest(std::string_view name);

}  // namespace iodyno
