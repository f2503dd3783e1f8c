#pragma once

#include "fileops/player.h"

namespace iodyno::files {

// Players that start together in one folder. perform() blocks; the rest may be called from any thread meanwhile.
class Play {
 public:
  // How long a stopped player is waited for, before it is taken to hang and left behind.
  static constexpr uint64_t kGraceNs = 800 * kMillisecond;

  struct Fault {
    Failure failure;
    uint64_t step;
  };

  // Throws if a step could reach outside the folder or the script.
  Play(Script script, std::shared_ptr<File> folder);

  // Returns once every player has ended or been left behind, with the failure that ended them, if one did.
  std::optional<Fault> perform();

  void stop() { stage_->stop_all(); }

  [[nodiscard]] const std::vector<std::shared_ptr<Player>>& players() const { return players_; }
  [[nodiscard]] bool has_started() const { return stage_->go.happened(); }

  // Once it has started.
  [[nodiscard]] uint64_t elapsed_ns() const { return stage_->clock.now_ns() - stage_->start_ns; }

 private:
  // How long the player's present call has taken.
  [[nodiscard]] uint64_t waited_ns(const Player& player) const;
  void await_all(Event Player::*event);
  void enforce_timeout();

  std::shared_ptr<Stage> stage_ = std::make_shared<Stage>();
  std::vector<std::shared_ptr<Player>> players_;
  std::optional<Fault> fault_;
  uint64_t give_up_at_ns_ = kNever;
};

}  // namespace iodyno::files
