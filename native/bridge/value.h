#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace iodyno {

// Plain data on its way to or from JavaScript, so that only addon.cc has to use N-API.
class Value {
 public:
  using List = std::vector<Value>;
  using Fields = std::vector<std::pair<std::string, Value>>;
  using Numbers = std::vector<double>;  // a Float64Array
  using Bytes = std::vector<uint8_t>;   // a Uint8Array
  using Variant = std::variant<std::monostate, bool, double, std::string, Numbers, Bytes, List, Fields>;

  Value() = default;
  Value(bool flag) : variant_(flag) {}
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  Value(Number number) : variant_(static_cast<double>(number)) {}
  Value(const char* text) : variant_(std::string(text)) {}
  Value(std::string text) : variant_(std::move(text)) {}
  Value(Numbers numbers) : variant_(std::move(numbers)) {}
  Value(Bytes bytes) : variant_(std::move(bytes)) {}
  Value(List list) : variant_(std::move(list)) {}
  Value(Fields fields) : variant_(std::move(fields)) {}
  template <class Inner>
  Value(const std::optional<Inner>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

  [[nodiscard]] const Variant& variant() const { return variant_; }
  [[nodiscard]] bool is_null() const { return variant_.index() == 0; }

  // These throw on a value of another type.
  [[nodiscard]] bool flag() const { return std::get<bool>(variant_); }
  [[nodiscard]] double number() const { return std::get<double>(variant_); }
  [[nodiscard]] uint64_t uint64() const { return static_cast<uint64_t>(number()); }
  [[nodiscard]] uint32_t uint32() const { return static_cast<uint32_t>(number()); }
  [[nodiscard]] uint64_t uint64_or(uint64_t if_null) const { return is_null() ? if_null : uint64(); }
  [[nodiscard]] const std::string& text() const { return std::get<std::string>(variant_); }
  [[nodiscard]] const Bytes& bytes() const { return std::get<Bytes>(variant_); }
  [[nodiscard]] const List& list() const { return std::get<List>(variant_); }

  const Value& operator[](std::string_view key) const {
    for (const auto& [name, value] : std::get<Fields>(variant_)) {
      if (name == key) return value;
    }
    throw std::invalid_argument("missing field " + std::string(key));
  }

  // Null if the field is absent, or this is null.
  [[nodiscard]] const Value& maybe(std::string_view key) const {
    static const Value* const kNull = new Value();  // a thread that was left behind may outlive statics
    if (is_null()) return *this;
    for (const auto& [name, value] : std::get<Fields>(variant_)) {
      if (name == key) return value;
    }
    return *kNull;
  }

 private:
  Variant variant_;
};

}  // namespace iodyno
