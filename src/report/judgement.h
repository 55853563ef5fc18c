// Whose fault it is when a judged run does not pass.
#pragma once

#include <optional>
#include <string>

#include "report/json.h"

namespace belay::report {

// In the order in which they count.
enum class Fault : uint8_t { kNobodys, kHarnesses, kCandidates };

// The `fault` of a finding that is no fault of the candidate's.
constexpr const char* kHarnessFault = "the harness";

struct Judgement {
  uint64_t seed = 0;
  Fault fault = Fault::kNobodys;
};

// An error of the candidate's stands, unless it only says that Belay lacks something. `has_no_verdict` is for a failure
// of Belay's own or of the reference.
Fault fault_of(const std::vector<Finding>& findings, bool has_no_verdict);

// For a run that was not judged, these add nothing.
void add_judgement(Json& json, const std::optional<Judgement>& judgement);
std::string to_text(const std::optional<Judgement>& judgement);

}  // namespace belay::report
