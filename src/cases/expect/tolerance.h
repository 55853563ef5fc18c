// How far an output may be from its expected values.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "base/data_type.h"

namespace belay::runner {

// An element matches if |actual - expected| <= atol + rtol * |expected|, or both are the same infinity, or both NaN.
struct Tolerance {
  double rtol = 0;
  double atol = 0;
  double mismatch_share = 0;      // of the elements, that may differ
  double error_limit = INFINITY;  // that no element may pass, unless it is within 32 units in the last place
  std::string standard;           // empty unless the figures come from one
  bool has_default_atol = false;
  bool is_default = false;  // the user chose no part of it
};

// What the user chose, for one output or for all.
struct ToleranceChoice {
  std::string name;  // empty for all
  std::optional<double> rtol;
  std::optional<double> atol;
  std::string standard;
  double mismatch_share = 0;
};

// From the words of --rtol, --atol and --standard, each VALUE or NAME=VALUE.
Result<std::vector<ToleranceChoice>> parse_tolerances(const std::vector<std::string>& rtols,
                                                      const std::vector<std::string>& atols,
                                                      const std::vector<std::string>& standards);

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

// Such as "rtol 0.001, atol 9.8e-07".
std::string to_string(const Tolerance& tolerance);

}  // namespace belay::runner
