#include "toolchain/cache.h"

#include <unistd.h>

#include <chrono>
#include <map>
#include <mutex>
#include <thread>

#include "base/environment.h"
#include "base/installation.h"
#include "base/processors.h"
#include "base/text.h"
#include "cache/cache_store.h"
#include "toolchain/compiler.h"

namespace belay::toolchain {
namespace {

constexpr uint32_t kDefaultLimitMib = 1024;
// A server asks before each call, and looking at these hundreds of files would take a third of a short one.
constexpr auto kInstalledHeadersHold = std::chrono::seconds(1);

Result<uint64_t> cache_limit_bytes() {
  const std::string chosen = environment("BELAY_CACHE_MIB");
  const auto mib = chosen.empty() ? kDefaultLimitMib : parse_number<uint32_t>(chosen);
  if (!mib) return error("BELAY_CACHE_MIB is '{}', and not a whole number such as {}", chosen, kDefaultLimitMib);
  return uint64_t{*mib} << 20;
}

// Each directory has a library of its own, so that a library's path says which files it follows.
std::vector<std::string> library_key(const Recipe& recipe) {
  std::vector<std::string> key = concatenated({key_of(recipe), {recipe.directory.string()}, recipe.link_flags});
  for (const Unit& unit : recipe.units) append(key, {unit.file, unit.text, unit.has_prelude ? "prelude" : ""});
  key.insert(key.end(), recipe.objects.begin(), recipe.objects.end());
  for (const Recipe& part : recipe.parts) append(key, library_key(part));
  return key;
}

// What is missing may be in a source that was left out.
Error with_left_out(Error failure, const std::vector<Error>& left_out) {
  for (const Error& cause : left_out) {
    const auto lines = split(cause.message, '\n');
    const auto first = std::ranges::find_if(
        lines, [](std::string_view line) { return line.find("error: ") != std::string_view::npos; });
    if (first != lines.end()) failure.message += fmt::format("\nnote: a shared source was left out: {}", *first);
  }
  return failure;
}

Result<cache::Product> compile_and_link(const Recipe& recipe, const std::optional<Recipe>& next,
                                        const cache::Entry& entry) {
  const uint64_t limit_bytes = BELAY_TRY(cache_limit_bytes());
  const ScratchDirectory scratch = BELAY_TRY(cache::in_cache(ScratchDirectory::create(cache_directory())));
  const int64_t started_ns = cache::changed_at_ns(scratch.path());
  const std::jthread meanwhile([&] {
    cache::trim_cache(scratch.path().parent_path(), limit_bytes);
    if (next && usable_processors() > 1) precompile_prelude(*next, scratch.path() / "next", started_ns);
  });

  const fs::path library = scratch.path() / "library.so";
  Command link{recipe.is_program ? "-rdynamic" : "-shared", "-Wl,--no-undefined", "-o", library};
  link.insert(link.end(), recipe.objects.begin(), recipe.objects.end());
  std::optional inputs = cache::Observations(recipe.directory);
  std::optional<CodeNotes> notes;
  const Objects objects = BELAY_TRY(build_objects(recipe, scratch.path() / "unit", started_ns));
  for (const cache::Product& object : objects.built) {
    link.push_back(object.path);
    if (recipe.device != nullptr && !notes) notes = notes_in(object.path);
    if (!object.inputs) inputs.reset();
    if (inputs) inputs->add_all(*object.inputs);
  }
  const auto linked =
      run_compiler(recipe.directory, concatenated({linker_choice(), link, recipe.link_flags, link_flags()}));
  if (!linked) return with_left_out(linked.failure(), objects.left_out);
  const std::string contents = BELAY_TRY(cache::in_cache(read_file(library)));
  return entry.keep(notes ? with_notes(contents, *notes) : contents, std::move(inputs), started_ns);
}

struct Provenance {
  cache::Observations observed;
  std::chrono::steady_clock::time_point checked_in_full = std::chrono::steady_clock::now();
};

// What each library that this process has been given was built from.
std::map<fs::path, Provenance> provenances;
std::mutex provenances_mutex;

}  // namespace

Result<fs::path> build_library(const Recipe& recipe, const std::optional<Recipe>& next) {
  const cache::Entry entry(library_key(recipe), "so", recipe.directory);
  std::optional<cache::Product> library = entry.find();
  if (!library) library = BELAY_TRY(compile_and_link(recipe, next, entry));
  const std::lock_guard lock(provenances_mutex);
  if (library->inputs) provenances[library->path] = {std::move(*library->inputs)};
  return library->path;
}

bool is_up_to_date(const fs::path& library) {
  const std::lock_guard lock(provenances_mutex);
  const auto known = provenances.find(library);
  if (known == provenances.end() || access(library.c_str(), R_OK) != 0) return false;
  auto& [observed, checked_in_full] = known->second;
  std::vector<std::string> installed{"/usr/include", "/usr/lib/", installation_prefix() / "include"};
  if (const auto now = std::chrono::steady_clock::now(); now - checked_in_full > kInstalledHeadersHold) {
    installed.clear();
    checked_in_full = now;
  }
  if (observed.renew(installed) != cache::Observations::Change::kContents) return true;
  provenances.erase(known);
  return false;
}

}  // namespace belay::toolchain
