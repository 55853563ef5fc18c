// Windows against the slow path, on random loops of scalar accesses, most of which are faulty somewhere.
#include "support/device.h"
#include "support/raw.h"

namespace belay::test {
namespace {

using namespace AscendC;

constexpr int64_t kLength = 256;

struct Memories {
  std::array<LocalTensor<int32_t>, 2> local;
  std::array<GlobalTensor<int32_t>, 3> global;  // an input, then two outputs
};

// One line of a loop.
struct Line {
  uint32_t memory;
  bool stores;
  bool is_raw;
  int64_t first;
  int64_t stride;
  bool scatters;

  // Each `kPlace` is another place in the code.
  template <int kPlace>
  void run(const Memories& memories, const std::array<int32_t*, 2>& pointers, int64_t step, int32_t& sum) const {
    const int64_t index = (first + (scatters ? step * step : step) * stride + 1000 * kLength) % (kLength + 1);
    const SourceLocation where{"loop", static_cast<int>(10 * kPlace + memory + 1)};
    const auto use = [&](const auto& tensor, int32_t* pointer) {
      if (is_raw && stores) RAW_STORE(pointer + index, sum % 1000);
      if (is_raw && !stores) sum = sum / 2 + RAW_LOAD(pointer + index) % 1000;
      if (!is_raw && stores) tensor.SetValue(index, sum % 1000, where);
      if (!is_raw && !stores) sum = sum / 2 + tensor.GetValue(index, where) % 1000;
    };
    if (memory < 2) return use(memories.local[memory], pointers[memory]);
    const GlobalTensor<int32_t> share = memories.global[memory - 2][GetBlockIdx() * (kLength - 8)];
    use(share, share.GetPhyAddr(0));
  }
};

void random_kernel(unsigned seed, Memories memories) {
  std::mt19937 random(seed);
  Ub ub;
  std::array<int32_t*, 2> pointers{};
  for (size_t i = 0; i < pointers.size(); ++i) {
    memories.local[i] = ub.fresh<int32_t>(kLength);
    pointers[i] = reinterpret_cast<int32_t*>(
        kernel::local_pointer(kernel::place_of(memories.local[i].view()), isa::Space::kUnified, true));
  }
  const auto random_line = [&] {
    const auto memory = static_cast<uint32_t>(random() % 5);
    const bool stores = memory != 2 && random() % 2 == 0;
    return Line{memory,
                stores,
                random() % 3 == 0,
                std::array{0L, 0L, 1L, 100L}[random() % 4],
                std::array{1L, 1L, 1L, 2L, -1L, 0L, 16L}[random() % 7],
                random() % 8 == 0};
  };
  int32_t sum = static_cast<int32_t>(GetBlockIdx());
  for (int round = 0; round < 12; ++round) {
    const LocalTensor<int32_t>& local = memories.local[random() % 2];
    const GlobalTensor<int32_t> share = memories.global[1 + random() % 2][GetBlockIdx() * (kLength - 8)];
    switch (random() % 10) {
      case 0: DataCopy(local, memories.global[0], kLength); break;
      case 1: DataCopy(share, local, 64); break;
      case 2: Duplicate(local, 3, static_cast<int32_t>(random() % kLength + 1)); break;
      case 3: PipeBarrier<PIPE_ALL>(); break;
      case 4: DataCacheCleanAndInvalid<int32_t, CacheLine::ENTIRE_DATA_CACHE>(share); [[fallthrough]];
      case 5: SyncAll(); break;
      default:
        const std::array lines{random_line(), random_line(), random_line()};
        for (int64_t step = 0, steps = std::array{3, 40, 120, 300}[random() % 4]; step < steps; ++step) {
          lines[0].run<0>(memories, pointers, step, sum);
          lines[1].run<1>(memories, pointers, step, sum);
          if (step % 2 == 0) lines[2].run<2>(memories, pointers, step / 2, sum);
        }
    }
  }
  printf("%d %d\n", sum, static_cast<int>(AscendC::GetSystemCycle()));
}

TEST(ScalarWindows, ChangeNoFindingAndNoBit) {
  size_t finding_count = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const auto outcome = [&](bool fast_path, unsigned jobs) {
      Device device;
      device.launch.block_dim = 2;
      device.launch.auto_sync = seed % 2 == 0;
      device.launch.fast_path = fast_path;
      device.launch.jobs = jobs;
      const Memories memories{{},
                              {device.global(counting<int32_t>(2 * kLength)), device.output<int32_t>(2 * kLength),
                               device.fresh<int32_t>(2 * kLength)}};
      device.run([&] { random_kernel(seed, memories); });
      std::string text = device.printed;
      for (const Finding& finding : device.findings) {
        text += to_string(finding) + "\n";
        for (const Note& note : finding.notes) text += fmt::format("  {}: {}\n", note.line, note.message);
      }
      finding_count += device.findings.size();
      return std::tuple(text, values_of(memories.global[1]), values_of(memories.global[2]));
    };
    const auto slow = outcome(false, 1);
    const auto fast = outcome(true, 1 + seed % 3);
    ASSERT_EQ(std::get<0>(fast), std::get<0>(slow)) << "seed " << seed;
    ASSERT_TRUE(fast == slow) << "seed " << seed;
  }
  EXPECT_GT(finding_count, 1000U);
}

}  // namespace
}  // namespace belay::test
