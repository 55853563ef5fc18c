#include "project/cmake/configure.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/installation.h"
#include "base/text.h"
#include "project/cmake/operators.h"
#include "project/cmake/presets.h"
#include "project/cmake/program.h"
#include "project/library_folders.h"
#include "project/tokens.h"

namespace belay::project::cmake {
namespace {

constexpr size_t kMaxUnknownCommands = 12;
constexpr const char* kCommonestUnit = "ascend910b";
constexpr const char* kEarly950 = "ascend910_95";

fs::path script_in(const fs::path& folder) { return folder / "CMakeLists.txt"; }

// This only chooses where CMake starts.
bool declares_project(const fs::path& folder) {
  const auto text = read_file(script_in(folder));
  if (!text) return false;
  const std::string lower = lower_case(without_byte_order_mark(*text));
  return std::ranges::any_of(split(lower, '\n'), [](std::string_view line) {
    return trim(line).starts_with("project") && trim(trim(line).substr(7)).starts_with('(');
  });
}

// The nearest, inside the same checkout.
fs::path project_around(const fs::path& root, std::vector<std::string>& tried) {
  for (fs::path folder = root; folder.has_relative_path(); folder = folder.parent_path()) {
    tried.push_back(script_in(folder));
    if (declares_project(folder)) return folder;
    if (cache::changed_at_ns(folder / ".git") != 0) break;
  }
  return root;
}

// The trace garbles what is not UTF-8, and the rest are syntax in CMake's lists and patterns. CMake sees the part of
// the path that holds any of these as a link.
fs::path awkward_part_of(fs::path path) {
  const auto is_plain = [](const std::string& name) {
    return name.find_first_of(";[]\\\"$*?") == std::string::npos && nlohmann::json::accept('"' + name + '"');
  };
  while (path.has_relative_path() && is_plain(path.filename())) path = path.parent_path();
  return path.has_relative_path() ? path : fs::path();
}

bool has_fact(const std::vector<Call>& calls, std::string_view name, const fs::path& path) {
  return std::ranges::any_of(calls, [&](const Call& call) { return call.name == name && call.arguments[0] == path; });
}

class Configurer {
 public:
  Configurer(const ProjectFolders& folders, const fs::path& top, const fs::path& scratch)
      : folders_(folders),
        awkward_(awkward_part_of(top)),
        link_(scratch / "link"),
        result_{.scratch = scratch, .binaries = scratch / "project/build", .top = top} {}

  // In a library, each operator that turns out to be needed may need others.
  Result<Configuration> configure(const BuildChoices& choices) {
    const Configuration start = result_;
    std::vector<fs::path> operators{folders_.root};
    for (;;) {
      BELAY_TRY(configure_once(choices, operators));
      result_.is_library = result_.top != folders_.root && is_in_library(result_.calls, folders_.root);
      const std::vector<fs::path> more = dependencies_of(operators, result_.calls, result_.top);
      if (!result_.is_library || more.empty()) return std::move(result_);
      operators.insert(operators.end(), more.begin(), more.end());
      result_ = start;
    }
  }

 private:
  // What a library's build.sh gives CMake. The open repositories then leave out their other operators.
  void choose_in_library(const BuildChoices& choices, const std::vector<fs::path>& operators) {
    const auto choose = [&](const char* name, const std::string& value) {
      preset_.variables[name] = {"STRING", value};
    };
    result_.operators = operators;
    result_.third_party = choices.third_party.empty() ? result_.top / "third_party" : choices.third_party;
    choose("ASCEND_OP_NAME", folders_.root.filename());
    choose("ASCEND_COMPILE_OPS", list_of_names(operators));
    choose("CANN_3RD_LIB_PATH", result_.third_party);
    if (is_experimental(folders_.root, result_.top)) choose("ENABLE_EXPERIMENTAL", "TRUE");
    with_tests_ = choices.with_tests;
    if (!with_tests_) return;
    for (const char* name : {"ENABLE_TEST", "OP_HOST_UT", "OP_KERNEL_UT"}) choose(name, "TRUE");
    choose("TESTS_UT_OPS_TEST", folders_.root.filename());
  }

