#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <string>
#include <utility>

#include "os/linux/failure.h"

namespace iodyno {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }

  // Gives an invalid descriptor, with errno set, on failure.
  static Descriptor try_open(int folder, const std::string& path, int flags, mode_t mode = 0) {
    return Descriptor(retry_on_eintr([&] { return openat(folder, path.c_str(), flags | O_CLOEXEC, mode); }));
  }

  static Descriptor open(const std::string& path, int flags) {
    return try_open(AT_FDCWD, path, flags).or_throw("open");
  }

  Descriptor or_throw(const char* call) && {
    checked(fd_, call);
    return std::move(*this);
  }

  // Names the very file that is open, even if it has no name or its name now means another.
  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(fd_); }
  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

  // The start of a /proc or /sys file; empty if it cannot be read.
  [[nodiscard]] std::string text() const {
    std::array<char, 4096> buffer{};
    const ssize_t length = fd_ < 0 ? 0 : read(fd_, buffer.data(), buffer.size());
    return {buffer.data(), length > 0 ? static_cast<size_t>(length) : 0};
  }

 private:
  int fd_ = -1;
};

inline std::string read_text(const std::string& path) { return Descriptor::try_open(AT_FDCWD, path, O_RDONLY).text(); }

}  // namespace iodyno
