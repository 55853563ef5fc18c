// The findings whose severity or place only a whole operator shows.
#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kHost = "op_host/probe.cpp";

const std::string kHelpers = R"(#include <memory>
#include "log/log.h"
#include "checks.h"
constexpr int Twice(int n) { return 2 * n; }
static_assert(Twice(2) == 4);
static std::unique_ptr<int> Boxed(int n) { auto box = std::make_unique<int>(n); return box; }
static int64_t Size(int64_t which) { return which; }
static bool IsAllowed(int64_t which) {
  if (which == 5) return false;  // boolean
  return true;
}
static ge::graphStatus Inner(int64_t which) {
  if (which == 3 || which == 4 || which == 8) {
    OP_LOGD("Probe", "%ld", Size(which));
    return ge::GRAPH_FAILED;  // inner
  }
  return ge::GRAPH_SUCCESS;
}
static ge::graphStatus Outer(int64_t which) { return Inner(which); }
)";

const std::string kTiling = R"(const int64_t which = *context->GetAttrs()->GetInt(0);
  data.set_which(which + *Boxed(0));
  if (which == 1) return ge::GRAPH_FAILED;  // plain
  REQUIRE(which != 2);
  if (which == 3) return Outer(which);
  OP_CHECK_IF(which == 8 && Outer(which) != ge::GRAPH_SUCCESS,
              OP_LOGD("Probe", "no"),
              return ge::GRAPH_FAILED);
  const auto status = Inner(which);
  if (status != ge::GRAPH_SUCCESS) {
    return status;
  }
  if (!IsAllowed(which)) {
    OP_LOGD("Probe", "no");
    return ge::GRAPH_FAILED;
  }
  if (Size(which) == 6) return ge::GRAPH_FAILED;  // by size
  if (InHeader(which) != ge::GRAPH_SUCCESS) return ge::GRAPH_FAILED;
  uint32_t all[4] = {1, 2, 3, 4}, few[2] = {1, 2};
  data.set_sizes(all);
  if (which == 10 || which == 11) data.set_sizes(few);
  if (which == 12 || which == 13) context->GetWorkspaceSizes(0);
  if (which == 17 || which == 18) context->SetBlockDim(2), context->GetWorkspaceSizes(1)[0] = 17 << 20;
  if (which == 20) data.set_which(*context->GetInputTensor(0)->GetData<float>());)";

const std::string kKernel =
    R"(extern "C" __global__ __aicore__ void probe(GM_ADDR, GM_ADDR out, GM_ADDR work, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  GlobalTensor<float> y, workspace;
  y.SetGlobalBuffer((__gm__ float*)out), workspace.SetGlobalBuffer((__gm__ float*)work);
  TPipe pipe;
  TBuf<> first, second;
  pipe.InitBuffer(first, 32), pipe.InitBuffer(second, 32);
  first.Get<float>().SetValue(0, 1), second.Get<float>().SetValue(0, 1);
  float result = static_cast<int32_t>(data.sizes[data.which == 11 ? 2 : 0]);
  if (data.which == 13) workspace.SetValue(0, 1);
  if (data.which == 14 || data.which == 15) {
    const float next = first.Get<float>().GetValue(8);
    result = data.which == 15 ? next : second.Get<float>().GetValue(0);
  }
  if (data.which == 17 || data.which == 18) {
    TBuf<> row;
    pipe.InitBuffer(row, 256);
    Duplicate(row.Get<float>(), 1.0f, 64);
    PipeBarrier<PIPE_ALL>();
    if (GetBlockIdx() == 0) return DataCopy(workspace, row.Get<float>(), 64);
    const float seen = workspace.GetValue(0);
    if (data.which == 18) result = seen;
  }
  if (data.which != 16) y.SetValue(0, result);
})";

// One test, because each would compile the operator anew.
TEST(Stakes, DecideTheFindingsOfAWholeOperator) {
  const Project project;
  Probe{.op_def = Probe().op_def + R"(Attr("which").Int(); AICore().AddConfig("ascend310b");)",
        .fields = "TILING_DATA_FIELD_DEF(int32_t, which); TILING_DATA_FIELD_DEF_ARR(uint32_t, 4, sizes);",
        .tiling = kTiling,
        .host_extras = kHelpers,
        .kernel = kKernel}
      .write_to(project);
  project.write("op_host/checks.h", R"(#define REQUIRE(holds) do { if (!(holds)) return ge::GRAPH_FAILED; } while (0)
inline ge::graphStatus InHeader(int64_t which) {
  REQUIRE(which != 7);
  return ge::GRAPH_SUCCESS;
})");
  const auto run = [&](int which, const std::string& more = " --soc ascend910b") {
    return project.run(fmt::format("--input x=float32:1 --expect y=1+0*x --attr which={}{}", which, more));
  };

  const std::tuple<int, std::string, std::string> refusals[] = {
      {1, kHost, "// plain"},   {2, kHost, "REQUIRE("},   {3, kHost, "// inner"}, {4, kHost, "// inner"},
      {5, kHost, "// boolean"}, {6, kHost, "// by size"}, {8, kHost, "// inner"}, {7, "op_host/checks.h", "!= 7"}};
  for (const auto& [which, file, text] : refusals) {
    const Answer answer = run(which);
    ASSERT_THAT(answer.rules(), ElementsAre("tiling-refused")) << answer.json;
    EXPECT_EQ(std::pair(answer.findings[0].file, answer.findings[0].line), std::pair(file, project.line_of(file, text)))
        << which;
  }
  EXPECT_THAT(run(3).at("/findings/0/notes/1/message"), HasSubstr("Tile passes the failure on"));

  EXPECT_THAT(run(10).rules(), ElementsAre("tiling-result-invalid?"));
  const Answer short_array = run(11);
  EXPECT_THAT(short_array.rules(), ElementsAre("tiling-result-invalid"));
  EXPECT_THAT(short_array.json, HasSubstr("output y depends on sizes[2]"));

  EXPECT_THAT(run(12).rules(), ElementsAre());
  EXPECT_THAT(run(13).rules(), ElementsAre("workspace-size-unset"));

  EXPECT_THAT(run(14).rules(), ElementsAre("ub-out-of-bounds?"));
  EXPECT_THAT(run(15).rules(), ElementsAre("ub-out-of-bounds"));

  EXPECT_THAT(run(17).rules(), ElementsAre("gm-core-race?"));
  EXPECT_THAT(run(18).rules(), ElementsAre("gm-core-race"));

  const Answer unwritten = run(16);
  EXPECT_THAT(unwritten.rules(), ElementsAre("output-unwritten"));
  EXPECT_EQ(unwritten.at("/findings/0/notes/0/rule"), "\"output-mismatch\"");
  EXPECT_THAT(unwritten.at("/findings/0/hint"), testing::Not(HasSubstr("--allow-unwritten")));
  EXPECT_THAT(run(16, " --soc ascend910b --ignore output-unwritten").rules(), ElementsAre("output-mismatch"));

  const std::string reading = "--input x=float32:1 --range x=99..99 --attr which=20 --soc ";
  EXPECT_THAT(project.tile(reading + "ascend910b").rules(), ElementsAre("sink-null-data"));
  const Answer given = project.tile(reading + "ascend310b");
  EXPECT_THAT(given.rules(), ElementsAre("sink-null-data?"));
  EXPECT_EQ(given.at("/tiling/fields/which"), "99");
}

}  // namespace
}  // namespace belay::test
