#include "search/sweep/extremes.h"

#include "base/option.h"
#include "cases/value_style.h"

namespace belay::search {
namespace {

using cases::Spread;

// One shape has a few rows, and the other a few tiles.
constexpr uint64_t kShapeBytes[] = {uint64_t{2} << 10, uint64_t{128} << 10};
constexpr size_t kMostLoneInputs = 4;

struct Extreme {
  Spread spread;
  const char* description;
};

constexpr Extreme kExtremes[] = {{Spread::kLarge, "large values"},
                                 {Spread::kTiny, "tiny values"},
                                 {Spread::kWithInfinities, "infinities"},
                                 {Spread::kWithNans, "NaN"}};

// Under each key, the least that is at least so large, or else the largest.
std::vector<Site> sites_to_try(const Trials& runs, size_t variant) {
  std::map<uint64_t, std::map<uint64_t, const Site*>> by_key_and_bytes;
  for (const auto& [site, trial] : runs) {
    if (site.variant == variant && trial.end == Trial::End::kDone && trial.ran_kernel && !has_error(trial.findings))
      by_key_and_bytes[trial.key].try_emplace(trial.bytes, &site);
  }
  std::vector<Site> sites;
  for (const auto& [key, by_bytes] : by_key_and_bytes) {
    for (const uint64_t bytes : kShapeBytes) {
      const auto found = by_bytes.lower_bound(bytes);
      add_once(sites, *(found == by_bytes.end() ? std::prev(found) : found)->second);
    }
  }
  return sites;
}

// One such input may spoil the whole result, and so hide what another does.
std::vector<Manner> manners_for(Spread spread, const std::vector<std::string>& inputs) {
  std::vector<Manner> manners;
  Manner all = Manner::plain();
  for (const std::string& input : inputs) {
    if (manners.size() < kMostLoneInputs) manners.push_back(Manner::plain().with(input, cases::style_text(spread)));
    all = all.with(input, cases::style_text(spread));
  }
  if (inputs.size() > 1) manners.push_back(all);
  return manners;
}

}  // namespace

std::vector<Failure> try_extremes(Laboratory& laboratory, const Space& space, size_t variant) {
  const std::vector<Site> sites = sites_to_try(laboratory.runs(), variant);
  const std::vector<Finding> ordinary = mapped(failures_in(laboratory.runs()), &Failure::finding);
  std::vector<Failure> all;
  for (const auto& [spread, description] : kExtremes) {
    std::vector<Failure> failures;
    for (const Manner& manner : manners_for(spread, space.free_inputs(variant))) {
      laboratory.run(sites, manner);
      for (Failure& failure : failures_in(laboratory.runs(manner))) {
        failure.manner = manner;
        if (failure.site.variant == variant && find_same(ordinary, failure.finding) == nullptr &&
            find_same(mapped(failures, &Failure::finding), failure.finding) == nullptr)
          failures.push_back(std::move(failure));
      }
    }
    std::ranges::move(failures, std::back_inserter(all));
  }
  return all;
}

Finding as_warning(const Finding& finding, const Manner& manner) {
  const Extreme& extreme = *std::ranges::find(kExtremes, manner.spread(), &Extreme::spread);
  const std::vector<std::string> inputs = mapped(*manner.values, [](const auto& each) { return each.first; });
  Finding warning = finding;
  warning.rule = rule::kExtremeValues;
  warning.severity = Severity::kWarning;
  warning.message = fmt::format("with {} in {}, {}", extreme.description, list_or_none(inputs), finding.message);
  warning.hint = fmt::format("if the operator is not meant for such values, say which it takes with {}",
                             Option{"range", inputs.at(0), "LOW..HIGH"});
  const auto is_origin = [](const Note& note) {
    return has_any(note.message, {" the first NaN ", " the first infinity "});
  };
  if (const auto origin = std::ranges::find_if(warning.notes, is_origin); origin != warning.notes.end()) {
    std::tie(warning.file, warning.line, warning.core_count) = std::tuple(origin->file, origin->line, 0);
    warning.notes = {{origin->message}};
  }
  return warning;
}

}  // namespace belay::search
