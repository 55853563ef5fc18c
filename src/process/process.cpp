#include "process/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "base/environment.h"
#include "base/file.h"
#include "base/process_tree.h"
#include "base/termination.h"
#include "base/text.h"

namespace belay::toolchain {
namespace {

constexpr int kInterruptPollMs = 50;

Result<pid_t> start(const Command& command, const posix_spawn_file_actions_t* actions, char* const* environment) {
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  stop_if_terminating();
  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments[0], actions, nullptr, arguments.data(), environment);
  if (failure != 0) return error("cannot run {}: {}", command[0], std::strerror(failure));
  return child;
}

int wait_for(pid_t child) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  stop_if_terminating();
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void limit(pid_t child, const ToolLimits& limits) {
  for (const auto& [resource, most] : {std::pair<decltype(RLIMIT_CORE), uint64_t>{RLIMIT_CORE, 0},
                                       {RLIMIT_FSIZE, limits.file_bytes},
                                       {RLIMIT_CPU, limits.processor_seconds}}) {
    rlimit now{};
    prlimit(child, resource, nullptr, &now);
    now.rlim_cur = std::min<rlim_t>(now.rlim_cur, most);
    prlimit(child, resource, &now, nullptr);
  }
}

// False if an interrupt comes before there is something to read.
bool wait_for_output(int descriptor) {
  pollfd waiting{descriptor, POLLIN, 0};
  while (!was_interrupted()) {
    if (poll(&waiting, 1, kInterruptPollMs) > 0) return true;
  }
  return false;
}

Result<Finished> run(const Command& command, ErrorStream errors, bool is_interruptible,
                     std::optional<ToolLimits> limits) {
  std::string locale = "LC_ALL=C";
  std::vector<char*> environment{locale.data()};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("LC_ALL=")) environment.push_back(*entry);
  }
  environment.push_back(nullptr);

  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return error("cannot run {}: {}", command[0], std::strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, errors == ErrorStream::kCaptured ? ends[1] : STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  const Result<pid_t> child = start(command, &actions, environment.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (child && limits) limit(*child, *limits);

  std::string output;
  char chunk[65536];
  while (!is_interruptible || wait_for_output(ends[0])) {
    const ssize_t bytes = TEMP_FAILURE_RETRY(read(ends[0], chunk, sizeof(chunk)));
    if (bytes <= 0) break;
    output.append(chunk, bytes);
  }
  const bool is_given_up = is_interruptible && was_interrupted();
  if (child && is_given_up) end_process_tree(*child);
  close(ends[0]);
  const int status = wait_for(BELAY_TRY(child));
  if (is_given_up) return error("interrupted");
  return Finished{status, std::move(output)};
}

}  // namespace

Result<Finished> run_program(const Command& command, ErrorStream errors) { return run(command, errors, false, {}); }

Result<Finished> run_build_tool(const Command& command, std::optional<ToolLimits> limits) {
  return run(command, ErrorStream::kCaptured, true, limits);
}

std::string program_stamp(const std::string& name) {
  const std::string search_path = environment("PATH");
  std::vector<std::string_view> directories = split(search_path, ':');
  if (name.find('/') != std::string::npos) directories = {""};
  for (const std::string_view directory : directories) {
    const fs::path found = fs::path(directory) / name;
    if (access(found.c_str(), X_OK) != 0) continue;
    std::error_code ignored;
    return fmt::format("{} {}", fs::canonical(found, ignored).string(),
                       fs::last_write_time(found, ignored).time_since_epoch().count());
  }
  return name;
}

Result<int> run_in_foreground(const Command& command) { return wait_for(BELAY_TRY(start(command, nullptr, environ))); }

}  // namespace belay::toolchain
