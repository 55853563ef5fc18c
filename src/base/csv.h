// Comma-separated tables with a header, as spreadsheets save them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace belay {

struct CsvRow {
  size_t line = 0;
  std::vector<std::string> cells;  // unquoted, and otherwise as written
};

// The header comes first. Rows with nothing in them are left out. The separator is whichever of comma, semicolon and
// tab the first row has most of.
Result<std::vector<CsvRow>> parse_csv(std::string_view text);

std::string csv_line(const std::vector<std::string>& cells);

}  // namespace belay
