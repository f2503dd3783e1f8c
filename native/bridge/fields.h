#pragma once

#include <algorithm>
#include <initializer_list>
#include <limits>

#include "bridge/value.h"
#include "job/byte_pattern.h"

namespace iodyno {

using Names = std::initializer_list<std::string_view>;

// `names` are in the order of the enum's values.
template <class Enum>
Enum parse_enum(const Value& value, Names names) {
  const auto* found = std::find(names.begin(), names.end(), value.text());
  if (found == names.end()) throw std::invalid_argument("unknown name " + value.text());
  return static_cast<Enum>(found - names.begin());
}

// Copies an object's fields into variables. A field that is absent or null leaves its variable unchanged.
class FieldReader {
 public:
  explicit FieldReader(const Value& object) : object_(object) {}

  [[nodiscard]] const Value& value() const { return object_; }
  explicit operator bool() const { return !object_.is_null(); }

  // A reader of a nested object, which may be absent.
  FieldReader operator[](std::string_view key) const { return FieldReader(object_.maybe(key)); }

  template <class Field>
  const FieldReader& operator()(std::string_view key, Field& field) const {
    if (const Value& value = object_.maybe(key); !value.is_null()) assign(value, field);
    return *this;
  }

  template <class Enum>
  const FieldReader& operator()(std::string_view key, Enum& field, Names names) const {
    if (const Value& value = object_.maybe(key); !value.is_null()) field = parse_enum<Enum>(value, names);
    return *this;
  }

 private:
  static void assign(const Value& value, bool& field) { field = value.flag(); }
  static void assign(const Value& value, std::string& field) { field = value.text(); }
  static void assign(const Value& value, BytePattern& field) {
    FieldReader{value}("bytes", field.bytes)("offsetSlots", field.offset_slots);
  }

  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  static void assign(const Value& value, Number& field) {
    constexpr Number kMax = std::numeric_limits<Number>::max();
    field = value.number() >= static_cast<double>(kMax) ? kMax : static_cast<Number>(value.number());
  }

  template <class Inner>
  static void assign(const Value& value, std::optional<Inner>& field) {
    assign(value, field.emplace());
  }

  template <class Item>
  static void assign(const Value& value, std::vector<Item>& field) {
    for (const Value& item : value.list()) assign(item, field.emplace_back());
  }

  const Value& object_;
};

}  // namespace iodyno
