// The core without Node, linked from the addon's own objects.
// Usage: core kernels              prints the bytes a second of making data and of CRC32C
//        core LOOP DEPTH IOS       makes that many null reads on the plain, full or script loop, for callgrind to count
#include <cstdio>
#include <string_view>

#include "job/buffers.h"
#include "job/run.h"
#include "verify/crc32c.h"

namespace iodyno {
namespace {

// The best of many short turns, since a neighbour can only slow one down.
template <class Work>
void print_speed(const char* name, size_t block, Work work) {
  const size_t times = (size_t{64} << 20U) / block;
  uint64_t best_ns = kNever;
  for (int turn = 0; turn < 40; ++turn) {
    const uint64_t since_ns = monotonic_ns();
    for (size_t i = 0; i < times; ++i) work();
    best_ns = std::min(best_ns, monotonic_ns() - since_ns);
  }
  std::printf("%s\t%zu\t%f\n", name, block, static_cast<double>(times * block) / static_cast<double>(best_ns));
}

void time_kernels() {
  for (const uint32_t block : {4096, 2 << 20}) {
    std::vector<Io> places(1);
    const Buffers buffers(places, block);
    uint8_t* bytes = places[0].buffer;
    Random seeds(1);
    Noise noise(seeds);
    std::vector<uint32_t> sums(block / 512);
    print_speed("incompressible data", block, [&] { noise.fill(bytes, block); });
    print_speed("CRC32C of each sector", block, [&] { crc32c_of_pieces(bytes, 512, 504, sums); });
    print_speed("CRC32C of the whole", block, [&] { sums[0] = uninverted_crc32c({bytes, block}); });
  }
}

void run_loop(std::string_view loop, unsigned depth, uint64_t ios) {
  constexpr uint32_t kBlock = 4096;
  JobSpec spec;
  spec.regions.push_back({nullptr, 0, uint64_t{1} << 30U});
  spec.directions[kRead] = {.weight = 1, .block_sizes = {{kBlock, 1}}};
  spec.distribution = Distribution::kPermutation;
  spec.depth = depth;
  spec.ios = ios;
  spec.in_detail = loop == "detailed" || loop == "script";
  if (loop == "full") spec.bytes = ios * kBlock;
  if (loop == "script") {
    PassesSpec& passes = spec.script.emplace().passes.emplace();
    passes.lanes[kRead].random_share = 1;
    passes.wraps = true;
  }
  if (spec.script) spec.script->passes->ios = std::exchange(spec.ios, kNever);
  Run run({.interval_ns = 1000 * kSecond});
  run.add(spec);
  run.prepare();
  run.execute();
  std::printf("%lu\n", run.jobs()[0]->recorder.total(kRead).count);
}

}  // namespace
}  // namespace iodyno

int main(int count, char** arguments) {
  if (count == 4) {
    iodyno::run_loop(arguments[1], std::stoul(arguments[2]), std::stoul(arguments[3]));
  } else {
    iodyno::time_kernels();
  }
}
