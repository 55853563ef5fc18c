#include "toolchain/objects.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <list>
#include <mutex>
#include <thread>

#include "base/debug_file.h"
#include "base/environment.h"
#include "base/installation.h"
#include "base/processors.h"
#include "base/termination.h"
#include "base/text.h"
#include "cache/cache_store.h"
#include "process/wire.h"
#include "project/tokens.h"
#include "toolchain/compiler.h"
#include "toolchain/device/listing.h"
#include "toolchain/device/refusals.h"
#include "toolchain/dialect.h"
#include "toolchain/fallbacks.h"
#include "toolchain/header_search.h"
#include "toolchain/hooks.h"
#include "toolchain/other_compiler.h"

namespace belay::toolchain {
namespace {

// Those that change what GCC or Clang finds, or makes of it.
constexpr const char* kCompilerVariables[] = {"CPATH",         "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX",
                                              "COMPILER_PATH", "LIBRARY_PATH",       "CCC_OVERRIDE_OPTIONS"};
constexpr std::string_view kEndOfSearchList = "End of search list.\n";
// In the names of the files that Belay writes for the compiler. Their text is in the key.
constexpr std::string_view kGenerated = ".belay-generated.";
constexpr std::string_view kNotesMark = "\nnotes on the code:\n";
// Clang's precompiled headers are refused once a file's time changes, and so are of no use in a cache.
constexpr std::string_view kGccPrecompiledMagic = "gpch";

std::string with_whole_paths(std::string_view output, const fs::path& directory) {
  std::string text;
  for (const std::string_view line : split(output, '\n')) {
    const std::string_view head = line.substr(0, line.find(':'));
    const bool is_file = !head.empty() && cache::changed_at_ns(directory / head) != 0;
    text += fmt::format("{}{}\n", is_file ? (directory / head).lexically_normal().string() : head,
                        line.substr(head.size()));
  }
  return replaced(text, kCompilersDirectory, directory.native());
}

// The flags that say what the source means, which any compiler takes.
Command preprocessor_part(const Command& flags) {
  Command part;
  for (size_t i = 0; i < flags.size(); ++i) {
    const bool is_kept = std::ranges::any_of(std::array{"-D", "-U", "-I", "-i", "-std="},
                                             [&](const char* start) { return flags[i].starts_with(start); });
    if (is_kept) part.push_back(flags[i]);
    if (is_kept && i + 1 < flags.size() && !flags[i + 1].starts_with('-')) part.push_back(flags[++i]);
  }
  return part;
}

bool names_the_cube(std::string_view source) {
  return std::ranges::any_of(project::tokenize(source), project::is_cube_name, &project::Token::text);
}

class ObjectBuild {
 public:
  ObjectBuild(const Recipe& recipe, const std::string& scratch, int64_t started_ns)
      : recipe_(recipe), key_(key_of(recipe)), stem_(scratch + std::string(kGenerated)), started_ns_(started_ns) {}

  Result<cache::Product> object(size_t index) {
    const Unit& unit = recipe_.units[index];
    // With the text in the key, two operators whose files have the same names do not replace each other's lists.
    const auto text = read_file(recipe_.directory / unit.file);
    const cache::Entry kept = entry({unit.file, text ? *text : unit.text, unit.has_prelude ? "prelude" : ""}, "o");
    if (auto found = kept.find()) return std::move(*found);
    if (unit.has_prelude) std::call_once(has_prelude_, [&] { prepare_prelude(recipe_.prelude.plain_builds); });
    auto by_default = compile(kept, unit, std::to_string(index), "c++");
    if (by_default || !recipe_.is_kernel || by_default.failure().cause == Error::Cause::kOwn) return by_default;
    std::string errors = by_default.failure().message;
    const std::optional<Command> clang = clang_to_try(compiler(), errors);
    if (!clang) return Error{errors};
    // It would take GCC's precompiled header for its own.
    unlink((stem_ + "h.gch").c_str());
    const auto by_clang = compile(kept, unit, std::to_string(index), "c++", *clang);
    return by_clang ? by_clang : Error{fewer_errors(errors, by_clang.failure().message)};
  }

