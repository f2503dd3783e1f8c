#include "engines/table.h"

#include <stdexcept>

#include "engines/calls.h"
#include "engines/io_uring.h"
#include "engines/io_uring_cmd.h"
#include "engines/libaio.h"
#include "engines/null.h"
#include "engines/posix_aio.h"
#include "engines/sync.h"
#include "engines/vectored.h"
#include "job/worker.h"

namespace iodyno {
namespace {

template <Engine E, Engine AtDepthOne = E>
void run_on(Worker& worker) {
  if (worker.spec().depth == 1) return worker.run<AtDepthOne>();
  worker.run<E>();
}

constexpr auto kEngines = std::to_array<EngineType>({
    {.name = "io_uring", .run = run_on<UringEngine>, .probe = UringEngine::probe, .has_helper_threads = true},
    {.name = "io_uring_cmd",
     .run = run_on<UringCommandEngine>,
     .probe = UringCommandEngine::probe,
     .trims = true,
     .is_passthrough = true,
     .has_helper_threads = true},
    {.name = "libaio", .run = run_on<AioEngine>, .probe = AioEngine::probe},
    {.name = "sync", .run = run_on<SyncEngine>, .trims = true},
    {.name = "posixaio", .run = run_on<PosixAioEngine>},
    {.name = "null", .run = run_on<QueuedNullEngine, NullEngine>, .trims = true},
    {.name = "vectored", .run = run_on<VectoredEngine>},
    {.name = "calls", .run = run_on<CallEngine>, .trims = true},
});

}  // namespace

std::span<const EngineType> engine_types() { return kEngines; }

const EngineType& find_engine(std::string_view name) {
  const auto* found = std::ranges::find(kEngines, name, &EngineType::name);
  if (found == kEngines.end()) throw std::invalid_argument("unknown engine " + std::string(name));
  return *found;
}

}  // namespace iodyno
