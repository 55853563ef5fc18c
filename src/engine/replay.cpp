#include "engine/replay.h"

#include "base/arithmetic.h"
#include "engine/host_library.h"
#include "engine/tiling_fields.h"

namespace belay::engine {
namespace {

Result<std::vector<uint8_t>> read_tiling_bytes(const fs::path& file) {
  const uint64_t bytes = BELAY_TRY(file_bytes(file));
  if (bytes > host::kTilingCapacityBytes)
    return error("{} has {} bytes, past the limit of 256 KiB for tiling data", file.string(), bytes);
  std::vector<uint8_t> data(bytes);
  BELAY_TRY(read_file_part(file, 0, data));
  return data;
}

// The function may append to its struct, and CANN rounds a plain struct up to 8 bytes.
Status check_size(const fs::path& file, uint64_t bytes, const host::Tiling& tiling) {
  const uint64_t struct_bytes = tiling.layout.bytes;
  const bool is_as_stored = !tiling.data.empty() && bytes == tiling.data.size();
  if (struct_bytes == 0 || is_as_stored || bytes == struct_bytes || bytes == round_up(struct_bytes, 8)) return {};
  return error("{} is too {}: it has {} bytes, and {} takes {}; {} is the raw bytes of GetRawTilingData", file.string(),
               bytes < struct_bytes ? "short" : "long", bytes, tiling.layout.struct_name, struct_bytes,
               Option{"tiling-data"});
}

Result<host::Tiling> defaults_for(Session& session, BoundOperator& bound) {
  Session aside(session.settings, session.workbench);
  auto tiling = BELAY_TRY(call_tiling(aside, bound, Phase::kHost));
  if (tiling) return std::move(*tiling);
  if (!session.settings.replay.block_dim) {
    return error(
        "{} needs {} here, and {} and {} unless they are 0 and the system's part, because {}", Option{"tiling-data"},
        Option{"block-dim"}, Option{"tiling-key"}, Option{"workspace-bytes"},
        aside.log.findings.empty() ? "the tiling function gives no tiling" : aside.log.findings.back().message);
  }
  const host::Place& place = bound.op->tiling_place;
  return host::Tiling{.status = ge::GRAPH_SUCCESS,
                      .workspace_bytes = bound.soc->core().system_workspace_bytes,
                      .schedule_mode = 1,
                      .key_place = place,
                      .block_dim_place = place,
                      .workspace_place = place};
}

Step<host::Tiling> replace_whole_answers(Session& session, BoundOperator& bound) {
  const Replay& replay = session.settings.replay;
  const bool has_bytes = !replay.data_file.empty();
  std::vector<uint8_t> bytes = has_bytes ? BELAY_TRY(read_tiling_bytes(replay.data_file)) : std::vector<uint8_t>();
  auto tiling =
      has_bytes ? BELAY_TRY(defaults_for(session, bound)) : BELAY_TRY(call_tiling(session, bound, Phase::kHost));
  if (!tiling) return {};
  const bool changes_key = replay.key.value_or(tiling->key) != tiling->key;
  tiling->key = replay.key.value_or(tiling->key);
  tiling->block_dim = replay.block_dim.value_or(tiling->block_dim);
  tiling->workspace_bytes = replay.workspace_bytes.value_or(tiling->workspace_bytes);
  tiling->sets_workspace = tiling->sets_workspace || has_bytes || replay.workspace_bytes;
  if (!has_bytes) return tiling;

  if (tiling->block_dim == 0 || tiling->block_dim > arch::kMaxBlockDim)
    return error("{} needs {} here, because the tiling function gives {}", Option{"tiling-data"}, Option{"block-dim"},
                 tiling->block_dim);
  if (changes_key || tiling->layout.struct_name.empty()) {
    host::Field registered = registered_layout(session, bound.op->type, tiling->key);
    if (!registered.struct_name.empty()) tiling->layout = std::move(registered);
  }
  BELAY_TRY(check_size(replay.data_file, bytes.size(), *tiling));
  tiling->data = std::move(bytes);
  tiling->loud_data.clear();
  tiling->is_unusable = false;
  tiling->tiler_calls.clear();
  tiling->cube_edits.clear();
  return tiling;
}

}  // namespace

Step<host::Tiling> tile_with_replay(Session& session, BoundOperator& bound) {
  auto tiling = BELAY_TRY(replace_whole_answers(session, bound));
  if (!tiling || tiling->is_unusable) return tiling;
  for (const NamedText& field : session.settings.replay.fields) BELAY_TRY(set_field(*tiling, field));
  return tiling;
}

}  // namespace belay::engine
