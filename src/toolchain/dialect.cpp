#include "toolchain/dialect.h"

#include "base/text.h"
#include "project/tokens.h"

namespace belay::toolchain {
namespace {

using project::TokenSpan;

// The index of the closing bracket of a list of places, or 0. No name follows the index of an array.
size_t end_of_places(TokenSpan tokens, size_t at) {
  for (; at + 3 < tokens.size() && project::is_one_of(tokens[at + 1].text, {"aicore", "host"}); at += 2) {
    if (tokens[at + 2].text == ",") continue;
    const std::string_view next = tokens[at + 3].text;
    const bool declares = project::is_identifier(next) || project::is_one_of(next, {"~", "#"}) ||
                          project::spells(tokens, at + 3, "::") || project::spells(tokens, at + 3, "[[");
    return tokens[at + 2].text == "]" && declares ? at + 2 : 0;
  }
  return 0;
}

}  // namespace

std::string without_dialect(std::string_view preprocessed, const PlaceWords& words) {
  std::string result;
  const char* copied = preprocessed.data();
  const auto tokens = preprocessed.find("aicore") == std::string_view::npos ? std::vector<project::Token>()
                                                                            : project::tokenize(preprocessed);
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].text != "[") continue;
    for (const size_t end = end_of_places(tokens, i); i <= end && end != 0; ++i) {
      const std::string_view word = tokens[i].text;
      result.append(copied, word.data()).append(word == "aicore" ? words.device : word == "host" ? words.host : " ");
      copied = word.data() + word.size();
    }
  }
  return result.append(copied, preprocessed.data() + preprocessed.size());
}

bool shows_dialect(std::string_view errors) { return has_any(errors, {"aicore]", "[aicore"}); }

}  // namespace belay::toolchain
