#include "cases/value_style.h"

#include <cmath>

#include "base/text.h"
#include "cases/random_values.h"

namespace belay::cases {
namespace {

// In the order of Spread.
constexpr std::string_view kSpreadNames[] = {"plain", "mixed", "large", "tiny", "with-inf", "with-nan"};

bool read_word(std::string_view word, ValueStyle& style) {
  const size_t colon = word.find(':');
  if (const auto* name = std::ranges::find(kSpreadNames, word.substr(0, colon)); name != std::end(kSpreadNames)) {
    style.spread = static_cast<Spread>(name - std::begin(kSpreadNames));
    if (colon == std::string_view::npos) return true;
    style.limit = parse_number<double>(word.substr(colon + 1));
    return style.limit > 0 && std::isfinite(*style.limit) && has_own_range(style.spread);
  }
  if (const auto distribution = parse_distribution(word)) return (style.distribution = *distribution).has_value();
  if (word == "unique") return style.is_unique = true;
  style.starts_low |= word == "offsets";
  style.ends_high |= word == "offsets" || word == "cumulative";
  return style.is_sorted = word == "sorted" || word == "offsets" || word == "cumulative";
}

}  // namespace

std::optional<ValueStyle> parse_style(std::string_view text) {
  ValueStyle style;
  const std::string words = lower_case(text);
  const auto is_read = [&](std::string_view word) { return read_word(trim(word), style); };
  return !words.empty() && std::ranges::all_of(split(words, ','), is_read) ? std::optional(style) : std::nullopt;
}

std::string style_text(Spread spread, std::optional<double> limit) {
  return fmt::format("{}{}", kSpreadNames[static_cast<size_t>(spread)], limit ? fmt::format(":{:.4g}", *limit) : "");
}

const Expected* values_for(const std::string& input, const Request& request) {
  const auto found = std::ranges::find(request.values, input, &Expected::name);
  return found == request.values.end() ? nullptr : &*found;
}

ValueStyle style_of(const std::string& input, const Request& request) {
  const Expected* values = values_for(input, request);
  return parse_style(values == nullptr ? "" : values->text).value_or(ValueStyle());
}

Spread spread_of(const Request& request) {
  Spread spread = Spread::kPlain;
  for (const Expected& values : request.values)
    spread = std::max(spread, parse_style(values.text).value_or(ValueStyle()).spread);
  return spread;
}

// Large floats are past what a half holds and what Exp takes, and their cubes still fit. Large halves have squares that
// do not.
double default_limit(Spread spread, DataType type) {
  const bool is_half = part_type(type) == DataType::kFloat16;
  if (spread == Spread::kLarge) return is_half ? 1e3 : 1e6;
  return spread == Spread::kTiny ? (is_half ? 1e-4 : 1e-8) : 5;
}

bool takes_spread(DataType type) { return is_floating(part_type(type)) && !is_narrow_float(type); }

}  // namespace belay::cases
