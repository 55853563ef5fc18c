// Findings as text, JUnit and SARIF; build settings; and case files.
#include "base/finding_text.h"
#include "runner/case_file.h"
#include "runner/json.h"
#include "runner/verdict.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::HasSubstr;

Finding race_at(int line) {
  return {.rule = "pipe-race",
          .message = "a<b & \"c\"",
          .file = "k 核.cpp",
          .line = line,
          .core = "vector core 1",
          .core_count = 3,
          .notes = {{"the other side", "k 核.cpp", 1, "vector core 2"}},
          .hint = "wait"};
}

TEST(FindingText, ShowsBothPlacesWhateverTheLineEnds) {
  const Project project;
  project.write("k 核.cpp", "\xEF\xBB\xBF  first();\r\n\rthird();\n");
  SourceLines sources(project.root());
  EXPECT_EQ(to_text(race_at(3), sources),
            "k 核.cpp:3: error: a<b & \"c\" [pipe-race]\n     3 | third();\n       on vector core 1 and 2 more\n"
            "k 核.cpp:1: note: the other side\n     1 | first();\n       on vector core 2\n       hint: wait\n");
}

TEST(FindingText, ACommentCoversOneLineAndOnlyItsRules) {
  const Project project;
  project.write("k 核.cpp",
                "f();  // belay: ignore pipe-race\nf();\n/* Belay: ignore hang , pipe-race */\nf();\n"
                "f();  // belay: ignore hang since it is no pipe-race\nf(\"belay: ignore pipe-race\");\n");
  SourceLines sources(project.root());
  std::vector<int> ignored;
  for (const int line : {1, 2, 4, 5, 6, 7}) {
    if (is_ignored_by_comment(race_at(line), sources)) ignored.push_back(line);
  }
  EXPECT_THAT(ignored, testing::ElementsAre(1, 4));
}

TEST(Merging, RepeatsMergeAndAnErrorReplacesItsWarning) {
  Finding warning = race_at(1);
  warning.severity = Severity::kWarning;
  std::vector<Finding> findings;
  for (const Finding& finding : {warning, race_at(1), warning, race_at(1), race_at(2)}) merge(findings, finding);
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].severity, Severity::kError);
  EXPECT_EQ(findings[0].core_count, 6U);
}

TEST(Verdicts, AreWellFormedWhateverTheSourceHolds) {
  const Project project;
  project.write("k 核.cpp", "f();  // \xB2\xE2 \x1B ]]>\n");
  const std::vector<runner::Verdict> verdicts{
      {"Op", "bad", project.root(), {race_at(1)}}, {"Op", "good"}, {.suite = "Op", .error = "no\nway"}};
  ASSERT_TRUE(write_file(project.scratch("junit.xml"), {to_junit(verdicts)}));
  EXPECT_EQ(toolchain::run_program(
                {"python3", "-c",
                 "import sys, xml.etree.ElementTree as E; r = E.parse(sys.argv[1]).getroot()\n"
                 "print(r.get('tests'), r.get('failures'), r.get('errors'), r.find('.//failure').get('message')[-21:])",
                 project.scratch("junit.xml")})
                ->output,
            "3 1 1 a<b & \"c\" [pipe-race]\n");

  const runner::Json run = runner::Json::parse(to_sarif(verdicts))["runs"][0];
  EXPECT_EQ(run["tool"]["driver"]["rules"][0]["id"], "pipe-race");
  EXPECT_EQ(run["invocations"][0]["executionSuccessful"], false);
  const runner::Json& result = run["results"][0];
  EXPECT_THAT(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].get<std::string>(),
              testing::EndsWith("/k%20%E6%A0%B8.cpp"));
  EXPECT_EQ(result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 1);
}

TEST(CaseFiles, AreFoundRunAndSummedUp) {
  const Project project("scale_add");
  const auto filed = [](const std::string& name, const std::string& function, const std::string& more = "") {
    return fmt::format(R"({{"case_name": "{}", "op": "ScaleAdd", "calc_expect_func_file": "/home/gone/st/ref.py:{}", {}
      "input_desc": [{{"name": "a", "type": ["float", "fp32"], "format": "ND", "shape": [2, 50], "value_range": [[3, 4]]}},
                     {{"name": "b", "type": "float32", "shape": [-1], "typical_shape": [2, 50], "value": [7]}}],
      "output_desc": [{{"name": "c", "type": ["float"], "shape": [2, 50]}}],
      "attr": [{{"name": "alpha", "type": "float", "value": 0.5}}]}})",
                       name, function, more);
  };
  project.write("tests/st/ref.py", R"(def right(alpha, b, a, c):
    assert a["value"].min() >= 3 and (b["value"] == 7).all() and c["shape"] == [2, 50]
    return [a["value"] * alpha + b["value"]]
def one_off(p, q, r, s):
    result = p["value"] * s["value"] + q["value"]
    result[0, 0] = 0
    return result
)");
  project.write(
      "tests/st/cases.json",
      fmt::format("\xEF\xBB\xBF[{}, {}, {}, {}]", filed("Right", "right"), filed("Wrong", "one_off"),
                  filed("Lenient", "one_off", R"("error_threshold": [0.001, 0.01],)"), filed("Lost", "absent")));
  project.write("operator.json", R"([{"op": "ScaleAdd", "input_desc": []}])");

  const toolchain::Finished all = belay({"test", project.root(), "--junit", project.scratch("out/junit.xml")});
  EXPECT_EQ(all.status, 1);
  EXPECT_THAT(all.output, HasSubstr("FAILED: 4 passed, 2 failed, 2 could not be run"));
  EXPECT_THAT(all.output, HasSubstr("--case Wrong/2-fp32"));
  EXPECT_THAT(*read_file(project.scratch("out/junit.xml")), HasSubstr(R"(tests="8" failures="2" errors="2")"));

  const std::string file = project.root() / "tests/st/cases.json";
  EXPECT_EQ(project.run("--case Right --cases", {file}).at("/cases/1/status"), "\"passed\"");
  EXPECT_THAT(project.run("--case Lost --cases", {file}).error, HasSubstr("no such function"));
  EXPECT_THAT(project.run("--case Other --cases", {file}).error, HasSubstr("choose from: Right/1-float"));
  EXPECT_THAT(project.run("--cases", {project.root() / "operator.json"}).error, HasSubstr("not an msopst case file"));
  EXPECT_THAT(belay({"test", project.root() / "op_host"}).output, HasSubstr("no msopst case file"));
}

