#pragma once

#include <array>
#include <charconv>
#include <string>
#include <string_view>

#include "os/linux/descriptor.h"

namespace iodyno {

// A text file that grows a buffer at a time. Only whole lines are appended, so jobs can share one.
class LineFile {
 public:
  explicit LineFile(const std::string& path)
      : file_(Descriptor::try_open(AT_FDCWD, path, O_WRONLY | O_APPEND | O_CREAT, 0644).or_throw("log")) {
    text_.reserve(2 * kFull);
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
    if (text_.size() >= kFull) flush();
  }

  void flush() {
    ssize_t moved = 0;
    for (size_t done = 0; done < text_.size() && moved >= 0; done += static_cast<size_t>(moved)) {
      moved = retry_on_eintr([&] { return write(file_.get(), &text_[done], text_.size() - done); });
    }
    text_.clear();
    checked(moved, "log");
  }

 private:
  static constexpr size_t kFull = 32 << 10;
  Descriptor file_;
  std::string text_;
};

}  // namespace iodyno
