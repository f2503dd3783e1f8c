#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "os/linux/descriptor.h"

namespace iodyno {

// An open target: a directory, a regular file or a block device. Every method may block, so none runs on Node's thread.
class File {
 public:
  explicit File(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  // Pins the file at `path` with O_PATH, so that a FIFO cannot block and a tape cannot rewind.
  static std::shared_ptr<File> locate(const std::string& path);

  // `exclusive` (O_EXCL) makes the kernel refuse a block device that is mounted or otherwise claimed.
  [[nodiscard]] std::shared_ptr<File> reopen(bool writable, bool exclusive) const;

  // Creates an unnamed file in this directory. publish() will link it as `name`, which is empty for a scratch file.
  // Throws Failure("unnamed") if the filesystem cannot do that.
  [[nodiscard]] std::shared_ptr<File> create(const std::string& name) const;

  // Gives a created file its name. Never replaces another file.
  void publish();

  // Removes `name` from this directory, if it still refers to `file`.
  void remove(const std::string& name, const File& file) const;

  // Grows the file to `size`, preallocating if `allocate`. Returns false if the filesystem cannot preallocate.
  [[nodiscard]] bool grow(uint64_t size, bool allocate) const;

  [[nodiscard]] uint64_t size() const;
  void flush_and_drop_cache(uint64_t offset, uint64_t size) const;
  [[nodiscard]] std::vector<uint8_t> read(uint64_t offset, size_t size) const;
  void write(uint64_t offset, const std::vector<uint8_t>& bytes) const;

  [[nodiscard]] const Descriptor& descriptor() const { return descriptor_; }

 private:
  Descriptor descriptor_;
  Descriptor directory_;
  std::string name_;
};

// Opens for reading. The descriptor is invalid on failure, and for anything but a regular file, which is never opened.
Descriptor open_regular_file(const std::string& path);

// Removes a regular file or, with `directories`, an empty directory, and skips anything else. Returns errno, or 0.
int remove_path(const std::string& path, bool directories);

// Creates or truncates a file, and writes it. Refuses a symbolic link. `call` names a failure to open.
void save_file(const std::string& path, std::span<const uint8_t> bytes, const char* call);

// Starts writing the dirty pages of the range, and drops the clean ones.
void drop_from_cache(const Descriptor& file, uint64_t offset, uint64_t size);

}  // namespace iodyno
