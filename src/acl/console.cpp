#include "acl/console.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "acl/exec_link.h"
#include "acl/test_link.h"
#include "base/environment.h"
#include "base/processors.h"
#include "base/text.h"
#include "findings/folding.h"
#include "findings/ignore_comments.h"
#include "findings/policy_variables.h"
#include "findings/suppression_match.h"
#include "timing/profile.h"
#include "timing/recording.h"

namespace belay::acl {
namespace {

// A child of a fork has not met its parent's errors.
std::atomic<pid_t> process_with_error = 0;

// The index of the variable's value among `choices`, of which the first is the default.
size_t choice_in(const char* variable, const std::vector<std::string>& choices) {
  const std::string setting = environment(variable);
  if (const auto index = trim(setting).empty() ? 0 : find_name(choices, trim(setting))) return *index;
  Console::give_up(fmt::format("{} is '{}'; choose from: {}", variable, setting, list_or_none(choices)));
}

unsigned jobs_in(const char* variable) {
  const std::string setting = environment(variable);
  const std::optional<unsigned> jobs = trim(setting).empty() ? usable_processors() : parse_number<unsigned>(setting);
  if (jobs && *jobs > 0) return *jobs;
  Console::give_up(fmt::format("{} is '{}'; give a number of threads, from 1 up", variable, setting));
}

double timeout_in(const char* variable) {
  constexpr double kDefaultSeconds = 60;
  const std::string setting = environment(variable);
  const std::optional<double> seconds = trim(setting).empty() ? kDefaultSeconds : parse_number<double>(setting);
  if (seconds && *seconds >= 0) return *seconds == 0 ? INFINITY : *seconds;
  Console::give_up(fmt::format("{} is '{}'; give a number of seconds, or 0 for no limit", variable, setting));
}

// A relative path began where the compiler ran. Until a kernel says where, try the program's folder and the one above.
SourceLines sources_of_program() {
  const fs::path folder = real_path("/proc/self/exe").parent_path();
  return SourceLines(real_path("."), {folder, folder.parent_path()});
}

}  // namespace

Console::Console()
    : is_under_exec(join_exec()),
      checks(std::array{check::Level::kOn, check::Level::kOff,
                        check::Level::kStrict}[choice_in("BELAY_CHECKS", {"on", "off", "strict"})]),
      fast_path(choice_in("BELAY_FAST_PATH", {"on", "off"}) == 0),
      profiles(choice_in("BELAY_PROFILE", {"off", "on", "0", "1"}) % 2 == 1),
      jobs(jobs_in("BELAY_JOBS")),
      timeout_seconds(timeout_in("BELAY_TIMEOUT")),
      policy(or_give_up(policy_from_variables())),
      sources_(sources_of_program()),
      shown_(policy, sources_) {
  shown_.policy.raises_warnings = is_under_exec && checks == check::Level::kStrict;
  or_give_up(shown_.policy.read_files(sources_.root()));
}

void Console::say_hooks_are_out() {
  std::call_once(has_said_hooks_are_out_, [] {
    std::fflush(stdout);
    fmt::print(stderr,
               "belay: note: this program was built with a sanitizer, so Belay's hooks stay out; accesses through raw "
               "pointers and the kernels' own variables are not checked\n");
  });
}

void Console::show_profile(std::string_view kernel, timing::Recording&& recording) {
  const Result<timing::Trace> trace = std::move(recording).finish();
  std::fflush(stdout);
  fmt::print(stderr, "belay: {}\n{}", kernel,
             trace ? to_text(timing::profile_of(*trace)) : trace.failure().message + "\n");
}

void Console::print(const Finding& finding) {
  std::fflush(stdout);
  fmt::print(stderr, "{}\n", trim(to_text(finding, sources_)));
  send_to_tester({TestEvent::Kind::kFinding, finding});
  tell_exec(finding, true);
}

void Console::tell_exec(Finding finding, bool is_printed) {
  make_paths_whole(finding, sources_);
  send_to_exec({ExecEvent::Kind::kFinding, std::move(finding)}, is_printed);
}

void Console::record(const Finding& finding) {
  if (finding.severity == Severity::kError) process_with_error = getpid();
  const bool is_new = shown_.record(finding);
  if (is_for_pytorch() && std::ranges::count(held_, finding, &Held::finding) == 0)
    held_.push_back({finding, std::string(trim(to_text(finding, sources_)))});
  if (is_new) is_for_pytorch() ? tell_exec(finding, false) : print(finding);
}

bool Console::holds_findings() {
  const std::lock_guard lock(mutex_);
  return !held_.empty();
}

std::vector<Console::Held> Console::take_held() {
  const std::lock_guard lock(mutex_);
  return std::exchange(held_, {});
}

void Console::deliver_held() {
  if (!is_for_pytorch()) return;
  std::fflush(stdout);  // what the kernel has printed comes before what Python prints next
  if (holds_findings()) deliver_();
}

// At once, since the program may never reach its exit handlers.
void Console::write_new_drafts() {
  const std::vector<Suppression>& drafts = shown_.ledger.drafts;
  if (written_count_ == drafts.size()) return;
  added_count_ += or_give_up(append_suppressions(policy.file_to_write, drafts));
  written_count_ = drafts.size();
}

void Console::note_source(const std::string& file) {
  if (file.empty() || !policy.heeds_author || !source_files_.insert(file).second) return;
  or_give_up(shown_.policy.read_files(real_path(sources_.whole_path(file).parent_path())));
  for (const Finding& finding : misspelt_comments(file, sources_)) show(finding);
}

void Console::note_estimate(const char* api, SourceLocation where) {
  const std::lock_guard lock(mutex_);
  estimates_.insert(fmt::format("{}:{}: note: {} is an estimate of 8 bits on this SoC, which may fail a comparison\n",
                                where.file, where.line, api));
}

void Console::note_kernel_in(const char* file, const char* compiled_in) {
  const std::lock_guard lock(mutex_);
  if (kernel_files_.contains(std::string_view(file))) return;
  sources_.look_first_in(compiled_in);
  note_source(*kernel_files_.emplace(file).first);
}

void Console::show(const Finding& finding) {
  const std::lock_guard lock(mutex_);
  note_source(finding.file);
  if (const std::optional<Finding> shown = shown_.weigh(finding)) record(*shown);
  write_new_drafts();
}

void Console::show_weighed(std::vector<Finding> findings, const Ledger& ledger) {
  const std::lock_guard lock(mutex_);
  fold_consequences(findings);
  for (const Finding& finding : findings) record(finding);
  shown_.ledger.add(ledger);
  write_new_drafts();
}

void Console::account_for_early_end() {
  const std::lock_guard lock(mutex_);
  if (const std::optional<Finding> cause = shown_.take_waived_error()) record(*cause);
}

void Console::show_together(std::vector<Finding> findings) {
  const std::lock_guard lock(mutex_);
  std::vector<Finding> standing;
  for (Finding& finding : findings) {
    note_source(finding.file);
    if (std::optional<Finding> shown = shown_.weigh(std::move(finding))) standing.push_back(std::move(*shown));
  }
  show_weighed(std::move(standing), {});
}

void Console::show_and_exit(const Finding& finding) {
  const std::lock_guard lock(mutex_);
  for (const Held& held : held_) fmt::print(stderr, "{}\n", held.text);
  print(finding);
  _exit(EXIT_FAILURE);
}

void Console::give_up(std::string_view message) {
  std::fflush(stdout);
  std::fprintf(stderr, "belay: %.*s\n", static_cast<int>(message.size()), message.data());
  send_to_exec({ExecEvent::Kind::kOwnFailure, {.message = std::string(message)}}, true);
  _exit(2);
}

int Console::exit_status_for(int status) {
  constexpr int kStatusBits = 0xFF;
  return (status & kStatusBits) == EXIT_SUCCESS && process_with_error == getpid() ? EXIT_FAILURE : status;
}

void Console::conclude(int status) {
  Ledger ledger = shown_.ledger;
  RunScope scope;
  for (const std::string& file : source_files_)
    (kernel_files_.contains(file) ? scope.run : scope.seen).push_back(real_path(sources_.whole_path(file)));
  for (UnusedEntry& entry : entries_within(scope, shown_.policy, sources_)) {
    // `belay c++` uses the entries of that rule, before the program runs.
    if (entry.rule != rule::kDeviceCompiler || entry.is_stale) ledger.add(std::move(entry));
  }
  if (checks == check::Level::kOff || exit_status_for(status) != EXIT_SUCCESS) ledger.keep_only_stale();
  send_to_exec({.kind = ExecEvent::Kind::kLedger, .ledger = with_whole_paths(ledger, sources_)});
  std::string text;
  for (const Held& held : take_held()) text += held.text + "\n";
  // `belay exec` sums up for all its processes.
  if (!is_under_exec) text += to_text(ledger, {}, "belay: ");
  if (!policy.file_to_write.empty()) text += drafts_text(ledger, added_count_, policy.file_to_write);
  // Belay does not see the program's comparison, only that the program has failed.
  for (const std::string& estimate : status == EXIT_SUCCESS ? std::set<std::string>() : estimates_) text += estimate;
  if (!text.empty()) std::fflush(stdout);
  fmt::print(stderr, "{}", text);

  const auto errors = std::ranges::count(shown_.findings, Severity::kError, &Finding::severity);
  if (errors == 0) return;
  std::fflush(stdout);
  if (!is_under_exec) fmt::print(stderr, "belay: {} error{}\n", errors, errors == 1 ? "" : "s");
  // glibc lets an exit handler exit again: the remaining handlers run, and the new status holds.
  if (exit_status_for(status) != status) std::exit(EXIT_FAILURE);
}

}  // namespace belay::acl
