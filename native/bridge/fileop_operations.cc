#include <array>
#include <cstring>

#include "bridge/bridge.h"

namespace iodyno {
namespace {

using Fields = Value::Fields;
using fileops::FileOpRun;
using fileops::FileOpThread;

std::shared_ptr<FileOpRun> find_run(Resources& resources, const Value& argument) {
  return resources.file_op_runs.get(argument["fileOps"].uint64());
}

Value create_run(Resources& resources, const Value& argument) {
  const Value::Bytes& steps = argument["steps"].bytes();
  const Value::Bytes& paths = argument["paths"].bytes();
  fileops::Script script{.steps = std::vector<fileops::Step>(steps.size() / sizeof(fileops::Step)),
                         .paths = {paths.begin(), paths.end()},
                         .first_timed = argument["firstTimed"].uint64(),
                         .fill_byte = static_cast<uint8_t>(argument["fillByte"].uint32()),
                         .threads = argument["threads"].uint32(),
                         .first_loop = argument["firstLoop"].uint64(),
                         .loops = argument["loops"].uint64_or(kNever),
                         .warmup_ns = argument["warmupNs"].uint64(),
                         .duration_ns = argument["durationNs"].uint64_or(kNever),
                         .call_timeout_ns = argument["callTimeoutNs"].uint64_or(kNever)};
  if (!script.steps.empty())
    std::memcpy(script.steps.data(), steps.data(), script.steps.size() * sizeof(fileops::Step));
  return resources.file_op_runs.add(
      std::make_shared<FileOpRun>(std::move(script), resources.files.get(argument["directory"].uint64())));
}

Value encode_thread(const FileOpThread& thread) {
  const bool exited = thread.exited.happened();
  const uint64_t start_ns = thread.start_ns;
  uint64_t bytes = 0;
  if (thread.set_up.happened()) {
    for (const auto& histogram : thread.latency) bytes += histogram ? histogram->bytes() : 0;
  }
  return Fields{{"hung", !exited},
                {"bytes", bytes},
                {"measuredNs", start_ns == 0 ? 0 : std::max<uint64_t>(thread.end_ns, start_ns) - start_ns},
                {"cpuNs", exited ? thread.cpu_ns : 0}};
}

Value execute_run(Resources& resources, const Value& argument) {
  const std::shared_ptr<FileOpRun> run = find_run(resources, argument);
  const std::optional<FileOpRun::StepFailure> failed = run->execute();

  Value::List threads;
  for (const auto& thread : run->threads()) threads.push_back(encode_thread(*thread));
  Fields latency;
  for (unsigned kind = 0; kind < fileops::kKinds; ++kind) {
    LatencySummary all;
    for (const auto& thread : run->threads()) {
      if (thread->set_up.happened() && thread->latency[kind]) all.add(thread->latency[kind]->summary());
    }
    if (all.count > 0) latency.emplace_back(fileops::kKindNames[kind], encode_summary(all));
  }
  Value encoded_failure;
  if (failed) encoded_failure = Fields{{"failure", encode_failure(failed->failure)}, {"step", failed->step}};
  return Fields{
      {"failedStep", std::move(encoded_failure)}, {"threads", std::move(threads)}, {"latency", std::move(latency)}};
}

Value poll_run(Resources& resources, const Value& argument) {
  const std::shared_ptr<FileOpRun> run = find_run(resources, argument);
  if (!run->has_started()) return {};
  uint64_t operations = 0;
  uint64_t bytes = 0;
  for (const auto& thread : run->threads()) {
    operations += thread->operations;
    bytes += thread->bytes;
  }
  return Fields{{"elapsedNs", run->elapsed_ns()}, {"operations", operations}, {"bytes", bytes}};
}

Value stop_run(Resources& resources, const Value& argument) {
  find_run(resources, argument)->stop();
  return {};
}

Value drop_run(Resources& resources, const Value& argument) {
  resources.file_op_runs.take(argument["fileOps"].uint64());
  return {};
}

constexpr auto kOperations = std::to_array<Operation>({
    {"createFileOps", create_run},
    {"runFileOps", execute_run},
    {"pollFileOps", poll_run},
    {"stopFileOps", stop_run},
    {"dropFileOps", drop_run},
});

}  // namespace

std::span<const Operation> fileop_operations() { return kOperations; }

}  // namespace iodyno
