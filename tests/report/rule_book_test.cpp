// The examples that `belay explain` prints are run: the faulty one gives its rule, and the corrected one nothing.
#include "report/rule_book.h"

#include <regex>

#include "base/text.h"
#include "findings/ignore_comments.h"
#include "findings/rule.h"
#include "support/project.h"

namespace belay::test {
namespace {

using report::ExamplePart;
using report::RulePage;
using testing::HasSubstr;

const std::string kSinkExample = "examples/tiling_sink/";
const std::string kOn950 = "kernel on the 950";
const std::string kProgram = "a program's main";

std::vector<RulePage> all_pages() {
  std::vector<RulePage> pages;
  for (const std::string& id : report::rule_ids()) pages.push_back(*report::find_rule(id));
  return pages;
}

std::string part_of(const RulePage& page, const std::string& title, bool is_faulty) {
  const auto part = std::ranges::find(page.example, title, &ExamplePart::title);
  return part == page.example.end() ? "" : is_faulty ? part->faulty : part->corrected;
}

bool fits_the_frame(const RulePage& page) {
  const std::string& title = page.example[0].title;
  return title == "kernel" || page.example.back().title == kOn950 || title == "tiling function" ||
         title == "InferShape" || title == "options";
}

// All the examples in one operator, so that it is compiled once. The attribute chooses among them.
Probe frame_for(const std::vector<RulePage>& pages, const std::string& kernel_title) {
  std::string tiling_cases;
  std::string kernel_cases;
  std::string shape_cases;
  std::string functions;
  for (size_t i = 0; i < 2 * pages.size(); ++i) {
    tiling_cases += fmt::format("case {}: {{\n{}}} break;\n", i, part_of(pages[i / 2], "tiling function", i % 2 == 0));
    shape_cases += fmt::format("case {}: {{\n{}}} break;\n", i, part_of(pages[i / 2], "InferShape", i % 2 == 0));
    functions += fmt::format("namespace of_{} {{\n{}}}\n", i, part_of(pages[i / 2], "function of threads", i % 2 == 0));
    kernel_cases += fmt::format("case {0}: [&] {{ using namespace of_{0};\n{1}}}(); break;\n", i,
                                part_of(pages[i / 2], kernel_title, i % 2 == 0));
  }
  return {
      .op_def = Probe().op_def + R"(Attr("example").Int(); SetInferShape(Infer);)",
      .fields =
          "TILING_DATA_FIELD_DEF(uint32_t, example); TILING_DATA_FIELD_DEF(uint16_t, narrow);"
          "TILING_DATA_FIELD_DEF(uint64_t, wide); TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);",
      .tiling = R"(using namespace matmul_tiling; auto& tiling = data;
                       const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
                       tiling.set_example(*context->GetAttrs()->GetInt(0));
                       context->GetWorkspaceSizes(1)[0] = 32;
                       switch (tiling.get_example()) {)" +
                tiling_cases + "}",
      .host_extras = R"(#include "tiling/tiling_api.h"
          static ge::graphStatus Infer(gert::InferShapeContext* context) {
            *context->GetOutputShape(0) = *context->GetInputShape(0);
            switch (*context->GetAttrs()->GetInt(0)) {)" +
                     shape_cases + "} return ge::GRAPH_SUCCESS; }",
      .kernel = functions +
                R"(extern "C" __global__ __aicore__ void probe(GM_ADDR in, GM_ADDR out, GM_ADDR work, GM_ADDR tiling) {
            KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
            GET_TILING_DATA(data, tiling);
            GlobalTensor<float> x, y, workspace;
            x.SetGlobalBuffer((__gm__ float*)in), y.SetGlobalBuffer((__gm__ float*)out);
            workspace.SetGlobalBuffer((__gm__ float*)work);
            TPipe pipe;
            TBuf<TPosition::VECCALC> first, second;
            pipe.InitBuffer(first, 1024), pipe.InitBuffer(second, 1024);
            LocalTensor<float> a = first.Get<float>(), b = second.Get<float>();
            Duplicate(a, 1.0f, 256), Duplicate(b, 2.0f, 256);
            PipeBarrier<PIPE_ALL>();
            switch (data.example) {)" +
                kernel_cases + "}}"};
}

void expect_each_rule_and_then_nothing(bool on_950) {
  std::vector<RulePage> pages = all_pages();
  std::erase_if(pages, [&](const RulePage& page) {
    return !fits_the_frame(page) || (page.example.back().title == kOn950) != on_950;
  });
  ASSERT_FALSE(pages.empty());
  const Project project;
  frame_for(pages, on_950 ? kOn950 : "kernel").write_to(project);
  if (on_950) project.replace("op_host/probe.cpp", "ascend910b", "ascend950");
  for (size_t i = 0; i < 2 * pages.size(); ++i) {
    const RulePage& page = pages[i / 2];
    const bool is_faulty = i % 2 == 0;
    const Answer answer = project.run(std::string(trim(fmt::format(
        "--input x=float32:64 --attr example={} {}{}", i,
        page.id == "output-unwritten" ? "" : "--ignore output-unwritten ", part_of(page, "options", is_faulty)))));
    if (is_faulty) {
      EXPECT_THAT(answer.rules(), testing::Contains(testing::AnyOf(page.id, page.id + "?"))) << answer.json;
    } else {
      EXPECT_TRUE(answer.status == 0 && answer.findings.empty()) << page.id << answer.json;
    }
  }
}

TEST(RuleBook, EachFaultyExampleGivesItsRuleAndItsCorrectionNothing) { expect_each_rule_and_then_nothing(false); }
TEST(RuleBook, SoDoThoseOfThe950) { expect_each_rule_and_then_nothing(true); }

// Their corrections are the example project as it stands.
TEST(RuleBook, SinkExamplesAreEditsOfTheExampleProject) {
  for (const RulePage& page : all_pages()) {
    const ExamplePart& part = page.example[0];
    if (!part.title.starts_with(kSinkExample)) continue;
    const auto last_line = [](const std::string& text) { return std::string(split(trim(text), '\n').back()); };
    const Project project("tiling_sink");
    project.replace(part.title.substr(kSinkExample.size()), last_line(part.corrected), last_line(part.faulty));
    EXPECT_THAT(
        project.tile("--op HeadSum --sink --input x=float32:90000 --input length=int64:1 --range length=80000..80000")
            .rules(),
        testing::ElementsAre(page.id));
  }
}

TEST(RuleBook, TheProgramsExampleRunsToo) {
  const RulePage page = *report::find_rule("runtime-misuse");
  const Project folder;
  folder.write("main.asc", fmt::format(R"(#include "acl/acl.h"
    #include "kernel_operator.h"
    __global__ __aicore__ void add_custom(GM_ADDR, GM_ADDR, GM_ADDR) {{}}
    int main(int argc, char**) {{
      aclrtStream stream = nullptr;
      uint8_t *x = nullptr, *y = nullptr, *z = nullptr;
      aclrtSetDevice(0);
      aclrtCreateStream(&stream);
      if (argc == 1) {{ {} }} else {{ {} }}
    }})",
                                       part_of(page, kProgram, true), part_of(page, kProgram, false)));
  const std::string program = folder.scratch("program");
  ASSERT_EQ(belay({"c++", folder.root() / "main.asc", "-o", program}).output, "");
  EXPECT_THAT(process::run_program({program})->output, HasSubstr("[runtime-misuse]"));
  EXPECT_EQ(process::run_program({program, "corrected"})->output, "");
}

TEST(RuleBook, TheExampleWithoutAPipeRunsToo) {
  const ExamplePart part = report::find_rule("state-uninitialized")->example[0];
  const Project project;
  Probe{.kernel = fmt::format(R"(extern "C" __global__ __aicore__ void probe(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR) {{
          if (GetBlockIdx() == 0) {{ {} }} else {{ {} }} }})",
                              part.corrected, part.faulty)}
      .write_to(project);
  project.replace("op_host/probe.cpp", "SetBlockDim(1)", "SetBlockDim(2)");
  const Answer answer = project.run("--input x=float32:64 --allow-unwritten y");
  EXPECT_THAT(answer.rules(), testing::ElementsAre("state-uninitialized?")) << answer.json;
  EXPECT_THAT(answer.json, HasSubstr("vector core 1"));
}