  // Libraries from before its release know the 950 by another name.
  std::string as_spelt(const std::string& compute_unit) const {
    const auto text = read_file(script_in(result_.top));
    const auto names = [&](std::string_view unit) { return text && text->find(unit) != std::string::npos; };
    return compute_unit == "ascend950" && !names(compute_unit) && names(kEarly950) ? kEarly950 : compute_unit;
  }

  Status configure_once(const BuildChoices& choices, const std::vector<fs::path>& operators) {
    if (std::error_code ignored; !awkward_.empty()) {
      fs::remove(link_, ignored);
      fs::create_symlink(awkward_, link_, ignored);
    }
    preset_ = BELAY_TRY(read_preset(result_.top, result_.scratch));
    result_.files = preset_.files;
    result_.assumptions = preset_.assumptions;
    if (folders_.root.native().find(';') != std::string::npos)
      result_.assumptions.push_back({.reason = "the project's path has a semicolon, at which CMake splits it"});
    std::string& units =
        preset_.variables.try_emplace("ASCEND_COMPUTE_UNIT", "STRING", kCommonestUnit).first->second.value;
    if (!choices.compute_unit.empty()) units = as_spelt(choices.compute_unit);
    result_.compute_units = elements_of(units);
    preset_.variables.erase("ASCEND_CANN_PACKAGE_PATH");
    if (result_.top != folders_.root) choose_in_library(choices, operators);

    // After a fatal error, the folders that it has kept CMake from are configured without the others.
    std::vector<fs::path> left = folders_with_scripts(folders_);
    if (result_.top != folders_.root) left.insert(left.begin(), result_.top);
    // A script on the way to them may be missing.
    for (const char* side : {"tests/ut/op_host", "tests/ut/op_kernel"}) {
      if (with_tests_ && cache::changed_at_ns(script_in(folders_.root / side)) != 0)
        left.push_back(folders_.root / side);
    }
    for (const fs::path& other : std::span(operators).subspan(1)) {
      if (cache::changed_at_ns(script_in(other / "op_host")) != 0) left.push_back(other / "op_host");
    }
    while (!left.empty() && !BELAY_TRY(run_past_unknown_commands(left))) {
      left.erase(left.begin());
      std::erase_if(left,
                    [&](const fs::path& each) { return has_fact(result_.calls, "belay:wanted", script_in(each)); });
    }
    return {};
  }

  std::string for_cmake(const std::string& text) const {
    return literal(replaced(text, awkward_.native(), link_.native()));
  }

  void from_cmake(std::string& text) const {
    if (!awkward_.empty()) text = replaced(text, link_.native(), awkward_.native());
  }

  std::string script_for(const std::vector<fs::path>& directories) const {
    std::string script = "project(belay LANGUAGES NONE)\n";
    const auto set = [&](std::string_view name, const std::string& value, std::string_view rest = "") {
      script += fmt::format("set({} {} {})\n", name, for_cmake(value), rest);
    };
    set("belay_top", result_.top);
    set("belay_root", folders_.root);
    set("belay_is_whole", declares_project(result_.top) ? "TRUE" : "FALSE");
    set("belay_cann", installation_prefix() / "lib/belay/cann");
    set("belay_with_tests", with_tests_ ? "TRUE" : "FALSE");
    for (const fs::path& folder : result_.operators)
      script += fmt::format("list(APPEND belay_operators {})\n", for_cmake(folder));
    for (const fs::path& folder : directories)
      script += fmt::format("list(APPEND belay_directories {})\n", for_cmake(folder));
    script += fmt::format("include({})\n", literal((installation_prefix() / kStandIns / "main.cmake").native()));
    for (const auto& [name, variable] : preset_.variables)
      set(literal(name), variable.value, fmt::format("CACHE {} \"\" FORCE", literal(variable.type)));
    for (const auto& [name, variable] : preset_.environment) set(literal("ENV{" + name + "}"), variable.value);
    for (const std::string& name : result_.unknown_commands)
      script += fmt::format("function({})\nendfunction()\n", name);
    return script + "belay_configure()\n";
  }

