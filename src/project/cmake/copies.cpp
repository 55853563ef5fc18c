#include "project/cmake/copies.h"

#include <algorithm>

#include "base/text.h"
#include "project/tokens.h"

namespace belay::project::cmake {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kStagingFolder = "/ascendc/";

class Copies {
 public:
  explicit Copies(const Configuration& configuration) : configuration_(configuration) {}

  // As for cp: a source that ends in a slash or a pattern stands for what it holds.
  void add(const Call& call, std::span<const std::string> sources, const std::string& destination) {
    const size_t at = (destination + "/").rfind(kStagingFolder);
    if (at == std::string::npos) return;
    const fs::path folder = (destination + "/").substr(at + kStagingFolder.size());
    for (const std::string& word : sources) {
      fs::path source = call.absolute(word);
      const bool is_contents = !source.has_filename() || source.filename().native().starts_with('*');
      if (is_contents) source = source.parent_path();
      if (word.starts_with('-') || is_inside(source, configuration_.scratch)) continue;
      const fs::path name = (folder / (is_contents ? "" : source.filename()) / "").lexically_normal().parent_path();
      staged.push_back({name, source});
    }
  }

  void add_command(const Call& call, Words words) {
    if (words.size() == 3 && words[1] == "-c") {
      words = mapped(split(Words(words)[2] + ' ', ' '), [](std::string_view word) { return std::string(word); });
      std::erase(words, "");
    }
    if (words.size() > 2 && words[0] == "cp") add(call, std::span(words).subspan(1, words.size() - 2), words.back());
    if (words.size() == 5 && words[2] == "copy_directory") add(call, Words{words[3] + "/"}, words[4]);
  }

  std::vector<StagedPath> staged;

 private:
  const Configuration& configuration_;
};

}  // namespace

std::vector<StagedPath> staged_by(const Configuration& configuration) {
  Copies copies(configuration);
  for (const Call& call : configuration.calls) {
    if (!is_one_of(call.name, {"install", "add_custom_command", "add_custom_target"})) continue;
    const Words words = call.words();
    if (const auto to = std::ranges::find(words, "DESTINATION"); call.name == "install" && words.end() - to > 1)
      copies.add(call, std::span(words.begin() + 1, to), to[1]);
    for (auto start = std::ranges::find(words, "COMMAND"); start != words.end();) {
      const auto end = std::find_if(start + 1, words.end(), [](const std::string& word) {
        return is_one_of(word, {"COMMAND", "COMMENT", "DEPENDS", "VERBATIM", "WORKING_DIRECTORY"});
      });
      copies.add_command(call, {start + 1, end});
      start = std::find(end, words.end(), "COMMAND");
    }
  }
  return std::move(copies.staged);
}

}  // namespace belay::project::cmake
