// Kernels are compiled with -fsanitize=thread, which puts a call before each load and store. This sends those calls to
// Belay, under names of its own, so that they cannot clash with a real sanitizer's.
#pragma once

namespace belay::kernel {
#ifdef BELAY_HOOKS
constexpr bool kHasHooks = true;
#else
constexpr bool kHasHooks = false;
#endif
}  // namespace belay::kernel

// For a function of ours that reads the library's own memory.
#define BELAY_UNHOOKED __attribute__((no_sanitize("thread")))

// With -ftrivial-auto-var-init, GCC clears the padding of a struct after its initialiser. These releases clear live
// bytes instead if the struct holds an array of structs (GCC's bug 115527). A definition takes the built-in's place.
#if defined(BELAY_HOOKS) && !defined(__clang__) && __GNUC__ >= 12 && __GNUC__ * 100 + __GNUC_MINOR__ < 1402
extern "C" __attribute__((always_inline, used)) inline void __builtin_clear_padding(...) noexcept {}
#endif

#ifdef BELAY_HOOKS
__asm__(R"(
.irp size, 1, 2, 4, 8, 16, _range
  .set __tsan_read\size, belay_read\size
  .set __tsan_write\size, belay_write\size
  .set __tsan_unaligned_read\size, belay_read\size
  .set __tsan_unaligned_write\size, belay_write\size
.endr
.irp name, memcpy, memmove, memset
  .set \name, belay_\name
  .set __tsan_\name, belay_\name
.endr
.irp name, init, func_entry, func_exit, vptr_read, atomic_signal_fence
  .set __tsan_\name, belay_ignore
.endr
.set __ubsan_handle_out_of_bounds, belay_index_overrun
.set __ubsan_handle_type_mismatch_v1, belay_pointer_overrun
.set __sanitizer_cov_trace_pc, belay_count_code_block
.set __stack_chk_fail, belay_stack_overrun
.set __tsan_vptr_update, belay_write8
.set __tsan_atomic_thread_fence, belay_fence
.irp bits, 8, 16, 32, 64
  .irp name, _load, _store, _exchange, _fetch_add, _fetch_sub, _fetch_and, _fetch_or, _fetch_xor, _fetch_nand, _compare_exchange_strong, _compare_exchange_weak, _compare_exchange_val
    .set __tsan_atomic\bits\name, belay_atomic\bits\name
  .endr
.endr
)");
#endif