  // True if CMake came to the end.
  Result<bool> run_past_unknown_commands(const std::vector<fs::path>& directories) {
    const fs::path trace = result_.scratch / "trace.json";
    std::vector<Assumption> errors;
    process::Finished finished;
    do {
      finished =
          BELAY_TRY(run_project(result_.binaries.parent_path(), script_for(directories),
                                {"--trace-expand", "--trace-format=json-v1", "--trace-redirect=" + trace.string()}));
      errors = errors_in(finished.output);
      // A fatal error leaves a stand-in's scope open.
      std::erase_if(errors, [](const Assumption& error) { return error.reason.starts_with("cmake_policy PUSH"); });
      for (Assumption& error : errors) {
        from_cmake(error.place.file);
        from_cmake(error.reason);
      }
    } while (!errors.empty() && take_unknown_command(errors.back()));

    if (errors.empty()) errors.push_back({.reason = std::string(trim(finished.output))});
    const bool is_finished = errors.back().reason == "belay_finished";
    if (is_finished) errors.pop_back();
    for (const Assumption& error : errors)
      result_.assumptions.push_back({error.place, "CMake reports an error: " + error.reason});
    const auto text = read_file(trace);
    for (Call& call : parse_trace(text ? *text : "")) {
      for (std::string& argument : call.arguments) from_cmake(argument);
      from_cmake(call.place.file);
      if (!awkward_.empty()) call.directory = replaced(call.directory, link_.native(), awkward_.native());
      result_.calls.push_back(std::move(call));
    }
    return is_finished;
  }

  bool take_unknown_command(const Assumption& error) {
    if (!error.reason.starts_with("Unknown CMake command \"") || result_.unknown_commands.size() == kMaxUnknownCommands)
      return false;
    const std::string name(split(error.reason, '"')[1]);
    if (!is_identifier(name) || !result_.unknown_commands.insert(lower_case(name)).second) return false;
    result_.assumptions.push_back(
        {error.place, fmt::format("nothing defines the command {}, and Belay skipped it", name)});
    return true;
  }

  const ProjectFolders& folders_;
  fs::path awkward_;
  fs::path link_;
  Preset preset_;
  bool with_tests_ = false;
  Configuration result_;
};

// A project that merely lies around the operator has nothing to say of it. One that has failed may have had.
bool builds_operator(const Configuration& around, const ProjectFolders& folders) {
  std::set<std::string> its_targets;
  bool has_ended = false;
  for (const Call& call : around.calls) {
    const bool is_operators = is_inside(call.directory, folders.root);
    if (call.name == "belay:ended" && call.arguments[0] == around.top) has_ended = true;
    if (is_operators && !has_ended) return true;
    if (call.name == "belay:sources" && !is_operators) its_targets.insert(call.arguments[0]);
    if (call.name == "belay:sources" && is_operators && its_targets.contains(call.arguments[0])) return true;
  }
  return !has_ended;
}

}  // namespace

std::vector<fs::path> folders_with_scripts(const ProjectFolders& folders) {
  std::vector<fs::path> found{folders.root, folders.host_directory, folders.kernel_directory};
  std::erase_if(found,
                [](const fs::path& folder) { return folder.empty() || cache::changed_at_ns(script_in(folder)) == 0; });
  return found;
}

Result<Configuration> configure(const ProjectFolders& folders, const BuildChoices& choices, const fs::path& scratch) {
  std::vector<std::string> tried;
  for (const fs::path& folder : {folders.host_directory, folders.kernel_directory}) {
    if (!folder.empty()) tried.push_back(script_in(folder));
  }
  const fs::path top = project_around(folders.root, tried);
  if (process::program_stamp(cmake_program()) == cmake_program()) {
    return Configuration{.top = top,
                         .assumptions = {{{script_in(folders_with_scripts(folders).at(0)), 1},
                                          "the program cmake is not installed, so this file was not read; install it, "
                                          "such as with `pip install cmake`"}},
                         .files = tried};
  }
  Configuration result = BELAY_TRY(Configurer(folders, top, scratch).configure(choices));
  append(result.files, tried);
  if (top == folders.root || result.is_library || builds_operator(result, folders)) return result;

  Configuration alone = BELAY_TRY(Configurer(folders, folders.root, scratch).configure(choices));
  alone.unrelated_calls = std::move(result.calls);
  alone.unrelated_files = std::move(result.files);
  return alone;
}

}  // namespace belay::project::cmake
