// Operators as the open repositories lay them out, and kernels whose entry is a template.
#include "belay/abi/host/template_key.h"
#include "support/project.h"

// After the others, since its macros have common names.
#include "ascendc/host_api/tiling/template_argument.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(OpenLayout, TakesSharedSourcesAndFlagsFromTheRepositoryAndParsesCompileInfo) {
  const Project repository;
  fs::create_directories(repository.root() / "src/math");
  const Project op("", (repository.root() / "src/math/probe").string());
  op.write("../../../CMakeLists.txt", R"(project(ops)
set(COMMON ${CMAKE_CURRENT_SOURCE_DIR}/src/common)
target_link_libraries(optiling PRIVATE $<BUILD_INTERFACE:headers>)
add_subdirectory(src/common))");
  op.write("../../common/CMakeLists.txt", R"(target_include_directories(headers INTERFACE inc)
target_compile_definitions(headers INTERFACE SPARE=8 _GLIBCXX_USE_CXX11_ABI=0))");
  op.write("../../common/inc/info.h", "struct Info { unsigned cores; };");
  op.write("../../common/kernel/scale.h", "constexpr int kScale = SCALE;");
  op.write("../../common/tiling.cpp", R"(#include "info.h"
#include "log/log.h"
#include "register/op_def_registry.h"
static ge::graphStatus Prepare(gert::TilingParseContext* context) {
  context->GetCompiledInfo<Info>()->cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
  return ge::GRAPH_SUCCESS;
}
static ge::graphStatus Tile(gert::TilingContext* context) {
  const int64_t count = context->GetInputTensor(0)->GetShapeSize();
  OP_CHECK_IF(count > LIMIT, OP_LOGE(context, "%ld is too many", count), return ge::GRAPH_FAILED);
  return context->SetBlockDim(context->GetCompileInfo<Info>()->cores - SPARE);
}
IMPL_OP_OPTILING(Probe).Tiling(Tile).TilingParse<Info>(Prepare);)");
  op.write("CMakeLists.txt", R"(target_sources(op_host_aclnn PRIVATE op_host/def.cpp)
target_sources(optiling PRIVATE ${COMMON}/tiling.cpp)
target_sources(opapi PRIVATE op_host/level0.cpp)
add_ops_compile_options(OP_NAME Probe OPTIONS -I${COMMON}/kernel -DSCALE=3 -Werror)
add_ops_compile_options(OP_NAME Other OPTIONS -DSCALE=4)
add_ops_compile_options(OP_NAME Probe COMPUTE_UNIT Ascend310P OPTIONS -DSCALE=5)
if(DEBUG)
  add_ops_compile_options(ALL OPTIONS -DSCALE=6)
endif())");
  op.write("op_host/level0.cpp", "#error not part of the host library");
  op.write("op_host/def.cpp", R"(#include "register/op_def_registry.h"
struct Probe : ops::OpDef {
  explicit Probe(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("y").ParamType(ops::OPTIONAL).Follow("x");
    AICore().AddConfig("ascend910b");
  }
};
OP_ADD(Probe);)");
  op.write("op_kernel/probe.cpp", R"(#include "scale.h"
extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  if (AscendC::GetBlockIdx() == 0) AscendC::printf("%d", kScale * LIMIT);
})");

  const Answer answer = op.run("--input x=float32:8 -DLIMIT=10");
  EXPECT_EQ(answer.status, 0) << answer.json;
  EXPECT_EQ(answer.at("/tiling/block_dim"), "40");
  EXPECT_EQ(answer.standard_error, "30");
  const Answer refused = op.tile("--input x=float32:11 -DLIMIT=10");
  EXPECT_THAT(refused.rules(), ElementsAre("tiling-refused"));
  EXPECT_THAT(refused.standard_error, HasSubstr("tiling.cpp:10: Probe: 11 is too many"));
}

