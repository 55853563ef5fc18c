#include "findings/rule.h"

#include <algorithm>
#include <numeric>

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

// More than any rule's name has.
constexpr size_t kMaxNameBytes = 60;

size_t edits_between(std::string_view one, std::string_view other) {
  std::vector<size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i)
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter != other[i - 1])}));
  }
  return row.back();
}

}  // namespace

std::string_view name_of(Rule rule) { return kRuleNames[static_cast<size_t>(rule)]; }

// A part of a name, such as "narrowing", is nearer to it than to any short name.
NearestRule nearest_rule(std::string_view name) {
  name = name.substr(0, kMaxNameBytes);
  const Rule nearest = std::ranges::min(rule::kAll, {}, [&](Rule rule) {
    return std::pair(name_of(rule).find(name) == std::string_view::npos, edits_between(name, name_of(rule)));
  });
  return {nearest, edits_between(name, name_of(nearest))};
}

Result<Rule> rule_named(std::string_view name) {
  std::string wanted = lower_case(trim(name));
  std::ranges::replace(wanted, '_', '-');
  const auto* found = std::ranges::find(kRuleNames, wanted);
  if (found != std::end(kRuleNames)) return rule::kAll[found - kRuleNames];
  return error("unknown rule '{}'; the nearest is {}; choose from: {}", trim(name).substr(0, kMaxNameBytes),
               name_of(nearest_rule(wanted).rule), fmt::join(kRuleNames, ", "));
}

Result<std::vector<Rule>> rules_named(const std::vector<std::string>& lists) {
  std::vector<Rule> rules;
  for (const std::string& list : lists) {
    for (const std::string_view name : split(list, ',')) rules.push_back(BELAY_TRY(rule_named(name)));
  }
  return rules;
}

}  // namespace belay
