#include "toolchain/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

namespace belay::toolchain {
namespace {

Result<pid_t> start(const Command& command, const posix_spawn_file_actions_t* actions, char* const* environment) {
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments[0], actions, nullptr, arguments.data(), environment);
  if (failure != 0) return error("cannot run {}: {}", command[0], std::strerror(failure));
  return child;
}

int wait_for(pid_t child) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

Result<Finished> run_program(const Command& command, ErrorStream errors) {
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

  std::string output;
  char chunk[65536];
  for (ssize_t bytes = 0; (bytes = TEMP_FAILURE_RETRY(read(ends[0], chunk, sizeof(chunk)))) > 0;)
    output.append(chunk, bytes);
  close(ends[0]);
  return Finished{wait_for(BELAY_TRY(child)), std::move(output)};
}

Result<int> run_in_foreground(const Command& command) { return wait_for(BELAY_TRY(start(command, nullptr, environ))); }

}  // namespace belay::toolchain
