#include "search/sweep/shrink.h"

#include <cmath>

#include "cases/inputs.h"

#include <algorithm>

namespace belay::search {
namespace {

constexpr int64_t kExactBelow = 130;
constexpr int64_t kPeriod = 64;  // a repeat of floats, and so whole blocks of every type
constexpr int64_t kStepsDown[] = {32, 16, 8, 4, 3, 2, 1};
constexpr size_t kMaxRuns = 300;
constexpr int64_t kLimitsPerDecade = 9000;

struct Shrinker {
  void run() {
    if (index() >= kExactBelow && !adopt_if_failing(0)) {
      bisect(known_pass(), kPeriod);
      bisect(index() - kPeriod, 1);
      for (const int64_t step : kStepsDown) adopt_if_failing(index() - step);
    }
    for (int64_t lower = 0; lower < index() && index() < kExactBelow; ++lower) adopt_if_failing(lower);
  }

  int64_t index() const { return dimension.index_of(smallest.point[axis]); }

  Site site_at(int64_t index) const {
    Site site = smallest;
    site.point[axis] = dimension.at(index);
    return site;
  }

  bool has_failure(const Trial& trial) const { return find_same(trial.findings, failure) != nullptr; }

  bool adopt_if_failing(int64_t index) {
    const Trial* trial = index < 0 ? nullptr : laboratory.run(site_at(index), manner);
    if (trial == nullptr || !has_failure(*trial)) return false;
    smallest = site_at(index);
    return true;
  }

  // One well below: a near one may pass only by its remainder.
  int64_t known_pass() const {
    int64_t best = -1;
    for (const auto& [site, trial] : laboratory.runs(manner)) {
      const int64_t other = dimension.index_of(site.point[axis]);
      if (other <= index() / 4 * 3 && trial.end == Trial::End::kDone && !has_failure(trial) && site == site_at(other))
        best = std::max(best, other);
    }
    return best;
  }

  void bisect(int64_t passing, int64_t stride) {
    for (int64_t strides = 0; (strides = (index() - std::max<int64_t>(passing, -1) - 1) / stride) > 0;) {
      const int64_t middle = index() - (strides + 1) / 2 * stride;
      if (!adopt_if_failing(middle)) passing = middle;
    }
  }

  Laboratory& laboratory;
  const Finding& failure;
  const Manner& manner;
  Site& smallest;
  const Dimension& dimension;
  size_t axis;
};

// The numbers of four digits, in order, with 1 at the index 0.
double limit_at(int64_t index) {
  const int64_t decade = (index >= 0 ? index : index - kLimitsPerDecade + 1) / kLimitsPerDecade;
  return static_cast<double>(1000 + index - decade * kLimitsPerDecade) *
         std::pow(10.0, static_cast<double>(decade - 3));
}

bool adopt_manner(Laboratory& laboratory, Failure& failure, const Manner& manner) {
  const Trial* trial = laboratory.run(failure.site, manner);
  if (trial == nullptr || find_same(trial->findings, failure.finding) == nullptr) return false;
  failure.manner = manner;
  return true;
}

// Towards 1, which is plain.
void shrink_limit(Laboratory& laboratory, Failure& failure, const std::string& input, DataType type) {
  const cases::Spread spread = cases::parse_style(failure.manner.values->at(input))->spread;
  if (spread > cases::Spread::kTiny) return;
  const Manner unlimited = failure.manner;
  const double usual = cases::default_limit(spread, type);
  const double decade = std::floor(std::log10(usual));
  auto failing = static_cast<int64_t>(decade * kLimitsPerDecade + std::round(usual * std::pow(10, 3 - decade)) - 1000);
  for (int64_t passing = 0; std::abs(failing - passing) > 1;) {
    const int64_t middle = (failing + passing) / 2;
    const bool fails = adopt_manner(laboratory, failure, unlimited.with(input, style_text(spread, limit_at(middle))));
    (fails ? failing : passing) = middle;
  }
}

}  // namespace

void shrink(Laboratory& laboratory, const std::vector<Dimension>& dimensions, Failure& failure) {
  const Trials& runs = laboratory.runs(failure.manner);
  const size_t last_run = runs.size() + kMaxRuns;
  for (Point before; before != failure.site.point && runs.size() < last_run;) {
    before = failure.site.point;
    for (size_t axis = 0; axis < dimensions.size(); ++axis)
      Shrinker{laboratory, failure.finding, failure.manner, failure.site, dimensions[axis], axis}.run();
  }
}

void shrink_values(Laboratory& laboratory, const Space& space, Failure& failure) {
  const std::vector<std::string> inputs = space.free_inputs(failure.site.variant);
  if (inputs.empty() || (!failure.manner.values && adopt_manner(laboratory, failure, Manner::plain()))) return;
  if (!failure.manner.values) {
    failure.manner = Manner::plain();
    for (const std::string& input : inputs)
      failure.manner = failure.manner.with(input, style_text(cases::Spread::kMixed));
  }
  for (const std::string& input : inputs) {
    if (failure.manner.values->size() > 1) adopt_manner(laboratory, failure, failure.manner.with(input, ""));
  }
  const Request request = space.case_at(failure.site);
  for (const cases::TensorSpec& spec : request.inputs) {
    if (failure.manner.values->contains(spec.name)) shrink_limit(laboratory, failure, spec.name, spec.type.dtype);
  }
}

std::string values_text(const Request& request, const Manner& manner) {
  constexpr uint64_t kMostShownElements = 8;
  std::vector<std::string> parts;
  for (const cases::TensorSpec& spec : request.inputs) {
    if (!manner.values || !manner.values->contains(spec.name)) continue;
    cases::Tensor tensor{spec.name, spec.type, [&](const auto& own) { return cases::fill_input(own, spec, request); }};
    const DataType type = spec.type.dtype;
    std::vector<std::string> values;
    if (spec.type.elements() <= kMostShownElements && is_floating(type) && tensor.materialize()) {
      for (uint64_t i = 0; i < spec.type.elements(); ++i)
        values.push_back(format_value(type, load_value(type, tensor.bytes().data(), i)));
    }
    add_once(parts,
             fmt::format("{}={}", spec.name,
                         values.empty() ? manner.values->at(spec.name) : fmt::format("[{}]", fmt::join(values, ", "))));
  }
  return fmt::to_string(fmt::join(parts, " "));
}

}  // namespace belay::search
