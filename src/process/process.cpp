#include "process/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "base/environment.h"
#include "base/file.h"
#include "base/process_tree.h"
#include "base/termination.h"
#include "base/text.h"

namespace belay::process {
namespace {

constexpr int kInterruptPollMs = 50;

int exit_status_of(Child& child) {
  const int status = child.wait();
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

Result<Finished> run(const Command& command, bool is_interruptible, std::optional<ToolLimits> limits) {
  std::string locale = "LC_ALL=C";
  std::vector<char*> environment{locale.data()};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("LC_ALL=")) environment.push_back(*entry);
  }
  environment.push_back(nullptr);

  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return error("cannot run {}: {}", command[0], std::strerror(errno));
  Result<Child> child = Child::spawn(command, {Child::kNothing, ends[1], ends[1]}, environment.data());
  close(ends[1]);
  if (child && limits) limit(child->id(), *limits);

  std::string output;
  char chunk[65536];
  while (!is_interruptible || wait_for_output(ends[0])) {
    const ssize_t bytes = TEMP_FAILURE_RETRY(read(ends[0], chunk, sizeof(chunk)));
    if (bytes <= 0) break;
    output.append(chunk, bytes);
  }
  const bool is_given_up = is_interruptible && was_interrupted();
  if (child && is_given_up) end_process_tree(child->id());
  close(ends[0]);
  if (!child) return child.failure();
  const int status = exit_status_of(*child);
  if (is_given_up) return error("interrupted");
  return Finished{status, std::move(output)};
}

}  // namespace

Result<Finished> run_program(const Command& command) { return run(command, false, {}); }

Result<Finished> run_build_tool(const Command& command, std::optional<ToolLimits> limits) {
  return run(command, true, limits);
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

Result<int> run_in_foreground(const Command& command) {
  Child child = BELAY_TRY(Child::spawn(command, {}));
  return exit_status_of(child);
}

}  // namespace belay::process
