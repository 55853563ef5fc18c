// The lines and branches of the author's code that a sweep's shapes have reached.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "base/file.h"
#include "report/json.h"

namespace belay::search {

// A condition that has been tested. Each copy of it that the compiler has made adds to it.
struct Branch {
  uint8_t relations = 0;     // of CodeCoverage::Relation
  std::set<int> next_lines;  // of the blocks that have followed it
  bool has_two_successors = false;
  bool enters_next_block = false;

  // The compiler leaves no block for an arm that only chooses a value, so one successor alone proves nothing.
  bool goes_one_way() const;
};

struct FileCoverage {
  bool is_kernels = false;
  std::map<int, uint64_t> lines;                   // those that have code, with the count of shapes that reach each
  std::map<std::pair<int, int>, Branch> branches;  // by line and column
};

// By the files' names, as findings have them.
using Coverage = std::map<std::string, FileCoverage>;

void add_coverage(Coverage& whole, const Coverage& part);

// The totals, and the first places that no shape has reached.
std::string coverage_text(const Coverage& coverage, const fs::path& project_root);
report::Json coverage_json(const Coverage& coverage);
std::string to_lcov(const Coverage& coverage, const fs::path& project_root);

}  // namespace belay::search
