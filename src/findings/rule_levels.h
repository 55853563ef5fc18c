// What a user makes of a whole rule. Options, variables, case files and suppression files use the same three words.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "findings/rule.h"

namespace belay {

enum class RuleLevel : uint8_t { kIgnore, kWarn, kError };

inline constexpr std::array kRuleLevels{RuleLevel::kIgnore, RuleLevel::kWarn, RuleLevel::kError};

// "ignore", "warn" or "error"
const char* name_of(RuleLevel level);

struct LevelChoice {
  RuleLevel level;
  std::string origin;  // the option or the file that makes it
  int line = 0;        // in a suppression file
};

using RuleLevels = std::map<Rule, LevelChoice>;

// Each list is one rule, or several with commas between them. It is an error to give one rule two levels.
Status choose_level(RuleLevels& levels, const std::vector<std::string>& lists, const LevelChoice& choice);

// The same, for the option that has the level's name.
inline Status choose_level_by_option(RuleLevels& levels, const std::vector<std::string>& lists, RuleLevel level) {
  return choose_level(levels, lists, {level, to_string(Option{name_of(level)})});
}

}  // namespace belay
