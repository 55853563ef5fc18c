#include "cases/command_line.h"

#include "base/text.h"

namespace belay::runner {

std::string command_line_of(const Request& request, std::string_view verb) {
  std::string command = fmt::format("belay {} {}", verb, shell_quote(request.project.string()));
  const auto add = [&](std::string_view option, const auto& value) {
    command += fmt::format(" --{} {}", option, shell_quote(fmt::to_string(value)));
  };
  const auto add_if_given = [&](std::string_view option, const auto& value) {
    if (value) add(option, *value);
  };
  const auto add_tensors = [&](std::string_view option, const std::vector<TensorSpec>& tensors) {
    for (const TensorSpec& tensor : tensors) {
      add(option, fmt::format("{}={}:{}{}{}", tensor.name, name_of(tensor.type.dtype),
                              fmt::join(tensor.type.shape, ","), tensor.file.empty() ? "" : ":", tensor.file.string()));
    }
  };
  const auto add_named = [&](std::string_view option, const std::vector<NamedText>& items) {
    for (const NamedText& item : items) add(option, item.name + "=" + item.text);
  };

  for (const std::string& op : request.operators) add("op", op);
  if (!request.soc.empty()) add("soc", request.soc);
  for (const std::string& flag : request.compiler_flags) command += " " + shell_quote(flag);
  add_tensors("input", request.inputs);
  add_tensors("output", request.outputs);
  add_named("attr", request.attributes);
  add_named("format", request.formats);
  for (const Range& range : request.ranges) add("range", fmt::format("{}={}..{}", range.name, range.low, range.high));
  if (request.seed != 0) add("seed", request.seed);
  if (request.sink) command += " --sink";
  const Replay& replay = request.replay;
  if (!replay.data_file.empty()) add("tiling-data", replay.data_file.string());
  add_if_given("block-dim", replay.block_dim);
  add_if_given("tiling-key", replay.key);
  add_if_given("workspace-bytes", replay.workspace_bytes);
  add_named("set", replay.fields);
  if (verb != "tile") {
    add_named("expect", request.expectations);
    for (const ToleranceChoice& choice : request.tolerances) {
      const std::string prefix = choice.name.empty() ? "" : choice.name + "=";
      if (choice.rtol) add("rtol", fmt::format("{}{}", prefix, *choice.rtol));
      if (choice.atol) add("atol", fmt::format("{}{}", prefix, *choice.atol));
      if (!choice.standard.empty()) add("standard", prefix + choice.standard);
    }
    for (const std::string& output : request.partial_outputs) add("allow-unwritten", output);
  }
  if (request.checks != check::Level::kOn)
    command += request.checks == check::Level::kOff ? " --no-check" : " --strict";
  if (request.auto_sync) add("auto-sync", *request.auto_sync ? "on" : "off");
  if (!request.ignored_rules.empty()) add("ignore", fmt::to_string(fmt::join(request.ignored_rules, ",")));
  if (request.timeout_seconds != Request().timeout_seconds) add("timeout", request.timeout_seconds);
  return command;
}

}  // namespace belay::runner