  // GCC takes x.h.gch in place of x.h, if it is there.
  void prepare_prelude(size_t plain_builds) {
    if (!write_file(stem_ + "h", {recipe_.prelude.text})) return;
    if (!recipe_.prelude.flags.empty()) return link_precompiled(shared_prelude());
    // It looks for that only if nothing is included before.
    if (std::ranges::any_of(recipe_.flags, [](const std::string& flag) { return flag.starts_with("-include"); }))
      return;
    const cache::Entry kept = entry({}, "gch");
    std::optional<cache::Product> precompiled = kept.find();
    if (!precompiled) {
      tally_ = cache::load_cached(tally_path()).value_or("") + '|';
      if (tally_.size() <= plain_builds) return;
      // Other runs go on without it meanwhile.
      tally_.clear();
      unlink(tally_path().c_str());
      if (auto made = compile(kept, {.text = recipe_.prelude.text}, "prelude", "c++-header")) precompiled = *made;
    }
    link_precompiled(precompiled);
  }

  void count_plain_build() const {
    if (!tally_.empty()) static_cast<void>(cache::store_cached(tally_path(), tally_));
  }

 private:
  std::optional<cache::Product> shared_prelude() const {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    const Recipe plain{.directory = "/",
                       .flags = recipe_.prelude.flags,
                       .prelude = {recipe_.prelude.text},
                       .flag_choices = recipe_.flag_choices,
                       .is_kernel = recipe_.is_kernel};
    const ObjectBuild build(plain, stem_, started_ns_);
    const cache::Entry kept = build.entry({}, "gch");
    if (auto found = kept.find()) return found;
    auto made = build.compile(kept, {.text = plain.prelude.text}, "prelude", "c++-header");
    return made ? std::optional(*made) : std::nullopt;
  }

  void link_precompiled(const std::optional<cache::Product>& precompiled) const {
    std::error_code ignored;
    if (precompiled && precompiled->inputs && starts_as_gccs(precompiled->path))
      fs::create_symlink(precompiled->path, stem_ + "h.gch", ignored);
  }

  static bool starts_as_gccs(const fs::path& file) {
    uint8_t start[kGccPrecompiledMagic.size()];
    return read_file_part(file, 0, start) && as_text(start) == kGccPrecompiledMagic;
  }

  cache::Entry entry(const std::vector<std::string>& source, std::string extension) const {
    return {concatenated({key_, source}), std::move(extension), recipe_.directory};
  }

  fs::path tally_path() const { return cache::cached_path(cache_directory(), key_, "tally"); }

