// Code that the chip's build takes still builds, and keeps as many of its checks as it can.
#include "toolchain/fallbacks.h"

#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// The first assertion does not compile, and Smaller takes no watched field. The others are false, or lack a flag.
const std::string kHelpers = R"(
template <typename T> __aicore__ inline T Smaller(T a, T b) { return a < b ? a : b; }
__aicore__ inline float Element(const AscendC::LocalTensor<float>& tensor) { return tensor.GetValue(0); }
__aicore__ float First(const AscendC::LocalTensor<float>& tensor) {
  return Element(tensor) + 1;
}
__aicore__ inline void Work() {
  ASSERT(tileNum != 0 && "tile num can not be zero!");
  const AscendC::DataCopyParams params{1, 2, 0, 0};
  ASSERT(params.blockLen == 3);
  const AscendC::LocalTensor<float> tensor(AscendC::TPosition::VECCALC, 0, 8);
  AscendC::Duplicate(tensor, 1.0f, 8);
  AscendC::printf("smaller %d, first %d\n", Smaller(params.blockLen, uint16_t{5}), int32_t(First(tensor)));
}
)";

TEST(Fallbacks, AProjectKeepsTheAssertionsThatCompile) {
  const Project project;
  project.write("op_kernel/helpers.h", kHelpers);
  Probe{.kernel = R"(#include "helpers.h"
        extern "C" __global__ __aicore__ void probe(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR) { Work(); })"}
      .write_to(project);
  const Answer answer = project.run("--input x=float32:64 --allow-unwritten y");
  ASSERT_THAT(answer.rules(), ElementsAre("kernel-assert?", "auto-sync-not-inline?")) << answer.json;
  EXPECT_EQ(answer.findings[0].line, project.line_of("op_kernel/helpers.h", "== 3"));
  EXPECT_EQ(answer.findings[1].line, project.line_of("op_kernel/helpers.h", "float First"));
  EXPECT_THAT(answer.json, HasSubstr("since the source needs plain fields"));
  EXPECT_THAT(answer.standard_error, HasSubstr("smaller 2, first 2"));

  project.replace("op_kernel/helpers.h", "1.0f", "one");
  const std::string error = project.run("--input x=float32:64").error;
  EXPECT_THAT(error, HasSubstr("helpers.h:12"));
  EXPECT_THAT(error, Not(HasSubstr("tileNum")));
}

TEST(Fallbacks, SoDoesAProgram) {
  const Project folder;
  folder.write("helpers.h", kHelpers);
  folder.write("main.asc", R"(#include "acl/acl.h"
    #include "kernel_operator.h"
    #include "helpers.h"
    __global__ __vector__ void work() { Work(); }
    int main() {
      aclrtSetDevice(0);
      work<<<1, 0, nullptr>>>();
      return aclrtSynchronizeDevice();
    })");
  const std::string program = folder.scratch("program");
  ASSERT_THAT(belay({"c++", folder.root() / "main.asc", "-o", program}).output,
              testing::MatchesRegex("[^\n]*note: not checked: values that parameter structs cut[^\n]*\n"));
  const process::Finished finished = *process::run_program({program});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.output, HasSubstr("helpers.h:10: warning: ASSERT(params.blockLen == 3) fails"));
  EXPECT_THAT(finished.output, HasSubstr("helpers.h:4: warning: First is not inline"));
  EXPECT_THAT(finished.output, HasSubstr("smaller 2, first 2"));
}

TEST(Fallbacks, AnErrorOfTheAuthorsCostsAtMostOneMoreTry) {
  constexpr std::string_view kError = "k.cpp:3:1: error: 'n' was not declared";
  EXPECT_FALSE(toolchain::Fallbacks().give_way(kError, false));
  toolchain::Fallbacks fallbacks;
  EXPECT_TRUE(fallbacks.give_way(kError, true));
  EXPECT_FALSE(fallbacks.give_way(kError, true));
}

}  // namespace
}  // namespace belay::test
