// Outputs against their expected values: the tolerances, and what a mismatch tells.
#include "cases/expect/comparison.h"

#include <random>

#include "support/project.h"

namespace belay::test {
namespace {

using cases::Array;
using cases::Comparison;
using testing::ElementsAre;
using testing::HasSubstr;
using enum DataType;

Array array_of(DataType dtype, const std::vector<long double>& values, Shape shape = {}) {
  if (shape.empty()) shape = {std::ssize(values) / static_cast<int64_t>(part_count(dtype, 1))};
  Array array{{dtype, shape}};
  array.bytes.resize(array.type.bytes());
  for (size_t i = 0; i < values.size(); ++i) store_value(part_type(dtype), array.bytes.data(), i, values[i]);
  return array;
}

Comparison compare(const Array& actual, const Array& expected,
                   const std::optional<cases::ToleranceChoice>& choice = {}) {
  const DataType dtype = actual.type.dtype;
  return cases::compare(actual, expected, tolerance_of(choice, dtype, scale_of(expected, dtype).rms));
}

TEST(Comparison, AppliesTheToleranceAndMatchesNanAndInfinity) {
  const auto floats = [](const std::vector<long double>& actual, const std::vector<long double>& expected) {
    return compare(array_of(kFloat32, actual), array_of(kFloat64, expected));
  };
  EXPECT_TRUE(floats({1000.09, 0.00009, NAN, INFINITY, INFINITY}, {1000, 0, NAN, INFINITY, 1e300}).matches);
  EXPECT_EQ(floats({1000.2, 0.0002, NAN, 1, 1, -INFINITY}, {1000, 0, 1, NAN, INFINITY, INFINITY}).mismatches, 6U);
  EXPECT_EQ(floats({NAN, NAN}, {1, 2}).largest_error, INFINITY);
  EXPECT_EQ(compare(array_of(kFloat32, {1000.2, 1001}), array_of(kFloat64, {1000}), {{.rtol = 5e-4}}).mismatches, 1U);
  EXPECT_EQ(compare(array_of(kInt64, {0x1p62L + 1}), array_of(kInt64, {0x1p62L})).mismatches, 1U);
}

TEST(Comparison, TheDefaultAtolFollowsTheExpectedValues) {
  const auto atol = [](DataType dtype, const std::vector<long double>& values) {
    return compare(array_of(dtype, values), array_of(dtype, values)).tolerance.atol;
  };
  EXPECT_DOUBLE_EQ(atol(kFloat16, {0x1p-10, -0x1p-10, NAN, INFINITY}), 1e-3 * 0x1p-8 + 0x1p-24);
  EXPECT_DOUBLE_EQ(atol(kFloat16, {0, 9, 1000}), 1e-3 + 0x1p-24);
  EXPECT_DOUBLE_EQ(atol(kBfloat16, {0x1p-4}), 0x1p-9);
  EXPECT_EQ(atol(kInt32, {5}), 0);
  for (const DataType dtype : {kFloat16, kBfloat16, kFloat32, kFloat64, kComplex64}) {
    const long double small = dtype == kFloat16 ? 1e-6 : 1e-30;
    EXPECT_FALSE(compare(array_of(dtype, {0, 0}), array_of(dtype, {small, small})).matches) << name_of(dtype);
  }
}

TEST(Comparison, AgreesWithAPlainLoop) {
  std::mt19937 random(7);
  std::normal_distribution<double> normal;
  for (const DataType dtype : {kFloat16, kBfloat16, kFloat32, kFloat64, kInt32, kInt4, kComplex64}) {
    for (const DataType given : {dtype, kFloat64, kFloat16, kInt16, kBool}) {
      if (dtype == kComplex64 && given != dtype) continue;
      std::vector<long double> values(6000);
      for (long double& value : values) value = 3 * normal(random);
      const Array expected = array_of(given, values);
      for (size_t i = 0; i < values.size(); ++i)
        values[i] = load_value(part_type(given), expected.bytes.data(), i) + (i > 2500 ? normal(random) / 4 : 0);
      const Array actual = array_of(dtype, values);

      std::set<size_t> wrong;
      double largest = 0;
      for (size_t i = 0; i < values.size(); ++i) {
        long double wanted = load_value(part_type(given), expected.bytes.data(), i);
        if (is_floating(part_type(dtype))) wanted = as_stored(part_type(dtype), wanted);
        const auto error =
            static_cast<double>(std::fabs(load_value(part_type(dtype), actual.bytes.data(), i) - wanted));
        largest = std::max(largest, error);
        if (error > 0.11 + 0.013 * std::fabs(wanted)) wrong.insert(i / part_count(dtype, 1));
      }
      const Comparison comparison = cases::compare(actual, expected, {0.013, 0.11});
      EXPECT_EQ(comparison.mismatches, wrong.size()) << name_of(dtype) << " " << name_of(given);
      EXPECT_EQ(comparison.largest_error, largest);
    }
  }
}

TEST(Comparison, NamesTheWorstElementAndTheRows) {
  const Comparison comparison =
      compare(array_of(kFloat32, {1, 2, 9, 1, 1, 1, 1, 3}, {2, 2, 2}), array_of(kFloat32, {1}, {1}));
  EXPECT_THAT(comparison.worst->index, ElementsAre(0, 1, 0));
  EXPECT_EQ(comparison.worst->actual + " " + comparison.worst->expected, "9 1");
  EXPECT_EQ(comparison.wrong_rows, 3U);
  EXPECT_THAT(comparison.first_wrong_rows, ElementsAre(testing::FieldsAre(0, 1), testing::FieldsAre(3, 3)));
}

TEST(Comparison, TheVendorsStandardLetsFewElementsDifferByALittle) {
  const auto matches = [](long double expected, size_t count, long double error) {
    std::vector<long double> values(200, expected);
    std::fill_n(values.begin(), count, expected + error);
    return compare(array_of(kFloat32, values), array_of(kFloat32, {expected}), {{.standard = "vendor"}}).matches;
  };
  EXPECT_TRUE(matches(1, 200, 0x1p-10));
  EXPECT_TRUE(matches(1, 2, 0.009));
  EXPECT_FALSE(matches(1, 3, 0.009));
  EXPECT_FALSE(matches(1, 1, 0.011));
  EXPECT_FALSE(matches(1, 1, NAN));
  EXPECT_TRUE(matches(0x1p23, 1, 32));
  EXPECT_FALSE(matches(0x1p23, 1, 33));
}

// y = x * scale + offset, computed in float; w = y. The core that comes second spoils one element if told to.
Probe scaler(const std::string& from, const std::string& to) {
  return {.op_def = fmt::format(R"(Input("x").DataType({{ge::{0}}}).Format({{ge::FORMAT_ND}});
                      Output("y").DataType({{ge::{1}}}).Format({{ge::FORMAT_ND}});
                      Output("w").DataType({{ge::{1}}}).Format({{ge::FORMAT_ND}}); SetInferShape(Infer);
                      Attr("scale").Float(1); Attr("offset").Float(0); Attr("spoilt").Int(-1);)",
                                from, to),
          .fields =
              "TILING_DATA_FIELD_DEF(int32_t, count); TILING_DATA_FIELD_DEF(int32_t, spoilt);"
              "TILING_DATA_FIELD_DEF(float, scale); TILING_DATA_FIELD_DEF(float, offset);",
          .tiling = R"(data.set_count(context->GetInputTensor(0)->GetShapeSize()); context->SetBlockDim(2);
                       const auto* attrs = context->GetAttrs(); data.set_spoilt(*attrs->GetInt(2));
                       data.set_scale(*attrs->GetFloat(0)), data.set_offset(*attrs->GetFloat(1));)",
          .host_extras = R"(static ge::graphStatus Infer(gert::InferShapeContext* context) {
                              *context->GetOutputShape(0) = *context->GetOutputShape(1) = *context->GetInputShape(0);
                              return ge::GRAPH_SUCCESS;
                            })",
          .kernel = R"(template <typename T> __aicore__ T narrowed(float value) {
              if constexpr (IsSameType<T, bfloat16_t>::value) return ToBfloat16(value); else return static_cast<T>(value);
            }
            template <typename T> __aicore__ float widened(T value) {
              if constexpr (IsSameType<T, bfloat16_t>::value) return ToFloat(value); else return static_cast<float>(value);
            }
            extern "C" __global__ __aicore__ void probe(GM_ADDR in, GM_ADDR a, GM_ADDR b, GM_ADDR, GM_ADDR tiling) {
              GET_TILING_DATA(data, tiling);
              GlobalTensor<DTYPE_X> x;
              GlobalTensor<DTYPE_Y> out;
              x.SetGlobalBuffer((__gm__ DTYPE_X*)in), out.SetGlobalBuffer((__gm__ DTYPE_Y*)(GetBlockIdx() ? b : a));
              for (int32_t i = 0; i < data.count; ++i)
                out.SetValue(i, narrowed<DTYPE_Y>(widened(x.GetValue(i)) * data.scale + data.offset));
              if (data.spoilt >= 0 && GetBlockIdx() == 1) out.SetValue(data.spoilt, narrowed<DTYPE_Y>(77));
            })"};
}

