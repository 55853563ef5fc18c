#include "project/cmake/kernel_calls.h"

#include <algorithm>

#include "arch/soc.h"
#include "base/text.h"

namespace belay::project::cmake {
namespace {

constexpr std::string_view kAutoSync = "--cce-auto-sync";

enum class Part : uint8_t { kOther, kOperator, kUnits, kOptions, kAutoSync, kSource };

struct KernelCommand {
  std::string_view name;
  std::array<Part, 2> first_words;  // what they are, if no keyword comes before them
  bool is_for_its_folder = false;   // else it is for all operators, unless it names one
};

constexpr KernelCommand kCommands[] = {{"add_ops_compile_options", {Part::kOperator}},
                                       {"add_kernel_compile", {Part::kOperator, Part::kSource}},
                                       {"add_kernel_sources", {}, true},
                                       {"add_ops_kernel", {}, true},
                                       {"npu_op_kernel_library", {}},
                                       {"npu_op_kernel_options", {Part::kOther, Part::kOperator}},
                                       {"npu_op_kernel_sources", {}}};

// No host compiler takes --cce-auto-sync, so in these it is meant for the kernels. Their other options are not.
constexpr std::string_view kGeneralCommands[] = {"add_compile_options", "add_definitions", "ascendc_compile_options",
                                                 "target_compile_options"};

constexpr std::pair<std::string_view, Part> kKeywords[] = {
    {"OP_NAME", Part::kOperator},    {"OP_TYPE", Part::kOperator},    {"COMPUTE_UNIT", Part::kUnits},
    {"COMPUTE_UNITS", Part::kUnits}, {"OPTIONS", Part::kOptions},     {"COMPILE_OPTIONS", Part::kOptions},
    {"AUTO_SYNC", Part::kAutoSync},  {"KERNEL_FILE", Part::kSource},  {"KERNEL_SRC", Part::kSource},
    {"KERNEL_DIR", Part::kSource},   {"IMPL_MODE", Part::kOther},     {"SIMPLIFIED_KEY", Part::kOther},
    {"SRC_BASE", Part::kOther},      {"TILING_LIBRARY", Part::kOther}};

const KernelCommand* command_of(const Call& call) {
  const auto* found = std::ranges::find(kCommands, call.name, &KernelCommand::name);
  return found == std::end(kCommands) ? nullptr : found;
}

std::optional<bool> truth_of(std::string_view word) {
  const std::string lower = lower_case(word);
  for (const auto& [yes, no] : {std::pair{"on", "off"}, {"true", "false"}, {"yes", "no"}, {"1", "0"}}) {
    if (lower == yes || lower == no) return lower == yes;
  }
  return std::nullopt;
}

}  // namespace

bool is_about_kernels(const Call& call, const Configuration& configuration, const fs::path& root) {
  const bool is_operators = is_inside(call.directory, root);
  if (const KernelCommand* command = command_of(call)) return is_operators || !command->is_for_its_folder;
  const bool is_general =
      std::ranges::count(kGeneralCommands, call.name) != 0 || configuration.unknown_commands.contains(call.name);
  return is_general && (is_operators || is_inside(root, call.directory)) &&
         std::ranges::any_of(call.arguments, [](const std::string& argument) {
           return argument == "AUTO_SYNC" || argument.find(kAutoSync) != std::string::npos;
         });
}

KernelOptions kernel_options_of(const Call& call, const std::vector<std::string>& words, const FlagFilter& filter,
                                std::vector<Assumption>& assumptions) {
  const KernelCommand* command = command_of(call);
  KernelOptions result{.place = call.place};
  const auto set_auto_sync = [&](std::string_view value) {
    if (const auto truth = truth_of(value)) {
      result.auto_sync = truth;
    } else {
      assumptions.push_back({call.place, fmt::format("auto-sync is set to '{}', which is neither on nor off", value)});
    }
  };

  std::vector<std::string> options;
  std::string_view keyword;
  Part part = Part::kOther;
  fs::path source_folder;
  for (size_t i = 0; i < words.size(); ++i) {
    if (const auto* found = std::ranges::find(kKeywords, words[i], &std::pair<std::string_view, Part>::first);
        found != std::end(kKeywords)) {
      std::tie(keyword, part) = *found;
      if (part == Part::kAutoSync) set_auto_sync(i + 1 < words.size() ? words[i + 1] : "");
      continue;
    }
    if (keyword.empty()) part = command == nullptr ? Part::kOptions : i < 2 ? command->first_words[i] : Part::kOther;
    if (part == Part::kOperator && lower_case(words[i]) != "all") result.op_type = words[i];
    if (part == Part::kUnits) result.compute_units.push_back(words[i]);
    if (part == Part::kOptions) options.push_back(words[i]);
    if (part == Part::kSource && keyword == "KERNEL_DIR") source_folder = words[i];
    if (part == Part::kSource && keyword != "KERNEL_DIR") result.source = words[i];
  }
  if (!result.source.empty()) result.source = (source_folder / result.source).lexically_normal();

  options = separate_options(options, filter.top);
  for (const std::string& option : options) {
    const std::string lower = lower_case(option);
    if (lower == kAutoSync) result.auto_sync = true;
    if (lower.starts_with(std::string(kAutoSync) + "=")) set_auto_sync(option.substr(kAutoSync.size() + 1));
  }
  if (command == nullptr) return result;
  result.flags = filter.pick(options, call.directory);
  for (const std::string& option : options) {
    if (const std::string_view macro = arch::macro_for_ub_option(option); !macro.empty())
      result.flags.emplace_back(macro);
  }
  // CANN lets an operator's options beat those for all, and the libraries let a SoC's beat those for any.
  if (!result.op_type.empty() || command->is_for_its_folder) result.precedence = 1;
  if (command->is_for_its_folder && !result.compute_units.empty()) result.precedence = 2;
  return result;
}

}  // namespace belay::project::cmake
