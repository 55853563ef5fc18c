// Code asks for features. Only tables name architectures.
#include <regex>

#include "arch/soc.h"
#include "belay/tiling/matmul.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

static_assert(std::is_constructible_v<arch::Feature, int, int, int, int, int>);
static_assert(!std::is_constructible_v<arch::Feature, int, int, int, int>, "a row may not leave an architecture out");

// Its number, other than in a longer one or in a name that CANN has chosen.
bool names_an_architecture(const std::string& text) {
  return std::ranges::any_of(arch::kArchs, [&](arch::Arch arch) {
    const std::string number = std::to_string(static_cast<int>(arch));
    return text.find(number) != std::string::npos &&
           std::regex_search(std::regex_replace(text, std::regex("ParamsArch\\d+|DAV_\\d+ = \\d+"), ""),
                             std::regex("\\D" + number + "\\D"));
  });
}

TEST(Features, FewFilesNameAnArchitecture) {
  ASSERT_TRUE(names_an_architecture("if (arch == Arch::k3510)"));
  const fs::path root = BELAY_SOURCE_DIR;
  std::vector<std::string> naming;
  for (const char* top : {"apps", "include", "python", "src"}) {
    for (const fs::path& file : fs::recursive_directory_iterator(root / top)) {
      const bool is_code = file.extension() == ".cpp" || file.extension() == ".h";
      if (is_code && file.parent_path() != root / "src/arch" && names_an_architecture(*read_file(file)))
        naming.push_back(file.lexically_relative(root));
    }
  }
  EXPECT_THAT(naming, testing::SizeIs(testing::Lt(10))) << "these include the tables of dtypes and of calls";
}

TEST(Features, ReachTheKernelHeadersAsMacros) {
  const auto macros = [](const char* soc) { return arch::kernel_macros(**arch::find_soc(soc), true); };
  EXPECT_THAT(macros("ascend950"),
              testing::IsSupersetOf({"-D__CCE_AICORE__=310", "-D__DAV_C310_CUBE__", "-DBELAY_HAS_EXTENDED_CALLS=1"}));
  EXPECT_THAT(macros("ascend310p"), testing::IsSupersetOf({"-D__DAV_M200__", "-DBELAY_HAS_FIXPIPE=0"}));
  EXPECT_THAT(macros("ascend310p"), testing::Not(Contains("-D__DAV_CUBE__")));
}

TEST(Features, AnUnknownArchitectureIsRefused) {
  tiling::Chip chip = *tiling::find_chip("Ascend910B1");
  tiling::MatmulProblem problem;
  problem.shape = {64, 64, 64};
  ASSERT_TRUE(tiling::plan(problem, chip));
  chip.architecture = 2200;
  EXPECT_THAT(tiling::plan(problem, chip).reason().text, HasSubstr("unknown architecture 2200"));
}

}  // namespace
}  // namespace belay::test