class Judging : public testing::Test {
 protected:
  Answer run(const std::string& arguments) const { return project_.run(arguments); }
  std::vector<std::string> rules(const std::string& arguments) const {
    const Answer answer = run(arguments);
    EXPECT_EQ(answer.error, "");
    return answer.rules();
  }

  const Project project_;
};

TEST_F(Judging, SmallValuesAreComparedAndAMismatchIsTraced) {
  scaler("DT_FLOAT16", "DT_FLOAT16").write_to(project_);
  const std::string small = "--input x=float16:8,64 --expect y=x*0.0005 ";
  EXPECT_THAT(rules(small + "--attr scale=0.0005"), ElementsAre());
  EXPECT_THAT(rules(small + "--attr scale=0"), ElementsAre("output-mismatch"));
  EXPECT_THAT(rules(small + "--attr scale=0 --atol 1e-3"), ElementsAre("loose-tolerance?"));
  EXPECT_THAT(rules(small + "--attr scale=0 --standard Vendor"), ElementsAre("loose-tolerance?"));
  EXPECT_THAT(rules("--input x=float16:64 --expect y=x*0 --attr scale=0 --atol 1"), ElementsAre());

  const Answer spoilt = run("--input x=float16:8,64 --expect y=x --expect w=x --attr spoilt=131");
  ASSERT_THAT(spoilt.rules(), ElementsAre("output-mismatch"));
  EXPECT_THAT(spoilt.findings[0].message, HasSubstr("w differs in 1 of 512 elements; the worst is [2,3], which is 77"));
  EXPECT_EQ(spoilt.findings[0].line, project_.line_of("op_kernel/probe.cpp", "data.spoilt >= 0"));
  EXPECT_EQ(spoilt.at("/findings/0/core"), "\"vector core 1\"");
  EXPECT_THAT(spoilt.at("/findings/0/notes"), HasSubstr("in 1 of the 8 rows: 2"));
  EXPECT_EQ(run("--input x=float16:64 --expect y=x --attr scale=nan").at("/outputs/0/largest_error"), "\"inf\"");

  const std::string off = "--input x=float16:64 --expect y=x --expect w=x --attr offset=0.01 ";
  EXPECT_THAT(run(off + "--atol Y=0.02").findings.at(0).message, testing::StartsWith("w differs"));
  EXPECT_THAT(run(off + "--atol 0.02 --atol y=0").findings.at(0).message, testing::StartsWith("y differs"));
  EXPECT_THAT(rules(off + "--atol y=0.02 --atol w=0.03"), ElementsAre());
  EXPECT_THAT(run(off + "--atol q=1").error, HasSubstr("unknown output 'q'"));
  EXPECT_THAT(run(off + "--standard iso").error, HasSubstr("choose from: vendor, pytorch"));

  const Answer void_run = run("--input x=float16:64 --expect y=np.arccosh(x*0.5) --attr scale=nan");
  EXPECT_EQ(void_run.status, 2);
  EXPECT_THAT(void_run.error, HasSubstr("--range"));
  EXPECT_THAT(rules("--input x=float16:0 --expect y=np.arccosh(x)"), ElementsAre());

  const Answer reduced = run("--input x=float16:8,64 --expect y=x.sum(1)");
  ASSERT_THAT(reduced.rules(), ElementsAre("infer-shape-mismatch"));
  EXPECT_EQ(reduced.findings[0].line, project_.line_of("op_host/probe.cpp", "graphStatus Infer("));
  EXPECT_THAT(reduced.at("/findings/0/hint"), HasSubstr("--output y=float16:8"));
  EXPECT_EQ(run("--input x=float16:8,64 --output y=float16:8,64 --expect y=x.sum(1)").status, 2);
}

