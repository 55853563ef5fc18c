#include "engine/rules/unset_in_tiling.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "belay/abi/host/library_tiling_fields.h"
#include "engine/host_library.h"
#include "engine/rules/culprit.h"
#include "host/layout_walk.h"
#include "toolchain/local_variables.h"

namespace belay::engine {
namespace {

constexpr Filling kZeros{.word = 0};
constexpr const char* kSetItHint = "give it a value on every path; an optimiser or a lucky zero may hide this";

// Nothing if the function did not return.
std::optional<host::Tiling> tiling_in(const Outcome& outcome) {
  auto tiling = process::decode<Tile::Answer>(outcome.reply);
  return tiling ? std::move(*tiling) : std::nullopt;
}

// The first thing apart from the tiling data in which two calls differ; empty if there is none.
std::string_view differing_decision(const Tile::Answer& one, const Tile::Answer& other) {
  if (!one || !other) return one || other ? "whether the tiling function reaches its end" : "";
  if (one->status != other->status) return "whether the tiling function succeeds";
  if (one->status != ge::GRAPH_SUCCESS) return "";
  if (one->block_dim != other->block_dim) return "the block count";
  if (one->key != other->key) return "the tiling key";
  if (one->workspace_bytes != other->workspace_bytes) return "the workspace's size";
  if (one->data.size() != other->data.size()) return "the size of the tiling data";
  if (one->schedule_mode != other->schedule_mode) return "the schedule mode";
  return one->needs_atomic != other->needs_atomic ? "whether the outputs are cleared" : "";
}

bool has_same_data(const Tile::Answer& one, const Tile::Answer& other) {
  return !one || !other || one->data == other->data;
}

// Silent calls of one tiling function.
class TilingTrials {
 public:
  // A function that has static variables, and keeps them, must not see these calls.
  TilingTrials(const Session& session, Tile task, bool needs_own_worker, double usual_seconds = 0)
      : aside_(session.settings, session.workbench),
        task_(std::move(task)),
        timeout_seconds_(session.settings.timeout_seconds),
        usual_seconds_(usual_seconds) {
    task_.is_silent = true;
    if (needs_own_worker) aside_.worker = &session.workbench.spare_worker;
  }

  Result<Outcome> call(const Filling& filling, bool is_patient = true) {
    task_.call.filling = filling;
    aside_.settings.timeout_seconds = trial_timeout_seconds(usual_seconds_, timeout_seconds_, is_patient);
    return aside_.ask(task_, {});
  }

  // The variable or the new memory whose value makes two tilings `differ`, as a finding that `effect` depends on it.
  // Nothing if it is only the tiling data's own fields that do.
  Step<Finding> blame(const std::function<bool(const Tile::Answer&, const Tile::Answer&)>& differ,
                      std::string_view effect, const host::Place& function, uint32_t other_word = 0) {
    const Tile::Answer usual = tiling_in(BELAY_TRY(call({})));
    const Trial changes = [&](uint64_t varied, bool is_patient) -> Result<bool> {
      return differ(usual, tiling_in(BELAY_TRY(call({.other_word = other_word, .other_count = varied}, is_patient))));
    };
    if (!BELAY_TRY(changes(UINT64_MAX, true))) return {};
    const std::string& library = task_.call.library;
    const std::vector<toolchain::LocalVariable> variables = toolchain::local_variables(library);
    const uint64_t first_allocation = Filling::kFirstVariable + variables.size();
    const uint64_t position =
        BELAY_TRY(find_culprit(first_allocation + BELAY_TRY(file_bytes(library)), changes)).value_or(0);

    std::pair<std::string, host::Place> culprit{"a temporary object", function};
    if (position >= first_allocation) {
      culprit = {"memory from new or malloc",
                 aside_.innermost_line({{library, position - first_allocation}}).value_or(function)};
    } else if (position >= Filling::kFirstVariable) {
      const toolchain::LocalVariable& variable = variables[position - Filling::kFirstVariable];
      culprit = {variable.name, variable.place};
    }
    Finding finding =
        Finding::at(culprit.second.location(), rule::kUninitializedUse, Severity::kError,
                    fmt::format("{} depends on {}, which is read before it is set", effect, culprit.first));
    finding.hint = kSetItHint;
    return std::optional(std::move(finding));
  }

