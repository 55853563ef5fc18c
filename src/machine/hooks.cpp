// What the compiler calls before each load and store of a kernel; belay/abi/kernel/hooks.h gives these their names.
// The host's code in a program's source calls them too.
#include <cstring>

#include "machine/code_coverage.h"
#include "machine/core.h"
#include "machine/thread_accesses.h"

namespace belay::machine {
namespace {

[[gnu::noinline]] void touch_slowly(uint64_t return_address, uint64_t site, uint64_t address, uint64_t bytes,
                                    bool stores) {
  Core* core = Core::current_or_null();
  if (core != nullptr) core->from_hook([&] { core->raw.touch(return_address, site, address, bytes, stores); });
}

[[gnu::noinline]] void store_without_window(uint64_t return_address, uint64_t address, uint64_t bytes) {
  const Core* core = Core::current_or_null();
  if (core == nullptr || core->threads == nullptr || !core->threads->stores_quickly(return_address, address, bytes))
    touch_slowly(return_address, return_address, address, bytes, true);
}

// Always inlined, so that the return address is the hook's.
[[gnu::always_inline]] inline void touch(const volatile void* pointer, uint64_t bytes, bool stores) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  const auto return_address = reinterpret_cast<uint64_t>(__builtin_return_address(0));
  if (address - freeway.stack_low < freeway.stack_bytes) {
    if (!stores && freeway.looks_for_pattern && holds_unset_pattern(address, bytes)) [[unlikely]]
      touch_slowly(return_address, 0, address, bytes, stores);
    return;
  }
  Window& window = (*freeway.windows)[window_index(return_address)];
  if (window.takes(return_address, address)) [[likely]] {
    window.buffer = address;
    return;
  }
  if (stores) return store_without_window(return_address, address, bytes);
  touch_slowly(return_address, return_address, address, bytes, false);
}

// For a size that may differ each time. It gets no window.
[[gnu::always_inline]] inline void touch_once(const volatile void* pointer, uint64_t bytes, bool stores) {
  if (freeway.stack_bytes == Freeway().stack_bytes) return;
  touch_slowly(reinterpret_cast<uint64_t>(__builtin_return_address(0)), 0, reinterpret_cast<uint64_t>(pointer), bytes,
               stores);
}

}  // namespace

#define BELAY_ACCESS_HOOKS(bytes)                                         \
  void belay_read##bytes(void* pointer) { touch(pointer, bytes, false); } \
  void belay_write##bytes(void* pointer) { touch(pointer, bytes, true); }

// The compiler leaves atomics to the hooks. Only the host's code has any, so the strongest order costs little.
#define BELAY_ATOMIC_UPDATE(bits, name, builtin)                                      \
  uint##bits##_t belay_atomic##bits##_##name(uint##bits##_t* at, uint##bits##_t by) { \
    touch_once(at, bits / 8, true);                                                   \
    return builtin(at, by, __ATOMIC_SEQ_CST);                                         \
  }
#define BELAY_ATOMIC_SWAP(bits, name)                                                                   \
  int belay_atomic##bits##_##name(uint##bits##_t* at, uint##bits##_t* expected, uint##bits##_t value) { \
    const uint##bits##_t wanted = *expected;                                                            \
    return (*expected = belay_atomic##bits##_compare_exchange_val(at, wanted, value)) == wanted;        \
  }
#define BELAY_ATOMIC_HOOKS(bits)                                                                        \
  uint##bits##_t belay_atomic##bits##_load(const uint##bits##_t* at) {                                  \
    touch_once(at, bits / 8, false);                                                                    \
    return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                                       \
  }                                                                                                     \
  uint##bits##_t belay_atomic##bits##_compare_exchange_val(uint##bits##_t* at, uint##bits##_t expected, \
                                                           uint##bits##_t value) {                      \
    touch_once(at, bits / 8, true);                                                                     \
    return __sync_val_compare_and_swap(at, expected, value);                                            \
  }                                                                                                     \
  BELAY_ATOMIC_SWAP(bits, compare_exchange_strong)                                                      \
  BELAY_ATOMIC_SWAP(bits, compare_exchange_weak)                                                        \
  BELAY_ATOMIC_UPDATE(bits, store, __atomic_exchange_n)                                                 \
  BELAY_ATOMIC_UPDATE(bits, exchange, __atomic_exchange_n)                                              \
  BELAY_ATOMIC_UPDATE(bits, fetch_add, __atomic_fetch_add)                                              \
  BELAY_ATOMIC_UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                              \
  BELAY_ATOMIC_UPDATE(bits, fetch_and, __atomic_fetch_and)                                              \
  BELAY_ATOMIC_UPDATE(bits, fetch_or, __atomic_fetch_or)                                                \
  BELAY_ATOMIC_UPDATE(bits, fetch_xor, __atomic_fetch_xor)                                              \
  BELAY_ATOMIC_UPDATE(bits, fetch_nand, __atomic_fetch_nand)

extern "C" {

BELAY_ACCESS_HOOKS(1)
BELAY_ACCESS_HOOKS(2)
BELAY_ACCESS_HOOKS(4)
BELAY_ACCESS_HOOKS(8)
BELAY_ACCESS_HOOKS(16)

// The compiler gives these the size of a struct, which is the same each time.
void belay_read_range(void* pointer, size_t bytes) { touch(pointer, bytes, false); }
void belay_write_range(void* pointer, size_t bytes) { touch(pointer, bytes, true); }

void* belay_memmove(void* into, const void* from, size_t bytes) {
  touch_once(from, bytes, false);
  touch_once(into, bytes, true);
  return std::memmove(into, from, bytes);
}
[[gnu::alias("belay_memmove")]] void* belay_memcpy(void* into, const void* from, size_t bytes);

void* belay_memset(void* into, int value, size_t bytes) {
  touch_once(into, bytes, true);
  return std::memset(into, value, bytes);
}

BELAY_ATOMIC_HOOKS(8)
BELAY_ATOMIC_HOOKS(16)
BELAY_ATOMIC_HOOKS(32)
BELAY_ATOMIC_HOOKS(64)

void belay_fence() { __sync_synchronize(); }
void belay_count_code_block() {
  ++freeway.code_blocks;
  if (is_recording_coverage) note_block(reinterpret_cast<uint64_t>(__builtin_return_address(0)));
}

void belay_ignore() {}

}  // extern "C"

}  // namespace belay::machine
