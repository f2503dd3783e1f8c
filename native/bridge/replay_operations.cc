// src/backend/replay-operations.ts declares these.
#include <array>

#include "bridge/bridge.h"
#include "sources/replay_queue.h"

namespace iodyno {
namespace {

Value feed_job(Resources& resources, const Value& argument) {
  const std::shared_ptr<Job> job = resources.runs.get(argument["run"].uint64())->jobs().at(argument["index"].uint64());
  if (job->finished.happened()) return "ended";
  return job->spec.replay_queue->push(argument["records"].bytes(), argument["isLast"].flag()) ? "taken" : "full";
}

constexpr auto kOperations = std::to_array<Operation>({{"feedJob", feed_job}});

}  // namespace

std::span<const Operation> replay_operations() { return kOperations; }

}  // namespace iodyno