  Result<cache::Product> compile(const cache::Entry& kept, const Unit& unit, const std::string& name,
                                 const std::string& language, const Command& program = compiler()) const {
    const std::string stem = stem_ + name;
    const std::string source = unit.file.empty() ? stem + ".cpp" : unit.file.string();
    if (unit.file.empty()) BELAY_TRY(cache::in_cache(write_file(source, {unit.text})));
    Command arguments = recipe_.flags;
    if (recipe_.is_kernel) append(arguments, hook_flags(program));
    for (const FlagChoices& choices : recipe_.flag_choices) append(arguments, first_accepted(program, choices));
    std::optional<device::Compilation> checked;
    if (recipe_.device != nullptr && unit.has_prelude) {
      checked.emplace(device::Compilation{*recipe_.device, program, recipe_.directory, stem + ".ssa"});
      append(arguments, checked->flags());
    }
    if (recipe_.lists_doubts && unit.has_prelude) append(arguments, listing_flags(arguments, stem + ".tree"));
    // A shared one comes before the author's own.
    if (unit.has_prelude)
      arguments.insert(recipe_.prelude.flags.empty() ? arguments.end() : arguments.begin(), {"-include", stem_ + "h"});
    if (unit.has_prelude && cache::changed_at_ns(stem_ + "h.gch") != 0) arguments.emplace_back("-fpch-deps");
    append(arguments, {"-Wp,-v", "-MD", "-MT", "object", "-MF", stem + ".d"});
    HeaderSearch search(BELAY_TRY(run_with_fallbacks(program, arguments, language, source, stem)), recipe_.directory);
    search.add_command_line(recipe_.flags);
    search.add_source(unit.text, {});
    if (unit.has_prelude) search.add_source(recipe_.prelude.text, {});
    const std::string rule = BELAY_TRY(cache::in_cache(read_file(stem + ".d")));
    std::string object = BELAY_TRY(cache::in_cache(read_file(stem + ".o")));
    std::vector<std::string> files = parse_dependencies(rule);
    std::erase_if(files, [](const std::string& file) { return file.find(kGenerated) != std::string::npos; });
    if (checked) {
      if (cache::changed_at_ns(stem + ".ii") != 0) checked->preprocessed = stem + ".ii";
      CodeNotes notes{.refusals = checked->refusals(
                          files, concatenated({preprocessor_part(recipe_.flags), {"-include", stem_ + "h", source}}))};
      notes.names_the_cube = std::ranges::any_of(files,
                                                 [&](const std::string& file) {
                                                   const auto text = is_library_header(file)
                                                                         ? std::string()
                                                                         : read_file(recipe_.directory / file);
                                                   return text && names_the_cube(*text);
                                                 }) ||
                             names_the_cube(unit.text);
      if (const auto code = read_file(stem + ".tree")) notes.doubts = variables_in_doubt(*code);
      object = with_notes(object, notes);
    }
    return kept.keep(object, observe(files, search), started_ns_);
  }

  // The object is kept under the key of the first try, so the next run makes none.
  Result<std::string> run_with_fallbacks(const Command& program, const Command& arguments, const std::string& language,
                                         const std::string& source, const std::string& stem) const {
    for (Fallbacks fallbacks(recipe_.has_dialect && language == "c++");;) {
      const Command flags = concatenated({fallbacks.flags(), arguments});
      auto output =
          fallbacks.rewrites_dialect()
              ? compile_rewritten(program, flags, source, stem, fallbacks.mixed_choices())
              : run_compiler(recipe_.directory,
                             concatenated({flags, {"-c", "-x", language, source, "-o", stem + ".o"}}), program);
      if (output || was_interrupted() || !fallbacks.give_way(output.failure().message, recipe_.may_have_assertions))
        return output;
    }
  }

  Result<std::string> compile_rewritten(const Command& program, Command flags, const std::string& source,
                                        const std::string& stem, const SourceLines& mixed_choices) const {
    const std::string rewritten = stem + ".ii";
    const Command keeps_prelude = is_clang(program) ? Command{} : Command{"-fpch-preprocess"};
    const std::string output = BELAY_TRY(run_compiler(
        recipe_.directory, concatenated({flags, keeps_prelude, {"-E", source, "-o", rewritten}}), program));
    const std::string text =
        without_dialect(BELAY_TRY(read_file(rewritten)), {device::kDeviceAttribute, ""}, mixed_choices);
    BELAY_TRY(cache::in_cache(write_file(rewritten, {text})));
    // The first run has listed the dependencies, and GCC crashes if it is asked for those of preprocessed text.
    std::erase(flags, "-fpch-deps");
    BELAY_TRY(run_compiler(recipe_.directory, concatenated({flags, {"-c", rewritten, "-o", stem + ".o"}}), program));
    return output;
  }

  // Nothing if a file that the compiler read has gone since.
  std::optional<cache::Observations> observe(const std::vector<std::string>& files, HeaderSearch& search) const {
    cache::Observations inputs(recipe_.directory);
    for (const std::string& file : std::set(files.begin(), files.end())) {
      inputs.add_file(file);
      const auto text = read_file(recipe_.directory / file);
      if (!text) return std::nullopt;
      search.add_source(*text, file);
    }
    inputs.add_places(search.places());
    return inputs;
  }

