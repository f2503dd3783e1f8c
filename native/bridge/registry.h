#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace iodyno {

// Objects that JavaScript refers to by id, and releases explicitly: the garbage collector must not decide when a
// device is released, or close a file on Node's thread.
template <class T>
class Registry {
 public:
  using Entries = std::map<uint64_t, std::shared_ptr<T>>;

  uint64_t add(std::shared_ptr<T> object) {
    const std::lock_guard lock(mutex_);
    entries_[++last_id_] = std::move(object);
    return last_id_;
  }

  std::shared_ptr<T> get(uint64_t id) const {
    const std::lock_guard lock(mutex_);
    return entries_.at(id);
  }

  // The caller destroys the object, outside the lock.
  typename Entries::node_type take(uint64_t id) {
    const std::lock_guard lock(mutex_);
    return entries_.extract(id);
  }

  Entries take_all() {
    const std::lock_guard lock(mutex_);
    return std::exchange(entries_, {});
  }

 private:
  mutable std::mutex mutex_;
  Entries entries_;
  uint64_t last_id_ = 0;
};

}  // namespace iodyno
