#include "search/sweep/coverage.h"

#include <bit>

#include "base/option.h"
#include "findings/finding_text.h"

namespace belay::search {
namespace {

constexpr size_t kMostShownPlaces = 12;
constexpr size_t kMostShownCharacters = 70;

struct Totals {
  uint64_t lines = 0;
  uint64_t lines_reached = 0;
  uint64_t branches = 0;  // two for each condition
  uint64_t branches_taken = 0;

  void add(const FileCoverage& file) {
    lines += file.lines.size();
    for (const auto& [line, count] : file.lines) lines_reached += count != 0 ? 1 : 0;
    branches += 2 * file.branches.size();
    for (const auto& [position, branch] : file.branches) branches_taken += branch.goes_one_way() ? 1 : 2;
  }
};

// First and last lines, with none between them that is reached.
std::vector<std::pair<int, int>> missed_lines(const FileCoverage& file) {
  std::vector<std::pair<int, int>> spans;
  bool is_open = false;
  for (const auto& [line, count] : file.lines) {
    if (count == 0 && !is_open) spans.emplace_back(line, line);
    is_open = count == 0;
    if (is_open) spans.back().second = line;
  }
  return spans;
}

std::set<int> one_way_lines(const FileCoverage& file) {
  std::set<int> lines;
  for (const auto& [position, branch] : file.branches) {
    if (branch.goes_one_way()) lines.insert(position.first);
  }
  return lines;
}

void add_places(const std::string& name, const FileCoverage& file, SourceLines& sources,
                std::vector<std::string>& stretches, std::vector<std::string>& conditions) {
  const auto text_of = [&](int first, int last, const char* what) {
    const std::string_view source = sources.line(name, first);
    return fmt::format("  {}:{}{}: {}: {}\n", name, first, last == first ? "" : fmt::format("-{}", last), what,
                       source.size() <= kMostShownCharacters ? std::string(source)
                                                             : fmt::format("{:.{}}...", source, kMostShownCharacters));
  };
  for (const auto& [first, last] : missed_lines(file)) stretches.push_back(text_of(first, last, "never reached"));
  // The lines that it guards say the same.
  for (const int line : one_way_lines(file)) {
    const auto next = file.lines.upper_bound(line);
    if (next == file.lines.end() || next->second != 0) conditions.push_back(text_of(line, line, "goes only one way"));
  }
}

}  // namespace

bool Branch::goes_one_way() const {
  return !has_two_successors && next_lines.size() < 2 && (std::has_single_bit(relations) || !enters_next_block);
}

void add_coverage(Coverage& whole, const Coverage& part) {
  for (const auto& [name, file] : part) {
    FileCoverage& known = whole[name];
    known.is_kernels |= file.is_kernels;
    for (const auto& [line, count] : file.lines) known.lines[line] += count;
    for (const auto& [position, branch] : file.branches) {
      Branch& sum = known.branches[position];
      sum.relations |= branch.relations;
      sum.next_lines.insert(branch.next_lines.begin(), branch.next_lines.end());
      sum.has_two_successors |= branch.has_two_successors;
      sum.enters_next_block |= branch.enters_next_block;
    }
  }
}

std::string coverage_text(const Coverage& coverage, const fs::path& project_root) {
  SourceLines sources(project_root);
  std::string text;
  for (const bool is_kernels : {true, false}) {
    Totals totals;
    std::vector<std::string> places;
    std::vector<std::string> conditions;
    for (const auto& [name, file] : coverage) {
      if (file.is_kernels != is_kernels) continue;
      totals.add(file);
      add_places(name, file, sources, places, conditions);
    }
    places.insert(places.end(), conditions.begin(), conditions.end());
    if (totals.lines == 0) continue;
    text += fmt::format("coverage of the {}: {} of {} lines, {} of {} branches\n{}",
                        is_kernels ? "kernel" : "tiling function", totals.lines_reached, totals.lines,
                        totals.branches_taken, totals.branches,
                        fmt::join(std::span(places).first(std::min(places.size(), kMostShownPlaces)), ""));
    if (places.size() > kMostShownPlaces)
      text += fmt::format("  and {} more; see {}\n", places.size() - kMostShownPlaces, Option{"lcov"});
  }
  return text;
}

report::Json coverage_json(const Coverage& coverage) {
  report::Json files = report::Json::array();
  for (const auto& [name, file] : coverage) {
    Totals totals;
    totals.add(file);
    std::vector<int> missed;
    for (const auto& [line, count] : file.lines) {
      if (count == 0) missed.push_back(line);
    }
    files.push_back({{"file", name},
                     {"side", file.is_kernels ? "kernel" : "tiling"},
                     {"lines", totals.lines},
                     {"branches", totals.branches},
                     {"branches_taken", totals.branches_taken},
                     {"lines_never_reached", missed},
                     {"one_way_lines", one_way_lines(file)}});
  }
  return files;
}

std::string to_lcov(const Coverage& coverage, const fs::path& project_root) {
  std::string text;
  for (const auto& [name, file] : coverage) {
    Totals totals;
    totals.add(file);
    text += fmt::format("TN:\nSF:{}\n", (project_root / name).lexically_normal().string());
    for (int number = 0; const auto& [position, branch] : file.branches)
      text += fmt::format("BRDA:{0},{1},0,1\nBRDA:{0},{1},1,{2:d}\n", position.first, number++, !branch.goes_one_way());
    text += fmt::format("BRF:{}\nBRH:{}\n", totals.branches, totals.branches_taken);
    for (const auto& [line, count] : file.lines) text += fmt::format("DA:{},{}\n", line, count);
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", totals.lines, totals.lines_reached);
  }
  return text;
}

}  // namespace belay::search
