// Where a program's findings go. The runtime is the front end of such a program, so this one file prints and exits.
#pragma once

#include <mutex>
#include <set>
#include <string_view>

#include "check/reporter.h"
#include "findings/finding_log.h"

namespace belay::timing {
class Recording;
}

namespace belay::acl {

class Console {
 public:
  // BELAY_CHECKS is off, on or strict, BELAY_FAST_PATH and BELAY_PROFILE are off or on, BELAY_JOBS counts threads,
  // and BELAY_TIMEOUT is in seconds. findings/policy_variables.h has the other variables.
  Console();

  // Writes the finding to standard error, unless it has been shown before or is turned off.
  void show(const Finding& finding);
  // For the findings of an operator, whose own policy has weighed them. Their paths are whole.
  void show_weighed(std::vector<Finding> findings, const Ledger& ledger);

  // For PyTorch, which turns findings into exceptions and warnings. They are then held and not printed, and a repeat is
  // held too, since it may be another test's.
  struct Held {
    Finding finding;
    std::string text;
  };
  void hold_findings_for(void (*deliver)()) { deliver_ = deliver; }
  bool is_for_pytorch() const { return deliver_ != nullptr; }
  bool holds_findings();
  std::vector<Held> take_held();
  void deliver_held();

  // Before a launch. The suppression files above the kernel's source count from now on.
  void note_kernel_in(const char* file, const char* compiled_in);
  // It is named at the end, if the program fails.
  void note_estimate(const char* api, SourceLocation where);
  // After a kernel or a call that the last error has ended. That error is shown, even if it is turned off.
  void account_for_early_end();

  // The same for several. One that follows from another is shown as a note there.
  void show_together(std::vector<Finding> findings);

  // Once, for a kernel that was built with a real sanitizer.
  void say_hooks_are_out();

  static void show_profile(std::string_view kernel, timing::Recording&& recording);

  // For a fault that the process cannot survive, and that nothing can turn off.
  [[noreturn]] void show_and_exit(const Finding& finding);

  // For a failure of Belay's own. The status is 2.
  [[noreturn]] static void give_up(std::string_view message);

  // What the process is to exit with instead of `status`. Safe in a signal handler.
  static int exit_status_for(int status);

  // Called as the program exits with `status`. After an error it does not return.
  void conclude(int status);

  const bool is_under_exec;  // first, since `belay exec` may set the variables
  const check::Level checks;
  const bool fast_path;
  const bool profiles;
  const unsigned jobs;
  const double timeout_seconds;  // for each launch; infinite if there is no limit
  const Policy policy;           // as the variables give it

 private:
  void note_source(const std::string& file);
  void record(const Finding& finding);
  void write_new_drafts();
  void print(const Finding& finding);
  void tell_exec(Finding finding, bool is_printed);

  std::recursive_mutex mutex_;  // a hang is shown while the cores still run
  std::once_flag has_said_hooks_are_out_;
  SourceLines sources_;
  FindingLog shown_;
  std::set<std::string> source_files_;
  std::set<std::string> estimates_;  // as lines to print
  std::set<std::string, std::less<>> kernel_files_;
  void (*deliver_)() = nullptr;
  std::vector<Held> held_;
  size_t written_count_ = 0;  // of the ledger's drafts
  size_t added_count_ = 0;    // those that the file lacked
};

template <typename T>
T or_give_up(Result<T> result) {
  if (!result) Console::give_up(result.failure().message);
  return std::move(*result);
}

}  // namespace belay::acl
