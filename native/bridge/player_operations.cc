#include <array>
#include <cstring>

#include "bridge/bridge.h"

namespace iodyno {
namespace {

using Fields = Value::Fields;
using files::Play;
using files::Player;

std::shared_ptr<Play> play_in(Resources& resources, const Value& argument) {
  return resources.plays.get(argument["play"].whole());
}

Value create_play(Resources& resources, const Value& argument) {
  const Value::Bytes& steps = argument["steps"].bytes();
  const Value::Bytes& paths = argument["paths"].bytes();
  files::Script script{.steps = std::vector<files::Step>(steps.size() / sizeof(files::Step)),
                       .paths = {paths.begin(), paths.end()},
                       .first_timed = argument["firstTimed"].whole(),
                       .filler = static_cast<uint8_t>(argument["filler"].small()),
                       .players = argument["players"].small(),
                       .first_loop = argument["firstLoop"].whole(),
                       .loops = argument["loops"].whole_or(kNever),
                       .warmup_ns = argument["warmupNs"].whole(),
                       .duration_ns = argument["durationNs"].whole_or(kNever),
                       .call_timeout_ns = argument["callTimeoutNs"].whole_or(kNever)};
  if (!script.steps.empty()) std::memcpy(script.steps.data(), steps.data(), script.steps.size() * sizeof(files::Step));
  return resources.plays.add(
      std::make_shared<Play>(std::move(script), resources.files.get(argument["folder"].whole())));
}

Value encode_player(const Player& player) {
  const bool finished = player.finished.happened();
  const uint64_t start_ns = player.start_ns;
  uint64_t bytes = 0;
  if (player.ready.happened()) {
    for (const auto& histogram : player.latency) bytes += histogram ? histogram->bytes() : 0;
  }
  return Fields{{"hung", !finished},
                {"bytes", bytes},
                {"countedNs", start_ns == 0 ? 0 : std::max<uint64_t>(player.end_ns, start_ns) - start_ns},
                {"cpuNs", finished ? player.cpu_ns : 0}};
}

Value perform_play(Resources& resources, const Value& argument) {
  const std::shared_ptr<Play> play = play_in(resources, argument);
  const std::optional<Play::Fault> fault = play->perform();

  Value::List players;
  for (const auto& player : play->players()) players.push_back(encode_player(*player));
  Fields latency;
  for (unsigned kind = 0; kind < files::kKinds; ++kind) {
    LatencySummary all;
    for (const auto& player : play->players()) {
      if (player->ready.happened() && player->latency[kind]) all.add(player->latency[kind]->summary());
    }
    if (all.count > 0) latency.emplace_back(files::kKindNames[kind], encode_summary(all));
  }
  Value encoded_fault;
  if (fault) encoded_fault = Fields{{"failure", encode_failure(fault->failure)}, {"step", fault->step}};
  return Fields{{"fault", std::move(encoded_fault)}, {"players", std::move(players)}, {"latency", std::move(latency)}};
}

Value poll_play(Resources& resources, const Value& argument) {
  const std::shared_ptr<Play> play = play_in(resources, argument);
  if (!play->has_started()) return {};
  uint64_t operations = 0;
  uint64_t bytes = 0;
  for (const auto& player : play->players()) {
    operations += player->operations;
    bytes += player->bytes;
  }
  return Fields{{"elapsedNs", play->elapsed_ns()}, {"operations", operations}, {"bytes", bytes}};
}

Value stop_play(Resources& resources, const Value& argument) {
  play_in(resources, argument)->stop();
  return {};
}

Value drop_play(Resources& resources, const Value& argument) {
  resources.plays.take(argument["play"].whole());
  return {};
}

constexpr auto kOperations = std::to_array<Operation>({
    {"createPlay", create_play},
    {"performPlay", perform_play},
    {"pollPlay", poll_play},
    {"stopPlay", stop_play},
    {"dropPlay", drop_play},
});

}  // namespace

std::span<const Operation> player_operations() { return kOperations; }

}  // namespace iodyno
