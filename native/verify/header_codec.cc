#include "verify/header_codec.h"

#include <cstddef>

#include "verify/crc32c.h"

namespace iodyno {
namespace {

struct Header {
  static constexpr uint16_t kMagic = 0xacca;
  static constexpr uint8_t kVersion = 0x81;

  uint16_t magic;
  uint8_t version;
  uint8_t type;
  uint32_t length;
  uint64_t seed;
  uint64_t offset;
  uint32_t seconds;
  uint32_t nanoseconds;
  uint64_t sequence;
  uint16_t job;
  uint16_t spare;  // keeps the payload bytes
  uint32_t checksum;

  static Header read(std::span<const uint8_t> piece) {
    Header header{};
    std::memcpy(&header, piece.data(), sizeof header);
    return header;
  }
  [[nodiscard]] uint32_t compute_checksum() const {
    return uninverted_crc32c({reinterpret_cast<const uint8_t*>(this), offsetof(Header, checksum)});
  }
};
static_assert(sizeof(Header) == 48);

}  // namespace

HeaderCodec::HeaderCodec(const JobSpec& spec)
    : spec_(*spec.fio_verify()),
      seed_(spec.seed),
      header_size_(spec_.digest ? sizeof(Header) + spec_.digest->field_size : 0),
      data_(spec, kForData) {}

uint64_t HeaderCodec::block_seed(const Io& io) const {
  return spec_.pattern.empty() ? Random(seed_ + io.file, io.offset).next() : 0;
}

// A block that the interval does not divide has one header.
size_t HeaderCodec::header_interval(size_t length) const {
  return spec_.interval != 0 && length % spec_.interval == 0 ? spec_.interval : length;
}

void HeaderCodec::fill_with_pattern(std::span<uint8_t> block, uint64_t offset) const {
  const size_t step = spec_.pattern_interval != 0 ? spec_.pattern_interval : block.size();
  for (size_t at = 0; at < block.size(); at += step) {
    spec_.pattern.fill(block.subspan(at, std::min(step, block.size() - at)), offset + at);
  }
}

void HeaderCodec::swap_header(std::span<uint8_t> piece) const {
  if (spec_.header_offset < header_size_ || spec_.header_offset + header_size_ > piece.size()) return;
  std::swap_ranges(piece.data(), piece.data() + header_size_, piece.data() + spec_.header_offset);
}

void HeaderCodec::fill(std::span<uint8_t> block, const Io& io, uint64_t sequence, uint64_t now_ns) {
  const uint64_t seed = block_seed(io);
  if (spec_.pattern.empty()) {
    data_.fill_from(seed + sequence, block.data(), block.size());
  } else {
    fill_with_pattern(block, io.offset);
  }
  if (!spec_.digest) return;
  const size_t interval = header_interval(block.size());
  for (size_t at = 0; at < block.size(); at += interval) {
    const std::span piece = block.subspan(at, interval);
    Header header{Header::kMagic,
                  Header::kVersion,
                  spec_.digest->type,
                  static_cast<uint32_t>(interval),
                  seed,
                  io.offset + at,
                  static_cast<uint32_t>(now_ns / kSecond),
                  static_cast<uint32_t>(now_ns % kSecond),
                  sequence,
                  spec_.job_number,
                  Header::read(piece).spare,
                  0};
    header.checksum = header.compute_checksum();
    std::memcpy(piece.data(), &header, sizeof header);
    spec_.digest->compute(piece.subspan(header_size_), piece.data() + sizeof header);
    swap_header(piece);
  }
}

const char* HeaderCodec::check(const Io& io) {
  if (spec_.skip_compare) return nullptr;
  const std::span block(io.buffer, io.length);
  if (!spec_.pattern.empty()) {
    expected_.resize(block.size());
    fill_with_pattern(expected_, io.offset);
  }
  const size_t interval = header_interval(block.size());
  for (size_t at = 0; at < block.size(); at += interval) {
    const std::span piece = block.subspan(at, interval);
    swap_header(piece);
    const char* problem = check_interval(piece, io, at);
    swap_header(piece);
    if (problem != nullptr) return problem;
  }
  return nullptr;
}

const char* HeaderCodec::check_interval(std::span<const uint8_t> piece, const Io& io, uint64_t at) const {
  const std::span data = piece.subspan(header_size_);
  if (spec_.digest) {
    const Header header = Header::read(piece);
    if (header.magic != Header::kMagic) return "no-header";
    if (header.version != Header::kVersion) return "version";
    if (header.checksum != header.compute_checksum()) return "header";
    if (header.length != piece.size()) return "length";
    if (header.offset != io.offset + at) return "misdirected";
    if (spec_.check_seed && header.seed != block_seed(io)) return "seed";
    if (spec_.check_sequence && io.sequence != kNever && header.sequence != io.sequence) return "stale";
    std::array<uint8_t, Digest::kMaxSize> checksum{};
    spec_.digest->compute(data, checksum.data());
    if (std::memcmp(checksum.data(), piece.data() + sizeof header, spec_.digest->size) != 0) {
      return header.type == spec_.digest->type ? "checksum" : "type";
    }
  }
  const bool matches =
      spec_.pattern.empty() || std::equal(data.begin(), data.end(), expected_.data() + at + header_size_);
  return matches ? nullptr : "pattern";
}

void HeaderCodec::dump(const Io& io, const std::string& path_stem) {
  const std::span block(io.buffer, io.length);
  save_file(path_stem + ".received", block, "dump");

  Header found{};
  if (spec_.digest) {
    const std::span first = block.first(header_interval(block.size()));
    swap_header(first);
    found = Header::read(first);
    swap_header(first);
  }
  // Random data that another job wrote cannot be regenerated.
  if (spec_.pattern.empty() && io.sequence == kNever && found.seed != block_seed(io)) return;
  expected_.resize(block.size());
  fill(expected_, io, io.sequence == kNever ? found.sequence : io.sequence,
       found.seconds * kSecond + found.nanoseconds);
  save_file(path_stem + ".expected", expected_, "dump");
}

}  // namespace iodyno