 private:
  Session aside_;
  Tile task_;
  double timeout_seconds_;
  double usual_seconds_;
};

Step<Finding> blame_variable_for(Session& session, const BoundOperator& bound, const NumberField& field,
                                 std::string_view effect) {
  const Phase phase = bound.report.compile_time_tiling ? Phase::kDevice : Phase::kHost;
  const auto bytes_in = [&](const Tile::Answer& tiling) {
    return tiling && field.offset_bytes < tiling->data.size()
               ? as_text(tiling->data).substr(field.offset_bytes, size_bytes(field.type))
               : "";
  };
  return TilingTrials(session, BELAY_TRY(tiling_task(session, bound, phase)), session.settings.keeps_host_state)
      .blame([&](const auto& one, const auto& other) { return bytes_in(one) != bytes_in(other); }, effect,
             bound.op->tiling_place);
}

std::optional<Finding> blame_short_array(const host::Tiling& tiling, const NumberField& field,
                                         std::string_view effect) {
  const std::string name = field.own_name();
  const size_t bracket = name.find('[');
  const auto array = tiling.short_arrays.find(name.substr(0, bracket));
  if (bracket == std::string::npos || array == tiling.short_arrays.end()) return std::nullopt;
  const auto index = parse_number<uint64_t>(name.substr(bracket + 1, name.size() - bracket - 2));
  if (index.value_or(0) < array->second.given_count) return std::nullopt;
  Finding finding = array->second.warning;
  finding.severity = Severity::kError;
  finding.notes.push_back({fmt::format("this makes it an error: {} depends on {}", effect, field.name)});
  return finding;
}

bool is_library_tiling(const host::Field& field) {
#define BELAY_TILING_NAME(Name) #Name,
  constexpr std::string_view kNames[] = {BELAY_LIBRARY_TILINGS(BELAY_TILING_NAME)};
#undef BELAY_TILING_NAME
  return std::ranges::count(kNames, field.struct_name) != 0;
}

bool holds_loud_pattern(const host::PlacedField& field) {
  uint64_t offset = field.offset_bytes;
  return std::ranges::all_of(field.bytes, [&](uint8_t byte) { return byte == check::loud_byte_at(offset++); });
}

}  // namespace

Result<std::vector<uint8_t>> tile_with_zeros(Session& session, const Tile& task, const host::Place& function,
                                             Outcome& first) {
  if (session.settings.debug) return {};  // a breakpoint would be met twice, and a crash would end the process
  TilingTrials trials(session, task, first.has_changed_state, first.reply.empty() ? 0 : first.seconds);
  Outcome second = BELAY_TRY(trials.call(kZeros));
  // A divisor, or what is divided by it, may be 0 with both.
  const uint32_t other_word = first.reply.empty() && second.reply.empty() && first.way == Ending::Way::kCrashed ? 1 : 0;
  if (other_word != 0) second = BELAY_TRY(trials.call({.word = other_word}));
  if (second.reply == first.reply && first.findings.empty()) return {};

  const Tile::Answer loud = tiling_in(first);
  Tile::Answer zeroed = tiling_in(second);
  const std::string_view decision = differing_decision(loud, zeroed);
  const auto is_patterns_doing = [&](const Finding& finding) {
    return zeroed && finding.rule == rule::kTilingNarrowing &&
           std::ranges::count(second.findings, finding.message, &Finding::message) == 0;
  };
  if (decision.empty() && has_same_data(loud, zeroed) && std::ranges::none_of(first.findings, is_patterns_doing))
    return {};
  // The function may count its calls, or read a clock.
  const Tile::Answer again = tiling_in(BELAY_TRY(trials.call({})));
  if (!differing_decision(loud, again).empty() || !has_same_data(loud, again)) return {};
  std::erase_if(first.findings, is_patterns_doing);
  if (decision.empty()) return zeroed ? std::move(zeroed->data) : std::vector<uint8_t>();
  if (session.settings.checks == check::Level::kOff) return {};

  const auto differ = [](const auto& one, const auto& other) { return !differing_decision(one, other).empty(); };
  Finding unset_field =
      Finding::at(function.location(), rule::kUninitializedUse, Severity::kError,
                  fmt::format("{} depends on a tiling field that is read before it is set", decision));
  unset_field.hint = "set the field first; CANN's documentation promises it no value";
  session.add_first(BELAY_TRY(trials.blame(differ, decision, function, other_word)).value_or(std::move(unset_field)));
  return {};
}

void separate_unset_fields(host::Tiling& tiling, std::vector<uint8_t> zeroed_data) {
  if (zeroed_data.empty()) return;
  // Padding stays zero. So do the library's own structs, which kernels may pass on unfilled.
  std::vector<uint8_t> loud = zeroed_data;
  uint64_t library_end_bytes = 0;
  for (const host::PlacedField& placed : host::walk(tiling.layout, tiling.data)) {
    if (is_library_tiling(*placed.field))
      library_end_bytes = std::max(library_end_bytes, placed.offset_bytes + placed.field->bytes);
    if (placed.is_struct() || placed.bytes.empty() ||
        (placed.offset_bytes < library_end_bytes && holds_loud_pattern(placed)))
      continue;
    const bool is_bool = placed.field->type == DataType::kBool;
    uint8_t* next = &loud[placed.offset_bytes];
    for (const uint8_t byte : placed.bytes) *next = is_bool && byte != *next ? *next == 0 : byte, ++next;
  }
  for (uint64_t i = tiling.layout.bytes; i < loud.size(); ++i) loud[i] = tiling.data[i];
  tiling.data = std::move(zeroed_data);
  if (loud != tiling.data) tiling.loud_data = std::move(loud);
}

std::vector<NumberField> unset_fields(const host::Tiling& tiling) {
  if (tiling.loud_data.empty()) return {};
  std::vector<NumberField> fields = number_fields(tiling);
  for (uint64_t at = tiling.layout.bytes; at < tiling.data.size();) {
    const DataType type = at % 4 == 0 && at + 4 <= tiling.data.size() ? DataType::kUint32 : DataType::kUint8;
    fields.push_back({fmt::format("at byte {}", at), type, at});
    at += size_bytes(type);
  }
  std::erase_if(fields, [&](const NumberField& field) {
    const uint64_t at = field.offset_bytes;
    return std::memcmp(&tiling.data[at], &tiling.loud_data[at], size_bytes(field.type)) == 0;
  });
  return fields;
}

Result<Finding> blame_unset_field(Session& session, const BoundOperator& bound, const NumberField& field,
                                  std::string_view effect) {
  const host::Place& saved = bound.report.tiling->data_place;
  if (auto finding = blame_short_array(*bound.report.tiling, field, effect)) return std::move(*finding);
  if (auto finding = BELAY_TRY(blame_variable_for(session, bound, field, effect))) {
    finding->notes.push_back(
        Note::at(saved.location(), fmt::format("it reaches the kernel in the tiling field {}", field.name)));
    return std::move(*finding);
  }
  Finding finding = Finding::at(
      saved.location(), rule::kUninitializedUse, Severity::kError,
      fmt::format("{} depends on the tiling field {}, which the tiling function leaves unset", effect, field.name));
  finding.hint =
      "set the field on every path, to the value that the kernel needs there; CANN's documentation promises it none";
  return finding;
}

Status warn_of_unset_fields(Session& session, const BoundOperator& bound) {
  for (const NumberField& field : unset_fields(*bound.report.tiling)) {
    // The unused end of an array is often never set.
    if (field.name.find_first_of("[ ") != std::string::npos) continue;
    auto finding = BELAY_TRY(blame_variable_for(session, bound, field, "the tiling field " + field.name));
    if (!finding) continue;
    finding->severity = Severity::kWarning;
    finding->message += "; it is an error if the kernel uses that field";
    session.add_first(std::move(*finding));
    break;
  }
  return {};
}

}  // namespace belay::engine
