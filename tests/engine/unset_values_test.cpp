// Each example is one line, with its own tiling key. The attribute `fixed` turns it into its corrected twin.
#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct UnsetExample {
  std::string code;
  std::string message;  // a part of the error's; empty if even the first twin is right
  std::string blamed_text = code;
};

const std::string kUnsetHost = "op_host/probe.cpp";
const std::string kUnsetKernel = "op_kernel/probe.cpp";

// `n` is 8, and the output is one float.
Probe unset_probe(const std::string& tiling, const std::string& kernel) {
  return {
      .op_def = Probe().op_def + R"(Attr("example").Int(); Attr("fixed").Int();)",
      .fields = R"(TILING_DATA_FIELD_DEF(int32_t, n); TILING_DATA_FIELD_DEF(int32_t, fixed);
                       TILING_DATA_FIELD_DEF(int32_t, bias); TILING_DATA_FIELD_DEF(uint8_t, spare);
                       TILING_DATA_FIELD_DEF_ARR(int32_t, 2, ends);)",
      .tiling = R"(const int example = *context->GetAttrs()->GetInt(0), fixed = *context->GetAttrs()->GetInt(1), n = 8;
                       data.set_n(n), data.set_fixed(fixed);)" +
                tiling,
      .host_extras = "static void dirty() { volatile long zeros[64] = {}; }",
      .kernel = R"(extern "C" __global__ __aicore__ void probe(GM_ADDR in, GM_ADDR out, GM_ADDR work, GM_ADDR tiling) {
                         GET_TILING_DATA(data, tiling);
                         const int n = data.n, fixed = data.fixed;
                         GlobalTensor<float> x, y;
                         x.SetGlobalBuffer((__gm__ float*)in), y.SetGlobalBuffer((__gm__ float*)out);
                         TPipe pipe;
                         TBuf<TPosition::VECCALC> buffer;
                         pipe.InitBuffer(buffer, 256);
                         LocalTensor<float> ub = buffer.Get<float>();
                         float result = 1;)" +
                kernel + "\ny.SetValue(0, result); }"};
}

std::string each_under(std::string_view condition, const std::vector<UnsetExample>& examples) {
  std::string text;
  for (size_t i = 0; i < examples.size(); ++i)
    text += fmt::format("\nif ({}) {{ {} }}\n", fmt::format(fmt::runtime(condition), i), examples[i].code);
  return text;
}

std::string unset_case(size_t example, bool is_fixed) {
  return fmt::format("--input x=float32:8 --range x=1..2 --output y=float32:1 --attr example={} --attr fixed={:d}",
                     example, is_fixed);
}

void expect_errors(const Project& project, const std::string& file, const std::vector<UnsetExample>& examples,
                   const std::string& rule = "uninitialized-use") {
  for (size_t i = 0; i < examples.size(); ++i) {
    SCOPED_TRACE(examples[i].code);
    const Answer answer = project.run(unset_case(i, false));
    ASSERT_EQ(answer.status, examples[i].message.empty() ? 0 : 1) << answer.json;
    if (answer.status == 0) continue;
    EXPECT_EQ(answer.rules()[0], rule) << answer.json;
    EXPECT_THAT(answer.findings[0].message, HasSubstr(examples[i].message));
    EXPECT_EQ(answer.findings[0].file, file);
    EXPECT_EQ(answer.findings[0].line, project.line_of(file, examples[i].blamed_text));
    EXPECT_THAT(project.run(unset_case(i, true)).rules(), ElementsAre());
  }
}

void expect_in_kernel(const std::vector<UnsetExample>& examples, const std::string& rule = "uninitialized-use") {
  const Project project;
  unset_probe(
      "context->SetTilingKey(example); data.set_bias(0), data.set_spare(0); int ends[2] = {}; data.set_ends(ends);",
      each_under("TILING_KEY_IS({})", examples))
      .write_to(project);
  expect_errors(project, kUnsetKernel, examples, rule);
}

TEST(UnsetValues, OfAKernelAreErrorsWhereTheResultDependsOnThem) {
  expect_in_kernel({
      {"int scale; if (n > 9 || fixed) scale = 5; result = scale;", "output y depends on scale,"},
      {"bool skips; if (fixed) skips = false; if (!skips) result = 2;", "depends on skips,"},
      {"float top; if (fixed) top = 0; for (int i = 0; i < n; ++i) if (x.GetValue(i) > top) top = x.GetValue(i); "
       "result = top;",
       "depends on top,"},
      {"float parts[9]; for (int i = 0; i < n + fixed; ++i) parts[i] = 1; result = parts[n];", "depends on parts,"},
      {"uint32_t at; if (fixed) at = 1; result = ub[at].GetSize() != 0 ? x.GetValue(at) : 0;", "depends on at,"},
      {"struct Op { Op() {} TBuf<> own; half spare, sum; [[gnu::noinline]] __aicore__ float get() { return sum; } } "
       "op; "
       "pipe.InitBuffer(op.own, 32); if (fixed) op.sum = 0; result = op.get();",
       "depends on op.sum,"},
      {"for (int i = 0; i < n; ++i) { float step; if (i == 0 || fixed) step = x.GetValue(i); result += step; }",
       "depends on step,"},
      {"int tail; if (n > 9) tail = n; float spare[4]; spare[n / 4] = tail; if (data.bias > 9) result = spare[n / 3];",
       ""},
  });
}

