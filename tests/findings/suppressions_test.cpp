// Suppression files and comments, without a compiler.
#include <thread>

#include "base/text.h"
#include "findings/finding_log.h"
#include "findings/ignore_comments.h"
#include "findings/statements.h"
#include "findings/suppression_match.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kFile(kSuppressionFileName);
const std::string kKernel = "op_kernel/加 法.cpp";
const std::string kCopyEntry =
    "rule: pipe-race\nfile: op_kernel/加 法.cpp\nsource: Copy(y, x[at], n);\nreason: both write the same\n";

Finding race_on(int line, const std::string& file = kKernel, Severity severity = Severity::kError) {
  return {.rule = rule::kPipeRace, .severity = severity, .message = "bytes 0 to 32 race", .file = file, .line = line};
}

// One run on the operator in `root`.
struct Checked {
  explicit Checked(const fs::path& root, Policy policy = {}) : sources(root), log(std::move(policy), sources) {
    log.policy.operators = {"Add"};
    const Status read = log.policy.read_files(root);
    EXPECT_TRUE(read) << read.failure().message;
  }

  std::vector<int> accepted_lines() {
    std::vector<int> lines;
    for (int line = 1; std::cmp_less_equal(line, sources.lines(kKernel).size()); ++line) {
      if (log.is_turned_off(race_on(line))) lines.push_back(line);
    }
    return lines;
  }

  size_t write() const { return *append_suppressions(log.policy.file_to_write, log.ledger.drafts); }

  std::vector<std::string> unused() {
    for (UnusedEntry& entry : entries_within({{sources.root()}}, log.policy, sources)) log.ledger.add(entry);
    return mapped(log.ledger.unused,
                  [](const UnusedEntry& each) { return fmt::format("{}: {}", each.line, each.cause); });
  }

  SourceLines sources;
  FindingLog log;
};

std::string refusal_of(const std::string& text) {
  const Project project;
  project.write(kFile, text);
  const auto read = read_suppression_file(project.root() / kFile);
  return read ? "" : replaced(read.failure().message, (project.root() / kFile).string(), "F");
}

TEST(Statements, AreWholeHoweverTheyAreWrapped) {
  const Statements code(
      "#include \"a.h\"\nfor (int i = 0; i < n; ++i)\nCopy(y,  // why\n{1, 2},\n\"a b\");\nauto z =\nf(\nx);\n// "
      "none\n",
      true);
  EXPECT_EQ(code.at(1), "#include \"a.h\"");
  EXPECT_EQ(code.at(2), "for (int i = 0; i < n; ++i)");
  for (const int line : {3, 4, 5}) EXPECT_EQ(code.at(line), "Copy(y, {1, 2}, \"a b\");") << line;
  for (const int line : {6, 7, 8}) EXPECT_EQ(code.at(line), "auto z = f(x);") << line;
  EXPECT_EQ(code.at(9), "");
  EXPECT_EQ(Statements("include(a.cmake)\nset(x 1)\n", false).at(2), "set(x 1)");
}

TEST(Suppressions, AnEntryFollowsItsStatementAndCoversNoOther) {
  const Project project;
  project.write(kFile, kCopyEntry);
  project.write(kKernel,
                "Wait();\nCopy( y,  // tail\n      x[at], n );\nWait();\nMyCopy(y, x[at], n);\nCopy(y, x[at], n2);\n"
                "// Copy(y, x[at], n);\nif (a) { Copy(y,x[at],n); }\n");
  Checked checked(project.root());
  EXPECT_THAT(checked.accepted_lines(), ElementsAre(2, 3, 8));
  Finding other_rule = race_on(2);
  other_rule.rule = rule::kUbOutOfBounds;
  EXPECT_FALSE(checked.log.is_turned_off(other_rule));
  project.write("op_kernel/other.cpp", "Wait();\nCopy(y, x[at], n);\n");
  EXPECT_FALSE(checked.log.is_turned_off(race_on(2, "op_kernel/other.cpp")));
}

