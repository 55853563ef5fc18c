// `belay c++`
#include "base/text.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

process::Finished compile(const Project& folder, const std::string& source, Command more = {}) {
  folder.write("main.cpp", source);
  more.insert(more.begin(), {"c++", folder.root() / "main.cpp", "-o", folder.scratch("program")});
  return belay(more);
}

TEST(CompileCommand, BuildsAUnitTestOfATilingFunction) {
  const Project project("scale_add");
  ASSERT_EQ(belay({"c++", "-shared", "-fPIC", project.root() / kScaleAddHost, "-o", project.scratch("liboptiling.so")})
                .status,
            0);
  const auto built = compile(project, R"(#include <cstdio>
#include "tiling/context/context_builder.h"
int main(int, char** argv) {
  const context_ascendc::OpTilingRegistry libraries;
  for (int load = 0; load < 2; ++load) if (!libraries.LoadTilingLibrary(argv[1])) return 1;
  context_ascendc::ContextBuilder call;
  call.NodeIoNum(2, 1).IrInstanceNum({1, 1}).AddAttr("alpha", 2.0f).AddPlatformInfo(nullptr);
  for (int input : {0, 1}) call.AddInputTd(input, ge::DT_FLOAT, ge::FORMAT_ND, ge::FORMAT_ND, {{100000}, {100000}});
  const auto bytes = gert::TilingData::CreateCap(256), sizes = gert::ContinuousVector::Create<size_t>(1);
  call.TilingData(bytes.get()).Workspace(reinterpret_cast<gert::ContinuousVector*>(sizes.get()));
  const auto built = call.BuildTilingContext();
  auto* context = built->GetContext<gert::TilingContext>();
  if (libraries.GetTilingFunc("ScaleAdd")(context) != ge::GRAPH_SUCCESS) return 2;
  std::printf("%u %zu %u", context->GetBlockDim(), context->GetRawTilingData()->GetDataSize(),
              platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAic());
})",
                             {"--soc", "Ascend910B3", "-Wall", "-Wextra", "-Werror"});
  ASSERT_EQ(built.status, 0) << built.output;
  EXPECT_EQ(process::run_program({project.scratch("program"), project.scratch("liboptiling.so")})->output, "40 24 20");
}

TEST(CompileCommand, MarksTheOldSelectNamesAsDeprecated) {
  const auto built = compile(Project(), R"(#include "tiling/tiling_api.h"
int main() {
  const ge::Shape shape(std::vector<int64_t>{64, 128});
  uint32_t a = AscendC::GetSelectWithBytesMaskMinTmpSize(shape, shape, 2, shape, 1, false);
  uint32_t b = AscendC::GetSelectWithBytesMaskMaxTmpSize(shape, shape, 2, shape, 1, false);
  AscendC::GetSelectWithBytesMaskMaxMinTmpSize(shape, shape, 2, shape, 1, false, a, b);
})");
  EXPECT_EQ(built.status, 0);
  EXPECT_THAT(built.output,
              AllOf(HasSubstr("deprecated: use GetSelectMinTmpSize"), HasSubstr("deprecated: use GetSelectMaxTmpSize"),
                    HasSubstr("deprecated: use GetSelectMaxMinTmpSize")));
}

TEST(CompileCommand, GetTilingDataInADirectLaunchSaysWhyNot) {
  const auto built =
      compile(Project(),
              "#include \"kernel_operator.h\"\n__global__ void k(GM_ADDR tiling) { GET_TILING_DATA(data, tiling); }\n");
  EXPECT_EQ(built.status, 2);
  EXPECT_THAT(built.output,
              AllOf(HasSubstr("main.cpp:2"), HasSubstr("GET_TILING_DATA works only in an operator project")));
}

TEST(CompileCommand, EveryHeaderCompilesBesideTheOthersAsCpp17WithoutWarnings) {
  for (const bool is_950 : {false, true}) {
    std::string source = "#include <cassert>\n#include <math.h>\n#include <stdlib.h>\n";
    for (const auto& entry : fs::recursive_directory_iterator(BELAY_BUILD_DIR "/include")) {
      const std::string path = entry.path();
      // The public headers take these only on the chips that have them.
      const bool is_left_out =
          has_any(path, {"dialect_words"}) ||
          (is_950 ? has_any(path, {"c_api/vector.h"})
                  : has_any(path, {"reg_compute/", "simt_api/", "c_api/register", "copy_extended"}));
      if (entry.is_regular_file() && !is_left_out) source += fmt::format("#include \"{}\"\n", entry.path().string());
    }
    source +=
        "using namespace std;\nusing namespace AscendC;\nint main() { return printf(\"%d\", min(1, 2) + max(1.0, 2) + "
        "abs(-1) + sqrt(4.0f)); }\n";
    const auto built = compile(
        Project(), source, {"-std=c++17", "-Wall", "-Wextra", "-Werror", "--soc", is_950 ? "ascend950" : "ascend910b"});
    EXPECT_EQ(built.status, 0) << built.output;
  }
}

TEST(CompileCommand, RefusesAnUnknownSoc) {
  EXPECT_THAT(belay({"c++", "--soc=Nope", "a.cpp"}).output, HasSubstr("unknown SoC 'Nope'"));
}

}  // namespace
}  // namespace belay::test
