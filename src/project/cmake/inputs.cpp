#include "project/cmake/inputs.h"

#include <algorithm>

#include "base/installation.h"
#include "project/cmake/program.h"
#include "project/tokens.h"

namespace belay::project::cmake {
namespace {

// A larger file that a pattern happens to match is data.
constexpr uint64_t kMaxMatchedBytes = 64 << 10;

class Inputs {
 public:
  explicit Inputs(const fs::path& scratch) : scratch_(scratch) {}

  void add(const Call& call) {
    const std::vector<std::string> words = call.words();
    if (words.empty()) return;
    if (is_one_of(call.name, {"belay:script", "belay:wanted", "configure_file"})) add_file(call.absolute(words[0]));
    if (call.name == "aux_source_directory") add_pattern(call.absolute(words[0]) / "*", false);
    if (call.name == "file") add_file_command(call, words);
    if (call.name == "find_program") variables.insert("PATH");
    for (size_t i = 0; i < words.size(); ++i) {
      if (call.name.starts_with("find_") && words[i].starts_with('/'))
        add_pattern(call.absolute(words[i]) / "*", false);
      if (i > 0 && is_one_of(call.name, {"if", "elseif", "while"}) &&
          is_one_of(words[i - 1], {"EXISTS", "IS_DIRECTORY", "IS_SYMLINK", "IS_READABLE", "IS_EXECUTABLE"}) &&
          !is_inside(call.absolute(words[i]), scratch_))
        paths.insert(call.absolute(words[i]));
    }
  }

  // The trace shows only a variable's value, so the names come from the text. A computed one may be any.
  void add_file(const fs::path& path) {
    if (is_inside(path, scratch_) || !files.insert(path).second) return;
    const auto text = read_file(path);
    if (!text) return;
    asks_for_units =
        asks_for_units || (path.extension() != ".json" && text->find("ASCEND_COMPUTE_UNIT") != std::string::npos);
    for (const std::string_view opening : {"ENV{", "env{"}) {
      for (size_t at = 0; (at = text->find(opening, at)) != std::string::npos;) {
        at += opening.size();
        const std::string name = text->substr(at, text->find('}', at) - at);
        variables.insert(is_identifier(name) ? name : "");
      }
    }
  }

  std::set<fs::path> files;
  std::set<fs::path> paths;  // of which only the existence matters
  std::set<std::pair<std::string, bool>> patterns;
  std::set<std::string> variables;
  bool asks_for_units = false;

 private:
  void add_pattern(const fs::path& pattern, bool is_recursive) {
    if (!is_inside(pattern, scratch_)) patterns.emplace(pattern, is_recursive);
  }

  void add_file_command(const Call& call, const std::vector<std::string>& words) {
    const std::string& verb = words[0];
    if (words.size() < 2) return;
    if (is_one_of(verb, {"READ", "STRINGS", "SIZE", "MD5", "COPY_FILE"}) || verb.starts_with("SHA"))
      add_file(call.absolute(words[1]));
    for (size_t i = 2; verb.starts_with("GLOB") && i < words.size(); ++i) {
      if (is_one_of(words[i], {"RELATIVE", "LIST_DIRECTORIES"})) {
        ++i;
      } else if (!is_one_of(words[i], {"CONFIGURE_DEPENDS", "FOLLOW_SYMLINKS"})) {
        add_pattern(call.absolute(words[i]), verb == "GLOB_RECURSE");
      }
    }
    for (size_t i = 1; is_one_of(verb, {"COPY", "INSTALL"}) && i < words.size() && words[i] != "DESTINATION"; ++i) {
      const fs::path source = call.absolute(words[i]);
      add_file(source);
      add_pattern(source / "*", true);
      for (const std::string& file : cache::matches_of(source / "*", true)) add_file(file);
    }
  }

  fs::path scratch_;
};

// Belay's own files and the system's are on the other machine already, or mean nothing there.
std::vector<std::string> worth_carrying(const Inputs& inputs, const fs::path& top, const fs::path& root) {
  std::set<std::string> carried;
  for (const fs::path& file : inputs.files) {
    const bool is_systems =
        std::ranges::any_of(std::array<fs::path, 5>{installation_prefix(), "/etc", "/proc", "/sys", "/usr"},
                            [&](const fs::path& folder) { return is_inside(file, folder) && !is_inside(top, folder); });
    if (!is_systems && file.native().find(kStandIns) == std::string::npos) carried.insert(file);
  }
  for (const fs::path& path : inputs.paths) {
    if (is_inside(path, top)) carried.insert(path);
  }
  for (const auto& [pattern, is_recursive] : inputs.patterns) {
    for (const std::string& path : cache::matches_of(pattern, is_recursive)) {
      const auto bytes = file_bytes(path);
      if (is_inside(path, root) && (!bytes || *bytes <= kMaxMatchedBytes)) carried.insert(path);
    }
  }
  std::erase_if(carried, [](const std::string& path) { return cache::changed_at_ns(path) == 0; });
  return {carried.begin(), carried.end()};
}

}  // namespace

void add_inputs(const Configuration& configuration, const fs::path& root, BuildSettings& settings) {
  Inputs inputs(configuration.scratch);
  for (const std::string& file : configuration.files) inputs.add_file(file);
  for (const Call& call : configuration.calls) inputs.add(call);
  settings.inputs = worth_carrying(inputs, configuration.top, root);
  if (!inputs.asks_for_units) settings.compute_units.clear();
  for (const std::string& file : configuration.unrelated_files) inputs.add_file(file);
  for (const Call& call : configuration.unrelated_calls) inputs.add(call);

  cache::Observations& observed = settings.observed;
  for (const std::string& file : cache::matches_of(installation_prefix() / kStandIns / "*", false))
    observed.add_file(file);
  for (const fs::path& file : inputs.files) observed.add_file(file);
  for (const auto& [pattern, is_recursive] : inputs.patterns) observed.add_matches(pattern, is_recursive);
  for (const std::string& name : inputs.variables) observed.add_variable(name);
  cache::Places places;
  for (const fs::path& path : inputs.paths) places.add({}, path);
  observed.add_places(places);
}

}  // namespace belay::project::cmake
