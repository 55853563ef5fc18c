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

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceGroup, sources, flags, is_optional)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StagedPath, name, source)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Download, name, folder, command)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TestTarget, cases, kernel_soc, kernel_files, harness, run_folder)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LibraryBuild, operators, shared, staged, missing, lacks, generates_interface, tests,
                                   unlisted_tests)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildSettings, host_sources, splits_host_sources, host_flags, kernel_options,
                                   leaves_out_device_tiling, compute_units, assumptions, top, inputs, generated_files,
                                   generated_folder)

namespace {

cache::Entry entry_for(const ProjectFolders& folders, const BuildChoices& choices) {
  std::vector<std::string> key{installation_prefix(),
                               process::program_stamp(installation_prefix() / "bin/belay"),
                               folders.root,
                               folders.host_directory,
                               folders.kernel_directory,
                               process::program_stamp(cmake::cmake_program()),
                               choices.compute_unit,
                               choices.third_party,
                               choices.with_tests ? "tests" : ""};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::string_view(*entry).starts_with("CMAKE_")) key.emplace_back(*entry);
  }
  return {key, "cbor"};
}

Result<BuildSettings> recall_or_ask_cmake(const ProjectFolders& folders, const BuildChoices& choices) {
  const cache::Entry entry = entry_for(folders, choices);
  auto kept = entry.find();
  if (const auto bytes = kept ? cache::load_cached(kept->path) : std::nullopt) {
    const auto json = nlohmann::json::from_cbor(*bytes);
    auto settings = json.get<BuildSettings>();
    if (json.contains("library")) settings.library = json["library"];
    settings.observed = std::move(*kept->inputs);
    return settings;
  }

  const cache::WatchedBuild watched("the CMake project");
  const ScratchDirectory scratch = BELAY_TRY(ScratchDirectory::create(fs::temp_directory_path()));
  const int64_t started_ns = cache::changed_at_ns(scratch.path());
  const cmake::Configuration configuration =
      BELAY_TRY(cmake::configure(folders, choices, fs::canonical(scratch.path())));
  BuildSettings settings = BELAY_TRY(cmake::settings_of(configuration, folders));
  cmake::add_inputs(configuration, folders.root, settings);
  nlohmann::json json = settings;
  if (settings.library) json["library"] = *settings.library;
  std::string bytes;
  nlohmann::json::to_cbor(json, bytes);
  static_cast<void>(entry.keep(bytes, settings.observed, started_ns));  // on a full disk, CMake runs again next time
  return settings;
}

}  // namespace

// The cache removes a folder that has not been touched for a day.
Status place_generated_files(const fs::path& folder, const std::map<std::string, std::string>& texts_by_name) {
  for (const auto& [name, text] : texts_by_name) {
    const fs::path path = folder / name;
    if (const auto there = read_file(path); there && *there == text) continue;
    BELAY_TRY(cache::in_cache(make_directory(path.parent_path())));
    BELAY_TRY(cache::in_cache(write_file(path, {text})));
  }
  if (std::error_code ignored; !texts_by_name.empty())
    fs::last_write_time(folder, fs::file_time_type::clock::now(), ignored);
  return {};
}

Result<BuildSettings> read_build_settings(const ProjectFolders& folders, const BuildChoices& choices) {
  if (cmake::folders_with_scripts(folders).empty()) return BuildSettings();
  BuildSettings settings = BELAY_TRY(recall_or_ask_cmake(folders, choices));
  BELAY_TRY(place_generated_files(settings.generated_folder, settings.generated_files));
  return settings;
}

}  // namespace belay::project
