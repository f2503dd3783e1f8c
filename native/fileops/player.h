#pragma once

#include <memory>
#include <optional>

#include "fileops/script.h"
#include "os/linux/file.h"
#include "stats/clock.h"
#include "stats/histogram.h"

namespace iodyno::files {

// What the players of a play share. They keep it alive, since one that hangs outlives the play.
struct Stage {
  Script script;
  std::shared_ptr<File> folder;
  Clock clock;
  uint64_t start_ns = 0;  // set before `go`
  Event go;
  Event stop;
  Event changed;

  void stop_all() {
    stop.signal();
    changed.signal();
  }
};

// One thread's part. Any thread may read the relaxed values at any time.
struct Player {
  unsigned number = 0;
  std::array<std::unique_ptr<Histogram>, kKinds> latency;  // only for the kinds that the loop has

  Relaxed<uint64_t> operations;  // these two include the warm-up
  Relaxed<uint64_t> bytes;
  Relaxed<uint64_t> step;
  Relaxed<uint64_t> busy_since_ns;  // 0 while it is in no call
  Relaxed<uint64_t> start_ns;       // of what was counted; 0 until then
  Relaxed<uint64_t> end_ns;

  Event ready;
  Event finished;
  // To be read once it has finished.
  std::optional<Failure> failure;
  uint64_t cpu_ns = 0;

  // The thread's whole life.
  void work(Stage& stage);
};

}  // namespace iodyno::files
