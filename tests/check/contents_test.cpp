// The record of an allocation's undefined bytes, against one flag for each byte.
#include "check/contents.h"

#include <random>

#include "support/project.h"

namespace belay::check {
namespace {

TEST(Contents, AgreesWithAFlagForEachByte) {
  constexpr uint64_t kBytes = 9000;
  std::mt19937 random(1);
  // Ranges often share their ends, and some reach past the memory.
  const auto any_range = [&] {
    const auto [begin, end] = std::minmax({random() % 11 * 1000, random() % 11 * 1000 + random() % 2});
    return Range{begin, end};
  };
  const std::vector<uint8_t> memory(kBytes);
  for (int trial = 0; trial < 30; ++trial) {
    Contents contents(memory, true);
    std::string expected(kBytes, '?');
    for (int step = 0; step < 20; ++step) {
      const Range written = any_range();
      const bool defines = random() % 3 != 0;
      defines ? contents.define(written) : contents.spoil(written, {});
      for (uint64_t i = written.begin; i < std::min(written.end, kBytes); ++i) expected[i] = defines ? '.' : '?';

      const Range asked = step % 2 == 0 ? Range{0, kBytes} : any_range();
      std::string found = expected;
      for (uint64_t i = asked.begin; i < std::min(asked.end, kBytes); ++i) found[i] = '.';
      for (const Contents::Stretch& stretch : contents.undefined_in(asked))
        found.replace(stretch.offsets.begin, stretch.offsets.size(), stretch.offsets.size(), '?');
      ASSERT_TRUE(found == expected) << "trial " << trial << ", step " << step;
    }
  }
}

}  // namespace
}  // namespace belay::check
