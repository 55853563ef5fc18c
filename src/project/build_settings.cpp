#include "project/build_settings.h"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/installation.h"
#include "cache/build_watch.h"
#include "cache/cache_store.h"
#include "cache/entry.h"
#include "project/cmake/inputs.h"
#include "project/cmake/program.h"
#include "project/cmake/settings.h"

namespace belay::project {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScriptLine, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Assumption, place, reason)

// nlohmann-json finds these two by their names.
template <typename Json>
void to_json(Json& json, const KernelOptions& options) {
  json = Json::array({options.place, options.op_type, options.compute_units, options.precedence, options.flags,
                      options.auto_sync ? Json(*options.auto_sync) : Json(), options.source});
}

template <typename Json>
void from_json(const Json& json, KernelOptions& options) {
  options = {json[0], json[1], json[2], json[3], json[4], std::nullopt, json[6]};
  if (!json[5].is_null()) options.auto_sync = json[5] == true;
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildSettings, host_sources, splits_host_sources, host_flags, kernel_options,
                                   leaves_out_device_tiling, compute_units, assumptions, top, inputs, generated_files,
                                   generated_folder)

namespace {

cache::Entry entry_for(const ProjectFolders& folders, const std::string& compute_unit) {
  std::vector<std::string> key{installation_prefix(),
                               folders.root,
                               folders.host_directory,
                               folders.kernel_directory,
                               process::program_stamp(cmake::cmake_program()),
                               compute_unit};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::string_view(*entry).starts_with("CMAKE_")) key.emplace_back(*entry);
  }
  return {key, "cbor"};
}

Result<BuildSettings> recall_or_ask_cmake(const ProjectFolders& folders, const std::string& compute_unit) {
  const cache::Entry entry = entry_for(folders, compute_unit);
  auto kept = entry.find();
  if (const auto bytes = kept ? cache::load_cached(kept->path) : std::nullopt) {
    auto settings = nlohmann::json::from_cbor(*bytes).get<BuildSettings>();
    settings.observed = std::move(*kept->inputs);
    return settings;
  }

  const cache::WatchedBuild watched("the CMake project");
  const ScratchDirectory scratch = BELAY_TRY(ScratchDirectory::create(fs::temp_directory_path()));
  const int64_t started_ns = cache::changed_at_ns(scratch.path());
  const cmake::Configuration configuration =
      BELAY_TRY(cmake::configure(folders, compute_unit, fs::canonical(scratch.path())));
  BuildSettings settings = BELAY_TRY(cmake::settings_of(configuration, folders));
  cmake::add_inputs(configuration, folders.root, settings);
  std::string bytes;
  nlohmann::json::to_cbor(nlohmann::json(settings), bytes);
  static_cast<void>(entry.keep(bytes, settings.observed, started_ns));  // on a full disk, CMake runs again next time
  return settings;
}

// The cache removes a folder that has not been touched for a day.
Status place_generated_files(const BuildSettings& settings) {
  for (const auto& [name, text] : settings.generated_files) {
    const fs::path path = fs::path(settings.generated_folder) / name;
    if (const auto there = read_file(path); there && *there == text) continue;
    BELAY_TRY(make_directory(path.parent_path()));
    BELAY_TRY(write_file(path, {text}));
  }
  if (std::error_code ignored; !settings.generated_files.empty())
    fs::last_write_time(settings.generated_folder, fs::file_time_type::clock::now(), ignored);
  return {};
}

}  // namespace

Result<BuildSettings> read_build_settings(const ProjectFolders& folders, const std::string& compute_unit) {
  if (cmake::folders_with_scripts(folders).empty()) return BuildSettings();
  BuildSettings settings = BELAY_TRY(recall_or_ask_cmake(folders, compute_unit));
  BELAY_TRY(cache::in_cache(place_generated_files(settings)));
  return settings;
}

}  // namespace belay::project
