// One edit makes an example faulty. The example as it stands is the corrected twin, which examples_test.cpp runs.
#include <csignal>

#include "engine/worker/worker.h"
#include "support/project.h"

namespace belay::test {
namespace {

struct Fault {
  std::string name;
  std::string file;
  std::string from;
  std::string to;
  std::string rule;
  std::string blamed_text = to;  // on the line that the finding names
  std::string blamed_file = file;
  std::string options;
};

void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.name; }

void expect_found(const Fault& fault, const std::string& example, const std::string& arguments) {
  const Project project(example);
  project.replace(fault.file, fault.from, fault.to);
  const Answer answer = project.run(arguments + fault.options);
  ASSERT_EQ(answer.status, 1) << answer.json;
  EXPECT_EQ(answer.findings[0].rule, fault.rule) << answer.json;
  EXPECT_EQ(answer.findings[0].file, fault.blamed_file);
  EXPECT_EQ(answer.findings[0].line, project.line_of(fault.blamed_file, fault.blamed_text)) << answer.json;
}

class InScaleAdd : public testing::TestWithParam<Fault> {};
TEST_P(InScaleAdd, IsFoundAtItsLine) { expect_found(GetParam(), "scale_add", kScaleAddCase); }

const std::string kSetKey = "context->SetTilingKey(1);";
const std::string kProcess = "op.Process();";

const Fault kScaleAddFaults[] = {
    {"TilingDividesByZero", kScaleAddHost, kSetKey, "context->SetTilingKey(xLength / (xLength - yLength));",
     "tiling-result-invalid"},
    {"TilingThrows", kScaleAddHost, kSetKey, "std::vector<int>().at(1);", "tiling-result-invalid"},
    {"TilingOverrunsAnArray", kScaleAddHost, kSetKey,
     "[](int cores) { int starts[40]; while (cores-- > 0) starts[cores] = 1; }(44);", "tiling-result-invalid"},
    {"TilingExits", kScaleAddHost, kSetKey, "exit(0);", "tiling-result-invalid", "SetTiling(opt"},
    {"TilingHangs", kScaleAddHost, kSetKey, "while (xLength > 0) {}", "hang", "while (xLength", kScaleAddHost,
     " --timeout 0.5"},
    {"TilingRefuses", kScaleAddHost, kSetKey, "return ge::GRAPH_FAILED; // fired", "tiling-refused"},
    {"TilingReadsUndeclaredValues", kScaleAddHost, kSetKey,
     "context->SetTilingKey(*context->GetInputTensor(0)->GetData<int>());", "sink-null-data"},
    {"NoBlocks", kScaleAddHost, kSetKey, "context->SetBlockDim(0);", "tiling-result-invalid"},
    {"TooManyBlocks", kScaleAddHost, kSetKey, "context->SetBlockDim(65536);", "tiling-result-invalid"},
    {"UnhandledKey", kScaleAddHost, kSetKey, "context->SetTilingKey(2);", "tiling-key-unhandled"},
    {"DataPastItsCapacity", kScaleAddHost, kSetKey, "context->GetRawTilingData()->SetDataSize(1 << 30);",
     "tiling-result-invalid"},
    {"SmallSaveBuffer", kScaleAddHost, kSetKey, "char small[8]; tiling.SaveToBuffer(small, 8);",
     "tiling-result-invalid"},
    {"LessDataThanTheStruct", kScaleAddHost, "tiling.GetDataSize()", "8", "tiling-result-invalid", "GET_TILING_DATA",
     kScaleAddKernel},
    {"WrappedWorkspace", kScaleAddHost, "platform.GetLibApiWorkSpaceSize()", "-32", "tiling-result-invalid",
     "GetWorkspaceSizes"},
    {"SwappedArguments", kScaleAddKernel, "GM_ADDR workspace, GM_ADDR tiling", "GM_ADDR tiling, GM_ADDR workspace",
     "tiling-result-invalid", "GET_TILING_DATA"},
    {"ExtraArgument", kScaleAddKernel, "GM_ADDR workspace,", "GM_ADDR w, GM_ADDR workspace,", "tiling-result-invalid",
     "__global__"},
    {"KernelFollowsNull", kScaleAddKernel, kProcess, "*reinterpret_cast<volatile int*>(tilingData.totalLength) = 1;",
     "crash"},
    {"KernelOverflowsItsStack", kScaleAddKernel, kProcess,
     "struct R { static int f(volatile int n) { return f(n + 1) + n; } }; R::f(0);  // belay: ignore device-compiler",
     "crash"},
    {"KernelHangsOnOneCore", kScaleAddKernel, kProcess, "for (volatile int64_t i = AscendC::GetBlockIdx(); i == 1;) {}",
     "hang", "for (volatile", kScaleAddKernel, " --timeout 0.5"},
    {"KernelPollsForever", kScaleAddKernel, kProcess, "while (AscendC::ReadGmByPassDCache(tiling) != 0) {}", "hang",
     "while (AscendC", kScaleAddKernel, " --timeout 0.5"},
    {"RawPointerPastAnOutput", kScaleAddKernel, kProcess, "reinterpret_cast<volatile __gm__ float*>(z)[5000] = 1;",
     "gm-out-of-bounds"},
    {"RawPointerPastTheWorkspace", kScaleAddKernel, kProcess, "*static_cast<volatile uint8_t*>(workspace + 8192) = 1;",
     "workspace-out-of-bounds"},
    {"Assertion", kScaleAddKernel, kProcess, "assert(tilingData.alpha < 0, \"alpha is %f\", tilingData.alpha);",
     "kernel-assert"},
};

INSTANTIATE_TEST_SUITE_P(Fault, InScaleAdd, testing::ValuesIn(kScaleAddFaults), testing::PrintToStringParamName());

TEST(FreshMemory, IsNotZeroEvenWithoutChecks) {
  const Project project;
  Probe{.op_def = Probe().op_def + R"(Attr("way").Int();)",
        .tiling = R"(data.set_count(*context->GetAttrs()->GetInt(0));
                     context->GetWorkspaceSizes(1)[0] = 32 << 20;)",
        .kernel = R"(extern "C" __global__ __aicore__ void probe(GM_ADDR, GM_ADDR y, GM_ADDR work, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  GlobalTensor<float> workspace;
  workspace.SetGlobalBuffer((__gm__ float*)work);
  float* out = (float*)y;
  if (data.count == 0) *out = 0;
  if (data.count == 1) *out += 0;
  if (data.count == 2) *out = workspace.GetValue(1 << 20);
  if (data.count == 3) *out = ((float*)work)[1 << 20];
})"}
      .write_to(project);
  for (int way = 0; way < 5; ++way) {
    const Answer answer = project.run(fmt::format("--input x=float32:1 --expect y=0*x --no-check --attr way={}", way));
    EXPECT_EQ(answer.rules(), std::vector<std::string>(way == 0 ? 0 : 1, "output-mismatch")) << way << answer.json;
    EXPECT_EQ(answer.status, way == 0 ? 0 : 1);
  }
}

