#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <utility>

#include "os/linux/failure.h"

namespace iodyno {

inline size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

constexpr uint64_t round_up(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

class Mapping {
 public:
  Mapping() = default;
  Mapping(const char* purpose, size_t size, int protection, int flags, int fd = -1, uint64_t offset = 0) : size_(size) {
    void* address = mmap(nullptr, size, protection, flags, fd, static_cast<off_t>(offset));
    if (address == MAP_FAILED) throw Failure(purpose, errno);
    data_ = static_cast<uint8_t*>(address);
  }
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping() {
    if (data_ != nullptr) munmap(data_, size_);
  }

  [[nodiscard]] uint8_t* data() const { return data_; }
  void leak() { data_ = nullptr; }

 private:
  uint8_t* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace iodyno
