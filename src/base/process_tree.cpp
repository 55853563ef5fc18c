#include "base/process_tree.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <span>
#include <utility>

#include "base/directory_entries.h"

namespace belay {
namespace {

constexpr size_t kMaxProcesses = 2048;
constexpr int kPollMs = 2;
constexpr int kGraceMs = 500;

pid_t leading_number(std::string_view text) {
  pid_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// 0 for a process that has ended.
pid_t parent_of(pid_t process) {
  char text[256] = "/proc/";
  std::ranges::copy("/stat", std::to_chars(text + 6, text + 32, process).ptr);
  const int file = open(text, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const ssize_t bytes = read(file, text, sizeof(text));
  close(file);
  // "12 (its name) S 1 ...", where the name may hold anything
  const std::string_view line(text, std::max<ssize_t>(bytes, 0));
  const size_t end = line.rfind(')');
  if (end == std::string_view::npos || end + 4 >= line.size() || line[end + 2] == 'Z') return 0;
  return leading_number(line.substr(end + 4));
}

class Tree {
 public:
  explicit Tree(pid_t root) : root_(root) {
    if (root != getpid()) add(root);
  }

  // Each is stopped as it is found, so that none can start another unseen.
  void freeze() {
    for (size_t known = kMaxProcesses + 1; std::exchange(known, count_) != count_;) {
      const int all = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
      for_each_entry(all, [&](const char* name) {
        const pid_t process = leading_number(name);
        if (process == 0 || has(process)) return;
        if (const pid_t parent = parent_of(process); parent == root_ || has(parent)) add(process);
      });
      close(all);
    }
  }

  void send(int signal) {
    for (const pid_t process : members()) kill(process, signal);
  }

  // False if some are left.
  bool wait() {
    for (int waited_ms = 0; waited_ms < kGraceMs; waited_ms += kPollMs) {
      count_ -= std::ranges::remove(members(), 0, parent_of).size();
      if (count_ == 0) return true;
      poll(nullptr, 0, kPollMs);
    }
    return false;
  }

 private:
  std::span<pid_t> members() { return {members_.data(), count_}; }
  bool has(pid_t process) { return std::ranges::count(members(), process) != 0; }
  void add(pid_t process) {
    if (count_ < kMaxProcesses && kill(process, SIGSTOP) == 0) members_[count_++] = process;
  }

  pid_t root_;
  std::array<pid_t, kMaxProcesses> members_{};
  size_t count_ = 0;
};

}  // namespace

void end_process_tree(pid_t root) {
  Tree tree(root);
  // SIGTERM lets a compiler remove its own temporary files.
  for (const int signal : {SIGTERM, SIGKILL}) {
    tree.freeze();
    tree.send(signal);
    tree.send(SIGCONT);
    if (tree.wait()) return;
  }
}

}  // namespace belay
