#include "findings/finding_log.h"

#include <gmock/gmock.h>

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::Field;

Finding finding_of(Rule rule, Severity severity) { return Finding::at({"", 0}, rule, severity, "it fails"); }

TEST(FindingLog, SetsIgnoredRulesAsideAndRaisesWarnings) {
  SourceLines sources;
  FindingLog log({.ignored = {rule::kHang}, .raises_warnings = true}, sources);
  EXPECT_FALSE(log.add(finding_of(rule::kHang, Severity::kError)));
  EXPECT_TRUE(log.add(finding_of(rule::kQueueLeak, Severity::kWarning)));
  EXPECT_FALSE(log.add(finding_of(rule::kQueueLeak, Severity::kWarning)));
  EXPECT_THAT(log.findings, ElementsAre(finding_of(rule::kQueueLeak, Severity::kError)));
  EXPECT_EQ(log.error_count, 0U);

  log.account_for_early_end();
  log.add_first(finding_of(rule::kCrash, Severity::kError));
  EXPECT_THAT(log.findings, ElementsAre(Field(&Finding::rule, rule::kCrash), Field(&Finding::rule, rule::kQueueLeak),
                                        Field(&Finding::rule, rule::kHang)));
  EXPECT_THAT(log.turned_off, ElementsAre());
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