TEST(Suppressions, TakeAFileAsWindowsAndChineseKeyboardsWriteIt) {
  const Project project("", "算子 目录");
  project.write(kKernel, "Copy(y, x[at], n);\n");
  project.write(kFile,
                "\xEF\xBB\xBF# 说明\r\n\r\n  RULE : Pipe_Race  # 注\r\n\r\nFile：\"OP_KERNEL\\加 法.CPP\"\r\n"
                "\tSource:\xC2\xA0"
                "Copy(y, x[at], n)\r\nreason: 已知\r\nReason: 问题\r\nWARN: [hang， \"crash\"] # why");
  Checked checked(project.root());
  EXPECT_FALSE(checked.log.add(race_on(1)));
  const Excuse excuse = checked.log.ledger.suppressed.at(0).excuse;
  EXPECT_EQ(excuse.reason, "已知 问题");
  EXPECT_EQ(excuse.line, 3);
  EXPECT_EQ(checked.log.policy.level_of(rule::kCrash)->level, RuleLevel::kWarn);
}

TEST(Suppressions, ABadFileIsRefusedAtItsLine) {
  const std::pair<std::string, std::string> kRefusals[] = {
      {"\nrule: pipe-rase\n", "F:2: unknown rule 'pipe-rase'; the nearest is pipe-race"},
      {"file: a.cpp\n", "F:1: file is outside an entry"},
      {"rule: hang\nwarn: crash\nfile: a.cpp\n", "F:3: file is outside an entry"},
      {"rule: hang\nfiel: a.cpp\n", "F:2: unknown key 'fiel'; choose from: rule, op, file"},
      {"rule: hang\nfile: a.cpp\nfile: b.cpp\n", "F:3: the entry of line 1 has a second file"},
      {"rule: hang\nfile: a.cpp\nsource:\n", "F:3: source has no value"},
      {"rule: hang\nsource: f(a,\n  b);\n", "F:3: this line is not `KEY: VALUE`"},
      {"rule: hang\nfile: a.cpp\nsource: // f();\nreason: r\n", "F:1: the source of this entry has no code"},
      {"rule: hang\nfile: a.cpp\n", "F:1: this entry has no reason"},
      {"rule: hang\nreason: r\n", "F:1: this entry needs a file, a tensor or a message"},
      {"rule: hang\nseverity: note\n", "F:2: the severity is 'note'"},
      {"warn: hang\nerror: hang\n", "F:2: hang has two levels"},
      {std::string("r\0u\0", 4), "F holds zero bytes, as UTF-16 does"},
      {std::string(kMaxSuppressionFileBytes + 1, '\n'), "F is past the limit of 1 MiB"}};
  for (const auto& [text, refusal] : kRefusals) EXPECT_THAT(refusal_of(text), testing::StartsWith(refusal));
  EXPECT_EQ(refusal_of(""), "");
  EXPECT_THAT(Policy{.named_files = {"no such file"}}.read_files("/").failure().message, HasSubstr("no such file"));
}

TEST(Suppressions, AWrittenFileKeepsWhatItHeldAndMovesWithTheCheckout) {
  const Project project;
  project.write(kKernel, "Copy(y, x[at], n);\nAdd(z,\n    x, y);  // note\nMul(z, z, z);\n");
  const std::string held = replaced("# mine\n" + kCopyEntry + "# last", "\n", "\r\n");
  project.write(kFile, held);
  Checked first(project.root(), {.raises_warnings = true, .file_to_write = project.root() / kFile, .reason = "a\nb"});
  for (const Finding& finding : {race_on(4, kKernel, Severity::kWarning), race_on(1), race_on(3), race_on(2)})
    first.log.add(finding);
  first.log.add({.rule = rule::kOutputMismatch, .file = kKernel, .line = 1});
  EXPECT_EQ(first.write(), 2U);
  EXPECT_EQ(first.write(), 0U);
  EXPECT_THAT(first.log.ledger.undrafted, ElementsAre(rule::kOutputMismatch));
  EXPECT_EQ(project.read(kFile),
            held + replaced("\n\nrule: pipe-race\nfile: op_kernel/加 法.cpp\nsource: Add(z, x, y);\nreason: a b\n"
                            "\nrule: pipe-race\nfile: op_kernel/加 法.cpp\nsource: Mul(z, z, z);\nseverity: warning\n"
                            "reason: a b\n",
                            "\n", "\r\n"));

  const fs::path moved = project.scratch("moved");
  fs::rename(project.root(), moved);
  Checked second(moved);
  // The entry for a warning does not hide the error that it may become.
  EXPECT_THAT(second.accepted_lines(), ElementsAre(1, 2, 3));
  EXPECT_TRUE(second.log.is_turned_off(race_on(4, kKernel, Severity::kWarning)));
}

