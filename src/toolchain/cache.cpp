#include "toolchain/cache.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <atomic>
#include <cstdlib>
#include <optional>
#include <set>
#include <thread>

#include "base/text.h"
#include "belay/version.h"
#include "toolchain/installation.h"

namespace belay::toolchain {
namespace {

class Digest {
 public:
  Digest() { XXH3_128bits_reset(&state_); }

  Digest& add(std::string_view text) {
    const size_t length = text.size();
    XXH3_128bits_update(&state_, &length, sizeof(length));
    XXH3_128bits_update(&state_, text.data(), length);
    return *this;
  }

  std::string hex() const {
    const XXH128_hash_t hash = XXH3_128bits_digest(&state_);
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  }

 private:
  XXH3_state_t state_{};
};

// Changes when the program is upgraded, and costs no process.
std::string program_stamp(const std::string& name) {
  const char* search_path = std::getenv("PATH");
  std::vector<std::string_view> directories = split(search_path == nullptr ? "" : search_path, ':');
  if (name.find('/') != std::string::npos) directories = {""};
  for (const std::string_view directory : directories) {
    std::error_code failure;
    const fs::path path = fs::canonical(fs::path(directory) / name, failure);
    if (!failure)
      return fmt::format("{} {}", path.string(), fs::last_write_time(path, failure).time_since_epoch().count());
  }
  return name;
}

std::string recipe_key(const Recipe& recipe) {
  Digest digest;
  digest.add(BELAY_VERSION).add(recipe.generated_source);
  for (const std::string& word : compiler()) digest.add(program_stamp(word));
  for (const std::string& flag : recipe.flags) digest.add(flag);
  for (const std::string& flag : recipe.link_flags) digest.add(flag);
  for (const fs::path& path : recipe.sources) digest.add(path.native());
  for (const fs::path& path : recipe.visible_files) digest.add(path.native());
  return digest.hex();
}

// `inputs` is paths separated by zero bytes. Nothing if one of them is gone.
std::optional<std::string> library_name(std::string_view inputs) {
  Digest digest;
  for (const std::string_view path : split(inputs, '\0')) {
    const auto text = read_file(path);
    if (!text) return std::nullopt;
    digest.add(path).add(*text);
  }
  return digest.hex() + ".so";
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
  const fs::path entry = cache_directory() / recipe_key(recipe);
  std::error_code failure;
  if (const auto inputs = read_file(entry / "inputs")) {
    const auto name = library_name(*inputs);
    if (name && fs::exists(entry / *name, failure)) return entry / *name;
  }

  const auto scratch = ScratchDirectory::create(entry);
  if (!scratch)
    return error("{}; set BELAY_CACHE_DIR to a folder that can hold Belay's cache", scratch.failure().message);
  const fs::file_time_type started = fs::last_write_time(scratch->path(), failure);
  const fs::path built = scratch->path() / "library.so";
  const std::set<std::string> paths = BELAY_TRY(compile(recipe, scratch->path(), built));
  const std::string inputs = fmt::to_string(fmt::join(paths, std::string_view("\0", 1)));
  std::optional<std::string> name = library_name(inputs);

  // A file that was saved meanwhile may not be what the compiler read. Such a library serves this run alone.
  const fs::file_time_type ended = fs::file_time_type::clock::now();
  for (const std::string& path : paths) {
    const fs::file_time_type saved = fs::last_write_time(path, failure);
    if (saved > started && saved <= ended) name.reset();
  }
  const fs::path library = entry / name.value_or(scratch->path().filename().string() + ".so");
  fs::rename(built, library, failure);
  if (failure) return error("cannot write {}: {}", library.string(), failure.message());
  if (name) BELAY_TRY(write_file(entry / "inputs", {inputs}));
  return library;
}

Result<std::string> cached_beside(const fs::path& library, std::string_view topic,
                                  const std::function<Result<std::string>()>& derive) {
  const fs::path path = fmt::format("{}.{}", library.string(), Digest().add(topic).hex());
  if (auto kept = read_file(path)) return kept;
  std::string derived = BELAY_TRY(derive());
  BELAY_TRY(write_file(path, {derived}));
  return derived;
}

}  // namespace belay::toolchain
