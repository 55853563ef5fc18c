#include "toolchain/dialect.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "project/tokens.h"

namespace belay::toolchain {
namespace {

using project::closing_bracket, project::is_one_of, project::spells, project::Token, project::TokenSpan;

struct MemoryWord {
  std::string_view word;
  std::string_view space;
};

constexpr MemoryWord kMemoryWords[] = {{"__ubuf__", "kUnified"},
                                       {"__cbuf__", "kL1"},
                                       {"__ca__", "kL0A"},
                                       {"__cb__", "kL0B"},
                                       {"__cc__", "kL0C"},
                                       {"__biasbuf__", "kBiasTable"},
                                       {"__fbuf__", "kFixpipeBuffer"}};

class Rewriter {
 public:
  Rewriter(std::string_view text, const PlaceWords& words, const SourceLines& mixed_choices)
      : text_(text), words_(words), all_(project::tokenize(text)) {
    if (!mixed_choices.empty()) promote_choices(mixed_choices);
    std::erase_if(all_, std::mem_fn(&Token::in_directive));
    tokens_ = all_;
  }

  std::string result() && {
    for (size_t at = 0; at < tokens_.size(); ++at) read(at);
    std::ranges::stable_sort(edits_, {}, [](const Edit& edit) { return edit.place.data(); });
    std::string text;
    const char* copied = text_.data();
    for (const Edit& edit : edits_) {
      text.append(copied, edit.place.data()).append(edit.text);
      copied = edit.place.data() + edit.place.size();
    }
    return text.append(copied, text_.data() + text_.size());
  }

 private:
  struct Edit {
    std::string_view place;
    std::string text;
  };

  struct Loop {
    std::string_view index;
    size_t end;
  };

  void read(size_t at) {
    const std::string_view word = tokens_[at].text;
    if (word == "[") read_places(at);
    if (word == "{") is_namespace_.push_back(opens_namespace(at));
    if (word == "}" && is_namespace_.size() > 1) is_namespace_.pop_back();
    if (word == "for") read_loop(at);
    if (!word.starts_with("__")) return;
    if (word == "__belay_loop_indices__") {
      std::string indices;
      for (const Loop& loop : loops_) indices += at < loop.end ? fmt::format("{},", loop.index) : "";
      edits_.push_back({word, indices});
    } else if (word == "__belay_lanes__") {
      read_short_vector(at);
    } else if (word == "__simd_vf__") {
      erase(at, at + 1);
      start_body(at, "const ::belay::kernel::reg::Scope belay_function; if (!belay_function.runs) return;");
    } else if (word == "__launch_bounds__" && spells(tokens_, at + 1, "(")) {
      const size_t end = std::min(closing_bracket(tokens_, at + 1) + 1, tokens_.size());
      erase(at, end);
      start_body(at, fmt::format("::belay::kernel::simt::note_bound{};", text_of(at + 1, end)));
    } else if (const auto* memory = std::ranges::find(kMemoryWords, word, &MemoryWord::word);
               memory != std::end(kMemoryWords)) {
      erase(at, at + 1);
      place_variables(at, memory->space);
    }
  }

  // It follows the line markers, which are `# LINE "FILE"`.
  void promote_choices(const SourceLines& lines) {
    tokens_ = all_;
    std::string_view file;
    int line_offset = 0;
    for (size_t at = 0; at + 2 < tokens_.size(); ++at) {
      const Token& token = tokens_[at];
      if (token.in_directive && token.text == "#" && tokens_[at + 2].text.starts_with('"')) {
        file = split(tokens_[at + 2].text.substr(1, tokens_[at + 2].text.size() - 2), '/').back();
        line_offset = parse_number<int>(tokens_[at + 1].text).value_or(0) - token.line - 1;
      } else if (token.text == "?" && lines.contains({std::string(file), token.line + line_offset})) {
        for (const size_t before : {at, colon_of(at)}) insert_after(before, " + ");
      }
    }
  }

  size_t colon_of(size_t at) const {
    for (int open = 1; open != 0 && at + 2 < tokens_.size();) {
      const std::string_view text = tokens_[++at].text;
      if (spells(tokens_, at, "::"))
        ++at;
      else
        open += text == "?" ? 1 : text == ":" ? -1 : 0;
    }
    return at;
  }

  void read_loop(size_t at) {
    std::erase_if(loops_, [&](const Loop& loop) { return loop.end < at; });
    size_t body = at;
    while (body < tokens_.size() && tokens_[body].text == "for") body = closing_bracket(tokens_, body + 1) + 1;
    while (at < tokens_.size() && !is_one_of(tokens_[at].text, {"=", ";", ")"})) ++at;
    if (spells(tokens_, at, "=") && spells(tokens_, body, "{"))
      loops_.push_back({tokens_[at - 1].text, closing_bracket(tokens_, body)});
  }

  // typedef T NAME __attribute__((aligned(__belay_lanes__(N)))); or with the attribute before the name.
  void read_short_vector(size_t word) {
    const size_t first = start_of_statement(word);
    size_t attribute = word;
    while (attribute > first && tokens_[attribute].text != "__attribute__") --attribute;
    if (tokens_[first].text != "typedef" || attribute < first + 2) return;
    const size_t end = std::min(closing_bracket(tokens_, attribute + 1) + 1, tokens_.size());
    insert_after(first, " ::BelayShortVector<");
    insert_after(attribute - (spells(tokens_, end, ";") ? 2 : 1),
                 fmt::format(", {}> ", text_of(word + 1, closing_bracket(tokens_, word + 1) + 1)));
    erase(attribute, end);
  }

