// Where a program's findings go. The runtime is the front end of such a program, so this one file prints and exits.
#pragma once

#include <string_view>
#include <vector>

#include "base/finding.h"
#include "base/finding_text.h"
#include "check/checker.h"

namespace belay::timing {
class Recording;
}

namespace belay::acl {

class Console {
 public:
  // BELAY_CHECKS is off, on or strict, and BELAY_PROFILE off or on.
  Console();

  // Writes the finding to standard error, unless it has been shown before or a comment turns it off.
  void show(const Finding& finding);

  static void show_profile(std::string_view kernel, timing::Recording&& recording);

  // For a fault that the process cannot survive.
  [[noreturn]] void show_and_exit(const Finding& finding);

  // Called as the program exits with `status`. After an error it does not return.
  void conclude(int status) const;

  check::Level checks() const { return checks_; }
  bool profiles() const { return profiles_; }

 private:
  check::Level checks_;
  bool profiles_;
  SourceLines sources_;
  std::vector<Finding> shown_;
};

}  // namespace belay::acl
