// Runs cases of case files, and keeps the latest project's libraries for the next one.
#pragma once

#include "engine/workbench.h"
#include "suite/jobs.h"

namespace belay::suite {

class CaseServer {
 public:
  explicit CaseServer(const cases::Request& base) : base_(base) {}

  Verdict run(const Job& job);

 private:
  Result<Verdict> judge(const Job& job);

  const cases::Request& base_;
  fs::path project_;
  std::optional<engine::Workbench> workbench_;
  std::optional<Error> host_error_;
};

}  // namespace belay::suite
