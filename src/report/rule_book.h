// What each rule means, with a faulty example and its correction. The text is in share/belay/rules, one file a rule.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace belay::report {

// One part of an example, such as the body of its kernel, in both versions.
struct ExamplePart {
  std::string title;
  std::string faulty;
  std::string corrected;
};

struct RulePage {
  std::string id;
  std::string summary;  // one line
  std::string explanation;
  std::vector<ExamplePart> example;
};

// In alphabetical order.
std::vector<std::string> rule_ids();

// Takes any letter case, and underscores for hyphens. The error lists the rules.
Result<RulePage> find_rule(std::string_view id);

std::string to_text(const RulePage& page);

}  // namespace belay::report
