// Small helpers for the text that users type.
#pragma once

#include <algorithm>
#include <charconv>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace belay {

std::string_view trim(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
// What lies inside [...] or (...), or else all of it; trimmed either way.
std::string_view unbracketed(std::string_view text);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
// A name apart from its spelling: NLLLoss and nll_loss compare equal this way, as do listInt and list_int.
std::string letters_of(std::string_view name);

std::string replaced(std::string text, std::string_view from, std::string_view to);

// Empty text has no pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

// The whole of `text`, apart from surrounding blanks, as a number that fits T.
template <typename T>
std::optional<T> parse_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// A symbol or a type's name as C++ writes it, or `name` itself if it is not mangled.
std::string demangled(std::string_view name);

// One word of a POSIX shell command.
std::string shell_quote(std::string_view word);

// What `projection` gives for each item, such as its name.
template <typename Items, typename Projection>
auto mapped(const Items& items, Projection projection) {
  std::vector<std::remove_cvref_t<decltype(std::invoke(projection, *std::begin(items)))>> results;
  results.reserve(std::size(items));
  for (const auto& item : items) results.push_back(std::invoke(projection, item));
  return results;
}

template <typename T>
void add_once(std::vector<T>& items, const std::type_identity_t<T>& item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(item);
}

template <typename T>
void add_new(std::vector<T>& items, const std::vector<T>& more) {
  for (const T& item : more) add_once(items, item);
}

template <typename Parts = std::initializer_list<std::string_view>>
bool has_any(std::string_view text, const Parts& parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

// "a, b, c", or "none".
std::string list_or_none(const std::vector<std::string>& names);

// The index of the name equal to `wanted`, else of the only one that differs from it in letter case alone.
std::optional<size_t> find_name(const std::vector<std::string>& names, std::string_view wanted);

}  // namespace belay