TEST(OpenLayout, AKernelReportsTheShapeThatItComputes) {
  const Project project;
  Probe{
      .op_def = R"(Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
Output("y").Follow("x").OutputShapeDependOnCompute();
AICore().SetCheckSupport([](const ge::Operator& op, ge::AscendString&) {
  int64_t axis = op.GetInputDescByName("x").GetShape().GetDim(0);
  return op.GetAttr("axis", axis);
});)",
      .tiling = "if (context->InputIsView(0) || context->GetInputStride(0)) return ge::GRAPH_FAILED;",
      .host_extras = "#include \"platform/platform_ascendc.h\"",
      .kernel = R"(extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR shapes, GM_ADDR, GM_ADDR) {
  const float length = *(__gm__ float*)x;
  if (length < 0) return;
  *(__gm__ float*)y = 7;
  ((__gm__ uint64_t*)shapes)[0] = 0x80000000 | 1;
  ((__gm__ uint64_t*)shapes)[1] = static_cast<int64_t>(length);
})"}
      .write_to(project);
  const auto run = [&](float length, const std::vector<float>& expected) {
    const TensorType type{DataType::kFloat32, {std::ssize(expected)}};
    return project.run("--output y=float32:4",
                       {"--input=x=" + project.save<float>("x.npy", {type.dtype, {1}}, {length}),
                        "--expect=y=" + project.save("y.npy", type, expected)});
  };
  const Answer answer = run(1, {7});
  EXPECT_EQ(answer.status, 0) << answer.json;
  EXPECT_EQ(answer.at("/outputs/0/shape"), "[1]");
  EXPECT_THAT(run(1, {7, 0}).rules(), ElementsAre("output-mismatch"));
  EXPECT_THAT(run(5, {7, 0, 0, 0}).rules(), ElementsAre("gm-out-of-bounds", "output-mismatch"));
  EXPECT_THAT(run(-1, {0, 0, 0, 0}).rules(), ElementsAre("output-unwritten", "output-mismatch"));

  // The argument for the shapes does not hide that the kernel takes a workspace.
  project.replace("op_host/probe.cpp", "context->GetWorkspaceSizes(1)[0] = 0;", "");
  EXPECT_THAT(run(1, {7}).rules(), ElementsAre());
}

ASCENDC_TPL_ARGS_DECL(Probe, ASCENDC_TPL_DATATYPE_DECL(T, ASCENDC_TPL_INPUT(0)),
                      ASCENDC_TPL_UINT_DECL(N, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 2, 0, 2, 7, 8, 100, 50),
                      ASCENDC_TPL_BOOL_DECL(B, 0, 1), );
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_BF16),
                                     ASCENDC_TPL_UINT_SEL(N, ASCENDC_TPL_UI_RANGE, 1, 0, 100),
                                     ASCENDC_TPL_BOOL_SEL(B, 1)));

TEST(TemplateKey, HoldsAValueOrItsPlaceAndGivesItBack) {
  uint64_t place = 0;
  for (const uint64_t n : {0, 1, 2, 7, 8, 100, 50}) {
    const uint64_t key = GET_TPL_TILING_KEY(C_DT_BF16, n, true);
    EXPECT_EQ(key, 27 | place++ << 8 | 1 << 12);
    EXPECT_EQ(template_key::argument_of(g_tilingDeclareParams, key, 1), n);
  }
  EXPECT_EQ(GET_TPL_TILING_KEY(C_DT_BF16, 3, true), template_key::kNone);
  EXPECT_EQ(GET_TPL_TILING_KEY(C_DT_BF16, 2, false), template_key::kNone);
  EXPECT_EQ(GET_TPL_TILING_KEY(C_DT_BF16, 2), template_key::kNone);
}

TEST(TemplateKey, OfBorrowedTilingCodeIsJudgedByTheKernelsOwnLists) {
  const auto lists = [](std::string_view op, std::string_view values) {
    return fmt::format(R"(
#include "ascendc/host_api/tiling/template_argument.h"
ASCENDC_TPL_ARGS_DECL({0}, ASCENDC_TPL_BOOL_DECL(B, {1}));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(B, {1})));
)",
                       op, values);
  };
  const auto run = [&](std::string_view owner, std::string_view kernels_values) {
    const Project project;
    Probe{.op_def = R"(Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
                       Output("y").ParamType(OPTIONAL).Follow("x");)",
          .tiling = "ASCENDC_TPL_SEL_PARAM(context, true);",
          .host_extras = lists(owner, "0") + R"(#include "register/op_impl_registry.h"
            IMPL_OP_OPTILING(Lender).Tiling([](gert::TilingContext*) { return ge::GRAPH_FAILED; });)"}
        .write_to(project);
    project.write("op_kernel/probe.cpp",
                  lists("Probe", kernels_values) +
                      "template <bool B> __global__ __aicore__ void probe(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR) {}");
    return project.run("--op Probe --input x=float32:8");
  };
  EXPECT_EQ(run("Lender", "0, 1").status, 0);
  EXPECT_THAT(run("Lender", "0").json, HasSubstr("no ASCENDC_TPL_ARGS_SEL allows"));
  EXPECT_THAT(run("Misspelled", "0, 1").rules(), testing::Contains("tiling-key-unhandled"));
}

