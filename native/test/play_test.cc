#include "fileops/play.h"

#include <doctest/doctest.h>

#include <filesystem>
#include <thread>

#include "test/support.h"

namespace iodyno::files {
namespace {

namespace fs = std::filesystem;

struct Scratch {
  std::string path = std::string(test_folder()) + "/iodyno-play-XXXXXX";

  Scratch() { REQUIRE(mkdtemp(path.data()) != nullptr); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
};

uint32_t place(Script& script, const std::string& path) {
  const auto at = static_cast<uint32_t>(script.paths.size());
  script.paths.append(path).push_back('\0');
  return at;
}

// Each loop leaves a file of 10,000 bytes, named after its player and loop.
Script busy_script(unsigned players, uint64_t loops) {
  Script script;
  const std::string home{'p', kPlayerDigit, kPlayerDigit};
  const uint32_t draft = place(script, home + "/draft");
  const uint32_t kept = place(script, home + '/' + kLoopDigit + kLoopDigit);
  const uint32_t absent = place(script, home + "/absent");
  script.steps = {
      {kMkdir, 0, 0, place(script, home), 0},
      {kOpen, kCreate | kLookUp, 3, draft, 0},
      {kWrite, kAppend, 3, 4096, 9000},
      {kWrite, 0, 3, 5000, 5000},
      {kRead, 0, 3, 20'000, 0},
      {kLock, 0, 3, 1, 0},
      {kUnlock, 0, 3, 1, 0},
      {kFstat, 0, 3, 0, 0},
      {kTouch, 0, 3, 0, 0},
      {kClose, 0, 3, 0, 0},
      {kRename, kLookUp, 0, draft, kept},
      {kStat, 0, 0, absent, 0},
      {kList, 0, 0, absent, 0},
      {kUnlink, kMayMiss, 0, absent, 0},
      {kStatfs, 0, 0, 0, 0},
  };
  script.first_timed = 1;
  script.players = players;
  script.loops = loops;
  return script;
}

TEST_CASE("players each count their own steps, and share the removal of a tree") {
  const Scratch scratch;
  Play play(busy_script(4, 12), File::locate(scratch.path));
  REQUIRE(!play.perform());
  for (const std::shared_ptr<Player>& player : play.players()) {
    CHECK(uint64_t{player->operations} == 12 * 16);
    CHECK(uint64_t{player->bytes} == 12 * (9000 + 5000 + 10'000));
  }
  CHECK(fs::file_size(scratch.path + "/p03/11") == 10'000);

  Script removal;
  removal.steps = {{kRemoveTree, 0, 0, place(removal, "."), 0}};
  removal.players = 4;
  REQUIRE(!Play(removal, File::locate(scratch.path)).perform());
  CHECK(fs::is_empty(scratch.path));
}

TEST_CASE("an endless play can be watched and stopped from another thread") {
  const Scratch scratch;
  Play play(busy_script(3, kNever), File::locate(scratch.path));
  uint64_t elapsed_ns = 0;
  std::thread watcher([&] {
    while (!play.has_started() || play.players()[2]->operations < 100) usleep(1000);
    elapsed_ns = play.elapsed_ns();
    play.stop();
  });
  CHECK(!play.perform());
  watcher.join();
  CHECK(elapsed_ns > 0);
}

TEST_CASE("a play ends at a step that fails, and names it") {
  const Scratch scratch;
  Script script = busy_script(3, kNever);
  script.steps.push_back({kFsync, 0, 3, 0, 0});
  const Play::Fault none{Failure("none", 0), 0};
  CHECK(Play(script, File::locate(scratch.path)).perform().value_or(none).step == script.steps.size() - 1);
}

TEST_CASE("a script whose path leaves the folder or the script is refused") {
  for (const char* path : {"..", "../a", "a/../../b", "a/..", "/a", ""}) {
    Script script;
    script.steps = {{kStat, 0, 0, place(script, path), 0}};
    CHECK_THROWS_AS(Play(script, nullptr), std::invalid_argument);
  }
  Script script = busy_script(1, 1);
  script.steps.push_back({kRename, 0, 0, 0, script.paths.size()});
  CHECK_THROWS_AS(Play(script, nullptr), std::invalid_argument);
}

}  // namespace
}  // namespace iodyno::files