TEST(CaseFiles, KeepEveryBitOfAWholeNumber) {
  const Project folder;
  folder.write("cases.json", R"([{"case_name": "A", "op": "Add", "input_desc": [
    {"type": "uint64", "shape": [1], "value": [18446744073709551615]},
    {"type": "int64", "shape": [1], "value": [-9223372036854775807]}]}])");
  const runner::FiledCase filed = runner::read_case_file(folder.root() / "cases.json").at(0);
  ASSERT_EQ(filed.error, "");
  EXPECT_EQ(filed.inputs.at(0).spec.values.at(0), static_cast<long double>(UINT64_MAX));
  EXPECT_EQ(filed.inputs.at(1).spec.values.at(0), static_cast<long double>(-INT64_MAX));
}

TEST(CaseFiles, AValueOfTheWrongKindIsNamed) {
  const Project folder;
  const auto complaint = [&](const std::string& fields) {
    folder.write("cases.json",
                 R"([{"case_name": "A", "op": "Add", )" + fields + R"(}, {"case_name": "B", "op": "Add"}])");
    const std::vector<runner::FiledCase> cases = runner::read_case_file(folder.root() / "cases.json");
    EXPECT_EQ(cases.back().name + cases.back().error, "B");
    return cases[0].error;
  };
  EXPECT_EQ(complaint(R"("input_desc": [{"type": "float", "shape": [8], "value_range": null, "value": []}])"), "");
  EXPECT_EQ(complaint(R"("input_desc": [{"type": "float"}, {"type": "float", "shape": "8,8"}])"),
            R"(input_desc[1].shape is "8,8", and must be a list of whole numbers)");
  EXPECT_THAT(complaint(R"("output_desc": [{"type": "float", "shape": [1.5]}])"),
              HasSubstr("output_desc[0].shape is [1.5]"));
  EXPECT_THAT(complaint(R"("input_desc": [{"type": ["float"], "value_range": [[1]]}])"),
              HasSubstr("[0].value_range is"));
  EXPECT_THAT(complaint(R"("input_desc": {"type": "float"})"), HasSubstr("input_desc is {"));
  EXPECT_THAT(complaint(R"("error_threshold": 0.1)"), HasSubstr("error_threshold is 0.1"));
  EXPECT_THAT(complaint(R"("fuzz_impl": "f.py:f", "input_desc": [{"type": "float", "shape": "fuzz"}])"),
              HasSubstr("does not support fuzz_impl"));
  EXPECT_EQ(complaint(R"("attr": [{"value": 1}])"), "attr[0].name is missing");

  folder.write("deep.json", std::string(100000, '[') + std::string(100000, ']'));
  EXPECT_EQ(runner::read_case_file(folder.root() / "deep.json")[0].error, "it is nested past the limit of 64");
}

TEST(CaseFiles, OneThatCannotBeReadIsRefusedAndNotPassedOver) {
  const Project folder;
  const std::string text = R"([{"case_name": "A", "op": "Add", "output_desc": []}])";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : text) utf16 += {letter, '\0'};
  folder.write("wide.json", utf16);
  folder.write("long.json", text + std::string(16 << 20, ' '));
  const toolchain::Finished all = belay({"test", folder.root()});
  EXPECT_EQ(all.status, 2);
  EXPECT_THAT(all.output, HasSubstr("as UTF-16 does; save it as UTF-8"));
  EXPECT_THAT(all.output, HasSubstr("past the limit of 16 MiB"));
}

TEST(Debugger, StopsOnTheLineAtFault) {
  const Project project("scale_add");
  project.replace(kScaleAddKernel, "op.Process();", "op.Process(); AscendC::WaitFlag<AscendC::HardEvent::V_S>(9);");
  const Command run{kBelayPath, "run", project.root(), "--input", "x=float32:8", "--input", "y=float32:8", "--debug"};
  const toolchain::Finished alone = *toolchain::run_program(run);
  EXPECT_EQ(alone.status, 1);
  EXPECT_THAT(alone.output, HasSubstr("FAILED"));

  Command command{"gdb", "-nx", "-batch", "-ex", "break belay_finding", "-ex", "run", "-ex", "backtrace", "--args"};
  command.insert(command.end(), run.begin(), run.end());
  const auto stopped = toolchain::run_program(command);
  if (!stopped || stopped->output.find("ptrace") != std::string::npos) GTEST_SKIP() << "gdb cannot run here";
  EXPECT_THAT(stopped->output, testing::ContainsRegex(fmt::format(" at [^\n]*scale_add.cpp:{}",
                                                                  project.line_of(kScaleAddKernel, "WaitFlag"))));
}

}  // namespace
}  // namespace belay::test
