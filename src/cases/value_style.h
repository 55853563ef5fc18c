// How an input's random values are chosen, beyond their range: the words of --values.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cases/request.h"

namespace belay::cases {

// From the most to the least ordinary. The default tolerance is made for plain values.
enum class Spread : uint8_t { kPlain, kMixed, kLarge, kTiny, kWithInfinities, kWithNans };

constexpr bool is_extreme(Spread spread) { return spread > Spread::kMixed; }

// The others leave most values as the range gives them.
constexpr bool has_own_range(Spread spread) { return spread >= Spread::kMixed && spread <= Spread::kTiny; }

struct ValueStyle {
  Spread spread = Spread::kPlain;
  std::optional<double> limit;  // no value is larger; of tiny ones, none but 0 is smaller
  std::optional<Distribution> distribution;
  bool is_unique = false;
  bool is_sorted = false;   // along the last axis
  bool starts_low = false;  // each row starts at the range's lower end
  bool ends_high = false;

  bool has_order() const { return is_unique || is_sorted; }
};

// Nothing if the text is no list of such words, and so is an expression.
std::optional<ValueStyle> parse_style(std::string_view text);

// Such as "large:11.09".
std::string style_text(Spread spread, std::optional<double> limit = std::nullopt);

// What the request says of an input; null if it says nothing.
const Expected* values_for(const std::string& input, const Request& request);

// Plain if the request gives none, or gives an expression.
ValueStyle style_of(const std::string& input, const Request& request);

// The least ordinary that any input has.
Spread spread_of(const Request& request);

// The limit if none is given.
double default_limit(Spread spread, DataType type);

// Whether a spread changes values of this dtype.
bool takes_spread(DataType type);

}  // namespace belay::cases
