// The engine as a library, and what one call may leave behind for the next.
#include <sys/wait.h>

#include "engine/engine.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;

// The output is the worker's process id, the host's count of calls, the kernel's, and GetDeterministic.
class LastingWorker : public testing::Test {
 protected:
  enum Deed : uint8_t { kNothing, kCountOnHost, kCountInKernel, kCrash };
  enum Word : uint8_t { kProcess, kHostCalls, kKernelCalls, kDeterministic };

  static engine::Workbench open(const Project& project) {
    Probe{.op_def = R"(Input("x").DataType({ge::DT_INT32}); Output("y").Follow("x"); Attr("deed").Int();)",
          .fields = "TILING_DATA_FIELD_DEF_ARR(int32_t, 4, words); TILING_DATA_FIELD_DEF(int32_t, deed);",
          .tiling = R"(data.set_deed(*context->GetAttrs()->GetInt(0));
                       int32_t words[] = {getpid(), calls += data.get_deed() == 1, 0, context->GetDeterministic()};
                       data.set_words(words);
                       context->GetWorkspaceSizes(1)[0] = 17 << 20;)",
          .host_extras = "#include <unistd.h>\nstatic int calls = 0;",
          .kernel = R"(#include <initializer_list>
static int calls = 0;  // belay: ignore device-compiler
extern "C" __global__ __aicore__ void probe(GM_ADDR, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  if (data.deed == 3) *reinterpret_cast<volatile int*>(data.deed) = 1;
  if (data.deed == 2) ++calls;
  // No launch may see what an earlier one left, in the system's part of the workspace or in its own.
  for (GM_ADDR place : {workspace - 4096, workspace}) {
    if (*place == 1) return;
    *place = 1;
  }
  for (int i = 0; i < 4; ++i) reinterpret_cast<__gm__ int32_t*>(y)[i] = i == 2 ? calls : data.words[i];
})"}
        .write_to(project);
    return engine::Workbench(*project::open_project(project.root()));
  }

  // Empty after a finding.
  std::vector<int32_t> call(Deed deed, const engine::Settings& settings = {}) {
    engine::Session session(settings, workbench_);
    const host::OperatorDescription& op = (*describe(session))->operators.at(0);
    const engine::Operands operands{
        .inputs = {{"x", {DataType::kInt32, {4}}, [](const engine::Tensor&) { return Status(); }}},
        .attributes = {{"deed", {.ints = {deed}}}}};
    engine::Graph graph;
    EXPECT_TRUE(*add_operator(session, graph, op, **select_soc(op, session), operands));
    if (!*advance(session, graph, engine::Goal::kRun)) return {};
    EXPECT_EQ(session.log.error_count, 0U);
    const auto* words = reinterpret_cast<const int32_t*>(graph.tensors.at("y")[0]->bytes().data());
    return {words, words + 4};
  }

  Project project_;
  engine::Workbench workbench_ = open(project_);
};

TEST_F(LastingWorker, ServesUntilACallCrashesOrLeavesSomethingBehind) {
  const int32_t first = call(kNothing)[kProcess];
  EXPECT_NE(first, getpid());
  EXPECT_THAT(call(kNothing, {.deterministic = true}), ElementsAre(first, 0, 0, 1));
  EXPECT_THAT(call(kCrash), ElementsAre());
  EXPECT_THAT(call(kNothing), ElementsAre(testing::Ne(first), 0, 0, 0));
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(call(kCountOnHost)[kHostCalls], 1);
    EXPECT_EQ(call(kCountInKernel)[kKernelCalls], 1);
  }
  for (int round = 1; round < 3; ++round) EXPECT_EQ(call(kCountOnHost, {.keeps_host_state = true})[kHostCalls], round);

  const int32_t last = call(kNothing)[kProcess];
  kill(last, SIGKILL);
  siginfo_t death{};
  waitid(P_PID, last, &death, WEXITED | WNOWAIT);
  EXPECT_NE(call(kNothing).at(kProcess), last);
}

TEST(SharedBuffers, StartAsZerosWhereOthersHaveBeen) {
  for (const uint64_t bytes : {100, 5 << 20, 100, 6 << 20, 3 << 20}) {
    const auto first = *engine::SharedBuffer::allocate("first", bytes);
    const auto second = *engine::SharedBuffer::allocate("second", bytes);
    for (const std::span<uint8_t> values : {first->bytes(), second->bytes()}) {
      EXPECT_TRUE(as_text(values) == std::string(bytes, '\0')) << bytes;
      std::memset(values.data(), 1, bytes);
    }
  }
}

}  // namespace
}  // namespace belay::test
