#include "project/cmake/settings.h"

#include <algorithm>
#include <list>

#include "base/installation.h"
#include "base/text.h"
#include "cache/cache_store.h"
#include "project/cmake/copies.h"
#include "project/cmake/doubts.h"
#include "project/cmake/downloads.h"
#include "project/cmake/expressions.h"
#include "project/cmake/kernel_calls.h"
#include "project/cmake/kernel_table.h"
#include "project/cmake/library_targets.h"

namespace belay::project::cmake {
namespace {

using Words = std::vector<std::string>;

// Those that hold an OpDef, a tiling function or an InferShape function, in the open repositories and in msopgen.
constexpr std::string_view kHostLibraries[] = {"optiling",           "opsproto",         "op_host_aclnn",
                                               "op_host_aclnnInner", "op_host_aclnnExc", "cust_optiling",
                                               "cust_op_proto"};
// A library of any other name that takes sources from op_host is one too, unless the name has one of these.
constexpr std::string_view kOtherPurposes[] = {"api", "aclnn", "opmaster", "test"};
// They compile the OpDefs.
constexpr std::string_view kGenerators[] = {"opbuild", "npu_op_code_gen"};
constexpr std::string_view kDeviceLibraryCommands[] = {"npu_op_device_tiling_library", "ascendc_device_library"};

template <typename Range>
bool has(const Range& range, std::string_view word) {
  return std::ranges::find(range, word) != std::end(range);
}

// A call, with its words as they will be once the expressions are worked out.
struct Pending {
  const Call* call;
  Words words;
};

class Reader {
 public:
  Reader(const Configuration& configuration, const ProjectFolders& folders)
      : configuration_(configuration),
        folders_(folders),
        expressions_(configuration),
        filter_{configuration.top,
                {installation_prefix() / "lib/belay/cann", expressions_.variable("ASCEND_CANN_PACKAGE_PATH")}},
        settings_{.compute_units = configuration.compute_units,
                  .assumptions = configuration.assumptions,
                  .top = configuration.top} {}

  Result<BuildSettings> read() {
    for (Assumption& doubt : doubts_about(configuration_)) settings_.assumptions.push_back(std::move(doubt));
    gather_calls();
    BELAY_TRY(configuration_.is_library ? read_library() : read_project());
    check_known(settings_.host_flags, {});
    for (const auto& [call, words] : kernel_calls_) {
      settings_.kernel_options.push_back(kernel_options_of(*call, words, filter_, settings_.assumptions));
      check_known(words, call->place);
    }
    settings_.leaves_out_device_tiling =
        settings_.assumptions.empty() && !settings_.library && !builds_device_library() &&
        std::ranges::count(folders_with_scripts(folders_), folders_.host_directory) != 0;
    keep_generated_files();
    return std::move(settings_);
  }

 private:
  Status read_project() {
    const Words libraries = host_libraries();
    std::vector<Words> options(libraries.size());
    for (size_t i = 0; i < libraries.size(); ++i) expressions_.ask_for_flags(libraries[i], options[i]);
    BELAY_TRY(expressions_.evaluate(settings_.assumptions));
    for (const Words& each : options)
      add_new(settings_.host_flags, filter_.pick(separate_options(each, filter_.top), folders_.host_directory));
    take_host_sources(libraries);
    return {};
  }

  Status read_library() {
    const std::vector<Assumption> all = std::exchange(settings_.assumptions, {});
    LibraryTargets targets(configuration_, folders_, expressions_);
    BELAY_TRY(expressions_.evaluate(settings_.assumptions));
    LibraryBuild& library = settings_.library.emplace();
    library.operators = {configuration_.operators.begin() + 1, configuration_.operators.end()};
    library.staged = staged_by(configuration_);
    const Downloads downloads = find_downloads(configuration_, expressions_.variable("OPBASE_SOURCE_PATH"), library);
    targets.take(filter_, downloads.host_flags, settings_);
    settings_.kernel_options = BELAY_TRY(read_kernel_table(filter_));
    settings_.kernel_options.push_back({.flags = downloads.kernel_flags});
    settings_.observed.add_file(kernel_table_of(configuration_.top));
    cache::Places places;
    for (const std::string& path : downloads.places) places.add({}, path);
    settings_.observed.add_places(places);
    // Most of a library's scripts are about packages and other products. They matter only if they hide the operator.
    std::ranges::copy_if(all, std::back_inserter(settings_.assumptions), [&](const Assumption& assumption) {
      return settings_.host_sources.empty() || is_inside(assumption.place.file, folders_.root);
    });
    return {};
  }

  // The repository's own sources and those of other operators are not this one's.
  void gather_calls() {
    for (const Call& call : configuration_.calls) {
      const bool lists_sources = call.name == "belay:sources" || has(kGenerators, call.name);
      if (lists_sources && !configuration_.is_library && is_inside(call.directory, folders_.root))
        expressions_.ask(source_calls_.emplace_back(Pending{&call, call.words()}).words);
      if (is_about_kernels(call, configuration_, folders_.root))
        expressions_.ask(kernel_calls_.emplace_back(Pending{&call, call.words()}).words);
    }
  }

