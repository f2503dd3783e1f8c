#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace iodyno {

// The CRC32C of each of sums.size() pieces that are `length` bytes long, a multiple of 8, and start `stride` apart.
// Several at a time, because a single CRC leaves the CPU's CRC unit idle for two cycles in three.
void crc32c_of_pieces(const uint8_t* first, size_t stride, size_t length, std::span<uint32_t> sums);

// The CRC32C of any number of bytes, without the final inversion.
uint32_t uninverted_crc32c(std::span<const uint8_t> bytes);

// crc32c_of_pieces without CRC instructions.
void portable_crc32c_of_pieces(const uint8_t* first, size_t stride, size_t length, std::span<uint32_t> sums);

}  // namespace iodyno
