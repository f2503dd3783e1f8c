#pragma once

#include <cstdlib>
#include <memory>

#include "job/run.h"

namespace iodyno {

inline constexpr uint32_t kBlock = 4096;

inline JobSpec job_of(Op op, uint64_t blocks, std::shared_ptr<File> file = nullptr) {
  JobSpec spec;
  spec.regions.push_back({std::move(file), 0, blocks * kBlock});
  spec.directions[op] = {.weight = 1, .block_sizes = {{kBlock, 1}}};
  spec.ios = blocks;
  return spec;
}

inline const char* test_folder() {
  const char* folder = std::getenv("IODYNO_TEST_DIR");
  return folder != nullptr ? folder : "/var/tmp";
}

inline std::shared_ptr<File> scratch_file(uint64_t blocks) {
  std::shared_ptr<File> file = File::locate(test_folder())->create("");
  file->write(0, std::vector<uint8_t>(blocks * kBlock, 0x55));
  return file;
}

inline std::unique_ptr<Run> run_to_end(const std::vector<JobSpec>& specs, RunOptions options = {}) {
  auto run = std::make_unique<Run>(options);
  for (const JobSpec& spec : specs) run->add(spec);
  run->prepare();
  run->go();
  return run;
}

}  // namespace iodyno