TEST(RuleBook, TheDeviceFunctionIsCompiledToo) {
  const RulePage page = *report::find_rule("device-compiler");
  const Project folder;
  for (const bool is_faulty : {true, false}) {
    folder.write("main.asc", part_of(page, "device function", is_faulty) +
                                 "__global__ __vector__ void mean(float* x) { *x = Mean(*x, 3); }");
    const std::string output = belay({"c++", "-fsyntax-only", folder.root() / "main.asc"}).output;
    EXPECT_TRUE(is_faulty ? output.find("[device-compiler]") != std::string::npos : output.empty()) << output;
  }
}

TEST(RuleBook, TheBuildsExampleRunsToo) {
  const RulePage page = *report::find_rule("build-assumed");
  const ExamplePart& part = page.example[0];
  const Project project("scale_add");
  project.write("op_kernel/flags.cmake", "");
  project.write(part.title, part.faulty);
  EXPECT_THAT(project.run(kScaleAddCase).rules(), testing::ElementsAre("build-assumed?"));
  project.write(part.title, part.corrected);
  EXPECT_THAT(project.run(kScaleAddCase).rules(), testing::ElementsAre());
}

TEST(RuleBook, TheCommentsExampleRunsToo) {
  const RulePage page = *report::find_rule("unknown-rule");
  const ExamplePart& part = page.example[0];
  const Project project;
  project.write("faulty.cpp", part.faulty);
  project.write("corrected.cpp", part.corrected);
  SourceLines sources(project.root());
  EXPECT_THAT(mapped(misspelt_comments("faulty.cpp", sources), &Finding::rule),
              testing::ElementsAre(rule::kUnknownRule));
  EXPECT_TRUE(misspelt_comments("corrected.cpp", sources).empty());
}

