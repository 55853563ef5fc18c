// A CSV file as rows of named cells, for the tests and the benchmarks.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/csv.h"
#include "base/file.h"

namespace belay::test {

using Row = std::map<std::string, std::string>;

// Empty if the file is absent.
inline std::vector<Row> read_table(const fs::path& path) {
  const auto text = read_file(path);
  if (!text) return {};
  const std::vector<CsvRow> lines = *parse_csv(*text);
  std::vector<Row> rows(lines.size() - 1);
  for (size_t i = 0; i < rows.size(); ++i) {
    for (size_t column = 0; column < std::min(lines[0].cells.size(), lines[i + 1].cells.size()); ++column)
      rows[i][lines[0].cells[column]] = lines[i + 1].cells[column];
  }
  return rows;
}

inline int32_t number(const Row& row, const std::string& column, int32_t if_empty = 0) {
  return row.at(column).empty() ? if_empty : std::stoi(row.at(column));
}

}  // namespace belay::test
