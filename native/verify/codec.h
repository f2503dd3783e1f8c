#pragma once

#include <concepts>
#include <optional>
#include <span>

#include "verify/spec.h"

namespace iodyno {

// Which write a block is. The generation counts the job's passes over its region, from 0.
struct BlockIdentity {
  uint64_t offset;
  uint32_t generation;
};

// How a block says what it is. The verifier decides where and when; a codec owns the bytes.
template <class C>
concept BlockCodec = requires(std::span<uint8_t> block, const VerifyCheckpoint& checkpoint, BlockIdentity identity,
                              uint64_t offset, void (*found)(const VerifyCheckpoint&)) {
  C::stamp(block, checkpoint, identity);
  // An unsealed trail may have gone further than it says, so there a later generation is sound too.
  { C::check(block, checkpoint, identity) } -> std::same_as<std::optional<BadBlock>>;
  // Reports the trail of each block that starts in these bytes. False if one is of an unknown version.
  { C::scan(block, offset, found) } -> std::same_as<bool>;
};

}  // namespace iodyno
