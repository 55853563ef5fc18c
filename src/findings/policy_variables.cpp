#include "findings/policy_variables.h"

#include "base/environment.h"
#include "base/text.h"

namespace belay {

Result<Policy> policy_from_variables() {
  Policy policy{.reason = environment("BELAY_REASON")};
  for (const RuleLevel level : kRuleLevels) {
    const std::string variable = "BELAY_" + upper_case(name_of(level));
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

}  // namespace belay
