#include "host/registry.h"

#include <gmock/gmock.h>

#include "ascendc/host_api/tiling/template_argument.h"
#include "host/call.h"
#include "host/layout_walk.h"
#include "register/op_def_registry.h"

namespace belay::test {
namespace {

using testing::ElementsAre;

struct Settings : ops::OpDef {
  explicit Settings(const char* name) : OpDef(name) {
    Input("copied").AutoContiguous();
    Input("also_copied").Version(1);
    Input("as_it_is").IgnoreContiguous();
    Output("kept");
    Output("nullable");
    Attr("newer").Version(2);
    FormatMatchMode(ops::FormatCheckOption::STRICT).AICore().LaunchWithZeroEleOutputTensors(true);
  }
};
OP_ADD(Settings);
IMPL_OP(Settings).NullableOutputs({1}).Tiling(nullptr, 16);

TEST(Registry, DescribesEachSettingThatACallerMustFollow) {
  const std::vector<host::OperatorDescription> all = host::all_registries().back()->describe().operators;
  const host::OperatorDescription& op = *std::ranges::find(all, "Settings", &host::OperatorDescription::type);
  std::vector<std::tuple<bool, bool, uint32_t>> inputs;
  inputs.reserve(op.general.inputs.size());
  for (const host::Parameter& input : op.general.inputs)
    inputs.emplace_back(input.auto_contiguous, input.ignore_contiguous, input.version);
  EXPECT_THAT(inputs, ElementsAre(std::tuple(true, false, 0), std::tuple(true, false, 1), std::tuple(false, true, 0)));
  EXPECT_FALSE(op.general.outputs[0].is_nullable);
  EXPECT_TRUE(op.general.outputs[1].is_nullable);
  EXPECT_EQ(op.attributes[0].version, 2U);
  EXPECT_EQ(op.max_tiling_bytes, 16U);
  EXPECT_TRUE(op.matches_formats_strictly && op.launches_on_empty_outputs);
}

struct Spread : ops::OpDef {
  explicit Spread(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    AICore().SetParamGeneralize(nullptr).AddConfig("ascend910b");
    MC2().HcclGroup({"first", "second"}).HcclGroup("first");
    AICPU().KernelSo("a.so").FunctionName("Run");
    HostCPU().ComputeCost("100");
  }
};
OP_ADD(Spread);

ops::OpAICoreConfig with_half() {
  ops::OpAICoreConfig config;
  config.Input("x").DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
  return config;
}
REGISTER_OP_AICORE_CONFIG(Spread, ascend910b, with_half);
REGISTER_OP_AICORE_CONFIG(Spread, ascend310b, with_half);

struct OnlyInConfig : ops::OpDef {
  explicit OnlyInConfig(const char* name) : OpDef(name) { AICore().AddConfig("ascend950", with_half()); }
};
OP_ADD(OnlyInConfig);

TEST(Registry, AConfigMayDeclareAllTheInputs) {
  const std::vector<host::OperatorDescription> all = host::all_registries().back()->describe().operators;
  const host::OperatorDescription& op = *std::ranges::find(all, "OnlyInConfig", &host::OperatorDescription::type);
  EXPECT_EQ(op.general.inputs.size(), 1U);
  ASSERT_EQ(op.by_soc.at(0).inputs.size(), 1U);
  EXPECT_THAT(op.by_soc[0].inputs[0].dtypes, ElementsAre(ge::DT_FLOAT16));
}

TEST(Registry, AConfigFromAnotherFileAddsASocAndReplacesNone) {
  const std::vector<host::OperatorDescription> all = host::all_registries().back()->describe().operators;
  const host::OperatorDescription& op = *std::ranges::find(all, "Spread", &host::OperatorDescription::type);
  ASSERT_EQ(op.by_soc.size(), 2U);
  EXPECT_THAT(op.by_soc[0].inputs[0].dtypes, ElementsAre(ge::DT_FLOAT));
  EXPECT_THAT(op.by_soc[1].inputs[0].dtypes, ElementsAre(ge::DT_FLOAT16));
  EXPECT_THAT(op.hccl_groups, ElementsAre("first", "second"));
}

ASCENDC_TPL_ARGS_DECL(Settings, ASCENDC_TPL_BOOL_DECL(B, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(B, 1), ASCENDC_TPL_DETERMINISTIC_SEL(true, false)));

TEST(Registry, ACaseSetsDeterminismAndTheMostTilingData) {
  const auto tile = [](gert::TilingContext* context) {
    ASCENDC_TPL_SEL_PARAM(context, true);
    context->GetRawTilingData()->SetDataSize(16 + context->GetDeterministic());
    return context->SetBlockDim(1);
  };
  for (const bool deterministic : {false, true}) {
    std::vector<std::string> messages;
    host::Trace trace{.on_finding = [&](const Finding& finding) { messages.push_back(finding.message); }};
    const host::Case problem{
        .soc = *arch::find_soc("Ascend910B1"), .max_tiling_bytes = 16, .deterministic = deterministic};
    EXPECT_EQ(host::call_tiling(tile, problem, trace, {}).selection.is_deterministic, deterministic);
    EXPECT_EQ(messages,
              std::vector<std::string>(deterministic, "the tiling data has 17 bytes, and max_tiling_data_size is 16"));
  }
}

TEST(LayoutWalk, GivesEachFieldItsPathAndTheBytesThatWereStored) {
  const host::Field pair{.name = "pair", .type = DataType::kInt16, .is_array = true, .offset_bytes = 2, .bytes = 4};
  const host::Field inner{.name = "inner", .struct_name = "Inner", .offset_bytes = 8, .bytes = 8, .members = {pair}};
  const host::Field whole{.struct_name = "Whole", .bytes = 16, .members = {inner}};
  std::vector<uint8_t> data(14);
  data[12] = 5;
  const std::vector<host::PlacedField> placed = host::walk(whole, data);
  ASSERT_EQ(placed.size(), 3U);
  EXPECT_FALSE(placed[1].is_stored());
  EXPECT_TRUE(placed[2].is_stored());
  EXPECT_EQ(placed[2].path, "inner.pair");
  EXPECT_EQ(placed[2].value(1), 5);
  EXPECT_FALSE(host::walk(whole, std::span(data).first(3))[2].is_stored());
}

}  // namespace
}  // namespace belay::test
