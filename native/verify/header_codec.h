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

  // Gives a write its data. The data follows from the I/O's place and number, so that it can be made again.
  void fill(const Io& io, uint64_t now_ns) { fill({io.buffer, io.length}, io, io.sequence, now_ns); }

  // What is wrong with the block that was read; null if nothing is. `io.sequence` is kNever if it is not known.
  const char* check(const Io& io);

  // Saves the block as it was read and, where that can be known, as it should be.
  void dump(const Io& io, const std::string& path_stem);

 private:
  void fill(std::span<uint8_t> block, const Io& io, uint64_t sequence, uint64_t now_ns);
  void fill_with_pattern(std::span<uint8_t> block, uint64_t offset) const;
  [[nodiscard]] const char* judge_interval(std::span<const uint8_t> piece, const Io& io, uint64_t at) const;
  void swap_header(std::span<uint8_t> piece) const;
  [[nodiscard]] uint64_t seed_of(const Io& io) const;
  [[nodiscard]] size_t interval_of(size_t length) const;

  const FioVerifySpec& spec_;
  uint64_t seed_;
  size_t header_size_;
  DataSource data_;
  std::vector<uint8_t> expected_;
};

}  // namespace iodyno