  // No name follows the index of an array.
  void read_places(size_t opening) {
    size_t at = opening;
    for (; at + 3 < tokens_.size() && is_one_of(tokens_[at + 1].text, {"aicore", "host"}); at += 2) {
      if (tokens_[at + 2].text == ",") continue;
      const std::string_view next = tokens_[at + 3].text;
      const bool declares =
          project::is_identifier(next) || next == "~" || spells(tokens_, at + 3, "::") || spells(tokens_, at + 3, "[[");
      if (tokens_[at + 2].text != "]" || !declares) return;
      for (const Token& token : tokens_.subspan(opening, at + 3 - opening))
        edits_.push_back({token.text, std::string(token.text == "aicore" ? words_.device
                                                  : token.text == "host" ? words_.host
                                                                         : " ")});
      return;
    }
  }

  bool opens_namespace(size_t brace) const {
    const size_t first = start_of_statement(brace);
    return first != brace && (project::has_word(tokens_.subspan(first, brace - first), "namespace") ||
                              tokens_[brace - 1].text.starts_with('"'));
  }

  size_t start_of_statement(size_t at) const {
    while (at > 0 && !is_one_of(tokens_[at - 1].text, {";", "{", "}"})) --at;
    return at;
  }

  void start_body(size_t at, const std::string& code) {
    for (; at < tokens_.size() && !is_one_of(tokens_[at].text, {"{", ";"}); ++at) {
      if (tokens_[at].text == "(") at = closing_bracket(tokens_, at);
    }
    if (spells(tokens_, at, "{")) insert_after(at, " " + code);
  }

  // The declaration becomes a typedef, so that the compiler works the types out. The variables follow it.
  void place_variables(size_t word, std::string_view space) {
    size_t first = word;
    while (first > 0 && !is_one_of(tokens_[first - 1].text, {";", "{", "}"})) {
      if (!is_one_of(tokens_[--first].text, {"extern", "static", "volatile"})) return;
    }
    std::vector<size_t> names;
    size_t at = word + 1;
    for (int depth = 0; at < tokens_.size() && tokens_[at].text != ";"; ++at) {
      const std::string_view text = tokens_[at].text;
      depth += text == "<" ? 1 : text == ">" ? -1 : 0;
      if (is_one_of(text, {"__attribute__", "alignas", "decltype"})) {
        at = closing_bracket(tokens_, at + 1);
      } else if (text == "[" || (text == "(" && depth != 0)) {
        at = closing_bracket(tokens_, at);
      } else if (depth == 0 && is_one_of(text, {"*", "&", "(", "=", "{"})) {
        return;
      } else if (depth == 0 && at > word + 1 && at + 1 < tokens_.size() && project::is_identifier(text) &&
                 is_one_of(tokens_[at + 1].text, {"[", ",", ";"})) {
        names.push_back(at);
      }
    }
    if (names.empty() || at >= tokens_.size()) return;

    for (; first < word; ++first) {
      if (tokens_[first].text != "volatile") erase(first, first + 1);
    }
    insert_after(word, "typedef");
    for (const size_t name : names) {
      edits_.push_back({tokens_[name].text, fmt::format("belay_type_of_{}", tokens_[name].text)});
      constexpr std::string_view kInFunction =
          " static char __belay_{0}; auto& {0} = ::belay::kernel::placed<belay_type_of_{0}>(::belay::isa::Space::{1}, "
          "&__belay_{0});";
      constexpr std::string_view kOutside =
          " constexpr ::belay::kernel::PlacedLater<belay_type_of_{0}> {0}{{::belay::isa::Space::{1}, "
          "::belay::SourceLocation::here()}};";
      insert_after(at,
                   fmt::format(fmt::runtime(is_namespace_.back() ? kOutside : kInFunction), tokens_[name].text, space));
    }
  }

  // On one line.
  std::string text_of(size_t first, size_t end) const {
    std::string text;
    for (size_t at = first; at < end; ++at) {
      if (at > first && tokens_[at - 1].text.end() != tokens_[at].text.begin()) text += ' ';
      text += tokens_[at].text;
    }
    return text;
  }

  void erase(size_t first, size_t end) {
    for (const Token& token : tokens_.subspan(first, end - first))
      edits_.push_back({token.text, project::blanked(token.text)});
  }

  void insert_after(size_t at, std::string code) {
    edits_.push_back({tokens_[at].text.substr(tokens_[at].text.size()), std::move(code)});
  }

  std::string_view text_;
  const PlaceWords& words_;
  std::vector<Token> all_;
  TokenSpan tokens_;
  std::vector<bool> is_namespace_{true};
  std::vector<Loop> loops_;
  std::vector<Edit> edits_;
};

}  // namespace

std::string without_dialect(std::string_view preprocessed, const PlaceWords& words, const SourceLines& mixed_choices) {
  return Rewriter(preprocessed, words, mixed_choices).result();
}

SourceLines mixed_choices_in(std::string_view errors) {
  SourceLines lines;
  for (const std::string_view message : split(errors, '\n')) {
    if (!has_any(message, {"error: operands to '?:'", "error: conditional expression is ambiguous"}) ||
        !has_any(message, {"Float16<"}))
      continue;
    const auto parts = split(message, ':');
    lines.emplace(split(parts[0], '/').back(), parse_number<int>(parts[1]).value_or(0));
  }
  return lines;
}

bool shows_dialect(std::string_view errors) {
  return has_any(errors, {"aicore]", "[aicore", "__simd_vf__", "__launch_bounds__", "__belay_loop_indices__",
                          "__belay_lanes__"}) ||
         std::ranges::any_of(kMemoryWords, [&](const MemoryWord& memory) {
           return has_any(errors, {fmt::format("'{}'", memory.word)});
         });
}

}  // namespace belay::toolchain
