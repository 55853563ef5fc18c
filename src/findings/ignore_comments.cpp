#include "findings/ignore_comments.h"

#include <algorithm>

#include "base/text.h"

namespace belay {
namespace {

struct Comment {
  std::vector<Rule> rules;
  std::vector<std::string> unknown_names;
  std::string reason;
};

std::string_view name_starting(std::string_view text) {
  const std::string_view name = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_"));
  return name.substr(0, name.find("--"));
}

// What follows a comma may be the reason already, as in "pipe-race, since both write the same".
bool is_meant_as_rule(std::string_view word) {
  constexpr size_t kMaxSlips = 3;
  const NearestRule nearest = nearest_rule(word);
  return nearest.edits <= std::min(kMaxSlips, word.size() / 4);
}

std::optional<Comment> comment_in(std::string_view line) {
  constexpr std::string_view kMark = "belay:";
  constexpr std::string_view kVerb = "ignore";
  const size_t opening = std::min(line.find("//"), line.find("/*"));
  if (opening == std::string_view::npos) return std::nullopt;
  line = trim(line.substr(opening, line[opening + 1] == '*' ? line.rfind("*/") - opening : std::string_view::npos));
  const std::string text = lower_case(line);
  const size_t mark = text.find(kMark);
  if (mark == std::string::npos) return std::nullopt;
  std::string_view rest = trim(std::string_view(text).substr(mark + kMark.size()));
  if (name_starting(rest) != kVerb) return std::nullopt;

  Comment comment;
  // The list ends at the first name that no comma follows.
  rest = trim(rest.substr(kVerb.size()));
  for (bool is_first = true;; is_first = false) {
    const std::string_view name = name_starting(rest);
    if (const auto rule = rule_named(name)) {
      comment.rules.push_back(*rule);
    } else if (is_first || is_meant_as_rule(name)) {
      comment.unknown_names.emplace_back(name);
    } else {
      break;
    }
    rest = trim(rest.substr(name.size()));
    if (!rest.starts_with(',')) break;
    rest = trim(rest.substr(1));
  }
  rest.remove_prefix(std::min(rest.find_first_not_of(" -:;"), rest.size()));
  comment.reason = line.substr(line.size() - rest.size());
  return comment;
}

Finding unknown_name(const std::string& file, int line, const std::string& name) {
  return {.rule = rule::kUnknownRule,
          .severity = Severity::kWarning,
          .message = name.empty() ? "this comment names no rule, so it turns nothing off"
                                  : fmt::format("this comment names '{}', which is not a rule; the nearest is {}", name,
                                                name_of(nearest_rule(name).rule)),
          .file = file,
          .line = line,
          .hint = "write `belay: ignore RULE`; `belay explain` lists the rules"};
}

}  // namespace

std::optional<Note> comment_ignoring(const Finding& finding, SourceLines& sources) {
  for (const int line : {finding.line, finding.line - 1}) {
    const std::string_view text = sources.line(finding.file, line);
    if (line != finding.line && !text.starts_with("//") && !text.starts_with("/*")) continue;
    if (const auto comment = comment_in(text); comment && std::ranges::count(comment->rules, finding.rule) != 0)
      return Note{comment->reason, finding.file, line};
  }
  return std::nullopt;
}

std::vector<Finding> misspelt_comments(const std::string& file, SourceLines& sources) {
  std::vector<Finding> findings;
  for (int line = 0; const std::string& text : sources.lines(file)) {
    ++line;
    const auto comment = comment_in(text);
    if (!comment) continue;
    for (const std::string& name : comment->unknown_names) findings.push_back(unknown_name(file, line, name));
  }
  return findings;
}

}  // namespace belay
