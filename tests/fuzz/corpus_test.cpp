// The fuzzers' seeds, and each input that has shown a fault.
#include <gtest/gtest.h>

#include "fuzz/launches.h"
#include "fuzz/npy.h"
#include "fuzz/shapes.h"

namespace belay::fuzz {
namespace {

void replay(std::string_view name, Status (*check)(std::string_view)) {
  int count = 0;
  for (const fs::path& file : fs::directory_iterator(fs::path(BELAY_SOURCE_DIR) / "tests/fuzz/corpus" / name)) {
    const Status kept = check(*read_file(file));
    EXPECT_TRUE(kept) << file << ": " << kept.failure().message;
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST(FuzzCorpus, Npy) { replay("npy", check_npy); }
TEST(FuzzCorpus, Shapes) { replay("shapes", check_shapes); }
TEST(FuzzCorpus, Launches) { replay("launches", check_launches); }

}  // namespace
}  // namespace belay::fuzz