TEST_F(Judging, APartialOutputIsComparedAsFarAsItsReferenceGoes) {
  scaler("DT_FLOAT16", "DT_FLOAT16").write_to(project_);
  const std::string roomy = "--input x=float16:8 --output y=float16:64 --allow-unwritten y --expect ";
  EXPECT_THAT(rules(roomy + "y=x"), ElementsAre());
  EXPECT_THAT(rules(roomy + "y=x --attr scale=2"), ElementsAre("output-mismatch"));
  EXPECT_THAT(run(roomy + "y=np.pad(x,(0,56))").at("/findings/0/hint"),
              HasSubstr("the kernel never writes that element"));
}

TEST_F(Judging, RoundingIsNoFault) {
  scaler("DT_FLOAT16", "DT_FLOAT16").write_to(project_);
  // The kernel is more exact than NumPy's halves.
  EXPECT_THAT(rules("--input x=float16:512 --range x=0..0.01 --expect y=(x+1)-1"), ElementsAre());
  EXPECT_THAT(rules("--input x=float16:512 --range x=0..0.01 --expect y=(x+1)-1 --attr scale=0.97"),
              ElementsAre("output-mismatch"));
  // One value that is small by chance, with an error that its terms explain; and one that is small by nature.
  const std::string x = "--input x=" + project_.save<uint16_t>("x.npy", {kFloat16, {1}}, {0x3556});  // 0.3335
  EXPECT_THAT(rules(x + " --expect y=3*x-1 --attr scale=3 --attr offset=-1.0003"), ElementsAre());
  EXPECT_THAT(rules(x + " --expect y=x/1000 --attr scale=0"), ElementsAre("output-mismatch"));
  EXPECT_THAT(rules("--input x=float16:1 --expect y=x/1000 --attr scale=0"), ElementsAre("output-mismatch"));

  const std::string golden = project_.save<float>("y.npy", {kFloat32, {1}}, {0.0005F});
  EXPECT_THAT(run(x + " --attr scale=0 --expect y=" + golden).at("/findings/0/hint"), HasSubstr("--atol y="));
}

