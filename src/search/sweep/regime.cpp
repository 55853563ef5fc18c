#include "search/sweep/regime.h"

#include <algorithm>
#include <bit>
#include <map>

#include "base/text.h"

namespace belay::search {
namespace {

constexpr size_t kMaxQuantities = 32;
constexpr size_t kMaxPaired = 8;
constexpr int64_t kManyTimes = 4;  // a first, a middle and a last round, with two buffers used twice over
constexpr int64_t kAbsent = -1000;

// The first values past: none, one, two; a block and a repeat of each width; 255; 255 repeats of 8, 64 and 128 lanes;
// a copy's block count; and the integer types, with the bytes of one copy and the exact integers of a float among them.
constexpr int64_t kLimits[] = {0,    1,    2,     3,     8,       16,      32,      64,      128,       256,
                               2041, 4096, 16321, 32641, 1 << 15, 1 << 16, 1 << 21, 1 << 24, 1LL << 31, 1LL << 32};

int64_t value_at(const Sample& sample, size_t index) {
  if (index < sample.point->size()) return (*sample.point)[index];
  index -= sample.point->size();
  return index < sample.trial->numbers.size() ? sample.trial->numbers[index] : kAbsent;
}

// How many pieces of the smaller the larger makes; negative if `a` is the smaller.
int64_t ratio_class(int64_t a, int64_t b) {
  if (a <= 0 || b <= 0) return 0;
  return a >= b ? std::min((a - 1) / b + 1, kManyTimes) : -ratio_class(b, a);
}

// Whether the last piece is whole, less than a block, ragged, or whole blocks.
int64_t remainder_class(int64_t a, int64_t b) {
  if (a <= 0 || b <= 0) return kAbsent;
  const int64_t rest = std::max(a, b) % std::min(a, b);
  return 4 * ratio_class(a, b) + (rest == 0 ? 0 : rest < 8 ? 1 : rest % 8 != 0 ? 2 : 3);
}

int64_t findings_class(const Trial& trial) {
  size_t hash = 0;
  for (const Finding& finding : trial.findings) hash = hash * 31 + static_cast<size_t>(finding.rule) + finding.line;
  return static_cast<int64_t>(hash);
}

}  // namespace

RegimeMap::RegimeMap(const std::vector<Sample>& samples, uint32_t cores) : cores_(cores) {
  std::vector<Sample> tiled;
  std::ranges::copy_if(samples, std::back_inserter(tiled),
                       [](const Sample& sample) { return sample.trial->has_tiling; });
  size_t count = 0;
  for (const Sample& sample : tiled) count = std::max(count, sample.point->size() + sample.trial->numbers.size());

  std::set<std::vector<int64_t>> columns;
  for (size_t index = 0; index < count && quantities_.size() < kMaxQuantities; ++index) {
    std::vector<int64_t> column;
    std::map<int64_t, size_t> occurrences;
    for (const Sample& sample : tiled) ++occurrences[column.emplace_back(value_at(sample, index))];
    // A constant, such as a tile's length, matters too: other fields are measured against it.
    const bool is_idle = occurrences.size() == 1 && column[0] < 8;
    if (is_idle || !columns.insert(std::move(column)).second) continue;
    const auto& [largest, times] = *occurrences.rbegin();
    quantities_.push_back({index, times > 2 ? std::optional(largest) : std::nullopt});
  }
}

size_t RegimeMap::paired_count() const { return std::min(quantities_.size(), kMaxPaired); }

size_t RegimeMap::steady_count() const {
  return kPrimaryCount + paired_count() * (paired_count() - 1) / 2 + 2 * quantities_.size();
}

Regime RegimeMap::regime_of(const Sample& sample) const {
  const Trial& trial = *sample.trial;
  const uint32_t blocks = trial.block_dim;
  Regime regime{static_cast<int64_t>(trial.end), findings_class(trial),
                trial.has_tiling ? static_cast<int64_t>(trial.key) : kAbsent,
                blocks <= cores_ + 1 ? blocks : cores_ + 1 + std::bit_width((blocks - 1) / cores_)};
  const auto values = mapped(
      quantities_, [&](const Quantity& each) { return trial.has_tiling ? value_at(sample, each.index) : kAbsent; });
  const auto add_pairs = [&](int64_t (*classify)(int64_t, int64_t)) {
    for (size_t i = 0; i < paired_count(); ++i) {
      for (size_t j = 0; j < i; ++j) regime.push_back(classify(values[j], values[i]));
    }
  };
  for (size_t i = 0; i < values.size(); ++i) regime.push_back(values[i] == quantities_[i].plateau ? 1 : 0);
  add_pairs(ratio_class);
  for (const int64_t value : values) regime.push_back(std::ranges::upper_bound(kLimits, value) - std::begin(kLimits));
  add_pairs(remainder_class);
  for (const int64_t value : values) regime.push_back(std::min(std::countr_zero(static_cast<uint64_t>(value)), 8));
  return regime;
}

}  // namespace belay::search
