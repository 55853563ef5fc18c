#include "tiler.h"

#include "base/text.h"

namespace belay::app {

Result<bool> TilerRequest::flag(const std::string& name) const {
  return BELAY_TRY(choice(name, {"0", "1", "false", "true", "no", "yes"}, 0)) % 2 == 1;
}

Result<int64_t> TilerRequest::integer(const std::string& name) const { return BELAY_TRY(integers(name, 1))[0]; }

Result<std::vector<int64_t>> TilerRequest::integers(const std::string& name, size_t count) const {
  if (!has(name)) return error("{} is needed", name);
  const std::string& text = values.at(name);
  std::vector<int64_t> numbers;
  for (const std::string_view piece : split(text, ',')) {
    const auto number = parse_number<int64_t>(piece);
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

}  // namespace belay::app
