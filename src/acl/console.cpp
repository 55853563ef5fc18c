#include "acl/console.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/environment.h"
#include "base/text.h"
#include "timing/profile.h"
#include "timing/recording.h"

namespace belay::acl {
namespace {

// The index of the variable's value among `choices`, of which the first is the default.
size_t choice_in(const char* variable, const std::vector<std::string>& choices) {
  const std::string setting = environment(variable);
  if (const auto index = trim(setting).empty() ? 0 : find_name(choices, trim(setting))) return *index;
  fmt::print(stderr, "belay: {} is '{}'; choose from: {}\n", variable, setting, list_or_none(choices));
  _exit(2);
}

}  // namespace

Console::Console()
    : checks_(std::array{check::Level::kOn, check::Level::kOff,
                         check::Level::kStrict}[choice_in("BELAY_CHECKS", {"on", "off", "strict"})]),
      profiles_(choice_in("BELAY_PROFILE", {"off", "on", "0", "1"}) % 2 == 1) {}

void Console::show_profile(std::string_view kernel, timing::Recording&& recording) {
  const Result<timing::Trace> trace = std::move(recording).finish();
  std::fflush(stdout);
  fmt::print(stderr, "belay: {}\n{}", kernel,
             trace ? to_text(timing::profile_of(*trace)) : trace.failure().message + "\n");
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
