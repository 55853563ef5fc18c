#include "tiler_front/tiler.h"

#include <algorithm>
#include <cmath>

#include "arch/soc.h"
#include "base/option.h"
#include "base/text.h"
#include "tiler_front/solve.h"
#include "tiling/chip.h"

namespace belay::tiler_front {

std::optional<int64_t> parse_whole_number(std::string_view text) {
  if (const auto exact = parse_number<int64_t>(text)) return exact;
  text = trim(text);
  const auto value = parse_number<double>(text);
  if (!value || !(std::abs(*value) < 1e15) || std::trunc(*value) != *value || text.ends_with(".000")) return {};
  const auto digits_given =
      std::ranges::count_if(text.substr(0, text.find_first_of("eE")), [](char c) { return c >= '0' && c <= '9'; });
  if (std::abs(*value) >= std::pow(10.0, digits_given)) return {};
  return static_cast<int64_t>(*value);
}

Result<bool> TilerRequest::flag(const std::string& name) const {
  return BELAY_TRY(choice(name, {"0", "1", "false", "true", "no", "yes"}, 0)) % 2 == 1;
}

Result<std::vector<int64_t>> TilerRequest::integers(const std::string& name, size_t count) const {
  if (!has(name)) return error("{} is needed", name);
  const std::string& text = values.at(name);
  std::vector<int64_t> numbers;
  for (const std::string_view piece : split(text, ',')) {
    const auto number = parse_whole_number(piece);
    if (!number) return error("{}: '{}' is not an integer", name, trim(piece));
    numbers.push_back(*number);
  }
  if (numbers.size() == 1) numbers.resize(count, int64_t{numbers[0]});
  if (numbers.size() != count)
    return error("{}: '{}' has {} integers, and takes {}", name, text, numbers.size(), count);
  return numbers;
}

Result<size_t> TilerRequest::choice(const std::string& name, const std::vector<std::string>& choices,
                                    size_t otherwise) const {
  if (!has(name)) return otherwise;
  if (const auto index = find_name(choices, trim(values.at(name)))) return *index;
  return error("{}: unknown value '{}'; choose from: {}", name, values.at(name), list_or_none(choices));
}

Result<TilerRequest> request_for(const Tiler& tiler, const std::string& soc, const std::vector<std::string>& pins) {
  TilerRequest request{.chip = tiling::chip_of(*BELAY_TRY(arch::find_soc(soc)))};
  const Option option{"set"};
  for (const std::string& pin : pins) {
    const auto sides = split(pin, '=');
    const auto value = sides.size() == 2 ? parse_number<int64_t>(sides[1]) : std::nullopt;
    if (!value) return error("{}: '{}' is not FIELD=INTEGER", option, pin);
    const auto index = find_name(tiler.pinnable_fields, trim(sides[0]));
    if (!index)
      return error("{}: '{}' is not a field that the search chooses; choose from: {}", option, sides[0],
                   list_or_none(tiler.pinnable_fields));
    const auto [place, is_new] = request.pins.emplace(tiler.pinnable_fields[*index], *value);
    if (place->second != *value) return error("{}: {} is both {} and {}", option, place->first, place->second, *value);
  }
  return request;
}

const std::vector<Tiler>& tilers() {
  static const std::vector all{matmul_tiler(), conv3d_tiler(), conv3d_backprop_input_tiler(),
                               conv3d_backprop_filter_tiler()};
  return all;
}

const Tiler* find_tiler(std::string_view name) {
  const auto found = std::ranges::find(tilers(), name, &Tiler::name);
  return found == tilers().end() ? nullptr : &*found;
}

}  // namespace belay::tiler_front
