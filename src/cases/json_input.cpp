#include "cases/json_input.h"

#include <cmath>

#include "base/text.h"

namespace belay::cases {
namespace {

constexpr int kMaxDepth = 64;  // copying a value recurses

// The parser takes these only as strings. A zero character before the word marks them.
constexpr std::pair<std::string_view, double> kSpecialNumbers[] = {
    {"NaN", NAN}, {"Infinity", INFINITY}, {"-Infinity", -INFINITY}};

// Of the string or comment that `text` starts with; else 1.
size_t token_bytes(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  size_t end = 1;
  if (text[0] != '"') return end;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

// The parser's own hook for the depth would take quadratic time.
Result<std::string> with_special_numbers_quoted(std::string_view text) {
  std::string quoted;
  for (int depth = 0; !text.empty();) {
    depth += text[0] == '[' || text[0] == '{' ? 1 : text[0] == ']' || text[0] == '}' ? -1 : 0;
    if (depth > kMaxDepth) return error("it is nested past the limit of {}", kMaxDepth);
    const auto* special = std::ranges::find_if(
        kSpecialNumbers, [&](const auto& each) { return each.first[0] == text[0] && text.starts_with(each.first); });
    const bool is_special = special != std::end(kSpecialNumbers);
    const std::string_view token = is_special ? special->first : text.substr(0, token_bytes(text));
    is_special ? quoted += fmt::format(R"("\u0000{}")", token) : quoted += token;
    text.remove_prefix(token.size());
  }
  return quoted;
}

void restore_special_numbers(Json& value) {
  if (value.is_structured()) {
    for (Json& element : value) restore_special_numbers(element);
  } else if (const auto* text = value.get_ptr<const std::string*>(); text != nullptr && text->starts_with('\0')) {
    const auto* special =
        std::ranges::find(kSpecialNumbers, text->substr(1), [](const auto& each) { return each.first; });
    if (special != std::end(kSpecialNumbers)) value = special->second;
  }
}

}  // namespace

Result<Json> parse_json(std::string_view text) {
  // The parser would take a zero byte for the end, and drop what follows.
  if (text.find('\0') != std::string_view::npos) return error("it holds zero bytes, as UTF-16 does; save it as UTF-8");
  const std::string quoted = BELAY_TRY(with_special_numbers_quoted(text));
  try {
    Json parsed = Json::parse(quoted, nullptr, true, true);
    if (quoted.size() != text.size()) restore_special_numbers(parsed);
    return Result<Json>(std::move(parsed));
  } catch (const Json::exception& failure) {
    const std::string_view what = failure.what();  // which begins with the library's own number for it
    return error("it is not JSON in UTF-8: {}", trim(what.substr(what.find(']') + 1)));
  }
}

const Json& member_of(const Json& object, std::string_view key) {
  static const Json kNothing;
  const auto member = object.find(std::string(key));
  return member == object.end() ? kNothing : *member;
}

bool is_given(const Json& object, std::string_view key) {
  const Json& value = member_of(object, key);
  return value.is_string() ? !value.get_ref<const std::string&>().empty() : !value.empty();
}

std::string attribute_text(const Json& value, bool for_python) {
  if (value.is_array()) {
    const auto elements = mapped(value, [&](const Json& element) { return attribute_text(element, for_python); });
    return fmt::format("[{}]", fmt::join(elements, ","));
  }
  const double number = value.is_number_float() ? value.get<double>() : 0;
  if (!std::isfinite(number)) return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
  return for_python ? value.dump() : text_of(value);
}

}  // namespace belay::cases
