#include "cases/expect/interpreter.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>

#include "base/environment.h"
#include "base/installation.h"
#include "process/process.h"

namespace belay::runner {

namespace {

constexpr double kStartSeconds = 120;

}  // namespace

Status Interpreter::start() {
  std::string script = (installation_prefix() / "share/belay/evaluate.py").string();
  std::string no_bytecode = "-B";
  const std::string chosen = environment("BELAY_PYTHON");
  using toolchain::Command;
  for (std::string& python : !chosen.empty() ? Command{chosen} : Command{"python3", "/usr/bin/python3"}) {
    auto ends = BELAY_TRY(Link::create_pair());
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends.second.descriptor(), STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    char* const arguments[] = {python.data(), no_bytecode.data(), script.data(), nullptr};
    pid_t child = 0;
    const int failure = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) continue;
    process_id_ = child;
    ends.second = {};
    link_ = std::move(ends.first);
    if (link_.wait(kStartSeconds) && link_.receive()) return {};  // the script speaks first, once it has NumPy
    stop();
  }
  return error("Python with NumPy, and {} has none; install it, name one in BELAY_PYTHON, or expect a .npy file",
               chosen.empty() ? "python3" : chosen);
}

void Interpreter::stop() {
  if (process_id_ == 0) return;
  link_ = {};
  kill(-process_id_, SIGKILL);
  end_child(std::exchange(process_id_, 0));
}

Result<std::string> Interpreter::ask(const std::vector<std::string>& words) {
  if (process_id_ == 0) BELAY_TRY(start());
  link_.send(fmt::to_string(fmt::join(words, std::string_view("\0", 1))));
  const bool in_time = link_.wait(timeout_seconds_);
  if (auto answer = in_time ? link_.receive() : std::nullopt) return std::move(*answer);
  stop();
  if (in_time) return std::string("Python ended without an answer");
  return fmt::format("it is still running after {} s; if it is only slow, raise --timeout", timeout_seconds_);
}

Result<std::string> Interpreter::ask_of(const fs::path& script, std::vector<std::string> words) {
  const fs::path whole = fs::absolute(script);
  if (std::exchange(script_, whole) != whole) stop();
  words.insert(words.begin() + 1, whole.string());
  return ask(words);
}

}  // namespace belay::runner
