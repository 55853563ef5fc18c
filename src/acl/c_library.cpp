// Stands in front of a few functions of the C library. A program finds these first, since it links Belay before that.
//
// Those that exit at once would lose an error's exit status. Those that move data would only fail on a device pointer,
// with a code that few programs look at.
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "acl/console.h"
#include "acl/host_faults.h"

namespace belay::acl {
namespace {

// Not RTLD_NEXT, which finds nothing where only another library has linked Belay.
template <typename Function>
Function* in_c_library(Function& /*stand_in*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), name));
}

template <typename Count>
Count checked(Count moved, bool has_failed, const char* function, const void* memory) {
  if (has_failed && errno == EFAULT) {
    blame_refused_memory(function, memory);
    errno = EFAULT;
  }
  return moved;
}

}  // namespace

// The C library's headers may define the real names inline, so these get theirs from the assembler.
ssize_t checked_read(int file, void* into, size_t bytes) __asm__("read");
ssize_t checked_write(int file, const void* from, size_t bytes) __asm__("write");
ssize_t checked_pread(int file, void* into, size_t bytes, off_t offset) __asm__("pread");
ssize_t checked_pwrite(int file, const void* from, size_t bytes, off_t offset) __asm__("pwrite");
ssize_t checked_writev(int file, const iovec* parts, int count) __asm__("writev");
size_t checked_fread(void* into, size_t item_bytes, size_t count, std::FILE* file) __asm__("fread");
size_t checked_fwrite(const void* from, size_t item_bytes, size_t count, std::FILE* file) __asm__("fwrite");
[[noreturn]] void exit_at_once(int status) __asm__("_exit");
[[noreturn]] void exit_at_once_in_c(int status) __asm__("_Exit");
[[noreturn]] void exit_quickly(int status) __asm__("quick_exit");

ssize_t checked_read(int file, void* into, size_t bytes) {
  static auto* const real = in_c_library(checked_read, "read");
  const ssize_t moved = real(file, into, bytes);
  return checked(moved, moved < 0, "read", into);
}

ssize_t checked_write(int file, const void* from, size_t bytes) {
  static auto* const real = in_c_library(checked_write, "write");
  const ssize_t moved = real(file, from, bytes);
  return checked(moved, moved < 0, "write", from);
}

ssize_t checked_pread(int file, void* into, size_t bytes, off_t offset) {
  static auto* const real = in_c_library(checked_pread, "pread");
  const ssize_t moved = real(file, into, bytes, offset);
  return checked(moved, moved < 0, "pread", into);
}

ssize_t checked_pwrite(int file, const void* from, size_t bytes, off_t offset) {
  static auto* const real = in_c_library(checked_pwrite, "pwrite");
  const ssize_t moved = real(file, from, bytes, offset);
  return checked(moved, moved < 0, "pwrite", from);
}

// std::ofstream writes its buffer and then the caller's bytes.
ssize_t checked_writev(int file, const iovec* parts, int count) {
  static auto* const real = in_c_library(checked_writev, "writev");
  const ssize_t moved = real(file, parts, count);
  return checked(moved, moved < 0, "write", parts != nullptr && count > 0 ? parts[count - 1].iov_base : nullptr);
}

size_t checked_fread(void* into, size_t item_bytes, size_t count, std::FILE* file) {
  static auto* const real = in_c_library(checked_fread, "fread");
  const size_t moved = real(into, item_bytes, count, file);
  return checked(moved, moved < count && std::ferror(file) != 0, "fread", into);
}

size_t checked_fwrite(const void* from, size_t item_bytes, size_t count, std::FILE* file) {
  static auto* const real = in_c_library(checked_fwrite, "fwrite");
  const size_t moved = real(from, item_bytes, count, file);
  return checked(moved, moved < count && std::ferror(file) != 0, "fwrite", from);
}

void exit_at_once(int status) {
  while (true) syscall(SYS_exit_group, Console::exit_status_for(status));
}

void exit_at_once_in_c(int status) { exit_at_once(status); }

void exit_quickly(int status) {
  in_c_library(exit_quickly, "quick_exit")(Console::exit_status_for(status));
  std::abort();
}

namespace {

// Signal handlers call these two, and a first call is not safe there.
[[gnu::constructor]] void find_functions_for_handlers() {
  const int cause = errno;
  checked_write(-1, nullptr, 0);
  checked_writev(-1, nullptr, 0);
  errno = cause;
}

}  // namespace
}  // namespace belay::acl
