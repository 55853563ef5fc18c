// Findings as text, JUnit and SARIF; and build settings.
#include "findings/finding_log.h"
#include "findings/finding_text.h"
#include "report/json.h"
#include "report/verdict.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::HasSubstr;

Finding race_at(int line) {
  return {.rule = rule::kPipeRace,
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
  const std::vector<report::Verdict> verdicts{{"Op", "bad", project.root(), {race_at(1)}},
                                              {"Op", "good \xEF\xBF\xBE\xEF\xBF\xBF"},
                                              {.suite = "Op", .error = "no\nway {0}"}};
  ASSERT_TRUE(write_file(project.scratch("junit.xml"), {to_junit(verdicts)}));
  EXPECT_EQ(process::run_program(
                {"python3", "-c",
                 "import sys, xml.etree.ElementTree as E; r = E.parse(sys.argv[1]).getroot()\n"
                 "print(r.get('tests'), r.get('failures'), r.get('errors'), r.find('.//failure').get('message')[-21:])",
                 project.scratch("junit.xml")})
                ->output,
            "3 1 1 a<b & \"c\" [pipe-race]\n");

  const report::Json run = report::Json::parse(to_sarif(verdicts))["runs"][0];
  EXPECT_EQ(run["tool"]["driver"]["rules"][0]["id"], "pipe-race");
  EXPECT_EQ(run["invocations"][0]["executionSuccessful"], false);
  const report::Json& result = run["results"][0];
  EXPECT_EQ(run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"], "no\nway {{0}}");
  EXPECT_THAT(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].get<std::string>(),
              testing::EndsWith("/k%20%E6%A0%B8.cpp"));
  EXPECT_EQ(result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 1);
}

TEST(Debugger, StopsOnTheLineAtFault) {
  const Project project("scale_add");
  project.replace(kScaleAddKernel, "op.Process();", "op.Process(); AscendC::WaitFlag<AscendC::HardEvent::V_S>(9);");
  const Command run{kBelayPath, "run", project.root(), "--input", "x=float32:8", "--input", "y=float32:8", "--debug"};
  const process::Finished alone = *process::run_program(run);
  EXPECT_EQ(alone.status, 1);
  EXPECT_THAT(alone.output, HasSubstr("FAILED"));

  Command command{"gdb", "-nx", "-batch", "-ex", "break belay_finding", "-ex", "run", "-ex", "backtrace", "--args"};
  command.insert(command.end(), run.begin(), run.end());
  const auto stopped = process::run_program(command);
  if (!stopped || stopped->output.find("ptrace") != std::string::npos) GTEST_SKIP() << "gdb cannot run here";
  EXPECT_THAT(stopped->output, testing::ContainsRegex(fmt::format(" at [^\n]*scale_add.cpp:{}",
                                                                  project.line_of(kScaleAddKernel, "WaitFlag"))));
}

}  // namespace
}  // namespace belay::test