TEST(Suppressions, AFileOutsideTheCheckoutNamesTheOperator) {
  const Project project;
  project.write(kKernel, "Copy(y, x[at], n);\n");
  project.write(".git", "");
  const std::string outside = project.scratch("accepted.txt");
  Checked first(project.root(), {.file_to_write = outside});
  first.log.add(race_on(1));
  EXPECT_EQ(first.write(), 1U);
  EXPECT_THAT(*read_file(outside), HasSubstr("op: Add\nfile: op_kernel/加 法.cpp\n"));

  fs::rename(project.root(), project.scratch("moved"));
  Checked second(project.scratch("moved"), {.named_files = {outside}});
  EXPECT_THAT(second.accepted_lines(), ElementsAre(1));
  second.log.policy.operators = {"Mul"};
  EXPECT_THAT(second.accepted_lines(), IsEmpty());
  EXPECT_THAT(second.unused(), IsEmpty());
}

TEST(Suppressions, WritersTakeTurnsAndLeaveOtherFilesAlone) {
  const Project project;
  std::vector<std::jthread> writers;
  writers.reserve(8);
  for (int i = 0; i < 8; ++i) {
    writers.emplace_back([&, i] {
      EXPECT_TRUE(append_suppressions(project.root() / kFile,
                                      {{.rule = rule::kPipeRace, .file = fmt::format("a #{}", i), .reason = "r"}}));
    });
  }
  writers.clear();
  EXPECT_THAT(read_suppression_file(project.root() / kFile)->entries,
              testing::AllOf(testing::SizeIs(8), testing::Contains(testing::Field(&Suppression::file, "a #7"))));
  project.write(kKernel, "int main() {}\n");
  EXPECT_FALSE(append_suppressions(project.root() / kKernel, {{.rule = rule::kHang, .file = "a", .reason = "r"}}));
  EXPECT_EQ(project.read(kKernel), "int main() {}\n");
}

TEST(Suppressions, AFindingWithNoLineIsKnownByItsTensorOrItsMessage) {
  const Project project;
  const auto about = [](const std::string& tensor, const std::string& message = "") {
    return Finding{.rule = rule::kLooseTolerance, .message = message, .tensor = tensor};
  };
  project.write(kFile, "rule: loose-tolerance\ntensor: list\nreason: r\n");
  Checked first(project.root(), {.file_to_write = project.root() / kFile});
  first.log.add(about("output y"));
  first.log.add(about("", "12 of 64 are odd"));
  EXPECT_EQ(first.write(), 2U);
  const Checked second(project.root());
  for (const Finding& finding : {about("output y"), about("output list[1]"), about("", "3 of 100 are odd")})
    EXPECT_TRUE(second.log.is_turned_off(finding)) << finding.tensor;
  for (const Finding& finding : {about("output y2"), about("input y"), about("", "3 of 100 are even")})
    EXPECT_FALSE(second.log.is_turned_off(finding)) << finding.tensor;
}

