#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace iodyno {

// Bytes repeated through a block.
struct BytePattern {
  std::vector<uint8_t> bytes;
  std::vector<uint32_t> offset_slots;  // where eight bytes are replaced by the block's offset

  [[nodiscard]] bool empty() const { return bytes.empty(); }

  void fill(std::span<uint8_t> block, uint64_t offset) const {
    size_t done = std::min(bytes.size(), block.size());
    std::memcpy(block.data(), bytes.data(), done);
    for (const uint32_t slot : offset_slots) {
      if (slot < done) std::memcpy(&block[slot], &offset, std::min(sizeof offset, done - slot));
    }
    for (; done < block.size(); done *= 2) std::memcpy(&block[done], block.data(), std::min(done, block.size() - done));
  }
};

}  // namespace iodyno
