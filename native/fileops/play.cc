#include "fileops/play.h"

#include <stdexcept>

#include "fileops/calls.h"
#include "os/linux/thread.h"

namespace iodyno::files {
namespace {

// No step makes a link, so a relative path with no ".." stays inside the folder.
void require_inside(const std::string& paths, uint64_t at) {
  if (at >= paths.size() || paths.back() != '\0') throw std::invalid_argument("a step has no path");
  const std::string_view path(paths.data() + at);
  if (path.empty() || path.starts_with('/') || path == ".." || path.starts_with("../") || path.ends_with("/..") ||
      path.find("/../") != std::string_view::npos) {
    throw std::invalid_argument("a path leaves the folder");
  }
}

void require_sound(const Script& script) {
  if (script.first_timed >= script.steps.size()) throw std::invalid_argument("the loop is empty");
  for (const Step& step : script.steps) {
    const Kind kind = step.kind;
    if (kind >= kKinds) throw std::invalid_argument("unknown step");
    if ((step.flags & kAppend) != 0 && (kind != kWrite || step.subject == 0)) throw std::invalid_argument("bad append");
    if (kind == kOpen || kind == kStat || (kind >= kList && kind <= kRemoveTree)) {
      require_inside(script.paths, step.subject);
    }
    if (kind == kRename) require_inside(script.paths, step.extent);
  }
}

// A player's way through the script. One clock reading ends a step and begins the next.
class Performance {
 public:
  Performance(Player& player, Stage& stage)
      : player_(player), stage_(stage), calls_(stage.script, stage.folder->descriptor(), player.number) {}

  // False if it was stopped.
  bool set_up() {
    calls_.begin_loop(stage_.script.first_loop);
    last_ns_ = stage_.clock.now_ns();
    return take_steps(0, stage_.script.first_timed);
  }

  void perform() {
    const Script& script = stage_.script;
    player_.operations = 0;
    player_.bytes = 0;
    player_.busy_since_ns = last_ns_ = stage_.clock.now_ns();
    boundary_ns_ = stage_.start_ns + script.warmup_ns;
    if (script.warmup_ns == 0) begin_counting();

    for (uint64_t loop = 0; loop < script.loops && take_steps(script.first_timed, script.steps.size());) {
      calls_.begin_loop(script.first_loop + ++loop);
    }
    if (counting_) player_.cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_at_start_ns_;
    calls_.close_all();
  }

 private:
  bool take_steps(size_t from, size_t to) {
    for (size_t index = from; index < to; ++index) {
      if (out_of_time_ || stage_.stop.happened()) return false;
      player_.step = index;
      if (!take(stage_.script.steps[index])) return false;
    }
    return true;
  }

  bool take(const Step& step) {
    if ((step.flags & kAppend) != 0) {
      for (uint64_t left = step.extent; left > 0;) {
        if (out_of_time_ || stage_.stop.happened()) return false;
        const uint64_t size = std::min<uint64_t>(left, step.subject);
        record(kWrite, calls_.append(step, size));
        left -= size;
      }
    } else if (step.kind == kRemoveTree) {
      calls_.empty_tree(step, [this] {
        player_.busy_since_ns = stage_.clock.now_ns();
        return !stage_.stop.happened();
      });
      if (stage_.stop.happened()) return false;
      record(kRemoveTree, 0);
    } else {
      record(step.kind, calls_.perform(step));
    }
    return true;
  }

  void record(Kind kind, uint64_t bytes) {
    const uint64_t now_ns = std::max(stage_.clock.now_ns(), last_ns_);
    if (now_ns >= boundary_ns_) [[unlikely]] {
      if (!counting_) begin_counting();
      out_of_time_ = now_ns >= boundary_ns_;
    }
    if (counting_) {
      player_.latency[kind]->record(now_ns - last_ns_, bytes);
      player_.end_ns = now_ns;
    }
    player_.operations += 1;
    player_.bytes += bytes;
    player_.busy_since_ns = last_ns_ = now_ns;
  }

  // From the start of the step that outlasts the warm-up, so that the counted time holds whole steps.
  void begin_counting() {
    counting_ = true;
    cpu_at_start_ns_ = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    player_.end_ns = last_ns_;
    player_.start_ns = last_ns_;
    const uint64_t duration_ns = stage_.script.duration_ns;
    boundary_ns_ = duration_ns == kNever ? kNever : boundary_ns_ + duration_ns;
  }

