#include "runner/json_input.h"

#include "base/text.h"

namespace belay::runner {

Result<Json> parse_json(std::string_view text) {
  constexpr int kMaxDepth = 64;  // copying a value recurses
  // The parser would take a zero byte for the end, and drop what follows.
  if (text.find('\0') != std::string_view::npos) return error("it holds zero bytes, as UTF-16 does; save it as UTF-8");
  bool is_too_deep = false;
  const auto keeps = [&](int depth, Json::parse_event_t, const Json&) {
    is_too_deep = is_too_deep || depth > kMaxDepth;
    return !is_too_deep;
  };
  try {
    Json parsed = Json::parse(text, keeps, true, true);
    if (is_too_deep) return error("it is nested past the limit of {}", kMaxDepth);
    return Result<Json>(std::move(parsed));
  } catch (const Json::exception& failure) {
    return error("it is not JSON in UTF-8: {}", reason_of(failure));
  }
}

std::string reason_of(const Json::exception& failure) {
  const std::string_view what = failure.what();
  return std::string(trim(what.substr(what.find(']') + 1)));
}

}  // namespace belay::runner
