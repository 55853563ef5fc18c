// The last return statements that the author's host code has come to.
#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "belay/abi/host/noted_returns.h"
#include "host/trace.h"

namespace belay::host {
namespace {

struct Noted {
  const char* file;
  int line;
  const char* function;
  const void* frame;
};

// Null until this thread begins a call of the author's code.
thread_local struct Ring* ring = nullptr;

struct Ring {
  Ring() { ring = this; }
  Ring(const Ring&) = delete;
  ~Ring() { ring = nullptr; }

  std::array<Noted, 256> entries;
  size_t count = 0;
  const char* last_library_file = nullptr;
};

bool is_library_file(const char* file) {
  return *file == '/' && std::ranges::any_of(std::array{"/include/c++/", "/include/ascendc/", "/include/belay/"},
                                             [&](const char* folder) { return std::strstr(file, folder) != nullptr; });
}

}  // namespace

bool note_return(const char* file, int line, const char* function, const void* frame) {
  if (ring == nullptr || file == ring->last_library_file) return true;
  if (is_library_file(file)) {
    ring->last_library_file = file;
  } else {
    ring->entries[ring->count++ % ring->entries.size()] = {file, line, function, frame};
  }
  return true;
}

std::vector<Return> recent_returns() {
  std::vector<Return> returns;
  if (ring == nullptr) return returns;
  const auto own_frame = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
  for (size_t i = ring->count - std::min(ring->count, ring->entries.size()); i < ring->count; ++i) {
    const Noted& noted = ring->entries[i % ring->entries.size()];
    // This function's own frame may lie below that of the tiling function.
    constexpr uint64_t kHeadroomBytes = uint64_t{1} << 20;
    returns.push_back({{noted.file, noted.line},
                       noted.function,
                       own_frame + kHeadroomBytes - reinterpret_cast<uint64_t>(noted.frame)});
  }
  return returns;
}

void forget_returns() {
  thread_local const auto own = std::make_unique<Ring>();
  own->count = 0;
}

}  // namespace belay::host