  Player& player_;
  Stage& stage_;
  Calls calls_;
  uint64_t last_ns_ = 0;
  uint64_t boundary_ns_ = kNever;  // the end of the warm-up, then of the play
  bool counting_ = false;
  bool out_of_time_ = false;
  uint64_t cpu_at_start_ns_ = 0;
};

}  // namespace

void Player::work(Stage& stage) {
  try {
    busy_since_ns = stage.clock.now_ns();
    for (size_t index = stage.script.first_timed; index < stage.script.steps.size(); ++index) {
      std::unique_ptr<Histogram>& histogram = latency[stage.script.steps[index].kind];
      if (!histogram) histogram = std::make_unique<Histogram>();
    }
    Performance performance(*this, stage);
    const bool set_up = performance.set_up();
    busy_since_ns = 0;
    ready.signal();
    stage.changed.signal();
    stage.go.await();
    if (set_up) performance.perform();
  } catch (const Failure& caught) {
    failure = caught;
  } catch (const std::bad_alloc&) {
    failure = Failure("malloc", ENOMEM);
  }
  busy_since_ns = 0;
  if (failure) stage.stop.signal();
  ready.signal();
  finished.signal();
  stage.changed.signal();
}

Play::Play(Script script, std::shared_ptr<File> folder) {
  require_sound(script);
  for (unsigned number = 0; number < script.players; ++number) {
    players_.push_back(std::make_shared<Player>());
    players_.back()->number = number;
  }
  stage_->script = std::move(script);
  stage_->folder = std::move(folder);
}

std::optional<Play::Fault> Play::perform() {
  stage_->clock = Clock::calibrated();
  std::vector<std::thread> threads;
  threads.reserve(players_.size());
  try {
    for (const std::shared_ptr<Player>& player : players_) {
      threads.push_back(start_thread("iodyno-player", [player, stage = stage_] { player->work(*stage); }));
    }
  } catch (const Failure& failure) {
    fault_ = Fault{failure, 0};
    stop();
    for (size_t unstarted = threads.size(); unstarted < players_.size(); ++unstarted) {
      players_[unstarted]->ready.signal();
      players_[unstarted]->finished.signal();
    }
  }

  await_all(&Player::ready);
  stage_->start_ns = stage_->clock.now_ns();
  stage_->go.signal();
  await_all(&Player::finished);

  for (size_t index = 0; index < threads.size(); ++index) {
    const Player& player = *players_[index];
    if (!player.finished.happened()) {
      threads[index].detach();
      continue;
    }
    threads[index].join();
    if (player.failure && !fault_) fault_ = Fault{*player.failure, player.step};
  }
  return fault_;
}

void Play::await_all(Event Player::*event) {
  constexpr uint64_t kWatchEveryNs = 50 * kMillisecond;
  for (auto waiting = players_.begin();;) {
    const uint32_t seen = stage_->changed.count();
    waiting = std::find_if(waiting, players_.end(), [event](const auto& one) { return !(*one.*event).happened(); });
    if (waiting == players_.end()) return;
    enforce_timeout();
    const uint64_t now_ns = monotonic_ns();
    if (stage_->stop.happened()) give_up_at_ns_ = std::min(give_up_at_ns_, now_ns + kGraceNs);
    if (now_ns >= give_up_at_ns_) return;
    const uint64_t nap_ns = stage_->script.call_timeout_ns == kNever ? kSecond : kWatchEveryNs;
    stage_->changed.await_change(seen, std::min(nap_ns, give_up_at_ns_ - now_ns));
  }
}

void Play::enforce_timeout() {
  if (stage_->stop.happened()) return;
  for (const std::shared_ptr<Player>& player : players_) {
    if (waited_ns(*player) < stage_->script.call_timeout_ns) continue;
    const uint64_t step = player->step;
    fault_ = Fault{Failure(kKindNames[stage_->script.steps[step].kind], ETIME), step};
    stop();
    return;
  }
}

uint64_t Play::waited_ns(const Player& player) const {
  const uint64_t since_ns = player.busy_since_ns;
  if (since_ns == 0) return 0;
  return std::max(stage_->clock.now_ns(), since_ns) - since_ns;
}

}  // namespace iodyno::files
