// Lists a folder without allocating, for the sake of signal handlers.
#pragma once

#include <dirent.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <string_view>

namespace belay {

template <typename Visit>
void for_each_entry(int directory, const Visit& visit) {
  alignas(dirent64) char entries[2048];
  for (ssize_t bytes = 0; (bytes = syscall(SYS_getdents64, directory, entries, sizeof(entries))) > 0;) {
    for (ssize_t at = 0; at < bytes;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries + at);
      at += entry->d_reclen;
      if (const std::string_view name = entry->d_name; name != "." && name != "..") visit(entry->d_name);
    }
  }
}

}  // namespace belay
