#include "toolchain/cache.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "base/environment.h"
#include "base/installation.h"
#include "base/termination.h"
#include "base/text.h"
#include "belay/version.h"
#include "cache/cache_store.h"
#include "cache/observations.h"
#include "toolchain/compiler.h"
#include "toolchain/header_search.h"

namespace belay::toolchain {
namespace {

using Key = std::vector<std::string>;

constexpr uint32_t kDefaultLimitMib = 1024;
constexpr int kStoreAttempts = 4;
// A server asks before each call, and looking at these hundreds of files would take a third of a short one.
constexpr auto kInstalledHeadersHold = std::chrono::seconds(1);
// Those that change what GCC or Clang finds, or makes of it.
constexpr const char* kCompilerVariables[] = {"CPATH",         "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX",
                                              "COMPILER_PATH", "LIBRARY_PATH",       "CCC_OVERRIDE_OPTIONS"};

Result<uint64_t> cache_limit_bytes() {
  const std::string chosen = environment("BELAY_CACHE_MIB");
  const auto mib = chosen.empty() ? kDefaultLimitMib : parse_number<uint32_t>(chosen);
  if (!mib) return error("BELAY_CACHE_MIB is '{}', and not a whole number such as {}", chosen, kDefaultLimitMib);
  return uint64_t{*mib} << 20;
}

Error no_room(const Error& failure) {
  return error("{}; set BELAY_CACHE_DIR to a folder that can hold Belay's cache", failure.message);
}

// Another run may have stored it first, or may trim it away before this one holds it.
Status store_and_hold(const fs::path& path, std::string_view contents) {
  for (int attempts = 0; !cache::hold_cached(path); ++attempts) {
    if (attempts == kStoreAttempts) return no_room(error("{} cannot be read back", path.string()));
    if (const Status stored = cache::store_cached(path, contents); !stored) return no_room(stored.failure());
  }
  return {};
}

Key key_of(const Recipe& recipe) {
  Key key{BELAY_VERSION, recipe.generated_source};
  for (const std::string& word : compiler()) key.push_back(program_stamp(word));
  for (const char* name : kCompilerVariables) key.push_back(environment(name));
  append(key, recipe.flags);
  append(key, recipe.link_flags);
  key.insert(key.end(), recipe.sources.begin(), recipe.sources.end());
  return key;
}

fs::path library_path(const fs::path& listing, const cache::Observations& inputs) {
  return cache::cached_path(listing.parent_path(), {listing.filename(), inputs.digest()}, "so");
}

// Gives what it printed.
Result<std::string> run_compiler(const Command& arguments) {
  Command command = compiler();
  append(command, arguments);
  auto finished = run_build_tool(command);
  if (!finished && was_interrupted()) return finished.failure();
  if (!finished) return error("{}; install g++, or name a compiler in CXX", finished.failure().message);
  if (finished->status != 0) return Error{finished->output};
  return std::move(finished->output);
}

// Leaves `library`, and gives every file that the compiler read.
Result<std::set<std::string>> compile(const Recipe& recipe, const fs::path& scratch, const fs::path& library) {
  std::vector<fs::path> sources = recipe.sources;
  const fs::path generated = scratch / "generated.cpp";
  if (!recipe.generated_source.empty()) {
    BELAY_TRY(write_file(generated, {recipe.generated_source}));
    sources.push_back(generated);
  }
  const auto product = [&](size_t index, std::string_view extension) {
    return (scratch / fmt::format("{}.{}", index, extension)).string();
  };
  std::vector<Result<std::string>> results(sources.size());
  {
    std::atomic<size_t> next = 0;
    std::vector<std::jthread> workers(
        std::min<size_t>(sources.size(), std::max(1U, std::thread::hardware_concurrency())));
    for (std::jthread& worker : workers) {
      worker = std::jthread([&] {
        for (size_t i = next++; i < sources.size(); i = next++) {
          Command arguments = recipe.flags;
          append(arguments, {"-MD", "-MT", "object", "-MF", product(i, "d"), "-c", "-x", "c++", sources[i].string(),
                             "-o", product(i, "o")});
          results[i] = run_compiler(arguments);
        }
      });
    }
  }

  std::set<std::string> inputs;
  Command link{"-shared", "-Wl,--no-undefined", "-o", library.string()};
  for (size_t i = 0; i < sources.size(); ++i) {
    BELAY_TRY(results[i]);
    for (std::string& path : parse_dependencies(BELAY_TRY(read_file(product(i, "d"))))) inputs.insert(std::move(path));
    link.push_back(product(i, "o"));
  }
  inputs.erase(generated.string());
  append(link, recipe.link_flags);
  append(link, link_flags());
  BELAY_TRY(run_compiler(link));
  return inputs;
}

Result<cache::Observations> observe_inputs(const Recipe& recipe, const std::set<std::string>& files,
                                           const fs::path& scratch) {
  Command question = recipe.flags;
  append(question, {"-v", "-E", "-x", "c++", "/dev/null", "-o", (scratch / "nothing.i").string()});
  HeaderSearch search(BELAY_TRY(run_compiler(question)));
  search.add_command_line(recipe.flags);
  search.add_source(recipe.generated_source, {});
  cache::Observations inputs;
  for (const std::string& file : files) {
    // A cached source is named for its text, and its times change with each use.
    const bool is_cached = file.ends_with(".belay.source");
    if (!is_cached) inputs.add_file(file);
    if (const auto text = read_file(file)) search.add_source(*text, is_cached ? "" : file);
  }
  for (const auto& [folder, names] : search.places()) inputs.add_names(folder, names);
  return inputs;
}

// What each library that this process has been given was built from.
struct Provenance {
  struct Inputs {
    cache::Observations observed;
    std::chrono::steady_clock::time_point checked_in_full = std::chrono::steady_clock::now();
  };

