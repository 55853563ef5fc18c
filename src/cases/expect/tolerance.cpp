#include "cases/expect/tolerance.h"

#include <algorithm>

#include "base/text.h"

namespace belay::cases {
namespace {

using enum DataType;

struct Precision {
  DataType type;
  double rtol;
  int fraction_bits;
  double smallest_subnormal;
};

// For float16 and float32, rtol is the bound that CANN's samples accept. For bfloat16 and 8 bits, one unit in
// the last place. The types of 4 bits and the scales of MX have so few values that they must match exactly.
constexpr Precision kPrecisions[] = {{kFloat16, 1e-3, 10, 0x1p-24},    {kBfloat16, 0x1p-7, 7, 0x1p-133},
                                     {kFloat32, 1e-4, 23, 0x1p-149},   {kFloat64, 1e-9, 52, 0x1p-1074},
                                     {kFloat8E4M3, 0x1p-3, 3, 0x1p-9}, {kFloat8E5M2, 0x1p-2, 2, 0x1p-16},
                                     {kHifloat8, 0x1p-3, 3, 0x1p-22}};

Precision precision_of(DataType type) {
  const auto* found = std::ranges::find(kPrecisions, part_type(type), &Precision::type);
  return found == std::end(kPrecisions) ? Precision{} : *found;
}

struct Standard {
  std::string_view name;
  DataType type;
  double rtol;
  double atol;
  double mismatch_share = 0;
  double error_limit = INFINITY;
};

// The mixed tolerance of CANN's precision standard for open operators, and torch.testing.assert_close.
constexpr Standard kStandards[] = {
    {"vendor", kFloat16, 0x1p-9, 0x1p-9, 0.01, 0.1},
    {"vendor", kBfloat16, 0x1p-6, 0x1p-6, 0.01, 1},
    {"vendor", kFloat32, 0x1p-10, 0x1p-16, 0.01, 0.01},
    {"pytorch", kFloat16, 1e-3, 1e-5},
    {"pytorch", kBfloat16, 0.016, 1e-5},
    {"pytorch", kFloat32, 1.3e-6, 1e-5},
};

Status read_bound(std::string_view text, std::optional<double>& bound) {
  constexpr double kLargest = 1e38;
  if (bound) return error("it is given twice");
  bound = parse_number<double>(text);
  if (bound && *bound >= 0 && *bound <= kLargest) return {};
  return error("'{}' is not a number from 0 to {}", text, kLargest);
}

Status read_standard(std::string_view text, std::string& standard) {
  if (!standard.empty()) return error("it is given twice");
  standard = lower_case(trim(text));
  std::vector<std::string> names;
  for (const Standard& row : kStandards) {
    if (row.name == standard) return {};
    add_once(names, std::string(row.name));
  }
  return error("unknown standard '{}'; choose from: {}", text, list_or_none(names));
}

}  // namespace

Result<std::vector<ToleranceChoice>> parse_tolerances(const std::vector<engine::NamedText>& rtols,
                                                      const std::vector<engine::NamedText>& atols,
                                                      const std::vector<engine::NamedText>& standards) {
  std::vector<ToleranceChoice> choices;
  const auto read = [&](const char* option, const std::vector<engine::NamedText>& words, auto member, auto reader) {
    for (const auto& [name, text] : words) {
      auto choice = std::ranges::find(choices, name, &ToleranceChoice::name);
      if (choice == choices.end()) choice = choices.insert(choice, {name});
      if (const Status done = reader(text, (*choice).*member); !done)
        return Status(error("{}: {}", Option{option}, done.failure().message));
    }
    return Status();
  };
  BELAY_TRY(read("rtol", rtols, &ToleranceChoice::rtol, read_bound));
  BELAY_TRY(read("atol", atols, &ToleranceChoice::atol, read_bound));
  BELAY_TRY(read("standard", standards, &ToleranceChoice::standard, read_standard));
  return choices;
}

std::optional<ToleranceChoice> choice_for(const std::vector<ToleranceChoice>& choices, const std::string& output) {
  const auto general = std::ranges::find(choices, "", &ToleranceChoice::name);
  const auto own = std::ranges::find(choices, output, &ToleranceChoice::name);
  if (own == choices.end()) return general == choices.end() ? std::nullopt : std::optional(*general);
  if (general == choices.end() || !own->standard.empty()) return *own;
  return ToleranceChoice{output, own->rtol ? own->rtol : general->rtol, own->atol ? own->atol : general->atol,
                         general->standard};
}

double default_rtol(DataType type) { return precision_of(type).rtol; }

double default_atol(DataType type, double rtol, double rms) {
  if (!is_floating(part_type(type))) return 0;
  // A result of 8 bits was computed in a wider type, whose errors are far below its rtol.
  if (is_narrow_float(type)) rtol = std::min(rtol, default_rtol(kBfloat16));
  return rtol * std::min(1.0, rms / kFullScaleRms) + precision_of(type).smallest_subnormal;
}

Tolerance tolerance_of(const std::optional<ToleranceChoice>& choice, DataType type, double rms) {
  const ToleranceChoice chosen = choice.value_or(ToleranceChoice());
  for (const Standard& row : kStandards) {
    if (row.name == chosen.standard && row.type == part_type(type))
      return {chosen.rtol.value_or(row.rtol), chosen.atol.value_or(row.atol), row.mismatch_share, row.error_limit,
              chosen.standard};
  }
  const double rtol = chosen.rtol.value_or(default_rtol(type));
  return {.rtol = rtol,
          .atol = chosen.atol.value_or(default_atol(type, rtol, rms)),
          .mismatch_share = chosen.mismatch_share,
          .has_default_atol = !chosen.atol,
          .is_default = !chosen.rtol && !chosen.atol};
}

double unit_in_last_place(DataType type, double value) {
  const Precision precision = precision_of(type);
  const double unit = value == 0 ? 0 : std::ldexp(1.0, std::ilogb(value) - precision.fraction_bits);
  return std::max(unit, precision.smallest_subnormal);
}

}  // namespace belay::cases
