#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "job/spec.h"
#include "os/linux/mapping.h"
#include "stats/histogram.h"
#include "stats/trace.h"

namespace iodyno {

// A job's files: when each is opened and closed, and what happens then. What fails throws, with the file's index.
class FileSet {
 public:
  FileSet(const JobSpec& spec, const Clock& clock);

  // By index. Those of closed files are invalid.
  [[nodiscard]] std::span<const Descriptor> descriptors() const { return descriptors_; }
  [[nodiscard]] std::span<const Mapping> mappings() const { return mappings_; }
  [[nodiscard]] bool is_open(uint32_t file) const { return states_[file].is_open; }
  [[nodiscard]] unsigned closing() const { return closing_; }
  [[nodiscard]] Trace* trace() { return trace_ ? &*trace_ : nullptr; }

  // Where the time of each opening goes, for the engines whose I/O is the opening itself.
  void time_openings(Histogram* sink) { opening_sink_ = sink; }

  void open(uint32_t file) {
    if (!states_[file].is_open || states_[file].is_retired) [[unlikely]] {
      really_open(file);
    }
  }

  // Closes it, once nothing is in flight on it.
  void retire(uint32_t file);
  void close_all();
  void end_pass();

  void began(Io& io) {
    State& state = states_[io.file];
    io.opening = state.openings;
    ++state.in_flight;
    state.last_offset = io.offset;
    if (io.op != kWrite) return;
    state.dirty_from = std::min<uint64_t>(state.dirty_from, io.offset);
    state.dirty_to = std::max(state.dirty_to, io.offset + io.length);
    state.is_dirty = true;
  }
  void ended(const Io& io) {
    State& state = states_[io.file];
    if (state.lock) unlock(state);
    if (--state.in_flight == 0 && state.is_retired) close(io.file);
  }

  // False if another job has the file.
  bool try_lock(uint32_t file, Op op);

  // A second lap must not be served from what the first left in the page cache.
  void drop_cache_for_a_new_lap(uint32_t file);

  void sync(uint32_t file, bool data_only);
  void sync_range(uint32_t file, unsigned flags);
  void sync_all(bool data_only);

 private:
  struct State {
    bool is_open = false;
    bool is_retired = false;
    bool is_dirty = false;
    uint32_t openings = 0;
    uint32_t in_flight = 0;
    uint64_t last_offset = 0;
    uint64_t dirty_from = kNever;
    uint64_t dirty_to = 0;
    std::shared_ptr<std::atomic<int>> lock;  // readers, or -1 for a writer
  };

  void really_open(uint32_t file);
  void open_descriptor(uint32_t file);
  void act_on_name(uint32_t file);
  void close(uint32_t file);
  void drop_cache(uint32_t file);
  static void unlock(State& state);

  const JobSpec& spec_;
  const FileRules& rules_;
  const Clock& clock_;
  std::vector<Descriptor> descriptors_;
  std::vector<Mapping> mappings_;
  std::vector<State> states_;
  std::optional<Trace> trace_;
  Histogram* opening_sink_ = nullptr;
  unsigned closing_ = 0;
};

}  // namespace iodyno
