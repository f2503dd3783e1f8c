#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "job/data.h"
#include "job/spec.h"

namespace iodyno {

// Blocks in the layout that fio reads and writes: each interval is a header, a checksum and the data that it covers.
class HeaderCodec {
 public:
  explicit HeaderCodec(const JobSpec& spec);

  // Fills a write's buffer. The data depends only on the I/O's position and sequence number, so it can be regenerated.
  void fill(const Io& io, uint64_t now_ns) { fill({io.buffer, io.length}, io, io.sequence, now_ns); }

  // Returns the kind of damage in the block that was read, or null. `io.sequence` is kNever if unknown.
  const char* check(const Io& io);

  // Saves the block as it was read and, if they can be regenerated, its expected contents.
  void dump(const Io& io, const std::string& path_stem);

 private:
  void fill(std::span<uint8_t> block, const Io& io, uint64_t sequence, uint64_t now_ns);
  void fill_with_pattern(std::span<uint8_t> block, uint64_t offset) const;
  [[nodiscard]] const char* check_interval(std::span<const uint8_t> piece, const Io& io, uint64_t at) const;
  void swap_header(std::span<uint8_t> piece) const;
  [[nodiscard]] uint64_t block_seed(const Io& io) const;
  [[nodiscard]] size_t header_interval(size_t length) const;

  const FioVerifySpec& spec_;
  uint64_t seed_;
  size_t header_size_;
  DataSource data_;
  std::vector<uint8_t> expected_;
};

}  // namespace iodyno
