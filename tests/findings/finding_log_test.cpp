#include "findings/finding_log.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::Field;

Finding finding_of(Rule rule, Severity severity) { return Finding::at({"", 0}, rule, severity, "it fails"); }

TEST(FindingLog, SetsIgnoredRulesAsideAndRaisesWarnings) {
  SourceLines sources;
  FindingLog log({.levels = {{rule::kHang, {RuleLevel::kIgnore}}}, .raises_warnings = true}, sources);
  EXPECT_FALSE(log.add(finding_of(rule::kHang, Severity::kError)));
  EXPECT_TRUE(log.add(finding_of(rule::kQueueLeak, Severity::kWarning)));
  EXPECT_FALSE(log.add(finding_of(rule::kQueueLeak, Severity::kWarning)));
  EXPECT_THAT(log.findings, ElementsAre(finding_of(rule::kQueueLeak, Severity::kError)));
  EXPECT_EQ(log.error_count, 0U);

  log.account_for_early_end();
  log.add_first(finding_of(rule::kCrash, Severity::kError));
  EXPECT_THAT(log.findings, ElementsAre(Field(&Finding::rule, rule::kCrash), Field(&Finding::rule, rule::kQueueLeak),
                                        Field(&Finding::rule, rule::kHang)));
  EXPECT_TRUE(log.ledger.suppressed.empty());
}

TEST(FindingLog, ARulesLevelWinsOverStrictness) {
  SourceLines sources;
  const RuleLevels levels{{rule::kPipeRace, {RuleLevel::kWarn, "--warn"}},
                          {rule::kQueueLeak, {RuleLevel::kWarn}},
                          {rule::kKernelAssert, {RuleLevel::kError, "a.suppressions", 3}}};
  for (const bool is_strict : {false, true}) {
    FindingLog log({.levels = levels, .raises_warnings = is_strict}, sources);
    log.add(finding_of(rule::kPipeRace, Severity::kError));
    for (const Rule rule : {rule::kQueueLeak, rule::kKernelAssert, rule::kBeyondCann})
      log.add(finding_of(rule, Severity::kWarning));
    EXPECT_THAT(mapped(log.findings, &Finding::severity),
                ElementsAre(Severity::kWarning, Severity::kWarning, Severity::kError,
                            is_strict ? Severity::kError : Severity::kWarning));
    EXPECT_EQ(log.findings[0].notes.at(0).message, "this is an error, lowered by --warn");
    EXPECT_EQ(log.findings[2].notes.at(0).message, "this is a warning, raised by a.suppressions:3");
    EXPECT_EQ(log.error_count, 0U);
  }
}

TEST(FindingLog, ALoweredErrorThatEndsTheRunIsAnErrorAgain) {
  SourceLines sources;
  FindingLog log({.levels = {{rule::kCrash, {RuleLevel::kWarn}}}}, sources);
  log.add(finding_of(rule::kCrash, Severity::kError));
  EXPECT_FALSE(has_error(log.findings));
  log.account_for_early_end();
  ASSERT_EQ(log.findings.size(), 1U);
  EXPECT_TRUE(has_error(log.findings));
  EXPECT_EQ(log.findings[0].notes.at(0).message, "this is lowered, but the run cannot go on past it");
}

TEST(RuleLevels, OneRuleHasOneLevelAndAMisspeltOneIsRefused) {
  RuleLevels levels;
  EXPECT_TRUE(choose_level(levels, {"Pipe_Race, hang", "hang"}, {RuleLevel::kWarn}));
  EXPECT_EQ(levels.size(), 2U);
  EXPECT_EQ(choose_level(levels, {"hang"}, {RuleLevel::kError}).failure().message,
            "hang has two levels, warn and error; choose one");
  EXPECT_THAT(choose_level(levels, {"narrowing"}, {RuleLevel::kError}).failure().message,
              testing::StartsWith("unknown rule 'narrowing'; the nearest is tiling-narrowing; choose from: "));
}

TEST(FindingText, ColoursOnlyItsOwnWords) {
  SourceLines sources;
  Finding finding = Finding::at({"a.cpp", 3}, rule::kKernelAssert, Severity::kWarning, "error: PASSED");
  finding.hint = "note: none";
  EXPECT_EQ(to_text(finding, sources, {.has_colour = true}),
            "\033[1;39ma.cpp:3: \033[0m\033[1;35mwarning:\033[0m error: PASSED [kernel-assert]\n"
            "       \033[1;36mhint:\033[0m note: none\n");
}

}  // namespace
}  // namespace belay::test
