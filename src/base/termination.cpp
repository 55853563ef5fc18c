#include "base/termination.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstring>

#include "base/directory_entries.h"
#include "base/process_tree.h"

namespace belay {
namespace {

// The Python package sends SIGIO when its interpreter has gone.
constexpr int kSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGIO};
constexpr size_t kMaxUnfinished = 512;
constexpr int kRemovalAttempts = 8;

enum class Slot : uint8_t { kFree, kChanging, kUsed };

// In memory that forked children share, because they are killed without a chance to clean up.
struct Shared {
  std::atomic<bool> is_terminating;
  std::atomic<bool> was_interrupted;
  std::atomic<Slot> slots[kMaxUnfinished];
  char paths[kMaxUnfinished][PATH_MAX];
};

Shared* shared = nullptr;
pid_t owner = 0;
std::atomic<bool> catches_interrupt = false;

// True if it is gone.
bool remove_tree(int parent, const char* name) {
  if (unlinkat(parent, name, 0) == 0 || errno == ENOENT) return true;
  const int directory = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  for_each_entry(directory, [&](const char* entry) { remove_tree(directory, entry); });
  close(directory);
  return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

// An operator's stray store can reach the table, and must not cost the user a folder.
bool is_ours(std::string_view path) {
  return path.size() < PATH_MAX &&
         (path.ends_with(".partial") || path.substr(path.rfind('/') + 1).starts_with("belay-scratch-"));
}

void clean_up() {
  shared->is_terminating = true;
  // The second round is for what another thread was just starting.
  for (int round = 0; round < 2; ++round) {
    end_process_tree(owner);
    for (size_t i = 0; i < kMaxUnfinished; ++i) {
      const char* path = shared->paths[i];
      if (shared->slots[i] != Slot::kUsed || !is_ours({path, strnlen(path, PATH_MAX)})) continue;
      for (int attempt = 0; attempt < kRemovalAttempts && !remove_tree(AT_FDCWD, path);) ++attempt;
    }
  }
}

void on_signal(int signal) {
  if (signal == SIGINT && catches_interrupt.exchange(false)) {
    shared->was_interrupted = true;
    return;
  }
  if (getpid() == owner) clean_up();
  std::signal(signal, SIG_DFL);
  raise(signal);
}

// A worker that was ended while it compiled has left its compiler and its scratch folder.
void before_exit() {
  if (getpid() != owner) return;
  stop_if_terminating();
  const auto is_used = [](const std::atomic<Slot>& slot) { return slot == Slot::kUsed; };
  if (shared->was_interrupted || std::ranges::any_of(shared->slots, is_used)) clean_up();
}

void handle(int signal) {
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(signal, &action, nullptr);
}

}  // namespace

void clean_up_on_termination() {
  void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  shared = static_cast<Shared*>(memory);
  owner = getpid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // what a dead compiler has started stays below this process
  for (const int signal : kSignals) {
    struct sigaction inherited {};
    sigaction(signal, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) handle(signal);
  }
  std::atexit(before_exit);
}

void catch_one_interrupt() {
  catches_interrupt = true;
  if (shared != nullptr) handle(SIGINT);
}

bool was_interrupted() { return shared != nullptr && shared->was_interrupted; }

void note_unfinished(const std::filesystem::path& path) {
  if (shared == nullptr || path.native().size() >= PATH_MAX) return;
  for (size_t i = 0; i < kMaxUnfinished; ++i) {
    if (Slot free = Slot::kFree; !shared->slots[i].compare_exchange_strong(free, Slot::kChanging)) continue;
    std::memcpy(shared->paths[i], path.c_str(), path.native().size() + 1);
    shared->slots[i] = Slot::kUsed;
    break;
  }
  stop_if_terminating();
}

void forget_unfinished(const std::filesystem::path& path) {
  for (size_t i = 0; shared != nullptr && i < kMaxUnfinished; ++i) {
    if (shared->slots[i] != Slot::kUsed || std::strncmp(shared->paths[i], path.c_str(), PATH_MAX) != 0) continue;
    shared->slots[i] = Slot::kFree;
    return;
  }
}

void stop_if_terminating() {
  while (shared != nullptr && shared->is_terminating) pause();
}

}  // namespace belay
