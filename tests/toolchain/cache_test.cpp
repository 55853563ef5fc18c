#include "toolchain/cache.h"

#include <dlfcn.h>

#include <future>

#include "support/project.h"

namespace belay::test {
namespace {

class Cache : public testing::Test {
 protected:
  Cache() {
    folder.write("a.cpp", "#include \"value.h\"\nextern \"C\" int answer() { return kValue; }\n");
    folder.write("far/value.h", "constexpr int kValue = 1;\n");
  }

  int answer() const {
    const auto library = toolchain::build_library(recipe);
    if (!library) return -1;
    return reinterpret_cast<int (*)()>(dlsym(dlopen(library->c_str(), RTLD_NOW), "answer"))();
  }

  Project folder;
  toolchain::Recipe recipe{.flags = {"-fPIC", "-I" + (folder.root() / "far").string()},
                           .sources = {folder.root() / "a.cpp"}};
};

TEST_F(Cache, FollowsAHeadersContentAndNotItsTime) {
  const fs::path header = folder.root() / "far/value.h";
  const auto saved = fs::last_write_time(header);
  const fs::path first = *toolchain::build_library(recipe);
  const auto built = fs::last_write_time(first);

  folder.write("far/value.h", "constexpr int kValue = 2;\n");
  fs::last_write_time(header, saved);
  EXPECT_EQ(answer(), 2);

  folder.write("far/value.h", "constexpr int kValue = 1;\n");
  EXPECT_EQ(*toolchain::build_library(recipe), first);
  EXPECT_EQ(fs::last_write_time(first), built);
}

TEST_F(Cache, NoticesAHeaderThatHidesAnother) {
  EXPECT_EQ(answer(), 1);
  folder.write("value.h", "constexpr int kValue = 3;\n");
  recipe.visible_files.push_back(folder.root() / "value.h");
  EXPECT_EQ(answer(), 3);
}

TEST_F(Cache, KeepsNothingOfAFailure) {
  folder.write("far/value.h", "constexpr int kValue = ;\n");
  EXPECT_EQ(answer(), -1);
  folder.write("far/value.h", "constexpr int kValue = 4;\n");
  EXPECT_EQ(answer(), 4);
}

TEST_F(Cache, ServesConcurrentFirstRuns) {
  std::vector<std::future<int>> runs(6);
  for (auto& run : runs) run = std::async(std::launch::async, [&] { return answer(); });
  for (auto& run : runs) EXPECT_EQ(run.get(), 1);
}

}  // namespace
}  // namespace belay::test
