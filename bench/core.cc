// The core without Node, linked from the addon's own objects.
// Usage: core kernels              prints the throughput of data generation and of CRC32C
//        core LOOP DEPTH IOS       makes that many null reads on the plain, full or general source, for callgrind to
//        count
#include <cstdio>
#include <string_view>

#include "job/buffers.h"
#include "job/run.h"
#include "verify/crc32c.h"

namespace iodyno {
namespace {

// The best of many short rounds, since other load can only slow a round down.
template <class Work>
void print_speed(const char* name, size_t block, Work work) {
  const size_t times = (size_t{64} << 20U) / block;
  uint64_t best_ns = kNever;
  for (int round = 0; round < 40; ++round) {
    const uint64_t since_ns = monotonic_ns();
    for (size_t i = 0; i < times; ++i) work();
    best_ns = std::min(best_ns, monotonic_ns() - since_ns);
  }
  std::printf("%s\t%zu\t%f\n", name, block, static_cast<double>(times * block) / static_cast<double>(best_ns));
}

void time_kernels() {
  for (const uint32_t block : {4096, 2 << 20}) {
    std::vector<Io> slots(1);
    const Buffers buffers(slots, block);
    uint8_t* bytes = slots[0].buffer;
    Random seeds(1);
    RandomBytes data(seeds);
    std::vector<uint32_t> sums(block / 512);
    print_speed("incompressible data", block, [&] { data.fill(bytes, block); });
    print_speed("CRC32C of each sector", block, [&] { crc32c_of_pieces(bytes, 512, 504, sums); });
    print_speed("CRC32C of the block", block, [&] { sums[0] = uninverted_crc32c({bytes, block}); });
  }
}

void run_loop(std::string_view loop, unsigned depth, uint64_t ios) {
  constexpr uint32_t kBlock = 4096;
  JobSpec spec;
  spec.regions.push_back({nullptr, 0, uint64_t{1} << 30U});
  spec.directions[kRead] = {.weight = 1, .block_sizes = {{kBlock, 1}}, .random_share = 1};
  spec.order.without_replacement = true;
  spec.depth = depth;
  spec.limits.ios = ios;
  spec.detailed = loop == "detailed" || loop == "general";
  if (loop == "full") spec.limits.bytes = ios * kBlock;
  if (loop == "general") spec.limits.passes = {.count = 1, .wrap = true};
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