TEST(TemplateKey, ChoosesTheEntrysInstanceAndItsCores) {
  const Project project;
  Probe{
      .op_def =
          R"(Input("x").DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND}); Output("y").ParamType(OPTIONAL).Follow("x");)",
      .tiling =
          "ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(), "
          "context->GetInputTensor(0)->GetShapeSize(), true);",
      .host_extras = "\n#include \"../op_kernel/key.h\"\n"}
      .write_to(project);
  project.write("op_kernel/key.h", R"(#include "ascendc/host_api/tiling/template_argument.h"
ASCENDC_TPL_ARGS_DECL(Probe, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_FLOAT16),
                      ASCENDC_TPL_UINT_DECL(N, 2, ASCENDC_TPL_UI_LIST, 16, 32), ASCENDC_TPL_BOOL_DECL(B, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_MIX_AIC_1_1), ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT16),
                                     ASCENDC_TPL_UINT_SEL(N, ASCENDC_TPL_UI_LIST, 32), ASCENDC_TPL_BOOL_SEL(B, 0, 1)));)");
  project.write("op_kernel/probe.cpp", R"(#include "key.h"
template <typename T, int N, bool B>
__global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  AscendC::printf("%d:%d:%d:%d ", g_coreType, sizeof(T), N, B);
})");
  const Answer answer = project.run("--input x=float16:32");
  EXPECT_EQ(answer.standard_error, "1:2:32:1 2:2:32:1 ") << answer.json;
  EXPECT_THAT(project.tile("--input x=float16:16").findings.at(0).message,
              HasSubstr("N = 16, B = 1, and no ASCENDC_TPL_ARGS_SEL"));
}

TEST(TemplateKey, ASelectionGivesTheKernelItsStructAndItsDeterminism) {
  const Project project;
  Probe{.op_def = R"(Input("x").DataType({ge::DT_FLOAT}); Output("y").ParamType(OPTIONAL).Follow("x");)",
        .tiling = "data.set_count(7); ASCENDC_TPL_SEL_PARAM(context, true);",
        .host_extras = "\n#include \"../op_kernel/key.h\"\n"}
      .write_to(project);
  project.write("op_kernel/key.h", R"(#include "ascendc/host_api/tiling/template_argument.h"
struct Halves { uint16_t low, high; };
ASCENDC_TPL_ARGS_DECL(Probe, ASCENDC_TPL_BOOL_DECL(B, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(B, 1), ASCENDC_TPL_TILING_STRUCT_SEL(Halves),
                                     ASCENDC_TPL_DETERMINISTIC_SEL(true)));)");
  project.write("op_kernel/probe.cpp", R"(#include "key.h"
template <bool B>
__global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  AscendC::printf("%d:%d", data.low, DETERMINISTIC_MODE);
})");
  const Answer answer = project.run("--input x=float32:8");
  EXPECT_EQ(answer.standard_error, "7:1") << answer.json;
}

TEST(BinQuery, TheKernelIsBuiltForTheReplacementIfTheOpDefListsThat) {
  const Project project;
  Probe{.op_def = R"(Input("x").DataType({ge::DT_INT16, ge::DT_INT32, ge::DT_INT8})
                         .DataTypeForBinQuery({ge::DT_INT32, ge::DT_INT32, ge::DT_INT64});
                     Output("y").ParamType(OPTIONAL).Follow("x");)",
        .kernel = R"(extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR work, GM_ADDR tiling) {
                       printf("%d", sizeof(DTYPE_X));
                     })"}
      .write_to(project);
  EXPECT_EQ(project.run("--input x=int16:16").standard_error, "4");
  EXPECT_EQ(project.run("--input x=int8:32").standard_error, "1");
}

}  // namespace
}  // namespace belay::test