// The test program stands for the `belay` command here. TilingThrows is the twin in the author's code.
TEST(OwnFailure, InAChildIsAnErrorAndNoCrash) {
  const auto fail = [](std::string_view expected, engine::Channel&) -> Result<std::string> {
    if (expected.starts_with("when")) raise(SIGKILL);
    if (expected.starts_with("it is")) throw std::bad_alloc();
    return std::to_string(std::vector<int>().at(1));
  };
  engine::Worker worker(fail);
  for (const char* expected : {"when it runs out of memory", "it is out of memory", "an internal error: vector"}) {
    const auto outcome = worker.ask(expected, {.output_descriptor = -1}, {});
    ASSERT_FALSE(outcome) << expected;
    EXPECT_EQ(outcome.failure().cause, Error::Cause::kOwn);
    EXPECT_THAT(outcome.failure().message, testing::HasSubstr(expected));
  }
}

TEST(OwnFailure, HasStatusTwo) {
  const Project project("scale_add");
  project.replace(kScaleAddKernel, kProcess, "raise(SIGKILL);");
  project.write(kScaleAddKernel, "#include <csignal>\n" + project.read(kScaleAddKernel));
  const Answer answer = project.run(kScaleAddCase);
  EXPECT_EQ(answer.status, 2);
  EXPECT_THAT(answer.error, testing::StartsWith("Belay itself has failed"));
}