TEST(RuleBook, TheCaseFilesExampleRunsToo) {
  const RulePage page = *report::find_rule("unexpected-pass");
  for (const bool is_faulty : {true, false}) {
    const Project project;
    Probe{.tiling = part_of(page, page.example[0].title, is_faulty),
          .kernel = R"(extern "C" __global__ __aicore__ void probe(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR) {})"}
        .write_to(project);
    project.write("c.json", R"([{"case_name": "A", "op": "Probe", "expect": "failed",
                                 "input_desc": [{"type": "float", "shape": [1001]}]}])");
    const Answer answer = project.run("--allow-unwritten y --cases", {project.root() / "c.json"});
    EXPECT_EQ(answer.rules(), is_faulty ? std::vector{page.id} : std::vector<std::string>());
    EXPECT_EQ(answer.status, is_faulty ? 1 : 0);
  }
}

TEST(RuleBook, TheTestsExampleRunsToo) {
  const RulePage page = *report::find_rule("test-failed");
  const std::string tiling = "math/add_scalar/op_host/add_scalar_tiling.cpp";
  const Project library("library");
  library.write("math/add_scalar/tests/ut/op_host/test_add_scalar_tiling.cpp", R"(#include <gtest/gtest.h>
    #include "tiling_case.h"
    TEST(Tiling, Blocks) { EXPECT_EQ(BlocksFor("AddScalar", 1), 8U); })");
  const std::string source = library.read(tiling);
  for (const bool is_faulty : {true, false}) {
    library.write(tiling, replaced(source, "return ge::GRAPH_SUCCESS;",
                                   part_of(page, page.example[0].title, is_faulty) + "return 0;"));
    const process::Finished finished = belay({"test", library.root(), "--only", "host"});
    EXPECT_EQ(finished.status, is_faulty ? 1 : 0) << finished.output;
    EXPECT_EQ(finished.output.find("[test-failed]") != std::string::npos, is_faulty);
  }
}

TEST(RuleBook, TheJudgedExampleRunsToo) {
  const RulePage page = *report::find_rule("candidate-rejected");
  for (const bool is_faulty : {true, false}) {
    const Project project("scale_add");
    project.replace(kScaleAddHost, std::string(trim(page.example[0].corrected)),
                    part_of(page, page.example[0].title, is_faulty));
    EXPECT_EQ(project.run("--judge --attr alpha=2 " + kScaleAddCase).rules(),
              is_faulty ? std::vector{page.id} : std::vector<std::string>());
  }
}

TEST(RuleBook, TheRanksExampleRunsToo) {
  const ExamplePart part = report::find_rule("collective-mismatch")->example[0];
  const Project project("all_reduce_add");
  project.replace(part.title.substr(part.title.find("op_kernel")), std::string(trim(part.corrected)), part.faulty);
  EXPECT_THAT(project.run("--ranks 2 --input x=float32:64 --input y=float32:64 --attr group=all").rules(),
              testing::ElementsAre("collective-mismatch"));
}

TEST(RuleBook, NoExampleGoesUnrun) {
  for (const RulePage& page : all_pages())
    EXPECT_TRUE(fits_the_frame(page) || page.example[0].title.starts_with(kSinkExample) || page.id == "unknown-rule" ||
                page.id == "runtime-misuse" || page.id == "unexpected-pass" || page.id == "build-assumed" ||
                page.id == "state-uninitialized" || page.id == "test-failed" || page.id == "device-compiler" ||
                page.id == "candidate-rejected" || page.id == "collective-mismatch" || page.id == "extreme-values" ||
                page.id == "offset-wraps")
        << page.id;
}

TEST(RuleBook, HasAPageForEveryRule) {
  for (const Rule rule : rule::kAll) EXPECT_TRUE(report::find_rule(name_of(rule))) << name_of(rule);
  EXPECT_GT(rule::kAll.size(), 30U);
}

TEST(RuleBook, IsPrintedByExplain) {
  const process::Finished page = belay({"explain", "Pipe_Race"});
  EXPECT_EQ(page.status, 0);
  EXPECT_THAT(page.output, testing::ContainsRegex("Faulty example:.*Corrected:.*\\+ SetFlag"));
  EXPECT_THAT(belay({"explain"}).output, HasSubstr("ub-capacity"));
  const process::Finished unknown = belay({"explain", "../evaluate"});
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.output, HasSubstr("choose from: array-out-of-bounds, auto-sync-not-inline"));
}

}  // namespace
}  // namespace belay::test
