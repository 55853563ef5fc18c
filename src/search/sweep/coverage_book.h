// Adds up what the trials of a sweep have covered, and turns their offsets into the author's lines.
#pragma once

#include <map>
#include <vector>

#include "engine/workbench.h"
#include "search/sweep/coverage.h"
#include "search/sweep/trial.h"
#include "toolchain/code_map.h"

namespace belay::search {

class CoverageBook {
 public:
  explicit CoverageBook(const project::Project& project) : project_(project) {}

  // Takes the trial's `covered`, and gives it its `distances`.
  void enter(Trial& trial);

  Coverage coverage() const;

 private:
  struct Library {
    toolchain::CodeMap map;
    bool is_kernel;
    uint32_t number;
    std::vector<uint64_t> counts;  // by block
    std::map<uint32_t, machine::CodeCoverage::Comparison> comparisons;
  };

  Coverage coverage_of(const Library& library, SourceLines& sources) const;

  const project::Project& project_;
  std::map<std::string, Library> libraries_;
};

}  // namespace belay::search
