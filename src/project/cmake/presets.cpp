#include "project/cmake/presets.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "project/cmake/program.h"

namespace belay::project::cmake {
namespace {

void add_file(const fs::path& path, std::vector<std::string>& files) {
  if (std::ranges::count(files, path.string()) != 0) return;
  files.push_back(path);
  const auto text = read_file(path);
  const auto json = nlohmann::json::parse(text ? *text : "", nullptr, false, true);
  if (!json.contains("include")) return;
  for (const nlohmann::json& name : json["include"]) {
    if (name.is_string()) add_file((path.parent_path() / name.get<std::string>()).lexically_normal(), files);
  }
}

// Under a heading, lines such as   NAME:TYPE="value"
void take_variables(std::string_view output, Preset& preset) {
  auto* variables = &preset.variables;
  for (const std::string_view line : split(output, '\n')) {
    if (line.starts_with("Preset environment")) variables = &preset.environment;
    const size_t equals = line.find("=\"");
    if (!line.starts_with("  ") || equals == std::string_view::npos || !line.ends_with('"')) continue;
    const std::vector<std::string_view> name = split(trim(line.substr(0, equals)), ':');
    if (name.empty()) continue;
    (*variables)[std::string(name[0])] = {std::string(name.size() > 1 ? name[1] : "STRING"),
                                          std::string(line.substr(equals + 2, line.size() - equals - 3))};
  }
}

std::vector<std::string> names_in(std::string_view listing) {
  std::vector<std::string> names;
  for (const std::string_view line : split(listing, '\n')) {
    if (line.starts_with("  \"")) names.emplace_back(split(line, '"')[1]);
  }
  return names;
}

}  // namespace

Result<Preset> read_preset(const fs::path& folder, const fs::path& scratch) {
  Preset preset;
  for (const char* name : {"CMakePresets.json", "CMakeUserPresets.json"}) add_file(folder / name, preset.files);
  const auto first =
      std::ranges::find_if(preset.files, [](const std::string& file) { return cache::changed_at_ns(file) != 0; });
  if (first == preset.files.end()) return preset;

  // With -N, CMake prints the variables and configures nothing.
  const auto show = [&](const std::string& name) {
    return run({"-S", folder, "-B", scratch / "preset", "--preset", name, "-N", "--log-level=VERBOSE"});
  };
  process::Finished shown = BELAY_TRY(show("default"));
  if (shown.status != 0) {
    const process::Finished listed = BELAY_TRY(run({"-S", folder, "--list-presets"}));
    const std::vector<std::string> names = names_in(listed.output);
    if (names.size() > 1)
      preset.assumptions.push_back(
          {{*first, 1}, fmt::format("no preset is named default, and Belay took {}", names[0])});
    shown = names.empty() ? listed : BELAY_TRY(show(names[0]));
  }
  if (shown.status == 0) {
    take_variables(shown.output, preset);
  } else {
    const std::vector<Assumption> errors = errors_in(shown.output);
    preset.assumptions.push_back(
        {{*first, 1},
         fmt::format("CMake cannot use the presets: {}", errors.empty() ? shown.output : errors[0].reason)});
  }
  return preset;
}

}  // namespace belay::project::cmake
