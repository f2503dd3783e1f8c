#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "os/linux/event.h"

namespace iodyno::files {

// Each kind has a latency histogram of its own. src/suites/files/script.ts is this file's twin.
enum Kind : uint8_t {
  kOpen,
  kClose,
  kRead,
  kWrite,
  kFsync,
  kStat,
  kFstat,
  kStatfs,
  kTouch,
  kList,
  kMkdir,
  kRename,
  kUnlink,
  kRemoveTree,
  kLock,
  kUnlock,
  kSyncfs,
  kKinds,
};

inline constexpr std::array<const char*, kKinds> kKindNames{
    "open", "close", "read",   "write",  "fsync",      "stat", "fstat",  "statfs", "touch",
    "list", "mkdir", "rename", "unlink", "removeTree", "lock", "unlock", "syncfs"};

enum Flag : uint8_t {
  kCreate = 1,
  kTruncate = 2,
  kFolder = 4,  // open: a folder, made first under kCreate
  // As an SMB server does: stat each name first, search its folder in any letter case if it is missing, and stat what
  // was opened.
  kLookUp = 8,
  kMayMiss = 16,      // an error about the name (absent, taken, of the other type) is expected. An open keeps no file
  kAppend = 32,       // write: `extent` bytes at the file's position, `subject` at a time, each call timed
  kKeepFolders = 64,  // removeTree, which always leaves the top folder: those inside it stay too
};

struct Step {
  Kind kind;
  uint8_t flags;
  uint16_t slot;     // which of the player's open files
  uint32_t subject;  // a size for read, write and the locks; else where a path starts in Script::paths
  uint64_t extent;   // an offset; for rename, the new path
};
static_assert(sizeof(Step) == 16);

// A run of one of these bytes in a path is filled with a number, padded with zeros.
inline constexpr char kPlayerDigit = 1;
inline constexpr char kLoopDigit = 2;

// What every player of a play does.
struct Script {
  std::vector<Step> steps;
  std::string paths;       // each ends in a NUL
  size_t first_timed = 0;  // earlier steps are done once, before the start; the rest are the loop
  uint8_t filler = 0;      // the byte that is written

  unsigned players = 1;
  uint64_t first_loop = 0;
  uint64_t loops = 1;
  uint64_t warmup_ns = 0;
  uint64_t duration_ns = kNever;
  uint64_t call_timeout_ns = kNever;
};

}  // namespace iodyno::files
