#include "policy_options.h"

#include "case_options.h"

namespace belay::app {

void PolicyOptions::add(CLI::App& app) {
  constexpr const char* kHelp[] = {"Turn these rules off; `belay explain` lists them",
                                   "These rules give warnings, also under --strict", "These rules give errors"};
  for (size_t i = 0; i < kRuleLevels.size(); ++i)
    add_repeatable(app, fmt::format("--{}", name_of(kRuleLevels[i])).c_str(), rules_by_level_[i], "RULE,...", kHelp[i]);
  auto* named = add_repeatable(app, "--suppressions", named_files, "FILE",
                               "Accept the findings that it lists, as belay.suppressions does in DIR or above");
  app.add_flag("--no-suppressions", no_suppressions_,
               "Comments, suppression files and the levels in case files count for nothing")
      ->excludes(named);
  auto* written = app.add_option("--write-suppressions", file_to_write, "Add an entry to this file for each finding");
  app.add_option("--reason", reason_, "For the entries that are added")->needs(written->type_name("FILE"));
}

Result<std::vector<std::string>> PolicyOptions::take_from(const std::vector<std::string>& arguments) {
  CLI::App app;
  app.set_help_flag();
  add(app);
  std::vector<std::string> own;
  std::vector<std::string> others;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string name = arguments[i].substr(0, arguments[i].find('='));
    const CLI::Option* option = name.starts_with("--") ? app.get_option_no_throw(name) : nullptr;
    (option == nullptr ? others : own).push_back(arguments[i]);
    if (option != nullptr && option->get_items_expected() != 0 && name == arguments[i] && i + 1 < arguments.size())
      own.push_back(arguments[++i]);
  }
  try {
    app.parse(std::vector(own.rbegin(), own.rend()));
  } catch (const CLI::ParseError& failure) {
    return Error{failure.what()};
  }
  return others;
}

Result<Policy> PolicyOptions::over(Policy policy) const {
  if (file_to_write == "-") return error("--write-suppressions adds to a file, so it cannot take standard output");
  RuleLevels levels;
  for (size_t i = 0; i < kRuleLevels.size(); ++i)
    BELAY_TRY(choose_level_by_option(levels, rules_by_level_[i], kRuleLevels[i]));
  levels.merge(policy.levels);
  policy.levels = std::move(levels);
  policy.named_files.insert(policy.named_files.begin(), named_files.begin(), named_files.end());
  policy.heeds_author = !no_suppressions_ && (policy.heeds_author || !named_files.empty());
  if (!file_to_write.empty()) policy.file_to_write = file_to_write;
  if (!reason_.empty()) policy.reason = reason_;
  return policy;
}

}  // namespace belay::app
