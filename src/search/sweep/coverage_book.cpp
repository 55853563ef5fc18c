#include "search/sweep/coverage_book.h"

#include "base/installation.h"
#include "base/text.h"
#include "project/tokens.h"

namespace belay::search {
namespace {

using toolchain::CodeMap;

// A closing brace has the code that unwinds after an exception.
bool has_statement(std::string_view line) { return line.find_first_not_of("{}; \t") != std::string_view::npos; }

// A comparison may also give a value, or lie in a macro.
bool has_condition(std::string_view line) {
  return has_any(line, {"?", "&&", "||"}) || project::has_any_word(project::tokenize(line), {"if", "for", "while"});
}

int first_line_of(const CodeMap::Block& block) { return block.lines.empty() ? 0 : std::ranges::min(block.lines).line; }

}  // namespace

void CoverageBook::enter(Trial& trial) {
  for (const auto& [is_kernel, code] : std::exchange(trial.covered, {})) {
    auto known = libraries_.find(code.library);
    if (known == libraries_.end()) {
      const auto number = static_cast<uint32_t>(libraries_.size());
      known = libraries_.emplace(code.library, Library{CodeMap(code.library), is_kernel, number}).first;
      known->second.counts.resize(known->second.map.blocks.size());
    }
    Library& library = known->second;
    if (library.counts.empty()) continue;
    for (const uint32_t offset : code.blocks) ++library.counts[library.map.block_at(offset)];
    for (const auto& own : code.comparisons) {
      if (!library.map.position_at(own.offset)) continue;
      trial.distances.push_back({uint64_t{library.number} << 32 | own.offset, own.nearest, own.relations});
      auto& sum = library.comparisons.try_emplace(own.offset, own).first->second;
      sum.relations |= own.relations;
      for (const uint32_t next : own.successors) {
        if (next != 0 && next != sum.successors[0]) sum.successors[sum.successors[0] == 0 ? 0 : 1] = next;
      }
    }
  }
}

Coverage CoverageBook::coverage_of(const Library& library, SourceLines& sources) const {
  const CodeMap& map = library.map;
  // The rest of the host side, such as the OpDef, is no part of the tiling function.
  std::set<uint64_t> entered;
  for (size_t i = 0; i < map.blocks.size(); ++i) {
    if (library.is_kernel || library.counts[i] != 0) entered.insert(map.blocks[i].function);
  }
  std::vector<FileCoverage> files(map.files.size(), {library.is_kernel});
  const auto names = mapped(map.files, [&](const std::string& file) { return project_.display_path(file); });
  for (size_t i = 0; i < map.blocks.size(); ++i) {
    if (!entered.contains(map.blocks[i].function)) continue;
    for (const auto& [file, line, column] : map.blocks[i].lines) {
      if (has_statement(sources.line(names[file], line)))
        files[file].lines[line] = std::max(files[file].lines[line], library.counts[i]);
    }
  }
  for (const auto& [offset, comparison] : library.comparisons) {
    const auto [file, line, column] = *map.position_at(offset);
    if (!has_condition(sources.line(names[file], line))) continue;
    Branch& branch = files[file].branches[{line, column}];
    branch.relations |= comparison.relations;
    branch.has_two_successors |= comparison.successors[1] != 0;
    if (comparison.successors[0] != 0)
      branch.next_lines.insert(first_line_of(map.blocks[map.block_at(comparison.successors[0])]));
    const size_t next = map.block_at(offset) + 1;
    branch.enters_next_block |= next == map.blocks.size() || library.counts[next] != 0;
  }

  Coverage coverage;
  for (size_t i = 0; i < files.size(); ++i) {
    const bool is_own =
        fs::path(names[i]).is_relative() || (library.is_kernel && !is_inside(names[i], cache_directory()));
    if (is_own && !files[i].lines.empty()) add_coverage(coverage, {{names[i], files[i]}});
  }
  return coverage;
}

Coverage CoverageBook::coverage() const {
  SourceLines sources(project_.root);
  Coverage whole;
  for (const auto& [path, library] : libraries_) add_coverage(whole, coverage_of(library, sources));
  return whole;
}

}  // namespace belay::search
