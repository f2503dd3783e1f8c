#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace iodyno {

// A checksum as a block's header holds it.
struct Digest {
  static constexpr size_t kLargest = 128;

  std::string_view name;
  uint8_t type;  // its number in the header
  uint8_t room;  // bytes set aside for it
  uint8_t size;  // of which it fills this many
  void (*compute)(std::span<const uint8_t> data, uint8_t* sum);
};

// Throws if there is none of that name.
Digest find_digest(std::string_view name);

}  // namespace iodyno
