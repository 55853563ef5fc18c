// The recorded answers of the vendor's libraries, which lie outside the project.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/text.h"

namespace belay::test {

using Row = std::map<std::string, std::string>;

// Empty if the table is absent.
inline std::vector<Row> reference_rows(const std::string& name) {
  const auto text = read_file(fs::path(BELAY_SOURCE_DIR) / "../shared/reference" / name);
  if (!text) return {};
  const auto lines = split(trim(*text), '\n');
  const auto columns = split(trim(lines[0]), ',');
  std::vector<Row> rows;
  for (size_t i = 1; i < lines.size(); ++i) {
    const auto cells = split(trim(lines[i]), ',');
    Row& row = rows.emplace_back();
    for (size_t column = 0; column < std::min(columns.size(), cells.size()); ++column)
      row[std::string(columns[column])] = cells[column];
  }
  return rows;
}

}  // namespace belay::test

#define BELAY_ROWS_OR_SKIP(rows, name)                   \
  const auto rows = ::belay::test::reference_rows(name); \
  if ((rows).empty()) GTEST_SKIP() << "../shared/reference/" name " is absent"
