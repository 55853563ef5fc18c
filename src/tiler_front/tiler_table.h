// A CSV file of problems for a tiler.
#pragma once

#include "tiler_front/tiler.h"

namespace belay::tiler_front {

struct TableRow {
  std::vector<std::string> cells;
  tiling::Chip chip;
  TilerReport report;
};

struct TilerTable {
  std::vector<std::string> header;
  std::vector<TableRow> rows;
  std::vector<std::string> unread_columns;
};

// A column is an option, `soc` or a field to pin. An empty cell takes its value from `defaults`.
Result<TilerTable> solve_table(const Tiler& tiler, const std::string& path, const TilerRequest& defaults);

// The columns as they came, then the answer. A field that was a column keeps its place.
std::string to_csv(const Tiler& tiler, const TilerTable& table);

}  // namespace belay::tiler_front
