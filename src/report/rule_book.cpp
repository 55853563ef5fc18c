// A page is a summary line, then prose, then parts that each begin with "== TITLE". In a part, a line that begins with
// "- " is only in the faulty version, and one with "+ " only in the corrected.
#include "report/rule_book.h"

#include <algorithm>

#include "base/installation.h"
#include "base/text.h"
#include "findings/rule.h"

namespace belay::report {
namespace {

RulePage parse_page(std::string id, std::string_view text) {
  RulePage page{std::move(id)};
  for (const std::string_view line : split(trim(text), '\n')) {
    if (page.summary.empty()) {
      page.summary = line;
    } else if (line.starts_with("== ")) {
      page.example.push_back({std::string(line.substr(3))});
    } else if (page.example.empty()) {
      page.explanation += fmt::format("{}\n", line);
    } else if (line.size() > 2) {
      if (line[0] != '+') page.example.back().faulty += fmt::format("{}\n", line.substr(2));
      if (line[0] != '-') page.example.back().corrected += fmt::format("{}\n", line.substr(2));
    }
  }
  page.explanation = trim(page.explanation);
  return page;
}

// Lines that the other version lacks get `mark`.
std::string version_text(const RulePage& page, std::string ExamplePart::*own, std::string ExamplePart::*other,
                         char mark) {
  std::string text;
  for (const ExamplePart& part : page.example) {
    if ((part.*own).empty()) continue;
    text += fmt::format("    // {}\n", part.title);
    const std::vector<std::string_view> others = split(part.*other, '\n');
    for (const std::string_view line : split(part.*own, '\n')) {
      if (!line.empty()) text += fmt::format("  {} {}\n", std::ranges::count(others, line) == 0 ? mark : ' ', line);
    }
  }
  return text;
}

}  // namespace

std::vector<std::string> rule_ids() {
  return mapped(rule::kAll, [](Rule rule) { return std::string(name_of(rule)); });
}

Result<RulePage> find_rule(std::string_view id) {
  const std::string wanted(name_of(BELAY_TRY(rule_named(id))));
  return parse_page(wanted, BELAY_TRY(read_file(installation_prefix() / "share/belay/rules" / (wanted + ".txt"))));
}

std::string to_text(const RulePage& page) {
  const bool has_kernel = std::ranges::count(page.example, "kernel", &ExamplePart::title) != 0;
  return fmt::format(
      "{}: {}\n\n{}\n\n{}Faulty example:\n{}\nCorrected:\n{}", page.id, page.summary, page.explanation,
      has_kernel ? "Below, x is an input and y an output of 64 floats, and a and b are UB tensors that hold 256.\n\n"
                 : "",
      version_text(page, &ExamplePart::faulty, &ExamplePart::corrected, '!'),
      version_text(page, &ExamplePart::corrected, &ExamplePart::faulty, '+'));
}

}  // namespace belay::report
