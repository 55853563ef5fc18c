// Includes run one way. The table of folders in docs/internals/architecture.md is the law.
#include <map>
#include <set>

#include "base/text.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Layers {
 public:
  explicit Layers(fs::path root) : root_(std::move(root)) {
    const std::string page = *read_file(root_ / "docs/internals/architecture.md");
    int row = 0;
    for (const std::string_view line : split(page, '\n')) {
      if (!line.starts_with("| `include/") && !line.starts_with("| `src/") && !line.starts_with("| `apps/")) continue;
      const std::vector<std::string_view> pieces = split(split(line, '|')[1], '`');
      ++row;
      for (size_t i = 1; i < pieces.size(); i += 2) rows_.emplace(pieces[i], row);
    }
  }

  std::set<std::string> complaints() const {
    std::set<std::string> found;
    for (const char* top : {"apps", "include", "python", "src"}) {
      if (!fs::exists(root_ / top)) continue;
      for (const fs::path& file : fs::recursive_directory_iterator(root_ / top)) {
        if (file.extension() == ".cpp" || file.extension() == ".h") check(file.lexically_relative(root_), found);
      }
    }
    return found;
  }

 private:
  // Empty if no row has it.
  std::string folder_of(fs::path path) const {
    while (!path.empty() && !rows_.contains(path)) path = path.parent_path();
    return path;
  }

  // As the compiler looks for it; empty for a header that is not Belay's.
  fs::path find_header(const fs::path& file, std::string_view name) const {
    for (const fs::path& folder : {file.parent_path(), {"apps/belay"}, {"src"}, {"include"}, {"include/ascendc"}}) {
      if (fs::is_regular_file(root_ / folder / name)) return (folder / name).lexically_normal();
    }
    return {};
  }

  void check(const fs::path& file, std::set<std::string>& found) const {
    const std::string from = folder_of(file);
    if (from.empty()) {
      found.insert(fmt::format("{} is in no row", file.string()));
      return;
    }
    const std::string text = *read_file(root_ / file);
    for (std::string_view line : split(text, '\n')) {
      line = trim(line);
      if (!line.starts_with('#') || !trim(line.substr(1)).starts_with("include")) continue;
      line.remove_prefix(line.find_first_of("\"<") + 1);
      const std::string_view name = line.substr(0, line.find_first_of("\">"));
      const std::string to = name.starts_with("hwy/") ? "src/numeric" : folder_of(find_header(file, name));
      const bool is_allowed = to.empty() || to == from || (!name.starts_with("hwy/") && rows_.at(to) < rows_.at(from));
      if (!is_allowed) found.insert(fmt::format("{} may not include {}", file.string(), name));
    }
  }

  fs::path root_;
  std::map<std::string, int> rows_;
};

TEST(Layers, EachFolderUsesOnlyTheRowsAboveIt) { EXPECT_THAT(Layers(BELAY_SOURCE_DIR).complaints(), ElementsAre()); }

TEST(Layers, EachKindOfBreachIsNamed) {
  const Project tree;
  tree.write("docs/internals/architecture.md",
             "| `include/belay` | |\n| `include/ascendc` | |\n| `src/base` | |\n| `src/exec`, `src/check` | |\n| "
             "`apps/belay`, `python` | |\n");
  tree.write("include/belay/open.h", "#include <vector>\n");
  tree.write("src/base/a.h", "#include \"belay/open.h\"\n// #include \"exec/b.h\"\n");
  tree.write("src/exec/b.h", "#include \"base/a.h\"\n");
  tree.write("python/module.cpp", "#include \"exec/b.h\"\n");
  ASSERT_THAT(Layers(tree.root()).complaints(), ElementsAre());

  tree.write("include/ascendc/api.h", "#include \"belay/open.h\"\n");
  tree.write("include/belay/circle.h", "#include \"api.h\"\n");
  tree.write("include/belay/leak.h", "#include \"base/a.h\"\n");
  tree.write("src/base/up.cpp", "#  include <exec/b.h>\r\n");
  tree.write("src/check/deep/sideways.cpp", "#include \"../../exec/b.h\"\n");
  tree.write("src/exec/simd.cpp", "#include <hwy/highway.h>\n");
  tree.write("src/new/c.h", "");
  EXPECT_THAT(
      Layers(tree.root()).complaints(),
      ElementsAre(HasSubstr("circle.h may not"), HasSubstr("leak.h may not"), HasSubstr("up.cpp may not"),
                  HasSubstr("sideways.cpp may not"), HasSubstr("simd.cpp may not"), "src/new/c.h is in no row"));
}

}  // namespace
}  // namespace belay::test
