// What CANN's compiler accepts and shipped operators write, though no page shows it.
#include <cstring>

#include "base/text.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kEntry =
    R"(extern "C" __global__ __aicore__ void probe(GM_ADDR, GM_ADDR y, GM_ADDR, GM_ADDR tiling))";
const std::string kCase = "--input x=float32:1 --expect y=0*x+3";

std::string storing(const std::string& value, const std::string& before = "") {
  return kEntry +
         fmt::format(R"({{ {} GlobalTensor<float> out; out.SetGlobalBuffer((__gm__ float*)y); out.SetValue(0, {});
    DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(out); }})",
                     before, value);
}

TEST(Dialect, AHalfMixesWithOtherNumbersAndMayBeVolatile) {
  const Project project;
  Probe{.kernel = "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);\n" + storing("first + second", R"(
    volatile half kept = 0.5f;
    half one;
    one = kept;
    kept = one + kept;
    one = kept;
    float first = kept < half(2) ? one : AscendC::Std::max(7.0f, 8.0f);
    half second = GetBlockIdx() != 0 ? 0
                                     : half(2);)")}
      .write_to(project);
  const Answer answer = project.run(kCase + " --soc ascend950");
  EXPECT_EQ(answer.status, 0) << answer.json;
}

TEST(Dialect, AnExtendedVectorHasAllItsLanes) {
  const Project project;
  Probe{.kernel = R"(namespace own {
      typedef int32_t int4 __attribute__((ext_vector_type(4)));
      typedef unsigned short __attribute__((ext_vector_type(2))) Pair;
    }
    using namespace own;
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    )" + storing("int(sizeof(int4) - sizeof(Pair)) - four.w", "int4 four = {0, 0, 0, 9};")}
      .write_to(project);
  for (const std::string soc : {"ascend910b", "ascend950"}) {
    const Answer answer = project.run(kCase, {"--soc", soc});
    EXPECT_EQ(answer.status, 0) << answer.json;
  }
}

TEST(Dialect, PlacesInBracketsWorkInHeaders) {
  const Project project;
  Probe{.kernel = "#include \"three.h\"\nKERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);\n" + storing("one() + two()")}
      .write_to(project);
  project.write("op_kernel/three.h", R"(#if defined(__CCE__)
    #define DEVICE __forceinline__ [aicore]
    DEVICE float one() { return 1; }
    __forceinline__ [host, aicore] float two() { return 2; }
    #endif)");
  const Answer answer = project.run(kCase);
  EXPECT_EQ(answer.status, 0) << answer.json;
}

TEST(Dialect, AnAddressRegisterFollowsItsLoopsAndCallsOnRegistersNeedNoNamespace) {
  const Project project;
  Probe{.kernel = R"(__simd_vf__ inline void Fill(__ubuf__ float* tile) {
      MicroAPI::RegTensor<float> values;
      MicroAPI::MaskReg all = MicroAPI::CreateMask<float>();
      for (uint16_t i = 0; i < 2; ++i) {
        MicroAPI::Duplicate(values, 3.0f * i / 64);
        Reduce<ReduceType::SUM>(values, values, all);
        StoreAlign<float, MicroAPI::StoreDist::DIST_NORM>(tile, values, MicroAPI::CreateAddrReg<float>(i, 64), all);
      }
    })" + storing("tile.GetValue(64)", R"(const LocalTensor<float> tile(TPosition::VECCALC, 0, 128); InitSocState();
                                          Fill((__ubuf__ float*)tile.GetPhyAddr());)")}
      .write_to(project);
  project.replace("op_host/probe.cpp", "ascend910b", "ascend950");
  const Answer answer = project.run(kCase);
  EXPECT_EQ(answer.status, 0) << answer.json;
}

TEST(Dialect, AMacroMayHideTheEntrysTemplateParameters) {
  const Project project;
  project.write("op_kernel/key.h", R"(#include "ascendc/host_api/tiling/template_argument.h"
    #define BOTH uint32_t ONE, uint32_t TWO
    ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(ONE, ASCENDC_TPL_UI_LIST, 1, 5)));
    ASCENDC_TPL_ARGS_DECL(Probe, ASCENDC_TPL_UINT_DECL(ONE, 4, ASCENDC_TPL_UI_LIST, 1, 5),
                          ASCENDC_TPL_UINT_DECL(TWO, 4, ASCENDC_TPL_UI_LIST, 7, 2), ASCENDC_TPL_BOOL_DECL(LESS, 0, 1));)");
  Probe{.tiling = "context->SetTilingKey(GET_TPL_TILING_KEY(5, 2, 1));",
        .host_extras = R"(#include "../op_kernel/key.h")",
        .kernel = "#include \"key.h\"\ntemplate <BOTH, bool LESS>" +
                  storing("LESS ? ONE - TWO : ONE + TWO").substr(std::strlen("extern \"C\""))}
      .write_to(project);
  const Answer answer = project.run(kCase);
  EXPECT_EQ(answer.status, 0) << answer.json;
}

TEST(Dialect, AKernelThatAsksSeesNoMacroForAnInputThatIsLeftOut) {
  const Project project;
  Probe{.op_def = R"(Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
                     Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}); Output("y").Follow("x");)",
        .kernel = "#if !defined(ORIG_DTYPE_BIAS)\n#define VALUE 3\n#else\n#define VALUE 4\n#endif\n" +
                  replaced(storing("VALUE"), "(GM_ADDR, ", "(GM_ADDR, GM_ADDR, ")}
      .write_to(project);
  EXPECT_EQ(project.run(kCase + " --format x=NCHW").status, 0);
  EXPECT_EQ(project.run("--input x=float32:1 --input bias=float32:1 --expect y=0*x+4").status, 0);
}

