// One sweep's report from those of its shards.
#include <algorithm>

#include "search/sweep/tally.h"

namespace belay::search {
namespace {

void add_shard(SweepReport& whole, SweepReport shard) {
  using R = SweepReport;
  for (const auto count : {&R::shapes_run, &R::shapes_compared, &R::shapes_too_slow, &R::shapes_left,
                           &R::shapes_for_offsets, &R::extreme_runs})
    whole.*count += shard.*count;
  for (const auto count : {&R::shapes_tiled, &R::shapes_past_memory})
    whole.*count = std::max(whole.*count, shard.*count);
  whole.seconds = std::max(whole.seconds, shard.seconds);
  whole.run_seconds += shard.run_seconds;
  whole.is_complete &= shard.is_complete;
  add_coverage(whole.coverage, shard.coverage);
  whole.omissions.merge(shard.omissions);
  whole.auto_sync.merge(shard.auto_sync);
  for (const auto& [key, runs] : shard.runs_by_key) whole.runs_by_key[key] += runs;
  whole.keys_never_reached.merge(shard.keys_never_reached);
  whole.outputs_compared.merge(shard.outputs_compared);
  std::ranges::move(shard.errors, std::back_inserter(whole.errors));
  std::ranges::move(shard.shortfalls, std::back_inserter(whole.shortfalls));
  // A worker may have had a copy of the project, in another folder.
  const auto move_here = [&](std::string& file) {
    file = (whole.project_root / fs::path(file).lexically_relative(shard.project_root)).lexically_normal();
  };
  for (UnusedEntry& entry : shard.ledger.unused) move_here(entry.file);
  for (auto& [finding, excuse] : shard.ledger.suppressed) {
    if (excuse.kind != Excuse::Kind::kComment && excuse.line != 0) move_here(excuse.origin);
  }
  whole.ledger.add(shard.ledger);
  for (Failure& failure : shard.failures) add_failure(whole.failures, std::move(failure));
}

}  // namespace

Result<SweepReport> merge_shards(std::vector<Result<SweepReport>> shards) {
  std::ranges::stable_partition(shards, &Result<SweepReport>::operator bool);
  SweepReport whole = BELAY_TRY(shards.at(0));
  for (Result<SweepReport>& shard : std::span(shards).subspan(1))
    add_shard(whole,
              shard ? *shard : SweepReport{.is_complete = false, .errors = {{.reason = shard.failure().message}}});
  std::erase_if(whole.keys_never_reached, [&](uint64_t key) { return whole.runs_by_key.contains(key); });
  // One shard's few shapes may all be too slow, or all give NaN, where another's do not.
  std::erase_if(whole.shortfalls, [&](const Shortfall& each) {
    return whole.outputs_compared.contains(each.output) || (each.cause == "nothing-run" && whole.shapes_run != 0);
  });
  std::ranges::stable_sort(whole.failures, {}, [](const Failure& failure) {
    return std::pair(failure.finding.severity != Severity::kError, size_of(failure.site));
  });
  return whole;
}

}  // namespace belay::search