// Some releases of GCC clear the wrong bytes as the padding of such a struct.
TEST(UnsetValues, ThePatternLeavesAStructThatHoldsAnArrayOfStructsAlone) {
  const Project project;
  unset_probe("data.set_bias(0);", R"(
    struct Part { long first; int second, third, fourth, fifth; char last; };
    struct Whole { Part head, parts[3]; long count; int flag; bool last; };
    const Part part{-n, -n, -n, -n, -n, 1};
    const Whole whole{part, {part, part, part}, n, n, true};
    const Part* volatile parts = whole.parts;
    result = parts[0].second + parts[0].third + parts[0].fourth + parts[0].fifth;)")
      .write_to(project);
  const Answer answer = project.run(unset_case(0, true) + " --expect y=x[:1]*0-32");
  EXPECT_EQ(answer.status, 0) << answer.json;
}

TEST(UnsetValues, ThatTheScalarUnitReadsAreFollowedOnEveryRoad) {
  const std::string clear = "if (fixed) ub.SetValue(0, 0), ub.SetValue(1, 0); ";
  const std::string error = "gives the scalar unit an undefined value, and output y depends on it";
  expect_in_kernel({
      {clear + "result = ub.GetValue(0);", error},
      {clear + "if (ub.GetValue(1) < 0) result = 2;", error},
      {clear + "result = x.GetValue(ub.ReinterpretCast<int32_t>().GetValue(0) & 1);", error},
      {clear + "Duplicate(ub[8], ub.GetValue(0), 8); PipeBarrier<PIPE_ALL>(); result = ub.GetValue(8);", error},
      {clear + "result = ub(1);", error},
      {clear + "volatile float unused = ub.GetValue(0);", ""},
  });
}

TEST(UnsetValues, OfATilingFunctionAreErrorsWhereTheResultDependsOnThem) {
  const std::vector<UnsetExample> examples = {
      {"if (fixed) data.set_bias(0);", "depends on the tiling field bias, which", "SaveToBuffer"},
      {"int32_t tail; if (n > 9 || fixed) tail = 0; data.set_bias(tail / 2);", "output y depends on tail,"},
      {"data.set_bias(0); dirty(); [&] { bool splits; if (fixed) splits = false; context->SetTilingKey(!splits); }();",
       "the tiling key depends on splits,"},
      {"struct Tiler { Tiler() {} int rows; } tiler; if (fixed) tiler.rows = 1; data.set_bias(n / tiler.rows);",
       "whether the tiling function reaches its end depends on tiler.rows,"},
      {"uint32_t size; if (fixed) size = 4; data.set_bias(n / (32 / size));",
       "whether the tiling function reaches its end depends on size,"},
      {"int* sums = new int[2]; if (fixed) sums[1] = 0; data.set_bias(sums[1]); delete[] sums;",
       "depends on memory from new or malloc"},
      {"uint64_t unused; int ends[2]; data.set_bias(0), data.set_spare(unused), data.set_ends(ends);", ""},
  };
  const Project project;
  unset_probe(each_under("example == {}", examples), "result = data.bias;").write_to(project);
  expect_errors(project, kUnsetHost, examples);
  EXPECT_THAT(project.tile(unset_case(1, false)).rules(), ElementsAre("uninitialized-use?"));
  const Answer unused = project.tile(unset_case(0, false));
  EXPECT_THAT(unused.rules(), ElementsAre());
  EXPECT_THAT(unused.at("/tiling/data"), testing::MatchesRegex("\"080*\""));
}

TEST(UnsetValues, InAPlainTilingStructAreFoundAndFurtherRunsLeaveNoTrace) {
  const Project project;
  const std::string plain = "struct Plain { bool negates; float step; int unused; };\n";
  Probe{
      .op_def = R"(Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}); Output("x").Follow("x");
                     Attr("fixed").Int();)",
      .tiling = R"(Plain* plain = context->GetTilingData<Plain>();
                     plain->step = 1;
                     if (*context->GetAttrs()->GetInt(0) != 0) plain->negates = false;
                     printf("tiled\n");
                     return ge::GRAPH_SUCCESS;)",
      .host_extras = plain,
      .kernel = plain + R"(extern "C" __global__ __aicore__ void probe(GM_ADDR, GM_ADDR out, GM_ADDR, GM_ADDR tiling) {
                               GET_TILING_DATA_WITH_STRUCT(Plain, data, tiling);
                               GlobalTensor<float> x;
                               x.SetGlobalBuffer((__gm__ float*)out);
                               x.SetValue(0, !data.negates ? x.GetValue(0) + data.step : -x.GetValue(0));
                               printf("launched\n");
                             })"}
      .write_to(project);
  const Answer faulty = project.run("--input x=float32:1 --attr fixed=0");
  ASSERT_THAT(faulty.rules(), ElementsAre("uninitialized-use"));
  EXPECT_THAT(faulty.findings[0].message, HasSubstr("the tiling field negates"));
  const Answer fixed = project.run("--input x=float32:1 --attr fixed=1 --expect x=x+1");
  EXPECT_EQ(fixed.status, 0) << fixed.json;
  EXPECT_EQ(fixed.standard_error, "tiled\nlaunched\n");
}

TEST(ArrayOverruns, StopTheKernelAtTheirLine) {
  expect_in_kernel(
      {
          {"float parts[8] = {}; parts[n - fixed] = 1; result = parts[n - 1];",
           "index 8 is outside an array of type float"},
          {"float parts[8] = {}; result = parts[fixed + 7 - n];", "index -1 is outside"},
          {"result = [&](auto* tiling) { return tiling->ends[n / 4 - fixed]; }(&data);", "index 2 is outside"},
          {"float parts[8] = {}; float* next = parts + n; result = *(next - fixed);", "through a pointer"},
      },
      "array-out-of-bounds");
}

}  // namespace
}  // namespace belay::test
