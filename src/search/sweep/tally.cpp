#include "search/sweep/tally.h"

#include <algorithm>

namespace belay::search {
namespace {

using End = Trial::End;

// The few values of a small shape may all lie within a tolerance by chance, so the largest shape decides.
void drop_chance_looseness(std::vector<Failure>& failures, const Trials& runs) {
  std::erase_if(failures, [&](const Failure& failure) {
    if (failure.finding.rule != rule::kLooseTolerance) return false;
    std::map<size_t, const Trial*> largest;
    for (const auto& [site, trial] : runs) {
      if (trial.compared.empty()) continue;
      const Trial*& known = largest[site.variant];
      if (known == nullptr || trial.bytes >= known->bytes) known = &trial;
    }
    return std::ranges::none_of(
        largest, [&](const auto& entry) { return find_same(entry.second->findings, failure.finding) != nullptr; });
  });
}

}  // namespace

const Finding* find_same(const std::vector<Finding>& findings, const Finding& failure) {
  const auto found =
      std::ranges::find_if(findings, [&](const Finding& other) { return is_same_failure(other, failure); });
  return found == findings.end() ? nullptr : &*found;
}

void add_failure(std::vector<Failure>& failures, Failure failure) {
  const auto known = std::ranges::find_if(failures, [&](const Failure& other) {
    return is_same_failure(other.finding, failure.finding) &&
           (failure.finding.rule != rule::kExtremeValues || other.manner.spread() == failure.manner.spread());
  });
  if (known == failures.end()) return failures.push_back(std::move(failure));
  if (size_of(failure.site) < size_of(known->site)) std::swap(*known, failure);
  known->shape_count += failure.shape_count;
  known->variants.merge(failure.variants);
}

std::vector<Failure> failures_in(const Trials& runs) {
  std::vector<Failure> failures;
  for (const auto& [site, trial] : runs) {
    if (trial.end == End::kRefused) continue;
    for (const Finding& finding : trial.findings) {
      // A shape counts once for each failure.
      if (find_same(trial.findings, finding) == &finding) add_failure(failures, {finding, site, "", 1, {site.variant}});
    }
  }
  drop_chance_looseness(failures, runs);
  // At one shape, they keep the order in which the run met them: the cause before its effects.
  std::ranges::stable_sort(failures, {}, [&](const Failure& failure) {
    const std::vector<Finding>& met = runs.at(failure.site).findings;
    return std::tuple(failure.finding.severity != Severity::kError, size_of(failure.site),
                      std::ranges::find(met, failure.finding) - met.begin());
  });
  return failures;
}

std::vector<ShapeRange> refusals_in(const Trials& probes) {
  std::vector<ShapeRange> ranges;
  const Site* previous = nullptr;  // if it was refused
  for (const auto& [site, trial] : probes) {
    if (trial.end == End::kRefused) {
      const bool continues = previous != nullptr && previous->variant == site.variant &&
                             std::equal(site.point.begin(), site.point.end() - 1, previous->point.begin());
      if (!continues) ranges.push_back({.first = site, .reason = trial.reason});
      ranges.back().last = site.point;
      ++ranges.back().shape_count;
    }
    previous = trial.end == End::kRefused ? &site : nullptr;
  }
  return ranges;
}

void add_errors(std::vector<ShapeRange>& errors, const Trials& trials) {
  const auto gist = [](std::string reason) {
    std::erase_if(reason, [](char c) { return c >= '0' && c <= '9'; });
    return reason;
  };
  for (const auto& [site, trial] : trials) {
    if (trial.end != End::kError) continue;
    const std::string own = gist(trial.reason);
    auto known = std::ranges::find_if(errors, [&](const ShapeRange& other) { return gist(other.reason) == own; });
    if (known == errors.end()) known = errors.insert(known, {.first = site, .reason = trial.reason});
    known->last = site.point;
    ++known->shape_count;
  }
}

}  // namespace belay::search
