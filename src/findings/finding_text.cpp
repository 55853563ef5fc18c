#include "findings/finding_text.h"

#include <algorithm>

#include "base/text.h"

namespace belay {
namespace {

constexpr size_t kMaxShownBytes = 240;

// As the compiler counts them: a line ends at LF, CRLF or a lone CR.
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

std::string_view SourceLines::line(const std::string& file, int number) {
  if (file.empty() || number <= 0) return "";
  const auto [known, is_new] = files_.try_emplace(file);
  if (is_new) {
    if (const auto text = read_file(root_ / file)) known->second = lines_of(*text);
  }
  return std::cmp_less_equal(number, known->second.size()) ? std::string_view(known->second[number - 1]) : "";
}

std::string to_text(const Finding& finding, SourceLines& sources, Style style) {
  std::string text = to_string(finding, style) + "\n" + excerpt(finding.file, finding.line, sources);
  if (finding.core_count != 0) {
    text += fmt::format("       on {}{}\n", finding.core,
                        finding.core_count > 1 ? fmt::format(" and {} more", finding.core_count - 1) : "");
  }
  for (const Note& note : finding.notes) {
    text +=
        fmt::format("{}{} {}\n{}",
                    note.file.empty() ? "       " : style(Tone::kPlace, fmt::format("{}:{}: ", note.file, note.line)),
                    style(Tone::kRemark, "note:"), note.message, excerpt(note.file, note.line, sources));
    if (!note.core.empty()) text += fmt::format("       on {}\n", note.core);
  }
  return finding.hint.empty() ? text
                              : text + fmt::format("       {} {}\n", style(Tone::kRemark, "hint:"), finding.hint);
}

}  // namespace belay
