#include "kernel/simt/block.h"

#include <alloca.h>

#include <bit>
#include <cstring>
#include <ranges>

#include "kernel/arrays.h"
#include "kernel/core.h"

namespace belay::kernel::simt {

// simt_api/threads.h declares these as constants, which they are for each thread.
[[gnu::tls_model("initial-exec")]] constinit thread_local Dim3 thread_index asm("belay_thread_index");
[[gnu::tls_model("initial-exec")]] constinit thread_local Dim3 block_size asm("belay_block_size");
[[gnu::tls_model("initial-exec")]] constinit thread_local Dim3 block_index asm("belay_block_index");
[[gnu::tls_model("initial-exec")]] constinit thread_local Dim3 grid_size asm("belay_grid_size");

namespace {

constexpr uint64_t kDefaultBound = 1024;
constexpr uint64_t kMaxThreads = check::ThreadRaces::kMaxThreads;
constexpr uint64_t kMinDataCacheBytes = 32768;

// The middle two are read off the published times of a copy and a transposition. The others are guesses.
double cycles_of(const machine::WarpTraffic& traffic, uint64_t code_blocks) {
  constexpr uint64_t kStartCycles = 200;
  constexpr uint64_t kWarpAccessCycles = 7;
  constexpr uint64_t kFurtherLineCycles = 3;
  constexpr uint64_t kCodeBlocksPerCycle = 16;
  const uint64_t memory_cycles = traffic.instructions * kWarpAccessCycles + traffic.further_lines * kFurtherLineCycles;
  return static_cast<double>(kStartCycles + std::max(memory_cycles, code_blocks / kCodeBlocksPerCycle));
}

Dim3 index_in(Dim3 size, uint32_t number) {
  if (number < size.x) return {number, 0, 0};
  return {number % size.x, number / size.x % size.y, number / size.x / size.y};
}

uint32_t take_first(uint32_t& lanes) {
  const auto lane = static_cast<uint32_t>(std::countr_zero(lanes));
  lanes &= lanes - 1;
  return lane;
}

}  // namespace

Block::Block(Core& core) : accesses(core, [this] { suspend(&Warp::spinning, {}); }), core_(core) {}

Block& Block::current(const Call& call) {
  Core& core = Core::current();
  if (core.threads == nullptr)
    core.fail(call, rule::kUnsupportedApi, "{} works only in SIMT code, such as a __simt_vf__ function", call.api);
  return *core.block;
}

void Block::run(const Call& call, Dim3 count, void (*body)(const void*), const void* closure) {
  const uint64_t threads = std::min(uint64_t{count.x} * count.y, uint64_t{UINT32_MAX}) * count.z;
  if (threads == 0 || threads > kMaxThreads) {
    core_.fail(call, rule::kLaunchBounds, "{} asks for {} threads in a block, outside 1 to {}", call.api, threads,
               kMaxThreads);
  }
  const std::array<uint32_t, 3>& grid = core_.chip.launch.grid;
  const Identity& core = core_.identity;
  grid_size = grid[0] != 0 ? Dim3(grid[0], grid[1], grid[2]) : Dim3(core.block_count * core.sub_block_count);
  block_index = index_in(grid_size, core.block * core.sub_block_count + core.sub_block);
  block_size = count_ = count;
  thread_count_ = threads;
  body_ = body;
  closure_ = closure;
  bound_ = 0;
  warps_.assign(divide_up(threads, kWarpThreads), {.fresh = UINT32_MAX});
  warps_.back().fresh >>= warps_.size() * kWarpThreads - threads;

  core_.announce(isa::event::FunctionBegan{});
  const uint64_t code_blocks_before = machine::freeway.code_blocks;
  accesses.begin(thread_count_);
  core_.threads = &accesses;
  for (bool goes_on = true; goes_on;) {
    const uint64_t stores_before = accesses.store_count;
    for (uint32_t warp = 0; warp < warps_.size(); ++warp) run_warp(warp);
    const bool spins = std::ranges::any_of(warps_, &Warp::spinning);
    if (spins && accesses.store_count == stores_before) accesses.let_other_cores_run();
    for (Warp& warp : warps_) warp.ready = std::exchange(warp.spinning, 0);
    goes_on = spins || pass_barrier();
  }
  accesses.flush();
  core_.threads = nullptr;
  check_bound(call);
  check_ub_suffices(core_, call.where, kMinDataCacheBytes);
  const uint64_t code_blocks = machine::freeway.code_blocks - code_blocks_before;
  core_.announce(isa::event::FunctionEnded{"SIMT function", call.where,
                                           accesses.traffic ? cycles_of(*accesses.traffic, code_blocks) : 0});
}

void Block::note_bound(uint64_t threads, SourceLocation where) {
  if (bound_ != 0) return;
  bound_ = std::max<uint64_t>(threads, 1);
  bound_at_ = where;
}

// Only Belay's own builds turn the attribute into a call.
void Block::check_bound(const Call& call) {
  if (bound_ > kMaxThreads) {
    core_.report({call.api, bound_at_}, rule::kLaunchBounds, Severity::kError,
                 "the function's launch bound is {}, and a block has at most {} threads", bound_, kMaxThreads);
  }
  if (thread_count_ <= (bound_ != 0 ? bound_ : kDefaultBound) || !core_.chip.launch.has_hooks) return;
  core_.explain(call.where, rule::kLaunchBounds, Severity::kError, [&](Finding& finding) {
    finding.message = fmt::format("{} starts {} threads of a function that is compiled for at most {}", call.api,
                                  thread_count_, bound_ != 0 ? bound_ : kDefaultBound);
    if (bound_ != 0) finding.notes.push_back(Note::at(bound_at_, "its launch bound is here"));
    finding.hint = fmt::format("declare the function with __launch_bounds__({}), or start fewer", thread_count_);
  });
}

void Block::run_warp(uint32_t number) {
  warp_ = number;
  for (Warp& warp = warps_[number];; gather_meeting(warp)) {
    while ((warp.ready | warp.fresh) != 0) take_step();
    // A lane that spins may yet come to the meeting.
    if (warp.meeting == 0 || warp.spinning != 0) return;
  }
}

// Lanes that have taken different branches wait on different lines. Those on the first go on, since they may yet come
// to where the others are.
void Block::gather_meeting(Warp& warp) {
  const Waiter* lanes = &waiters_[size_t{warp_} * kWarpThreads];
  SourceLocation first = lanes[std::countr_zero(warp.meeting)].call.where;
  for (uint32_t left = warp.meeting; left != 0;) {
    const SourceLocation where = lanes[take_first(left)].call.where;
    if (where.line < first.line) first = where;
  }
  meeting_.lanes = 0;
  for (uint32_t left = warp.meeting; left != 0;) {
    const uint32_t lane = take_first(left);
    if (!check::is_same_line(lanes[lane].call.where, first)) continue;
    meeting_.lanes |= 1U << lane;
    meeting_.values[lane] = lanes[lane].value;
  }
  warp.meeting &= ~meeting_.lanes;
  warp.ready = meeting_.lanes;
  accesses.races.note_warp_meeting(warp_);
}

// False if all threads have ended.
bool Block::pass_barrier() {
  const auto waits = [&](uint32_t thread) {
    return (warps_[thread / kWarpThreads].at_barrier >> thread % kWarpThreads & 1) != 0;
  };
  const auto threads = std::views::iota(0U, thread_count_);
  const auto first = std::ranges::find_if(threads, waits);
  if (first == threads.end()) return false;
  const Call call = waiters_[*first].call;
  const auto is_absent = [&](uint32_t thread) {
    return !waits(thread) || !check::is_same_line(waiters_[thread].call.where, call.where);
  };
  if (const auto absent = std::ranges::find_if(threads, is_absent); absent != threads.end()) {
    core_.explain(call.where, rule::kBarrierDivergence, Severity::kError, [&](Finding& finding) {
      finding.message = fmt::format("{} of {} threads do not come to this {}; thread {} {}",
                                    std::ranges::count_if(threads, is_absent), thread_count_, call.api, *absent,
                                    waits(*absent) ? "waits at another barrier" : "has returned");
      if (waits(*absent)) finding.notes.push_back(Note::at(waiters_[*absent].call.where, "the other barrier is here"));
      finding.hint = "let every thread of the block come to each barrier; put only the work under the condition";
    });
  }
  for (Warp& warp : warps_) warp.ready = std::exchange(warp.at_barrier, 0);
  accesses.races.note_barrier();
  return true;
}

void Block::await_block(const Call& call) { suspend(&Warp::at_barrier, call); }

const Block::Meeting& Block::meet_warp(const Call& call, uint64_t value) {
  suspend(&Warp::meeting, call, value);
  return meeting_;
}

void Block::select(uint32_t thread) {
  accesses.select(thread);
  thread_index = index_in(count_, thread);
}

// Until some thread waits, or the lanes that it has started have ended.
[[gnu::noinline]] void Block::take_step() {
  if (_setjmp(scheduler_) == 0) {
    Warp& warp = warps_[warp_];
    if (warp.ready == 0) start_fresh_lanes();
    select(warp_ * kWarpThreads + take_first(warp.ready));
    resume(waiters_[accesses.races.thread()]);
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

[[gnu::noinline]] void Block::start_fresh_lanes() {
  stack_base_ = static_cast<uint8_t*>(__builtin_frame_address(0));
  run_fresh_lanes();
}

// A thread that has waited returns into its own copy of this frame, whose caller is long gone. So nothing may leave it
// by a return or an exception, and all that changes is in members.
[[gnu::noinline]] void Block::run_fresh_lanes() {
  try {
    while (warps_[warp_].fresh != 0) {
      select(warp_ * kWarpThreads + take_first(warps_[warp_].fresh));
      body_(closure_);
    }
  } catch (...) {
    failure_ = std::current_exception();
  }
  _longjmp(scheduler_, 1);
}

[[gnu::noinline]] void Block::suspend(uint32_t Warp::*state, const Call& call, uint64_t value) {
  if (waiters_.size() < thread_count_) waiters_.resize(thread_count_);
  Waiter& waiter = waiters_[accesses.races.thread()];
  waiter.call = call;
  waiter.value = value;
  warps_[warp_].*state |= 1U << lane();
  if (_setjmp(waiter.context) == 0) save_stack(waiter);
}

[[gnu::noinline]] void Block::save_stack(Waiter& waiter) {
  waiter.stack.assign(static_cast<uint8_t*>(__builtin_frame_address(0)), stack_base_);
  _longjmp(scheduler_, 1);
}

// The copy must be made from below the bytes that it overwrites.
[[gnu::noinline]] void Block::resume(Waiter& waiter) {
  constexpr size_t kMarginBytes = 256;
  void* volatile room = alloca(waiter.stack.size() + kMarginBytes);
  static_cast<void>(room);
  restore_stack(waiter);
}

[[gnu::noinline]] void Block::restore_stack(Waiter& waiter) {
  std::memcpy(stack_base_ - waiter.stack.size(), waiter.stack.data(), waiter.stack.size());
  _longjmp(waiter.context, 1);
}

void run_threads(Call call, Dim3 count, void (*body)(const void*), const void* closure) {
  Core& core = Core::current();
  if (core.skips_vector_work()) return;
  if (!core.has(arch::kThreads)) unsupported(call, "only the 950 has SIMT");
  if (core.threads != nullptr || core.function.depth != 0)
    core.fail(call, rule::kUnsupportedApi, "{} starts threads inside another vector function", call.api);
  if (core.block == nullptr) core.block = std::make_unique<Block>(core);
  core.block->run(call, count, body, closure);
}

void note_bound(uint64_t threads, SourceLocation where) {
  if (Core& core = Core::current(); core.threads != nullptr) core.block->note_bound(threads, where);
}

void await_block(Call call) { Block::current(call).await_block(call); }

void fence(Call call, bool reaches_other_cores) { Block::current(call).accesses.fence(reaches_other_cores); }

void flush_line(Call call, const volatile void* address) {
  if (Core::current().threads == nullptr)
    flush_cache(call, {.address = reinterpret_cast<uint64_t>(address), .space = Space::kGlobal}, false);
}

uint32_t memory_of(const void* pointer) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  const Core& core = Core::current();
  if (address <= 1) return 3;
  return core.space_near(address) == Space::kUnified ? 1 : core.raw.is_on_stack(address) ? 2 : 0;
}

}  // namespace belay::kernel::simt
