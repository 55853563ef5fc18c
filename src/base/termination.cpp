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

// A slot in use holds the hash of its path, so that a thread finds its own without reading what another one writes.
using Slot = size_t;
constexpr Slot kFree = 0;
constexpr Slot kChanging = 1;

bool is_used(Slot slot) { return slot > kChanging; }
Slot slot_of(const std::filesystem::path& path) { return std::max(hash_value(path), kChanging + 1); }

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
      if (!is_used(shared->slots[i]) || !is_ours({path, strnlen(path, PATH_MAX)})) continue;
      for (int attempt = 0; attempt < kRemovalAttempts && !remove_tree(AT_FDCWD, path);) ++attempt;
    }
  }
}

void on_signal(int signal) {
  if (signal == SIGINT && catches_interrupt.exchange(false)) {
    shared->was_interrupted = true;
    return;
  }
  const int interrupted_errno = errno;
  if (getpid() == owner) clean_up();
  std::signal(signal, SIG_DFL);
  raise(signal);
  errno = interrupted_errno;
}

// A worker that was ended while it compiled has left its compiler and its scratch folder.
void before_exit() {
  if (getpid() != owner) return;
  stop_if_terminating();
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
    if (Slot free = kFree; !shared->slots[i].compare_exchange_strong(free, kChanging)) continue;
    std::memcpy(shared->paths[i], path.c_str(), path.native().size() + 1);
    shared->slots[i] = slot_of(path);
    break;
  }
  stop_if_terminating();
}

void forget_unfinished(const std::filesystem::path& path) {
  const Slot own = slot_of(path);
  for (size_t i = 0; shared != nullptr && i < kMaxUnfinished; ++i) {
    if (Slot held = own; shared->slots[i].compare_exchange_strong(held, kFree)) return;
  }
}

void stop_if_terminating() {
  while (shared != nullptr && shared->is_terminating) pause();
}

}  // namespace belay
