#include "search/sweep/huge_shapes.h"

#include "engine/rules/wrapped_counts.h"

namespace belay::search {
namespace {

// The last offset is somewhat short of the size.
constexpr uint64_t kWrappingElements = (uint64_t{1} << 32) / 4 * 5;
constexpr uint64_t kMostElements = 4 * kWrappingElements;
constexpr uint64_t kMostBytes = uint64_t{128} << 30;

using Probe = const Trials::value_type*;

// The least at which every kind of 32-bit offset wraps, or else the largest.
Probe best_of(const std::vector<Probe>& probes) {
  return std::ranges::min(probes, {}, [](Probe probe) {
    const uint64_t elements = probe->second.most_elements;
    return elements >= kWrappingElements ? elements : 2 * kMostElements - elements;
  });
}

}  // namespace

void try_huge_shapes(Laboratory& laboratory, size_t variant) {
  // Rows that are long and rows that are many make different offsets.
  std::map<std::pair<uint64_t, size_t>, std::vector<Probe>> by_key_and_longest_axis;
  for (const auto& probe : laboratory.probes()) {
    const auto& [site, trial] = probe;
    if (site.variant != variant || trial.end != Trial::End::kDone || has_error(trial.findings) ||
        trial.bytes < engine::kHugeBytes || trial.bytes > kMostBytes || trial.most_elements > kMostElements ||
        laboratory.fits_memory(trial))
      continue;
    const size_t axis = std::ranges::max_element(site.point) - site.point.begin();
    by_key_and_longest_axis[{trial.key, axis}].push_back(&probe);
  }
  const std::vector<Site> sites =
      mapped(by_key_and_longest_axis, [](const auto& kind) { return best_of(kind.second)->first; });
  laboratory.run(sites, Manner::offsets_only());
}

}  // namespace belay::search
