#include "acl/console.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/environment.h"
#include "base/text.h"

namespace belay::acl {

Console::Console() {
  const std::string setting = environment("BELAY_CHECKS");
  const std::string level = lower_case(trim(setting));
  if (level == "off") {
    checks_ = check::Level::kOff;
  } else if (level == "strict") {
    checks_ = check::Level::kStrict;
  } else if (!level.empty() && level != "on") {
    fmt::print(stderr, "belay: BELAY_CHECKS is '{}'; choose off, on or strict\n", setting);
    _exit(2);
  }
}

void Console::show(const Finding& finding) {
  if (is_ignored_by_comment(finding, sources_)) return;
  const size_t known = shown_.size();
  merge(shown_, finding);
  if (shown_.size() == known) return;
  std::fflush(stdout);
  fmt::print(stderr, "{}\n", trim(to_text(finding, sources_)));
}

void Console::show_and_exit(const Finding& finding) {
  show(finding);
  _exit(EXIT_FAILURE);
}

void Console::conclude(int status) const {
  const auto errors = std::ranges::count(shown_, Severity::kError, &Finding::severity);
  if (errors == 0) return;
  std::fflush(stdout);
  fmt::print(stderr, "belay: {} error{}\n", errors, errors == 1 ? "" : "s");
  // glibc lets an exit handler exit again: the remaining handlers run, and the new status holds.
  if (status == EXIT_SUCCESS) std::exit(EXIT_FAILURE);
}

}  // namespace belay::acl
