#include <gmock/gmock.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "arch/soc.h"
#include "base/text.h"
#include "belay/tiling/conv3d_backprop_input.h"
#include "host/trace.h"
#include "support/conv_rows.h"
#include "support/reference.h"
#include "tiling/conv_backprop/conv3d_bp_input_tiling.h"
#include "tiling/tiling_api.h"

namespace belay::host {
namespace {

using ConvBackpropApi::Conv3DBpInputTiling;
using Convolution3DBackprop::ConvDtype;
using Convolution3DBackprop::ConvFormat;
using Convolution3DBackprop::TPosition;
using PlainConvTiling = AscendC::tiling::Conv3DBackpropInputTilingData;
using testing::HasSubstr;

Conv3DBpInputTiling tiler_for(const std::string& soc) {
  fe::PlatFormInfos info(**arch::find_soc(soc));
  return Conv3DBpInputTiling(platform_ascendc::PlatformAscendC(&info));
}

// The manual's example, but for the input's shape.
void set_transposed_example(Conv3DBpInputTiling& tiler) {
  tiler.SetWeightShape(256, 128, 3, 3, 3);
  tiler.SetGradOutputShape(1, 256, 9, 128, 128);
  tiler.SetPadding(0, 0, 1, 1, 1, 1);
}

TEST(Conv3DBpInputTiling, BothOverloadsGiveTheSameBytesOnEverySoc) {
  for (const arch::Soc& soc : arch::all_socs()) {
    Conv3DBpInputTiling tiler = tiler_for(std::string(soc.name));
    set_transposed_example(tiler);
    optiling::Conv3DBackpropInputTilingData with_setters;
    PlainConvTiling plain;
    ASSERT_EQ(tiler.GetTiling(with_setters), 0) << soc.name;
    ASSERT_EQ(tiler.GetTiling(plain), 0);
    std::vector<uint8_t> saved(with_setters.GetDataSize());
    ASSERT_EQ(saved.size(), sizeof(plain));
    with_setters.SaveToBuffer(saved.data(), saved.size());
    const auto* plain_bytes = reinterpret_cast<const uint8_t*>(&plain);
    // Four bytes of padding lie before the 64-bit fields.
    const size_t padding = offsetof(AscendC::tiling::TConv3DBackpropInputTiling, reserved) + sizeof(int32_t);
    const size_t wide_fields = offsetof(AscendC::tiling::TConv3DBackpropInputTiling, singleCoreBatch);
    EXPECT_TRUE(std::equal(plain_bytes, plain_bytes + padding, saved.data()));
    EXPECT_TRUE(std::equal(plain_bytes + wide_fields, plain_bytes + sizeof(plain), saved.data() + wide_fields));
    EXPECT_EQ(plain.conv3DDxTiling.di, 11);
  }
}

TEST(Conv3dTiling, FillsBothFormsOrSaysWhatIsMissing) {
  using namespace ConvCommonApi;
  const auto ready = [] {
    Conv3dTilingApi::Conv3dTiling tiler(
        {platform_ascendc::SocVersion::ASCEND910B, 1 << 19, 1 << 17, 0, 1 << 16, 1 << 16, 256});
    tiler.SetOrgWeightShape(200, 3, 3, 3);
    tiler.SetOrgInputShape(30, 8, 40, 40);
    tiler.SetStride(2, 1, 1);
    tiler.SetSingleOutputShape(200, 3, 500);
    return tiler;
  };
  auto tiler = ready();
  optiling::TConv3DApiTiling with_setters;
  AscendC::tiling::TConv3DApiTiling plain;
  EXPECT_EQ(tiler.GetTiling(plain), -1);
  EXPECT_STREQ(tiler.GetFailureReason(), "SetSingleWeightShape was not called");
  tiler.SetSingleWeightShape(30, 3, 3, 3);
  ASSERT_EQ(tiler.GetTiling(plain) + tiler.GetTiling(with_setters), 0) << tiler.GetFailureReason();
  EXPECT_THAT((std::array{plain.orgDo, plain.orgHo, plain.singleCoreM}), testing::ElementsAre(3, 38, 500));
  EXPECT_LE(plain.nL0, 64);
  EXPECT_EQ(with_setters.get_kAL1(), plain.kAL1);

  using Tiler = decltype(tiler);
  const std::pair<void (*)(Tiler&), const char*> faults[] = {
      {[](Tiler& t) { t.SetGroups(2); }, "only 1"},
      {[](Tiler& t) { t.SetSingleWeightShape(16, 3, 3, 3); }, "sums over all"},
      {[](Tiler& t) { t.SetSingleOutputShape(16, 0, 3); }, "must be positive"},
      {[](Tiler& t) { t.SetInputType(TPosition::GM, ConvFormat::NCDHW, ConvDtype::FLOAT16); }, "NDC1HWC0"},
      {[](Tiler& t) { t.SetInputType(TPosition::GM, ConvFormat::NDC1HWC0, ConvDtype::BF16); }, "the same data type"},
      {[](Tiler& t) { t.SetBiasType(TPosition::GM, ConvFormat::ND, ConvDtype::FLOAT32); }, "SetBiasType"}};
  for (const auto& [fault, cause] : faults) {
    Tiler faulty = tiler;
    fault(faulty);
    EXPECT_EQ(faulty.GetTiling(plain), -1);
    EXPECT_THAT(faulty.GetFailureReason(), HasSubstr(cause));
  }
}

TEST(Conv3dBpFilterTiling, NeedsShapesThatAgree) {
  Convolution3DBackprop::Conv3dBpFilterTiling tiler;
  tiler.SetWeightShape(40, 20, 2, 3, 3);
  tiler.SetInputShape(2, 20, 4, 10, 12);
  tiler.SetGradOutputShape(2, 40, 3, 8, 11);
  optiling::Conv3DBackpropFilterTilingData data;
  EXPECT_EQ(tiler.GetTiling(data), -1);
  EXPECT_THAT(tiler.GetFailureReason(), HasSubstr("the convolution gives 2 x 40 x 3 x 8 x 10"));
  tiler.SetGradOutputShape(2, 40, 3, 8, 10);
  ASSERT_EQ(tiler.GetTiling(data), 0) << tiler.GetFailureReason();
  EXPECT_THAT((std::array{data.dwTiling.get_singleCoreCout(), data.basicBlockTiling.get_singleCoreN(),
                          data.basicBlockTiling.get_singleCoreK()}),
              testing::ElementsAre(48, 2 * 32 * 9, 80));
}

TEST(Conv3DBpInputTiling, FourArgumentsMeanBatchOne) {
  Conv3DBpInputTiling tiler;
  tiler.SetWeightShape(256, 128, 3, 3, 3);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  EXPECT_TRUE(tiler.SetGradOutputShape(256, 9, 64, 32));
#pragma GCC diagnostic pop
  PlainConvTiling data;
  ASSERT_EQ(tiler.GetTiling(data), 0);
  const auto& fields = data.conv3DDxTiling;
  EXPECT_THAT((std::vector{fields.batch, fields.cout, fields.dout, fields.ho, fields.wo}),
              testing::ElementsAre(1, 256, 9, 64, 32));
}

TEST(Conv3DBpInputTiling, KeepsWithinAPlatformInfo) {
  Conv3DBpInputTiling tiler(
      ConvBackpropApi::PlatformInfo{platform_ascendc::SocVersion::ASCEND910B, 65536, 16384, 0, 8192, 4096});
  set_transposed_example(tiler);
  optiling::Conv3DBackpropInputTilingData data;
  ASSERT_EQ(tiler.GetTiling(data), 0);
  const tiling::Chip chip{.capacity = {.l1 = 65536, .l0a = 8192, .l0b = 4096, .l0c = 16384}};
  EXPECT_TRUE(tiling::validate(tiling::read_conv_tiling(data), chip).empty());

  Conv3DBpInputTiling without_buffers(ConvBackpropApi::PlatformInfo{platform_ascendc::SocVersion::ASCEND910B});
  set_transposed_example(without_buffers);
  EXPECT_EQ(without_buffers.GetTiling(data), -1);
  EXPECT_THAT(without_buffers.GetFailureReason(), HasSubstr("and has 0"));
}

TEST(Conv3DBpInputTiling, TheReasonCanBeReadBackUntilASuccess) {
  Trace trace;
  const TraceScope scope(trace);
  Conv3DBpInputTiling tiler;
  PlainConvTiling data;
  EXPECT_EQ(tiler.GetTiling(data), -1);
  EXPECT_STREQ(tiler.GetFailureReason(), "SetWeightShape was not called");
  EXPECT_EQ(trace.tiler_calls.back().refusal, tiler.GetFailureReason());
  set_transposed_example(tiler);
  EXPECT_EQ(tiler.GetTiling(data), 0);
  EXPECT_STREQ(tiler.GetFailureReason(), "");
}

TEST(Conv3DBpInputTiling, RefusesUnsupportedSettingsByName) {
  using Setter = std::function<void(Conv3DBpInputTiling&)>;
  const std::pair<const char*, Setter> cases[] = {
      {"SetWeightType", [](auto& t) { t.SetWeightType(TPosition::GM, ConvFormat::NCDHW, ConvDtype::FLOAT16); }},
      {"SetGradOutputType", [](auto& t) { t.SetGradOutputType(TPosition::A1, ConvFormat::NDC1HWC0, ConvDtype::BF16); }},
      {"SetInputType", [](auto& t) { t.SetInputType(TPosition::GM, ConvFormat::NDC1HWC0, ConvDtype::INT8); }},
      {"same data type", [](auto& t) { t.SetWeightType(TPosition::GM, ConvFormat::FRACTAL_Z_3D, ConvDtype::BF16); }},
      {"groups", [](auto& t) { t.SetInputShape(1, 256, 11, 128, 128); }},
      {"batch is 2", [](auto& t) { t.SetInputShape(2, 128, 11, 128, 128); }}};
  for (const auto& [words, set] : cases) {
    Conv3DBpInputTiling tiler;
    set_transposed_example(tiler);
    set(tiler);
    PlainConvTiling data;
    EXPECT_EQ(tiler.GetTiling(data), -1);
    EXPECT_THAT(tiler.GetFailureReason(), HasSubstr(words));
  }
}

TEST(Conv3DBpInputTiling, EveryFieldThatIsNotAChoiceEqualsTheVendors) {
  BELAY_ROWS_OR_SKIP(rows, "conv3d_bp_input.csv");
  const std::set<std::string> choices{"baseM",      "baseK",      "baseN",       "stepKa",        "stepKb",
                                      "al1Pbuffer", "bl1Pbuffer", "singleCoreM", "singleCoreCin", "singleCoreCin1"};
  for (const auto& row : rows) {
    Conv3DBpInputTiling tiler = tiler_for(row.at("soc"));
    test::call_conv_setters(test::conv_problem_of(row), tiler);
    PlainConvTiling data;
    ASSERT_EQ(tiler.GetTiling(data) == 0, test::vendor_solved_conv(row)) << row.at("id");
    if (!test::vendor_solved_conv(row)) continue;
    const tiling::ConvTiling ours = tiling::read_conv_tiling(data);
    tiling::for_each_conv_field(ours, [&](const std::string& name, auto value) {
      if (choices.contains(name)) return;
      EXPECT_EQ(std::to_string(value), row.at("t_" + name)) << row.at("id") << " " << name;
    });
  }
}

// The manual's example with the fault that a case of stress.csv names.
void set_stress_case(const std::string& name, Conv3DBpInputTiling& tiler) {
  std::map<std::string, int64_t> v{{"n", 1},      {"c_in", 128}, {"c_out", 256}, {"d_in", 11},    {"h_in", 128},
                                   {"w_in", 128}, {"d_out", 9},  {"h_out", 128}, {"w_out", 128},  {"k_d", 3},
                                   {"k_h", 3},    {"k_w", 3},    {"pad", 1},     {"stride_h", 1}, {"dil_w", 1}};
  const std::map<std::string, ConvDtype> dtypes{
      {"int8", ConvDtype::INT8}, {"int4", ConvDtype::INT4}, {"fp32", ConvDtype::FLOAT32}};
  const auto sides = split(split(name, ' ')[0], '=');
  const std::string key(sides[0]);
  if (key == "dhw") {
    const auto sizes = split(sides[1], 'x');
    v["d_in"] = *parse_number<int64_t>(sizes[0]);
    v["d_out"] = v["d_in"] - 2;
    v["h_in"] = v["h_out"] = *parse_number<int64_t>(sizes[1]);
    v["w_in"] = v["w_out"] = *parse_number<int64_t>(sizes[2]);
  } else if (key == "k") {
    v["k_h"] = v["k_w"] = *parse_number<int64_t>(sides[1]);
    v["pad"] = v["k_h"] / 2;
  } else if (name == "dilation 4 same padding") {
    v["dil_w"] = v["pad"] = 4;
    v["h_out"] = 134;
  } else if (name == "1x1x1 stride 2") {
    v["k_d"] = v["k_h"] = v["k_w"] = 1;
    v["pad"] = 0;
    v["d_out"] = 6;
    v["h_out"] = v["w_out"] = 64;
  } else if (v.contains(key)) {
    v[key] = *parse_number<int64_t>(sides[1]);
  } else if (dtypes.contains(key)) {
    tiler.SetWeightType(TPosition::GM, ConvFormat::FRACTAL_Z_3D, dtypes.at(key));
    tiler.SetGradOutputType(TPosition::GM, ConvFormat::NDC1HWC0, dtypes.at(key));
    tiler.SetInputType(TPosition::CO1, ConvFormat::NDC1HWC0, dtypes.at(key));
  } else if (key == "outpad") {
    const int64_t extra = *parse_number<int64_t>(sides[1]);
    tiler.SetOutputPadding(extra, extra, extra);
  } else {
    ASSERT_EQ(key, "no") << "unknown case";
  }
  if (name != "no SetWeightShape") tiler.SetWeightShape(v["c_out"], v["c_in"], v["k_d"], v["k_h"], v["k_w"]);
  if (name != "no SetInputShape" && key != "outpad")
    tiler.SetInputShape(v["n"], v["c_in"], v["d_in"], v["h_in"], v["w_in"]);
  if (name != "no SetGradOutputShape") tiler.SetGradOutputShape(v["n"], v["c_out"], v["d_out"], v["h_out"], v["w_out"]);
  tiler.SetPadding(0, 0, v["pad"], v["pad"], v["pad"], v["pad"]);
  tiler.SetDilation(1, 1, v["dil_w"]);
  tiler.SetStride(1, v["stride_h"], 1);
  if (key == "1x1x1") tiler.SetStride(2, 2, 2);
}

TEST(Conv3DBpInputTiling, EachStressCaseGivesALegalTilingOrAReason) {
  BELAY_ROWS_OR_SKIP(rows, "stress.csv");
  std::vector<std::string> solved;
  for (const auto& row : rows) {
    if (row.at("api") != "conv3d_bp_input") continue;
    SCOPED_TRACE(row.at("case"));
    Conv3DBpInputTiling tiler = tiler_for(row.at("soc"));
    set_stress_case(row.at("case"), tiler);
    PlainConvTiling data;
    if (tiler.GetTiling(data) == 0) {
      solved.push_back(row.at("case"));
      EXPECT_TRUE(tiling::validate(tiling::read_conv_tiling(data), *tiling::find_chip(row.at("soc"))).empty());
    } else {
      EXPECT_STRNE(tiler.GetFailureReason(), "");
    }
  }
  EXPECT_THAT(solved, testing::UnorderedElementsAre("n=2147483648", "c_in=2147483648", "c_out=2147483648",
                                                    "dhw=11x1000000000x4", "dhw=11x16x4096", "no SetInputShape",
                                                    "no type setters", "fp32"));
}

}  // namespace
}  // namespace belay::host
