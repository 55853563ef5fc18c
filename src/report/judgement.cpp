#include "report/judgement.h"

#include <algorithm>

namespace belay::report {
namespace {

constexpr const char* kNames[] = {nullptr, "harness", "candidate"};

}  // namespace

Fault fault_of(const std::vector<Finding>& findings, bool has_no_verdict) {
  const auto is_candidates = [](const Finding& finding) {
    return finding.severity == Severity::kError && finding.rule != rule::kUnsupportedApi &&
           finding.fault != kHarnessFault;
  };
  if (std::ranges::any_of(findings, is_candidates)) return Fault::kCandidates;
  return has_no_verdict || has_error(findings) ? Fault::kHarnesses : Fault::kNobodys;
}

void add_judgement(Json& json, const std::optional<Judgement>& judgement) {
  if (!judgement) return;
  const char* name = kNames[static_cast<size_t>(judgement->fault)];
  json["seed"] = judgement->seed;
  json["fault"] = name == nullptr ? Json() : Json(name);
}

std::string to_text(const std::optional<Judgement>& judgement) {
  if (!judgement) return "";
  const char* name = kNames[static_cast<size_t>(judgement->fault)];
  return fmt::format("judged with {}{}\n", Option{"seed", "", fmt::to_string(judgement->seed)},
                     name == nullptr ? "" : fmt::format("; the {} is at fault", name));
}

}  // namespace belay::report
