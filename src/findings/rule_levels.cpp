#include "findings/rule_levels.h"

namespace belay {

const char* name_of(RuleLevel level) { return std::array{"ignore", "warn", "error"}[static_cast<size_t>(level)]; }

Status choose_level(RuleLevels& levels, const std::vector<std::string>& lists, const LevelChoice& choice) {
  for (const Rule rule : BELAY_TRY(rules_named(lists))) {
    const RuleLevel earlier = levels.try_emplace(rule, choice).first->second.level;
    if (earlier != choice.level)
      return error("{} has two levels, {} and {}; choose one", name_of(rule), name_of(earlier), name_of(choice.level));
  }
  return {};
}

}  // namespace belay