class InTilingSink : public testing::TestWithParam<Fault> {};
TEST_P(InTilingSink, IsFoundAtItsLine) {
  expect_found(GetParam(), "tiling_sink",
               "--op HeadSum --sink --input x=float32:90000 --input length=int64:1 --range length=80000..80000");
}

const std::string kOpDef = "op_host/head_sum.cpp";
const std::string kTiling = "op_host/head_sum_tiling.cpp";
const std::string kKernel = "op_kernel/head_sum.cpp";
const std::string kLength = "value == nullptr ? total : *value";

const Fault kSinkFaults[] = {
    {"ReadsDataAtCompileTime", kTiling, kLength, "*value + 0", "sink-null-data"},
    {"FailsWithoutData", kTiling, kLength, "value == nullptr ? -1 : *value", "sink-null-data", "GetData<int64_t>"},
    {"FixesTooLittleWorkspace", kTiling, kLength, "value == nullptr ? 1 : *value", "sink-workspace",
     "GetWorkspaceSizes"},
    {"KernelTouchesMoreWorkspace", kTiling, "cores * PARTIAL_SUM_BYTES", "32", "sink-workspace", "DataCopyPad(to",
     kKernel},
    {"NotRegisteredForTheDevice", kTiling, "DEVICE_IMPL_OP_OPTILING(HeadSum).Tiling(HeadSumTiling);", "",
     "sink-registration", "SetTiling", kOpDef},
    {"ShapeInferenceNeedsTheValues", kOpDef, "DependScope::TILING", "DependScope::ALL", "sink-registration", "OP_ADD"},
    {"PlacedOnTheHostOnly", kOpDef, "OP_ADD(HeadSum);",
     "OP_ADD(HeadSum); IMPL_OP_OPTILING(HeadSum).TilingInputsDataDependency({1});", "sink-registration"},
    {"KernelIsNotFused", kKernel, "KERNEL_TYPE_MIX_AIC_1_2", "KERNEL_TYPE_MIX_AIV_1_0", "sink-registration",
     "__global__"},
    {"OnlyTheDeviceFunctionIsWrong", kTiling, "context->SetScheduleMode(1);",
     "\n#ifdef DEVICE_OP_TILING_LIB\ncontext->SetBlockDim(0);\n#endif\n", "tiling-result-invalid", "SetBlockDim(0)"},
};

INSTANTIATE_TEST_SUITE_P(Fault, InTilingSink, testing::ValuesIn(kSinkFaults), testing::PrintToStringParamName());

TEST(TilingSink, SaysWhyAnOrdinaryOperatorOrAnotherSocCannot) {
  EXPECT_THAT(Project("scale_add").tile("--sink --input x=float32:8 --input y=float32:8").rules(),
              testing::ElementsAre("sink-registration", "sink-registration"));
  const Project project("tiling_sink");
  const std::string arguments = "--op HeadSum --sink --input x=float32:8 --input length=int64:1 --range length=1..1";
  EXPECT_THAT(project.tile(arguments + " --soc Ascend310B1").json, testing::HasSubstr("only A2 and A3"));
  project.write("op_host/CMakeLists.txt", "add_library(cust_optiling)\n");
  EXPECT_THAT(project.tile(arguments).rules(), testing::ElementsAre("sink-registration"));
  project.write("op_host/CMakeLists.txt", "add_library(cust_opmaster)\n");
  EXPECT_EQ(project.tile(arguments).status, 0);
  project.replace(kOpDef, "DataType({ge::DT_INT64})", "DataType({ge::DT_INT32})");
  EXPECT_THAT(project.tile("--op HeadSum --sink --input x=float32:8 --input length=int32:2").json,
              testing::HasSubstr("include int64"));
}

}  // namespace
}  // namespace belay::test
