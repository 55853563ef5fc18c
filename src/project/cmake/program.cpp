#include "project/cmake/program.h"

#include <unistd.h>

#include <csignal>

#include "base/installation.h"
#include "base/text.h"

namespace belay::project::cmake {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
// For a loop that waits for a program which Belay does not run. Its trace would fill the disk.
constexpr process::ToolLimits kLimits{.file_bytes = uint64_t{64} << 20, .processor_seconds = 30};

// "/path/CMakeLists.txt:12 (command)", with or without the command and a closing colon.
std::optional<ScriptLine> place_in(std::string_view line) {
  if (line.ends_with(':')) line.remove_suffix(1);
  if (line.ends_with(')')) line = line.substr(0, line.rfind(" ("));
  if (line.ends_with(":EVAL:1")) line.remove_suffix(7);
  const size_t colon = line.rfind(':');
  const auto number = colon == kNowhere ? std::nullopt : parse_number<int>(line.substr(colon + 1));
  if (!number) return std::nullopt;
  return ScriptLine{std::string(line.substr(0, colon)), *number};
}

bool is_projects(std::string_view file) {
  return file.starts_with('/') && file.find(kStandIns) == kNowhere &&
         (file.find("/share/cmake") == kNowhere || file.find("/Modules/") == kNowhere);
}

}  // namespace

std::string cmake_program() {
  const fs::path packaged = installation_prefix().parent_path() / "cmake/data/bin/cmake";
  return access(packaged.c_str(), X_OK) == 0 ? packaged : "cmake";
}

std::string literal(std::string_view text) {
  std::string marks = "=";
  while ((std::string(text) + "]").find("]" + marks + "]") != kNowhere) marks += '=';
  return fmt::format("[{0}[\n{1}]{0}]", marks, text);
}

Result<process::Finished> run(const Command& arguments) {
  Command command{cmake_program()};
  append(command, arguments);
  process::Finished finished = BELAY_TRY(process::run_build_tool(command, kLimits));
  const int signal = finished.status - 128;
  if (signal == SIGXFSZ || signal == SIGXCPU) {
    finished.output += "\nCMake Error: the scripts do not come to an end\n";
  } else if (signal == SIGSEGV || signal == SIGABRT) {
    finished.output += "\nCMake Error: CMake has crashed\n";
  } else if (signal > 0 && signal < NSIG) {
    return Error{fmt::format("{} was ended by signal {}", command[0], signal), Error::Cause::kOwn};
  }
  return finished;
}

Result<process::Finished> run_project(const fs::path& folder, const std::string& script, const Command& arguments) {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
  BELAY_TRY(make_directory(folder));
  BELAY_TRY(write_file(folder / "CMakeLists.txt", {"cmake_minimum_required(VERSION 3.19)\n", script}));
  // Nothing is built, so any name will do for make.
  Command all{"-S",
              folder,
              "-B",
              folder / "build",
              "-G",
              "Unix Makefiles",
              "-DCMAKE_MAKE_PROGRAM=make",
              "-DCMAKE_TOOLCHAIN_FILE=",
              "-Wno-dev",
              "-Wno-deprecated",
              "--no-warn-unused-cli"};
  append(all, arguments);
  return run(all);
}

std::vector<Assumption> errors_in(std::string_view output) {
  std::vector<Assumption> errors;
  bool is_in_error = false;
  for (std::string_view line : split(output, '\n')) {
    if (line.starts_with("CMake ") || line.starts_with("-- ")) is_in_error = line.starts_with("CMake Error");
    if (!is_in_error || line.starts_with("Call Stack")) continue;
    for (const std::string_view opening : {"CMake Error at ", "CMake Error:", "CMake Error"}) {
      if (!line.starts_with(opening)) continue;
      line.remove_prefix(opening.size());
      errors.emplace_back();
    }
    line = trim(line);
    Assumption& error = errors.back();
    if (const auto place = place_in(line)) {
      if (error.place.file.empty() && is_projects(place->file)) error.place = *place;
    } else if (!line.empty()) {
      if (error.reason.empty() && line.starts_with("__")) line.remove_prefix(2);  // a command behind its stand-in
      error.reason += fmt::format("{}{}", error.reason.empty() ? "" : " ", line);
    }
  }
  return errors;
}

}  // namespace belay::project::cmake
