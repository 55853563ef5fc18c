#include "cases/command_line.h"

#include "base/installation.h"
#include "base/npy.h"
#include "base/text.h"
#include "cache/cache_store.h"
#include "report/json.h"

namespace belay::cases {
namespace {

constexpr uint64_t kMaxKeptBytes = uint64_t{16} << 20;

// These two give empty text if the file cannot be written.
std::string kept(const ArrayView& array) {
  const fs::path file =
      cache::cached_path(cache_directory(), {to_string(array.type), cache::digest_of(as_text(array.bytes))}, "npy");
  return write_npy(file, array.type, array.bytes) ? file.string() : "";
}

std::string kept_call(const Expected& expected) {
  const fs::path file = cache::cached_path(cache_directory(), {cache::digest_of(expected.function)}, "pickle");
  if (!write_file(file, {expected.function})) return "";
  return fmt::format("np.load({}, allow_pickle=True){}", report::compact(file.string()), expected.text);
}

uint64_t bytes_in_memory(const Request& request) {
  uint64_t bytes = 0;
  for (const TensorSpec& input : request.inputs) bytes += input.bytes ? input.bytes->size() : 0;
  for (const Expected& expected : request.expectations) bytes += expected.values ? expected.values->bytes.size() : 0;
  return bytes;
}

}  // namespace

std::string command_line_of(const Request& request, std::string_view verb, bool keeps_arrays) {
  keeps_arrays = keeps_arrays && bytes_in_memory(request) <= kMaxKeptBytes;
  std::string command = fmt::format("belay {} {}", verb, shell_quote(request.project.string()));
  const auto add = [&](std::string_view option, const auto& value) {
    command += fmt::format(" --{} {}", option, shell_quote(fmt::to_string(value)));
  };
  const auto add_if_given = [&](std::string_view option, const auto& value) {
    if (value) add(option, *value);
  };
  const auto add_tensors = [&](std::string_view option, const std::vector<TensorSpec>& tensors) {
    for (const TensorSpec& tensor : tensors) {
      const std::string file = tensor.bytes && keeps_arrays ? kept({tensor.type, *tensor.bytes}) : tensor.file.string();
      add(option, fmt::format("{}={}{}{}", tensor.name, spec_text(tensor.type), file.empty() ? "" : ":", file));
    }
  };
  const auto add_named = [&](std::string_view option, const std::vector<NamedText>& items) {
    for (const NamedText& item : items) add(option, item.name + "=" + item.text);
  };

  for (const std::string& op : request.operators) add("op", op);
  if (!request.soc.empty()) add("soc", request.soc);
  for (const std::string& flag : request.compiler_flags) command += " " + shell_quote(flag);
  if (!request.third_party.empty()) command += " --third-party " + shell_quote(request.third_party.native());
  add_tensors("input", request.inputs);
  add_tensors("output", request.outputs);
  add_named("attr", request.attributes);
  add_named("format", request.formats);
  for (const Range& range : request.ranges) add("range", fmt::format("{}={}..{}", range.name, range.low, range.high));
  for (const Expected& values : request.values)
    add("values", values.name + "=" + (values.function.empty() ? values.text : kept_call(values)));
  if (request.seed != 0 || request.is_judged) add("seed", request.seed);
  if (request.ranks != 0) add("ranks", request.ranks);
  if (request.threads != 0) add("threads", request.threads);
  if (request.sink) command += " --sink";
  if (request.deterministic) command += " --deterministic";
  if (request.is_timing_only()) command += request.timing->is_for_offsets ? " --offsets-only" : " --timing-only";
  const engine::Replay& replay = request.replay;
  if (!replay.data_file.empty()) add("tiling-data", replay.data_file.string());
  add_if_given("block-dim", replay.block_dim);
  add_if_given("tiling-key", replay.key);
  add_if_given("workspace-bytes", replay.workspace_bytes);
  add_named("set", replay.fields);
  if (verb != "tile") {
    for (const Expected& expected : request.expectations) {
      const std::string text = expected.values && keeps_arrays ? kept(*expected.values)
                               : !expected.function.empty()    ? kept_call(expected)
                                                               : expected.text;
      if (!text.empty()) add("expect", expected.name.empty() ? text : expected.name + "=" + text);
    }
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
  if (!request.fast_path) command += " --no-fast-path";
  if (request.auto_sync) add("auto-sync", *request.auto_sync ? "on" : "off");
  for (const auto& [rule, choice] : request.policy.levels) add(name_of(choice.level), name_of(rule));
  for (const fs::path& file : request.policy.named_files) add("suppressions", file.string());
  if (!request.policy.heeds_author) command += request.is_judged ? " --judge" : " --no-suppressions";
  if (request.timeout_seconds != Request().timeout_seconds) add("timeout", request.timeout_seconds);
  return command;
}

}  // namespace belay::cases
