#include "engine/rules/unset_variables.h"

#include <algorithm>
#include <cstring>

#include "engine/tiling_fields.h"
#include "host/registry.h"

namespace belay::runner {
namespace {

[[gnu::noinline, gnu::no_sanitize_address]] void fill_stack(uint32_t word) {
  volatile uint32_t words[16384];
  for (volatile uint32_t& each : words) each = word;
}

std::optional<host::Tiling> tile_on_stack_of(uint32_t word, const Session& session, const host::Case& problem) {
  const auto outcome = isolate({session.request.timeout_seconds, -1}, [&](const Channel&) -> Result<std::string> {
    const host::Implementation* functions =
        BELAY_TRY(host::load_library(session.workbench.host->library))->find(problem.op_type);
    const auto ignore = [](const auto&) {};
    host::Trace trace{.on_finding = ignore, .on_null_data = ignore, .on_suspicion = ignore};
    const auto function = [&](gert::TilingContext* context) {
      fill_stack(word);
      return functions->tiling(context);
    };
    return encode(host::call_tiling(function, problem, trace, {}, functions->tiling_parser));
  });
  if (!outcome || outcome->reply.empty()) return std::nullopt;
  auto tiling = decode<host::Tiling>(outcome->reply);
  return tiling ? std::optional(std::move(*tiling)) : std::nullopt;
}

// Arrays are left out, since the unused end of one is often never set.
std::vector<std::string> differences(const host::Tiling& layout, const host::Tiling& one, const host::Tiling& other) {
  std::vector<std::string> names;
  if (one.block_dim != other.block_dim) names.emplace_back("the block count");
  if (one.key != other.key) names.emplace_back("the key");
  if (one.workspace_bytes != other.workspace_bytes) names.emplace_back("the workspace's size");
  if (one.data.size() != layout.data.size() || other.data.size() != layout.data.size()) return names;
  for (const NumberField& field : number_fields(layout)) {
    if (!field.name.ends_with(']') &&
        std::memcmp(&one.data[field.offset_bytes], &other.data[field.offset_bytes], size_bytes(field.type)) != 0)
      names.push_back(field.name);
  }
  return names;
}

}  // namespace

void look_for_unset_variable(Session& session, const BoundOperator& bound, const std::optional<host::Tiling>& tiling) {
  const Request& request = session.request;
  if (request.checks == check::Level::kOff || request.isolation == Isolation::kNone || request.sink ||
      request.replay.is_wanted())
    return;
  // A crash is worth the two calls. A refusal is too common, and a hang too slow.
  if (!tiling && std::ranges::count(session.findings, rule::kTilingResultInvalid, &Finding::rule) == 0) return;
  const host::Case problem = bound.host_case(true);
  // Small words, so that a size or a divisor made of one gives a result; and 0, to bring a crash about again.
  const auto one = tile_on_stack_of(1, session, problem);
  const auto other = tile_on_stack_of(tiling ? 2 : 0, session, problem);
  if (!one && !other) return;
  const std::vector<std::string> names =
      one && other ? differences(tiling.value_or(*one), *one, *other) : std::vector<std::string>{"whether it crashes"};
  if (names.empty()) return;
  Finding finding = Finding::at(
      bound.op->tiling_place.location(), rule::kUninitializedUse, Severity::kWarning,
      fmt::format("the tiling function reads a variable that it has not set: what the stack held before decides {}",
                  fmt::join(names, ", ")));
  finding.hint = "give each local variable a value on every path, such as for each dtype; an optimiser may hide this";
  session.add_first(std::move(finding));
}

}  // namespace belay::runner
