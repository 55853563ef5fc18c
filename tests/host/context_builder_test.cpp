#include "tiling/context/context_builder.h"

#include <gmock/gmock.h>

#include <span>

#include "graph/tensor.h"
#include "graph/utils/type_utils.h"

namespace belay::test {
namespace {

using context_ascendc::ContextBuilder;
using testing::ElementsAre;

constexpr ge::Format kNd = ge::FORMAT_ND;

TEST(ContextBuilder, IndicesSkipAbsentInputsAndCountDynamicOnes) {
  const int64_t values[] = {4, 5};
  ContextBuilder call;
  call.SetOpNameType("node", "Type").AddPlatformInfo("Ascend310B4");
  // An absent input, a list of two, and an input with values.
  call.NodeIoNum(3, 1).IrInstanceNum({0, 2, 1});
  call.AddInputTd(0, ge::DT_FLOAT, kNd, kNd, {{1}, {1}});
  call.AddInputTd(1, ge::DT_FLOAT, ge::FORMAT_NCHW, ge::FORMAT_NC1HWC0, {{2, 3}, {2, 16}});
  call.AddInputTd(2, ge::DT_INT64, kNd, kNd, {{2}, {2}}, values);
  call.AddOutputTd(0, ge::DT_BF16, kNd, kNd, {{7}, {7}});
  const auto holder = call.BuildTilingContext();
  const auto* context = holder->GetContext<gert::TilingContext>();
  EXPECT_STREQ(context->GetNodeType(), "Type");
  EXPECT_EQ(context->GetOptionalInputShape(0), nullptr);
  EXPECT_EQ(context->GetOptionalInputDesc(0), nullptr);
  EXPECT_EQ(context->GetDynamicInputShape(1, 1)->GetStorageShape().GetShapeSize(), 32);
  EXPECT_EQ(context->GetDynamicInputDesc(1, 1)->GetOriginFormat(), ge::FORMAT_NCHW);
  EXPECT_EQ(context->GetDynamicInputShape(1, 2), nullptr);
  EXPECT_EQ(context->GetInputTensor(0)->GetData<float>(), nullptr);
  EXPECT_EQ(context->GetRequiredInputTensor(2)->GetData<int64_t>()[1], 5);
  EXPECT_EQ(context->GetOutputDesc(0)->GetDataType(), ge::DT_BF16);
  EXPECT_EQ(context->GetInputShape(3), nullptr);
  EXPECT_EQ(platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNum(), 1U);
}

TEST(ContextBuilder, AttributesComeBackByIndex) {
  const auto holder = ContextBuilder()
                          .AddAttr("a", int64_t{-3})
                          .AddAttr("b", true)
                          .AddAttr("c", 0.5F)
                          .AddAttr("d", "mean")
                          .AddAttr("e", std::vector<int64_t>{1, 2})
                          .AddAttr("f", std::vector<bool>{false, true})
                          .AddAttr("g", std::vector<std::vector<int64_t>>{{1}, {}, {2, 3}})
                          .BuildTilingContext();
  const gert::RuntimeAttrs& attrs = *holder->GetContext<gert::TilingContext>()->GetAttrs();
  EXPECT_EQ(*attrs.GetAttrPointer<int>(0), -3);
  EXPECT_TRUE(*attrs.GetBool(1));
  EXPECT_EQ(*attrs.GetFloat(2), 0.5F);
  EXPECT_STREQ(attrs.GetStr(3), "mean");
  EXPECT_THAT(std::span(attrs.GetListInt(4)->GetData(), attrs.GetListInt(4)->GetSize()), ElementsAre(1, 2));
  EXPECT_TRUE(attrs.GetAttrPointer<gert::TypedContinuousVector<bool>>(5)->GetData()[1]);
  EXPECT_EQ(attrs.GetListListInt(6)->Get(1)->GetSize(), 0U);
  EXPECT_EQ(static_cast<const int64_t*>(attrs.GetListListInt(6)->Get(2)->GetData())[1], 3);
  EXPECT_EQ(attrs.GetInt(7), nullptr);
}

TEST(ContextBuilder, AnyLevelOfDeterminismIsDeterministic) {
  for (const int level : {0, 1, 3}) {
    const auto holder = ContextBuilder().DeterministicLevel(level).BuildTilingContext();
    EXPECT_EQ(holder->context.GetDeterministicLevel(), level);
    EXPECT_EQ(holder->context.GetDeterministic(), std::min(level, 1));
  }
}

TEST(ContextBuilder, AWrongArgumentGivesNoContext) {
  EXPECT_EQ(ContextBuilder().DeterministicLevel(4).BuildTilingContext(), nullptr);
  EXPECT_EQ(ContextBuilder().AddAttr("a", true).AddAttr("a", 1.0F).BuildTilingContext(), nullptr);
  EXPECT_EQ(ContextBuilder().NodeIoNum(1, 1).AddInputTd(1, ge::DT_FLOAT, kNd, kNd, {}).BuildTilingContext(), nullptr);
  EXPECT_EQ(ContextBuilder().AddPlatformInfo("Ascend1").BuildTilingContext(), nullptr);
  EXPECT_EQ(
      ContextBuilder().NodeIoNum(1, 0).AddInputTd(0, ge::DT_FLOAT, kNd, kNd, {}, "/no/such/file").BuildTilingContext(),
      nullptr);
  EXPECT_FALSE(context_ascendc::OpTilingRegistry().LoadTilingLibrary("/no/such/library.so"));
  EXPECT_EQ(context_ascendc::OpTilingRegistry().GetTilingFunc("Nothing"), nullptr);
}

TEST(GraphTypes, SizesNamesAndOverflow) {
  EXPECT_EQ(ge::GetSizeByDataType(ge::DT_BF16), 2);
  EXPECT_EQ(ge::GetSizeInBytes(5, ge::DT_INT4), 3);
  EXPECT_EQ(ge::TypeUtils::DataTypeToSerialString(ge::DT_FLOAT16), "DT_FLOAT16");
  EXPECT_EQ(ge::TypeUtils::SerialStringToFormat("FRACTAL_NZ"), 29);
  EXPECT_EQ(gert::Shape().GetShapeSize(), 1);
  EXPECT_EQ((gert::Shape{INT64_MAX, 2}.GetShapeSize()), gert::Shape::kInvalidDimValue);
  EXPECT_EQ(ge::Shape({2, -1}).GetShapeSize(), -1);
}

}  // namespace
}  // namespace belay::test