  Words host_libraries() const {
    Words names;
    for (const std::string_view name : kHostLibraries) {
      if (expressions_.libraries().contains(std::string(name))) names.emplace_back(name);
    }
    for (const auto& [call, words] : source_calls_) {
      const auto is_hosts = [&, call = call](const std::string& word) {
        return is_source_path(word) && is_inside(call->absolute(word), folders_.host_directory);
      };
      const auto is_for = [name = lower_case(words.empty() ? "" : words[0])](std::string_view purpose) {
        return name.find(purpose) != std::string::npos;
      };
      if (call->name == "belay:sources" && std::ranges::any_of(words, is_hosts) &&
          std::ranges::none_of(kOtherPurposes, is_for))
        add_once(names, words[0]);
    }
    for (const Call& call : configuration_.calls) {
      if (call.name != "belay:library_type") continue;
      std::erase(names, call.arguments.at(0));
      if (call.arguments.at(1) == "TILING" || call.arguments[1] == "GRAPH") names.push_back(call.arguments[0]);
    }
    if (!names.empty()) return names;
    for (const auto& [name, properties] : expressions_.libraries()) {
      if (name.starts_with("belay_folder_")) names.push_back(name);
    }
    return names;
  }

  // Those that CANN would generate are not there. macOS leaves copies whose names start with a dot.
  void take_host_sources(const Words& libraries) {
    std::map<std::string, Words> by_library;
    for (const auto& [call, words] : source_calls_) {
      const bool is_generator = call->name != "belay:sources";
      if (!is_generator && !has(libraries, words[0])) continue;
      if (is_generator)
        add_new(settings_.host_flags, filter_.pick(separate_options(words, filter_.top), call->directory));
      for (const std::string& word : words) {
        const fs::path path = call->absolute(word);
        if (word.starts_with('-') || !is_source_path(path) || path.filename().native().starts_with('.')) continue;
        add_once(settings_.host_sources, path);
        if (cache::changed_at_ns(path) != 0) add_once(by_library[is_generator ? call->name : words[0]], path);
      }
    }
    const size_t existing = std::ranges::count_if(settings_.host_sources, cache::changed_at_ns);
    settings_.splits_host_sources = existing != 0 && std::ranges::none_of(by_library, [&](const auto& each) {
                                      return each.second.size() == existing;
                                    });
  }

  bool builds_device_library() const {
    return std::ranges::any_of(configuration_.calls, [](const Call& call) {
      const bool makes_target = call.name == "belay:sources" || call.name == "add_custom_target";
      return has(kDeviceLibraryCommands, call.name) || (makes_target && has(call.arguments, "cust_opmaster"));
    });
  }

  void check_known(const Words& flags, const ScriptLine& place) {
    for (const std::string& flag : flags) {
      // Folders, such as Python's, are mostly for code that Belay does not build. A header that is missing shows.
      if (!flag.starts_with("-I") && lower_case(flag).find(kNotRun) != std::string::npos)
        settings_.assumptions.push_back(
            {place, fmt::format("{} holds the answer of a program, and Belay runs none", flag)});
    }
  }

  // Such as a header that configure_file has made. They move to a folder in the cache that is named for them.
  void keep_generated_files() {
    const fs::path& binaries = configuration_.binaries;
    if (binaries.empty()) return;
    Words key;
    for (const std::string& file : cache::matches_of(binaries / "*", true)) {
      const auto text = is_source_path(file) ? read_file(file) : Error();
      if (!text) continue;
      const std::string name = fs::path(file).lexically_relative(binaries);
      settings_.generated_files[name] = *text;
      append(key, {name, *text});
    }
    settings_.generated_folder = cache::cached_path(cache_directory(), key, "generated");
    const auto move = [&](Words& words) {
      for (std::string& word : words) word = replaced(word, binaries.native(), settings_.generated_folder);
      if (key.empty())
        std::erase_if(words,
                      [&](const std::string& word) { return word.starts_with("-I" + settings_.generated_folder); });
    };
    move(settings_.host_sources);
    move(settings_.host_flags);
    for (KernelOptions& options : settings_.kernel_options) move(options.flags);
    if (settings_.library) {
      for (TestTarget& test : settings_.library->tests) {
        for (Words* words : {&test.cases.flags, &test.kernel_files}) move(*words);
      }
    }
    for (Assumption& assumption : settings_.assumptions) {
      assumption.reason = replaced(assumption.reason, (binaries / "top").native(), "${CMAKE_BINARY_DIR}");
      if (assumption.place.file.empty() || is_inside(assumption.place.file, configuration_.scratch))
        assumption.place = {folders_with_scripts(folders_).at(0) / "CMakeLists.txt", 1};
    }
  }

  const Configuration& configuration_;
  const ProjectFolders& folders_;
  Expressions expressions_;
  FlagFilter filter_;
  BuildSettings settings_;
  std::list<Pending> source_calls_;
  std::list<Pending> kernel_calls_;
};

}  // namespace

Result<BuildSettings> settings_of(const Configuration& configuration, const ProjectFolders& folders) {
  return Reader(configuration, folders).read();
}

}  // namespace belay::project::cmake