TEST(Dialect, NamesThatTheChipsCompilerFindsUnaskedAreFound) {
  const Project project;
  Probe{.kernel = storing("tile.GetValue(0) * kOne",
                          R"(const AscendC::LocalTensor<float> tile(AscendC::TPosition::VECCALC, 0, 8);
                             AscendC::InitSocState();
                             constexpr int kOne = std::min(sizeof(OpSystemRunCfg), sizeof(AscendC::fp8_e5m2_t));
                             Duplicate<float>(tile, 3.0f, 8);
                             AscendC::PipeBarrier<PIPE_ALL>();)")}
      .write_to(project);
  const std::string source = "op_kernel/probe.cpp";
  project.replace(source, "using namespace AscendC;", "using AscendC::GlobalTensor, AscendC::CacheLine;");
  const Answer answer = project.run(kCase);
  EXPECT_TRUE(answer.status == 0 && answer.findings.empty()) << answer.json;
}

TEST(Dialect, AHeadersOtherNameWorksWithAnyFolderOnThePath) {
  const Project folder;
  folder.write("main.cpp", "#include \"platform/platform_infos_def.h\"\nfe::PlatFormInfos* platform;");
  EXPECT_EQ(belay({"c++", "-fsyntax-only", "-I" BELAY_BUILD_DIR "/include/ascendc/experiment/platform",
                   folder.root() / "main.cpp"})
                .output,
            "");
}

TEST(Dialect, CodeThatOnlyClangAcceptsRunsWithItsChecks) {
  const std::string specialised = R"(struct Number {
    template <int N> __aicore__ inline float of() { return 0; }
    template <> __aicore__ inline float of<1>() { return 3; } };
    )";
  const Project project;
  Probe{.kernel = specialised + storing("Number().of<1>()")}.write_to(project);
  const Answer answer = project.run(kCase);
  EXPECT_EQ(answer.status, 0) << answer.json;
  Probe{.kernel = specialised + storing("Number().of<1>()", "((__gm__ float*)y)[64] = 1;")}.write_to(project);
  EXPECT_THAT(project.run(kCase).rules(), testing::Contains("gm-out-of-bounds"));
}

TEST(Dialect, AKernelMayDefineNamesThatOnlySomeReleasesHave) {
  const Project project;
  Probe{.kernel = "constexpr int32_t EIGHT = 8;\nstruct fp8_e5m2_t {};\n" + storing("EIGHT - 5")}.write_to(project);
  EXPECT_EQ(project.run(kCase).status, 0);
  Probe{.kernel = storing("EIGHT - 5")}.write_to(project);
  EXPECT_EQ(project.run(kCase).status, 0);
}

TEST(Dialect, AKernelMayHaveItsOwnStructOfTheRegisteredName) {
  const Project project;
  Probe{.kernel = "struct ProbeData { uint32_t count; };\n" +
                  storing("3 * static_cast<int32_t>(((__gm__ ProbeData*)tiling)->count)")}
      .write_to(project);
  const Answer answer = project.run(kCase);
  EXPECT_EQ(answer.status, 0) << answer.json;
}

#ifdef __x86_64__
TEST(Dialect, ADivisionByZeroIsAnErrorOnlyIfItsResultMatters) {
  const std::string division = "const volatile int32_t zero = GetBlockIdx(); const volatile int32_t tiles = 64 / zero;";
  const Project project;
  Probe{.kernel = storing("3", division)}.write_to(project);
  const Answer harmless = project.run(kCase);
  EXPECT_EQ(harmless.status, 0) << harmless.json;
  Probe{.kernel = storing("3 + tiles", division)}.write_to(project);
  EXPECT_THAT(project.run("--input x=float32:1").rules(), ElementsAre("crash"));
}
#endif

// Its source names neither unit: the template's argument does the work.
TEST(Dialect, AnInstanceOfAKernelTemplateGetsTheCoresThatItsCodeNeeds) {
  const Project folder;
  folder.write("main.asc", R"(#include "acl/acl.h"
    #include "kernel_operator.h"
    #include "works.h"
    template <typename Work> __global__ __aicore__ void launch() { Work()(); }
    int main() {
      aclrtSetDevice(0);
      launch<OnCube><<<1>>>();
      launch<OnVector><<<1>>>();
      return aclrtSynchronizeDevice();
    })");
  folder.write("works.h", R"(using namespace AscendC;
    struct OnCube { __aicore__ inline void operator()() {
      InitConstValue(LocalTensor<half>(TPosition::A2, 0, 256), InitConstValueParams<half>(1, 1, 0, 1));
      InitConstValue(LocalTensor<half>(TPosition::B2, 0, 256), InitConstValueParams<half>(1, 1, 0, 1));
      PipeBarrier<PIPE_ALL>();
      Mmad(LocalTensor<float>(TPosition::CO1, 0, 256), LocalTensor<half>(TPosition::A2, 0, 256),
           LocalTensor<half>(TPosition::B2, 0, 256), MmadParams(16, 16, 16, 0, false, true));
      AscendC::printf("1:%c ", g_coreType == AIC ? 'c' : 'v'); } };
    struct OnVector { __aicore__ inline void operator()() {
      Duplicate(LocalTensor<float>(TPosition::VECCALC, 0, 8), 0.0f, 8);
      AscendC::printf("2:%c ", g_coreType == AIC ? 'c' : 'v'); } };)");
  ASSERT_EQ(belay({"c++", folder.root() / "main.asc", "-o", folder.scratch("program")}).output, "");
  EXPECT_THAT(process::run_program({folder.scratch("program")})->output, HasSubstr("1:c 2:v "));
}

}  // namespace
}  // namespace belay::test
