#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "os/linux/descriptor.h"
#include "os/linux/mapping.h"

// The calls that a job makes on its files, apart from its engine's I/O. Each throws Failure.
namespace iodyno {

enum class PathAction : uint8_t { kOpen, kNothing, kCreate, kStat, kLstat, kStatx, kUnlink, kMkdir, kRmdir };
enum class Allocation : uint8_t { kNone, kIfPossible, kPosix, kKeepSize, kTruncate };
enum class Advice : uint8_t { kNone, kRandom, kSequential, kNoReuse };
enum class SyncFlag : uint8_t { kNone, kSync, kDataSync };
enum class SyncCall : uint8_t { kFsync, kFdatasync };

struct OpenMode {
  bool writable = false;
  bool create = false;
  bool direct = false;
  SyncFlag sync = SyncFlag::kNone;
};

Descriptor open_for_io(const std::string& path, const OpenMode& mode = {});

// The descriptor is invalid on failure, and errno says why.
Descriptor try_open_for_io(const std::string& path, const OpenMode& mode);

// The descriptor is invalid if anything is at `path`, or on any other failure.
Descriptor try_create_new(const std::string& path, const OpenMode& mode);

// For an action from kCreate on. Only kCreate returns a valid descriptor.
Descriptor perform_path_action(PathAction action, const std::string& path);

bool is_device_path(const std::string& path);
void unlink_if_present(const std::string& path);

// Never shrinks the file.
void extend_file(const Descriptor& file, Allocation allocation, uint64_t size);
void empty_file(const Descriptor& file);
void advise_file(const Descriptor& file, Advice advice);
void set_write_hint(const Descriptor& file, uint64_t hint);

// Maps the first `size` bytes. A writable file is extended to that size.
Mapping map_file(const Descriptor& file, uint64_t size, bool writable, Advice advice, bool huge_pages);
void drop_mapped_pages(const Mapping& mapping, uint64_t size);

void sync_file(const Descriptor& file, SyncCall call);
void sync_range(const Descriptor& file, uint64_t offset, uint64_t size, unsigned flags);

// Reads from the file's position, and returns the number of bytes. `purpose` names the call in a Failure.
size_t read_next(const Descriptor& file, std::span<std::byte> buffer, const char* purpose);

}  // namespace iodyno