  const Recipe& recipe_;
  std::vector<std::string> key_;
  std::string stem_;
  int64_t started_ns_;
  std::once_flag has_prelude_;
  std::string tally_;  // a stroke for each build that has parsed the prelude, this one included
};

}  // namespace

std::vector<std::string> key_of(const Recipe& recipe) {
  std::vector<std::string> key{recipe.prelude.text, BELAY_BUILD_RULES};
  for (const std::string& word : compiler()) key.push_back(process::program_stamp(word));
  for (const char* name : kCompilerVariables) key.push_back(environment(name));
  append(key, recipe.flags);
  if (recipe.is_kernel) append(key, hook_flags(compiler()));
  for (const FlagChoices& choices : recipe.flag_choices) {
    for (const Command& flags : choices) append(key, flags);
  }
  return key;
}

std::optional<CodeNotes> notes_in(const fs::path& product) {
  const std::string contents = cache::load_cached(product).value_or("");
  const size_t mark = contents.rfind(kNotesMark);
  if (mark == std::string::npos) return std::nullopt;
  auto notes = process::decode<CodeNotes>(std::string_view(contents).substr(mark + kNotesMark.size()));
  return notes ? std::optional(std::move(*notes)) : std::nullopt;
}

std::string with_notes(std::string_view code, const CodeNotes& notes) {
  return fmt::format("{}{}{}", code, kNotesMark, process::encode(notes));
}

Result<std::string> run_compiler(const fs::path& directory, const Command& arguments, const Command& program) {
  constexpr int kCannotRun[] = {126, 127};
  const Command in_directory{"env", "-C", directory, fmt::format("PWD={}", kCompilersDirectory)};
  const process::Finished finished =
      BELAY_TRY(process::run_build_tool(concatenated({in_directory, program, arguments})));
  if (finished.status == 0) return finished.output;
  if (std::ranges::count(kCannotRun, finished.status) != 0)
    return error("cannot run {}; install g++, or name a compiler in CXX\n{}", program[0], finished.output);
  const size_t list_end = finished.output.find(kEndOfSearchList);
  return Error{with_whole_paths(
      finished.output.substr(list_end == std::string::npos ? 0 : list_end + kEndOfSearchList.size()), directory)};
}

Result<Objects> build_objects(const Recipe& recipe, const std::string& scratch, int64_t started_ns) {
  struct Job {
    ObjectBuild* build;
    size_t unit;
    bool is_optional;
    Result<cache::Product> object;
  };
  std::list<ObjectBuild> builds;
  std::vector<Job> jobs;
  const auto add = [&](const Recipe& part) {
    ObjectBuild& build = builds.emplace_back(part, scratch + std::to_string(builds.size()), started_ns);
    for (size_t i = 0; i < part.units.size(); ++i) jobs.push_back({&build, i, part.is_optional});
  };
  add(recipe);
  std::ranges::for_each(recipe.parts, add);
  {
    std::atomic<size_t> next = 0;
    std::vector<std::jthread> workers(std::min<size_t>(jobs.size(), usable_processors()));
    for (std::jthread& worker : workers) {
      worker = std::jthread([&] {
        for (size_t i = next++; i < jobs.size(); i = next++) {
          jobs[i].object = jobs[i].build->object(jobs[i].unit);
          if (!jobs[i].object && !jobs[i].is_optional) next = jobs.size();
        }
      });
    }
  }
  Objects objects;
  for (Job& job : jobs) {
    if (!job.object && job.is_optional && !was_interrupted() && job.object.failure().cause != Error::Cause::kOwn) {
      objects.left_out.push_back(job.object.failure());
    } else {
      objects.built.push_back(BELAY_TRY(std::move(job.object)));
    }
  }
  builds.front().count_plain_build();
  return objects;
}

void precompile_prelude(const Recipe& recipe, const std::string& scratch, int64_t started_ns) {
  ObjectBuild(recipe, scratch, started_ns).prepare_prelude(0);
}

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

}  // namespace belay::toolchain
