#include "findings/policy_variables.h"

#include "base/environment.h"
#include "base/text.h"

namespace belay {
namespace {

std::string variable_of(RuleLevel level) { return "BELAY_" + upper_case(name_of(level)); }

}  // namespace

Result<Policy> policy_from_variables() {
  Policy policy{.reason = environment("BELAY_REASON")};
  for (const RuleLevel level : kRuleLevels) {
    const std::string variable = variable_of(level);
    const Status chosen =
        choose_level(policy.levels, {std::string(trim(environment(variable.c_str())))}, {level, variable});
    if (!chosen) return chosen.failure().within(variable + ": ");
  }
  // The program may change its folder.
  std::error_code ignored;
  const std::string files = environment("BELAY_SUPPRESSIONS");
  policy.heeds_author = lower_case(trim(files)) != "off";
  for (const std::string_view file : split(policy.heeds_author ? std::string_view(files) : "", ':')) {
    if (!file.empty()) policy.named_files.push_back(fs::absolute(file, ignored));
  }
  if (const std::string file = environment("BELAY_WRITE_SUPPRESSIONS"); !file.empty())
    policy.file_to_write = fs::absolute(file, ignored);
  return policy;
}

Result<std::map<std::string, std::string>> variables_of(const Policy& policy) {
  std::map<std::string, std::string> variables{
      {"BELAY_REASON", policy.reason},
      {"BELAY_WRITE_SUPPRESSIONS", policy.file_to_write.empty() ? "" : fs::absolute(policy.file_to_write)}};
  for (const RuleLevel level : kRuleLevels) {
    std::string& list = variables[variable_of(level)];
    for (const auto& [rule, choice] : policy.levels) {
      if (choice.level == level) list += fmt::format("{}{}", list.empty() ? "" : ",", name_of(rule));
    }
  }
  const auto files = mapped(policy.named_files, [](const fs::path& file) { return fs::absolute(file).string(); });
  for (const std::string& file : files) {
    if (has_any(file, {":"})) return error("a program cannot be told of {}, since its path has a colon", file);
  }
  variables["BELAY_SUPPRESSIONS"] = policy.heeds_author ? fmt::to_string(fmt::join(files, ":")) : "off";
  return variables;
}

}  // namespace belay
