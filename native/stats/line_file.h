#pragma once

#include <array>
#include <charconv>
#include <string>
#include <string_view>

#include "os/linux/descriptor.h"

namespace iodyno {

// A buffered text file. Only whole lines are appended, so jobs can share one file.
class LineFile {
 public:
  explicit LineFile(const std::string& path) : file_(Descriptor::open_to_append(path, "log")) {
    text_.reserve(2 * kFlushBytes);
  }

  LineFile& operator<<(std::string_view text) {
    text_ += text;
    return *this;
  }
  LineFile& operator<<(uint64_t number) {
    std::array<char, 20> digits{};
    text_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
    return *this;
  }

  void end_line() {
    text_ += '\n';
    if (text_.size() >= kFlushBytes) flush();
  }

  void flush() {
    const int result = file_.write_all(text_);
    text_.clear();
    checked(result, "log");
  }

 private:
  static constexpr size_t kFlushBytes = 32 << 10;
  Descriptor file_;
  std::string text_;
};

}  // namespace iodyno
