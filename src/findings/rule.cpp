#include "findings/rule.h"

#include <algorithm>

#include "base/text.h"

namespace belay {
namespace {

#define BELAY_NAME(constant, name) name,
constexpr std::string_view kRuleNames[] = {BELAY_RULES(BELAY_NAME)};
static_assert(std::ranges::is_sorted(kRuleNames));

// The build lists the pages, each between commas.
#define BELAY_REQUIRE_PAGE(constant, name)                                                           \
  static_assert(std::string_view(BELAY_RULE_PAGES).find("," name ".txt,") != std::string_view::npos, \
                name " has no page");
BELAY_RULES(BELAY_REQUIRE_PAGE)

}  // namespace

std::string_view name_of(Rule rule) { return kRuleNames[static_cast<size_t>(rule)]; }

Result<Rule> rule_named(std::string_view name) {
  std::string wanted = lower_case(trim(name));
  std::ranges::replace(wanted, '_', '-');
  const auto* found = std::ranges::find(kRuleNames, wanted);
  if (found != std::end(kRuleNames)) return rule::kAll[found - kRuleNames];
  return error("unknown rule '{}'; choose from: {}", name, fmt::join(kRuleNames, ", "));
}

Result<std::vector<Rule>> rules_named(const std::vector<std::string>& lists) {
  std::vector<Rule> rules;
  for (const std::string& list : lists) {
    for (const std::string_view name : split(list, ',')) rules.push_back(BELAY_TRY(rule_named(name)));
  }
  return rules;
}

}  // namespace belay
