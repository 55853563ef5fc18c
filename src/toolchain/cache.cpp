#include "toolchain/cache.h"

#include <atomic>
#include <optional>
#include <set>
#include <thread>

#include "base/environment.h"
#include "base/text.h"
#include "belay/version.h"
#include "toolchain/cache_store.h"
#include "toolchain/installation.h"

namespace belay::toolchain {
namespace {

using Key = std::vector<std::string>;

constexpr uint32_t kDefaultLimitMib = 1024;
constexpr int kStoreAttempts = 4;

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
  for (int attempts = 0; !hold_cached(path); ++attempts) {
    if (attempts == kStoreAttempts) return no_room(error("{} cannot be read back", path.string()));
    if (const Status stored = store_cached(path, contents); !stored) return no_room(stored.failure());
  }
  return {};
}

// Changes when the program is upgraded, and costs no process.
std::string program_stamp(const std::string& name) {
  const std::string search_path = environment("PATH");
  std::vector<std::string_view> directories = split(search_path, ':');
  if (name.find('/') != std::string::npos) directories = {""};
  for (const std::string_view directory : directories) {
    std::error_code failure;
    const fs::path path = fs::canonical(fs::path(directory) / name, failure);
    if (!failure)
      return fmt::format("{} {}", path.string(), fs::last_write_time(path, failure).time_since_epoch().count());
  }
  return name;
}

Key key_of(const Recipe& recipe) {
  Key key{BELAY_VERSION, recipe.generated_source};
  for (const std::string& word : compiler()) key.push_back(program_stamp(word));
  append(key, recipe.flags);
  append(key, recipe.link_flags);
  key.insert(key.end(), recipe.sources.begin(), recipe.sources.end());
  key.insert(key.end(), recipe.visible_files.begin(), recipe.visible_files.end());
  return key;
}

// `inputs` is paths separated by zero bytes. Nothing if one of them is gone.
std::optional<fs::path> library_path(const fs::path& listing, std::string_view inputs) {
  Key key{listing.filename(), std::string(inputs)};
  for (const std::string_view path : split(inputs, '\0')) {
    auto text = read_file(path);
    if (!text) return std::nullopt;
    key.push_back(std::move(*text));
  }
  return cached_path(listing.parent_path(), key, "so");
}

Status run_compiler(const Command& arguments) {
  Command command = compiler();
  append(command, arguments);
  const auto finished = run_program(command);
  if (!finished) return error("{}; install g++, or name a compiler in CXX", finished.failure().message);
  if (finished->status != 0) return Error{finished->output};
  return {};
}

// Leaves `library`, and gives every file that the compiler read, apart from the system's.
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
  std::vector<Status> results(sources.size());
  {
    std::atomic<size_t> next = 0;
    std::vector<std::jthread> workers(
        std::min<size_t>(sources.size(), std::max(1U, std::thread::hardware_concurrency())));
    for (std::jthread& worker : workers) {
      worker = std::jthread([&] {
        for (size_t i = next++; i < sources.size(); i = next++) {
          Command arguments = recipe.flags;
          append(arguments, {"-MMD", "-MT", "object", "-MF", product(i, "d"), "-c", "-x", "c++", sources[i].string(),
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
  const fs::path listing = cached_path(directory, key_of(recipe), "inputs");
  if (const auto inputs = load_cached(listing)) {
    if (const auto library = library_path(listing, *inputs); library && hold_cached(*library)) return *library;
  }

  trim_cache(directory, limit_bytes);
  const auto scratch = ScratchDirectory::create(directory);
  if (!scratch) return no_room(scratch.failure());
  std::error_code failure;
  const fs::file_time_type started = fs::last_write_time(scratch->path(), failure);
  const fs::path built = scratch->path() / "library.so";
  const std::set<std::string> paths = BELAY_TRY(compile(recipe, scratch->path(), built));
  const std::string inputs = fmt::to_string(fmt::join(paths, std::string_view("\0", 1)));
  std::optional<fs::path> shared = library_path(listing, inputs);

  // A file that was saved meanwhile may not be what the compiler read. Such a library serves this run alone.
  const fs::file_time_type ended = fs::file_time_type::clock::now();
  for (const std::string& path : paths) {
    const fs::file_time_type saved = fs::last_write_time(path, failure);
    if (saved > started && saved <= ended) shared.reset();
  }
  const std::string contents = BELAY_TRY(read_file(built));
  const fs::path library = shared ? *shared : cached_path(directory, {contents}, "so");
  BELAY_TRY(store_and_hold(library, contents));
  if (const Status stored = shared ? store_cached(listing, inputs) : Status(); !stored)
    return no_room(stored.failure());
  return library;
}

Result<fs::path> cached_source(const std::string& text) {
  const fs::path path = cached_path(cache_directory(), {text}, "source");
  if (const Status made = make_directory(path.parent_path()); !made) return no_room(made.failure());
  BELAY_TRY(store_and_hold(path, text + "\n\n// "));  // the digest follows
  return path;
}

Result<std::string> cached_beside(const fs::path& library, std::string_view topic,
                                  const std::function<Result<std::string>()>& derive) {
  const fs::path path = cached_path(library.parent_path(), {library.filename(), std::string(topic)}, "derived");
  if (auto kept = load_cached(path)) return std::move(*kept);
  std::string derived = BELAY_TRY(derive());
  static_cast<void>(store_cached(path, derived));  // on a full disk it is derived again next time
  return derived;
}

}  // namespace belay::toolchain
