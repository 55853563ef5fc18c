#include "commands/explain_command.h"

#include "exit_status.h"
#include "report/rule_book.h"

namespace belay::app {

int explain(const std::string& rule) {
  for (const std::string& id : rule.empty() ? runner::rule_ids() : std::vector{rule}) {
    const auto page = runner::find_rule(id);
    if (!page) return refuse(page.failure(), false);
    fmt::print("{}", rule.empty() ? fmt::format("{:25}{}\n", page->id, page->summary) : runner::to_text(*page));
  }
  return kExitPassed;
}

}  // namespace belay::app
