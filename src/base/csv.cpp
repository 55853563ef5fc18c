#include "base/csv.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace belay {
namespace {

char separator_of(std::string_view text) {
  text = trim(text);
  const std::string_view header = text.substr(0, text.find_first_of("\r\n"));
  return std::ranges::max(std::array{',', ';', '\t'}, {},
                          [&](char separator) { return std::ranges::count(header, separator); });
}

std::string cell_text(std::string cell) {
  // A spreadsheet would run such text as a formula.
  if (cell.find_first_of("=+-@\t\r") == 0 && !parse_number<double>(cell)) cell.insert(0, "'");
  return cell.find_first_of(",\"\r\n") == std::string::npos ? cell : '"' + replaced(cell, "\"", "\"\"") + '"';
}

}  // namespace

Result<std::vector<CsvRow>> parse_csv(std::string_view text) {
  text = without_byte_order_mark(text);
  if (text.find('\0') != std::string_view::npos)
    return error("it has zero bytes, as UTF-16 or a workbook does; save it as CSV in UTF-8");
  const char separator = separator_of(text);

  std::vector<CsvRow> rows;
  CsvRow row{1, {""}};
  size_t line = 1;
  const auto end_row = [&] {
    if (std::ranges::any_of(row.cells, [](const std::string& cell) { return !trim(cell).empty(); }))
      rows.push_back(std::move(row));
    row = {line, {""}};
  };
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const char next = i + 1 < text.size() ? text[i + 1] : '\0';
    const bool ends_line = c == '\n' || (c == '\r' && next != '\n');
    line += ends_line ? 1 : 0;
    if (c == '"' && quoted && next == '"') {
      row.cells.back() += text[++i];
    } else if (c == '"' && (quoted || trim(row.cells.back()).empty())) {
      quoted = !quoted;
    } else if (!quoted && c == separator) {
      row.cells.emplace_back();
    } else if (!quoted && ends_line) {
      end_row();
    } else if (quoted || c != '\r') {
      row.cells.back() += c;
    }
  }
  if (quoted) return error("line {}: a quotation mark is never closed", row.line);
  end_row();
  return rows;
}

std::string csv_line(const std::vector<std::string>& cells) {
  return fmt::format("{}\n", fmt::join(mapped(cells, cell_text), ","));
}

}  // namespace belay