  std::mutex mutex;
  std::map<fs::path, Inputs> inputs;
};

Provenance& provenance() {
  static Provenance known;
  return known;
}

fs::path remembered(const fs::path& library, cache::Observations inputs) {
  const std::lock_guard lock(provenance().mutex);
  provenance().inputs[library] = {std::move(inputs)};
  return library;
}

}  // namespace

std::vector<std::string> parse_dependencies(std::string_view rule) {
  std::vector<std::string> paths(1);
  for (size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
    const std::string_view rest = rule.substr(at);
    if (rest.starts_with("\\ ") || rest.starts_with("\\\t") || rest.starts_with("\\#") || rest.starts_with("\\:") ||
        rest.starts_with("$$")) {
      paths.back() += rule[++at];
    } else if (rest[0] == ' ' || rest[0] == '\n' || rest.starts_with("\\\n")) {
      paths.emplace_back();
    } else {
      paths.back() += rest[0];
    }
  }
  std::erase(paths, "");
  return paths;
}

Result<fs::path> build_library(const Recipe& recipe) {
  const fs::path directory = cache_directory();
  const uint64_t limit_bytes = BELAY_TRY(cache_limit_bytes());
  const fs::path listing = cache::cached_path(directory, key_of(recipe), "observed");
  if (const auto text = cache::load_cached(listing)) {
    cache::Observations inputs = cache::Observations::parse(*text);
    const bool is_same = inputs.renew() == cache::Observations::Change::kNone;
    if (const fs::path library = library_path(listing, inputs); cache::hold_cached(library)) {
      if (!is_same) static_cast<void>(cache::store_cached(listing, inputs.to_text()));  // it only saves time
      return remembered(library, std::move(inputs));
    }
  }

  cache::trim_cache(directory, limit_bytes);
  const ScratchDirectory scratch = BELAY_TRY(scratch_in_cache());
  const int64_t started_ns = cache::changed_at_ns(scratch.path());
  const fs::path built = scratch.path() / "library.so";
  const std::set<std::string> files = BELAY_TRY(compile(recipe, scratch.path(), built));
  cache::Observations inputs = BELAY_TRY(observe_inputs(recipe, files, scratch.path()));
  const std::string contents = BELAY_TRY(read_file(built));

  // A file that was saved meanwhile may not be what the compiler read. Such a library serves this run alone.
  if (inputs.has_changed_since(started_ns)) {
    const fs::path library = cache::cached_path(directory, {contents}, "so");
    BELAY_TRY(store_and_hold(library, contents));
    return library;
  }
  const fs::path library = library_path(listing, inputs);
  BELAY_TRY(store_and_hold(library, contents));
  if (const Status stored = cache::store_cached(listing, inputs.to_text()); !stored) return no_room(stored.failure());
  return remembered(library, std::move(inputs));
}

bool is_up_to_date(const fs::path& library) {
  const std::lock_guard lock(provenance().mutex);
  const auto known = provenance().inputs.find(library);
  if (known == provenance().inputs.end() || access(library.c_str(), R_OK) != 0) return false;
  auto& [observed, checked_in_full] = known->second;
  std::vector<std::string> installed{"/usr/include", "/usr/lib/", installation_prefix() / "include"};
  if (const auto now = std::chrono::steady_clock::now(); now - checked_in_full > kInstalledHeadersHold) {
    installed.clear();
    checked_in_full = now;
  }
  if (observed.renew(installed) != cache::Observations::Change::kContents) return true;
  provenance().inputs.erase(known);
  return false;
}

Result<ScratchDirectory> scratch_in_cache() {
  auto scratch = ScratchDirectory::create(cache_directory());
  if (!scratch) return no_room(scratch.failure());
  return scratch;
}

Result<fs::path> cached_source(const std::string& text) {
  const fs::path path = cache::cached_path(cache_directory(), {text}, "source");
  if (const Status made = make_directory(path.parent_path()); !made) return no_room(made.failure());
  BELAY_TRY(store_and_hold(path, text + "\n\n// "));  // the digest follows
  return path;
}

Result<std::string> cached_beside(const fs::path& library, std::string_view topic,
                                  const std::function<Result<std::string>()>& derive) {
  const fs::path path = cache::cached_path(library.parent_path(), {library.filename(), std::string(topic)}, "derived");
  if (auto kept = cache::load_cached(path)) return std::move(*kept);
  std::string derived = BELAY_TRY(derive());
  static_cast<void>(cache::store_cached(path, derived));  // on a full disk it is derived again next time
  return derived;
}

}  // namespace belay::toolchain
