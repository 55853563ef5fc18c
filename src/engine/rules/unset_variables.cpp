#include "engine/rules/unset_variables.h"

#include <algorithm>
#include <cstring>

#include "engine/host_library.h"
#include "engine/tiling_fields.h"

namespace belay::engine {
namespace {

Tile::Answer tile_on_stack_of(uint32_t word, const Session& session, const BoundOperator& bound) {
  Tile task{host_call(session, bound, true), false, word};
  const Settings silent{.timeout_seconds = session.settings.timeout_seconds, .output_descriptor = -1};
  const auto ignore = [](std::string_view) { return std::string(); };
  const auto ending = session.workbench.worker.twin().ask(process::encode(Task(std::move(task))), silent, ignore);
  const auto tiling = process::decode<Tile::Answer>(ending ? ending->reply : "");
  return tiling ? *tiling : std::nullopt;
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

void look_for_unset_variable(Session& session, const BoundOperator& bound) {
  const Settings& settings = session.settings;
  const std::optional<host::Tiling>& tiling = bound.report.tiling;
  if (settings.checks == check::Level::kOff || settings.debug || settings.sink || settings.replay.is_wanted()) return;
  // A crash is worth the two calls. A refusal is too common, and a hang too slow.
  if (!tiling && std::ranges::count(session.log.findings, rule::kTilingResultInvalid, &Finding::rule) == 0) return;
  // Small words, so that a size or a divisor made of one gives a result; and the usual, to bring a crash about again.
  const auto one = tile_on_stack_of(1, session, bound);
  const auto other = tile_on_stack_of(tiling ? 2 : check::kLoudWord, session, bound);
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

}  // namespace belay::engine
