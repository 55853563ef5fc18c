#include "tiler_front/tiler_table.h"

#include <algorithm>
#include <array>

#include "arch/soc.h"
#include "base/csv.h"
#include "base/file.h"
#include "base/text.h"
#include "tiling/chip.h"

namespace belay::tiler_front {
namespace {

constexpr uint64_t kMaxTableBytes = uint64_t{16} << 20;

struct Column {
  enum class Kind { kUnread, kSoc, kOption, kPin };
  Kind kind = Kind::kUnread;
  std::string name;

  bool operator==(const Column&) const = default;
};

// "Trans_A" and "trans-a" are one column.
std::string spelling_of(std::string_view name) {
  std::string letters = lower_case(trim(name));
  std::erase_if(letters, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return letters;
}

Column column_of(const Tiler& tiler, const std::string& heading) {
  const std::string spelling = spelling_of(heading);
  if (spelling == "soc") return {Column::Kind::kSoc};
  for (const TilerOption& option : tiler.options) {
    if (spelling_of(option.name) == spelling) return {Column::Kind::kOption, option.name};
  }
  for (const std::string& field : tiler.pinnable_fields) {
    if (spelling_of(field) == spelling) return {Column::Kind::kPin, field};
  }
  return {};
}

Result<TableRow> solve_row(const Tiler& tiler, const std::vector<Column>& columns, std::vector<std::string> cells,
                           TilerRequest request) {
  while (cells.size() > columns.size() && trim(cells.back()).empty()) cells.pop_back();
  if (cells.size() > columns.size())
    return error("it has {} cells, and the header has {}", cells.size(), columns.size());
  cells.resize(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string_view cell = trim(cells[i]);
    if (cell.empty()) continue;
    if (columns[i].kind == Column::Kind::kSoc) request.chip = tiling::chip_of(*BELAY_TRY(arch::find_soc(cell)));
    if (columns[i].kind == Column::Kind::kOption) request.values[columns[i].name] = cell;
    if (columns[i].kind != Column::Kind::kPin) continue;
    const auto value = parse_whole_number(cell);
    if (!value) return error("{}: '{}' is not an integer", columns[i].name, cell);
    request.pins[columns[i].name] = *value;
  }
  request.wants_runners_up = false;
  TilerReport report = BELAY_TRY(tiler.solve(request));
  return TableRow{std::move(cells), request.chip, std::move(report)};
}

}  // namespace

Result<TilerTable> solve_table(const Tiler& tiler, const std::string& path, const TilerRequest& defaults) {
  if (BELAY_TRY(file_bytes(path)) > kMaxTableBytes)
    return error("{} is larger than the limit of {} MiB", path, kMaxTableBytes >> 20);
  const auto lines = parse_csv(BELAY_TRY(read_file(path)));
  if (!lines) return error("{}: {}", path, lines.failure().message);
  if (lines->empty()) return error("{} is empty; its first row must name the columns", path);

  TilerTable table{lines->front().cells};
  std::vector<Column> columns;
  for (const std::string& heading : table.header) {
    const Column column = column_of(tiler, heading);
    if (column.kind == Column::Kind::kUnread) {
      if (!trim(heading).empty()) table.unread_columns.push_back(heading);
    } else if (const auto first = std::ranges::find(columns, column); first != columns.end()) {
      return error("{}: the columns '{}' and '{}' mean the same", path, table.header[first - columns.begin()], heading);
    }
    columns.push_back(column);
  }
  if (std::ranges::count(columns, Column{}) == std::ssize(columns))
    return error("{}: line {} must name the columns, after the options of `belay tile {}`", path, lines->front().line,
                 tiler.name);
  for (size_t i = 1; i < lines->size(); ++i) {
    auto row = solve_row(tiler, columns, (*lines)[i].cells, defaults);
    if (!row) return error("{}:{}: {}", path, (*lines)[i].line, row.failure().message);
    table.rows.push_back(std::move(*row));
  }
  return table;
}

std::string to_csv(const Tiler& tiler, const TilerTable& table) {
  std::vector<std::string> header = table.header;
  const auto place_of = [&](const std::string& name) {
    const size_t place = std::ranges::find(header, spelling_of(name), spelling_of) - header.begin();
    if (place == header.size()) header.push_back(name);
    return place;
  };
  const std::array summary{place_of("status"), place_of("estimate_us"), place_of("bottleneck"), place_of("reason")};
  const std::vector<size_t> field_places = mapped(tiler.fields, place_of);

  std::string text = csv_line(header);
  for (const auto& [given, chip, report] : table.rows) {
    std::vector<std::string> cells = given;
    cells.resize(header.size());
    const bool is_solved = report.refusal.empty();
    cells[summary[0]] = is_solved ? "passed" : "failed";
    cells[summary[1]] = is_solved ? fmt::format("{:.3f}", report.estimate.total_us) : "";
    cells[summary[2]] = report.estimate.bottleneck;
    cells[summary[3]] = report.refusal;
    for (size_t i = 0; i < report.fields.size(); ++i) {
      const bool is_option =
          field_places[i] < given.size() && column_of(tiler, header[field_places[i]]).kind == Column::Kind::kOption;
      if (!is_option) cells[field_places[i]] = std::to_string(report.fields[i].second);
    }
    text += csv_line(cells);
  }
  return text;
}

}  // namespace belay::tiler_front