TEST_F(Judging, AReferencesOwnRoundingWidensTheDefault) {
  scaler("DT_FLOAT", "DT_FLOAT").write_to(project_);
  const std::string cancelling = "--input x=float32:512 --range x=0..0.001 --expect y=(x+64)-64 ";
  const Answer near = run(cancelling + "--attr offset=0.00001");
  EXPECT_THAT(near.rules(), ElementsAre());
  EXPECT_NEAR(std::stod(near.at("/outputs/0/atol")), 8 * 0x1p-18, 1e-6);
  EXPECT_THAT(rules(cancelling + "--attr offset=0.00005"), ElementsAre("output-mismatch"));
  // However much the reference rounds, atol stops at rtol.
  EXPECT_THAT(rules("--input x=float32:512 --range x=0..0.001 --expect y=(x+4096)-4096 --attr offset=0.0004"),
              ElementsAre("output-mismatch"));
}

TEST_F(Judging, AWideOutputMayBeRoundedAsItsInputsAre) {
  scaler("DT_BF16", "DT_FLOAT").write_to(project_);
  // The operator takes only bfloat16, so the file stands in.
  const std::string x = project_.save<float>("x.npy", {kFloat32, {64}}, std::vector<float>(64, 0.001F));
  EXPECT_THAT(rules("--input x=" + x + " --expect y=x --attr scale=1.004"), ElementsAre());
  EXPECT_THAT(rules("--input x=" + x + " --expect y=x --attr scale=1.04"), ElementsAre("output-mismatch"));
  EXPECT_THAT(run("--input x=float32:64:" + x).error, HasSubstr("does not take x=float32"));
}

}  // namespace
}  // namespace belay::test
