// How far an output may be from its expected values.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "engine/settings.h"
#include "report/comparison.h"

namespace belay::cases {

using report::Tolerance;

// What the user chose, for one output or for all.
struct ToleranceChoice {
  std::string name;  // empty for all
  std::optional<double> rtol;
  std::optional<double> atol;
  std::string standard;
  double mismatch_share = 0;
};

// A value without a name is for all outputs.
Result<std::vector<ToleranceChoice>> parse_tolerances(const std::vector<engine::NamedText>& rtols,
                                                      const std::vector<engine::NamedText>& atols,
                                                      const std::vector<engine::NamedText>& standards);

// The output's own choice, completed by the one for all. Nothing if there is neither.
std::optional<ToleranceChoice> choice_for(const std::vector<ToleranceChoice>& choices, const std::string& output);

// `rms` is that of the finite expected values.
Tolerance tolerance_of(const std::optional<ToleranceChoice>& choice, DataType type, double rms);

double default_rtol(DataType type);
double default_atol(DataType type, double rtol, double rms);

// From this size of the expected values on, the default atol is rtol.
constexpr double kFullScaleRms = 0.25;

// The distance from `value` to the next number of a floating type.
double unit_in_last_place(DataType type, double value);

}  // namespace belay::cases