TEST(Suppressions, OnlyTheOperatorsOwnEntriesAreCalledUnused) {
  const Project checkout;
  const auto entry = [](const std::string& file, const std::string& source) {
    return fmt::format("rule: pipe-race\nfile: {}\nsource: {}\nreason: r\n", file, source);
  };
  for (const char* op : {"add/", "v2/add/"}) checkout.write(op + kKernel, "Copy();\nWait();\n");
  checkout.write(kFile, entry("add/" + kKernel, "Copy();") + entry("add/" + kKernel, "Wait();") +
                            entry("add/" + kKernel, "Gone();") + entry("add/op_kernel/gone.cpp", "Copy();") +
                            entry("mul/" + kKernel, "Copy();") + entry("v2/add/" + kKernel, "Wait();"));
  Checked add(checkout.root() / "add");
  add.log.add(race_on(1));
  EXPECT_THAT(add.unused(), ElementsAre("5: no finding of this run fits it", "9: its source is not in add/" + kKernel,
                                        "13: there is no add/op_kernel/gone.cpp"));
  EXPECT_THAT(Checked(checkout.root() / "v2/add").accepted_lines(), ElementsAre(2));

  Checked other_case(checkout.root() / "add");
  other_case.log.add(race_on(2));
  other_case.unused();
  add.log.ledger.add(other_case.log.ledger);
  EXPECT_THAT(mapped(add.log.ledger.unused, &UnusedEntry::line), ElementsAre(9, 13));
}

TEST(Policy, TheNearestLevelWinsAndTheSearchEndsAtTheCheckout) {
  const Project outer;
  outer.write(kFile, "error: kernel-assert\n");
  outer.write("top/.git", "");
  outer.write("top/" + kFile, "ignore: hang, crash, pipe-race, queue-leak, ub-capacity\n");
  outer.write("top/op/" + kFile, "warn: crash, pipe-race, queue-leak, ub-capacity\n");
  outer.write("named", "error: pipe-race, queue-leak, ub-capacity\n");
  const Checked checked(outer.root() / "top/op", {.levels = {{rule::kUbCapacity, {RuleLevel::kIgnore}}},
                                                  .named_files = {outer.root() / "named"},
                                                  .case_levels = {{rule::kQueueLeak, {RuleLevel::kWarn}},
                                                                  {rule::kUbCapacity, {RuleLevel::kWarn}}}});
  const Policy& policy = checked.log.policy;
  EXPECT_EQ(policy.level_of(rule::kKernelAssert), nullptr);
  EXPECT_THAT(
      mapped(std::array{rule::kHang, rule::kCrash, rule::kPipeRace, rule::kQueueLeak, rule::kUbCapacity},
             [&](Rule rule) { return policy.level_of(rule)->level; }),
      ElementsAre(RuleLevel::kIgnore, RuleLevel::kWarn, RuleLevel::kError, RuleLevel::kWarn, RuleLevel::kIgnore));
}

TEST(Policy, OneSwitchMakesAllThatTheAuthorWroteCountForNothing) {
  const Project project;
  project.write(kKernel, "Copy(y, x[at], n);  // belay: ignore pipe-race\n");
  project.write(kFile, kCopyEntry + "ignore: pipe-race\n");
  Checked checked(project.root(), {.heeds_author = false, .case_levels = {{rule::kPipeRace, {RuleLevel::kWarn}}}});
  checked.log.add(race_on(1));
  EXPECT_THAT(checked.log.findings, ElementsAre(race_on(1)));
}

TEST(Comments, AMisspeltRuleIsFoundAndAReasonIsNotTakenForOne) {
  const Project project;
  project.write(kKernel,
                "// belay: ignore pipe-rase\nf();  // belay: ignore hang, ub-out-of-bound since\n/* belay: ignore */\n"
                "f();  /* belay: ignore Pipe_Race, as both are Read-Only */\n// belay: ignore hang, read-only data\n"
                "// Belay: ignored by nobody\nf(\"belay: ignore nothing\");\n// belay: ignore hang, and more\n");
  SourceLines sources(project.root());
  EXPECT_THAT(
      mapped(misspelt_comments(kKernel, sources), [](const Finding& each) { return to_string(each); }),
      ElementsAre(HasSubstr(":1: warning: this comment names 'pipe-rase', which is not a rule; the nearest is "
                            "pipe-race [unknown-rule]"),
                  HasSubstr("the nearest is ub-out-of-bounds"), HasSubstr(":3: warning: this comment names no rule")));
  EXPECT_EQ(comment_ignoring(race_on(4), sources)->message, "as both are Read-Only");
}

}  // namespace
}  // namespace belay::test
