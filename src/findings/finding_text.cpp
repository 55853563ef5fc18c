#include "findings/finding_text.h"

#include <algorithm>

#include "base/text.h"
#include "findings/statements.h"

namespace belay {
namespace {

constexpr size_t kMaxShownBytes = 240;

std::string excerpt(const std::string& file, int number, SourceLines& sources) {
  std::string text(sources.line(file, number));
  if (text.empty()) return "";
  if (text.size() > kMaxShownBytes) {
    size_t end = kMaxShownBytes;
    while (end > 0 && (text[end] & 0xC0) == 0x80) --end;  // not inside a UTF-8 character
    text.replace(end, std::string::npos, " ...");
  }
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, ' ');
  return fmt::format("{:>6} | {}\n", number, text);
}

}  // namespace

std::vector<std::string> lines_of(std::string_view text) {
  text = without_byte_order_mark(text);
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.emplace_back(trim(text.substr(0, end)));
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  }
  return lines;
}

fs::path SourceLines::whole_path(const std::string& file) const {
  if (file.empty()) return root_;
  std::error_code ignored;
  const auto has_it = [&](const fs::path& root) { return fs::exists(root / file, ignored); };
  const auto other = has_it(root_) ? other_roots_.end() : std::ranges::find_if(other_roots_, has_it);
  return ((other == other_roots_.end() ? root_ : *other) / file).lexically_normal();
}

const std::vector<std::string>& SourceLines::lines(const std::string& file) {
  const auto [known, is_new] = files_.try_emplace(file);
  if (is_new && !file.empty()) {
    auto text = read_file(root_ / file);
    if (!text) text = read_file(whole_path(file));
    if (text) known->second = lines_of(*text);
  }
  return known->second;
}

std::string_view SourceLines::line(const std::string& file, int number) {
  if (number <= 0) return "";
  const std::vector<std::string>& all = lines(file);
  return std::cmp_less_equal(number, all.size()) ? std::string_view(all[number - 1]) : "";
}

const Statements& SourceLines::statements(const std::string& file) {
  std::shared_ptr<const Statements>& known = statements_[file];
  if (known == nullptr) {
    const bool is_build_file = file.ends_with(".txt") || file.ends_with(".cmake") || file.ends_with(".json");
    known = std::make_shared<const Statements>(fmt::to_string(fmt::join(lines(file), "\n")), !is_build_file);
  }
  return *known;
}

std::string to_text(const Finding& finding, SourceLines& sources, Style style) {
  std::string text = to_string(finding, style) + "\n" + excerpt(finding.file, finding.line, sources);
  if (finding.core_count != 0) {
    text += fmt::format("       on {}{}\n", finding.core,
                        finding.core_count > 1 ? fmt::format(" and {} more", finding.core_count - 1) : "");
  }
  // The hint is about the cause, so what is folded under the cause follows it.
  std::string folded;
  for (const Note& note : finding.notes) {
    std::string& part = note.rule || !folded.empty() ? folded : text;
    part +=
        fmt::format("{}{} {}\n{}",
                    note.file.empty() ? "       " : style(Tone::kPlace, fmt::format("{}:{}: ", note.file, note.line)),
                    style(Tone::kRemark, "note:"), note.message, excerpt(note.file, note.line, sources));
    if (!note.core.empty()) part += fmt::format("       on {}\n", note.core);
  }
  if (!finding.hint.empty()) text += fmt::format("       {} {}\n", style(Tone::kRemark, "hint:"), finding.hint);
  return text + folded;
}

}  // namespace belay
