#include "machine/scalar_unit.h"

#include <bit>
#include <cstring>

#include "base/arithmetic.h"
#include "machine/core.h"

namespace belay::machine {
namespace {

using check::Range;
using isa::Need;
using isa::Operand;
using isa::Space;

// A window that takes fewer accesses than this has cost more than it saved.
constexpr uint64_t kPayingCount = 8;

bool is_shared(const Operand& memory) {
  return memory.space == Space::kGlobal && check::is_written_by_design(memory.buffer.role);
}

uint64_t size_of(const ScalarAccess& access) { return access.element.lanes.per_repeat; }

Operand part_of(Operand memory, Range bytes) {
  memory.address = bytes.begin;
  memory.lanes = isa::Lanes::rows(1, bytes.size());
  memory.repeat_stride_bytes = bytes.size();
  return memory;
}

uint64_t magnitude_of(uint64_t step) { return std::min(step, -step); }

// `count` elements, from `first` on. The stride may be negative.
Operand run_of(const Operand& first, uint64_t stride, uint64_t count) {
  const uint64_t bytes = first.lanes.per_repeat;
  const uint64_t pitch_bytes = magnitude_of(stride);
  const uint64_t lowest = first.address + (stride == pitch_bytes ? 0 : stride * (count - 1));
  if (pitch_bytes == bytes) return part_of(first, {lowest, lowest + count * bytes});
  Operand run = part_of(first, {lowest, lowest + bytes});
  run.lanes.repeats = count;
  run.repeat_stride_bytes = pitch_bytes;
  return run;
}

// Gives use(the instruction that moves `memory` to or from the kernel's `value`).
auto with_instruction(const ScalarAccess& access, const Operand& memory, const void* value, auto use) {
  const Operand variable{.space = Space::kScalar,
                         .address = reinterpret_cast<uint64_t>(value),
                         .repeat_stride_bytes = memory.repeat_stride_bytes,
                         .lanes = memory.lanes};
  return use(isa::Instruction{isa::Opcode::kCopy,
                              isa::Pipe::kScalar,
                              access.api,
                              access.where,
                              {access.stores ? &memory : &variable, 1},
                              {access.stores ? &variable : &memory, 1}});
}

void for_each_bit(uint64_t bits, auto visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<size_t>(std::countr_zero(bits)));
}

}  // namespace

void ScalarUnit::move(const ScalarAccess& access, void* value) {
  finish_store();
  if (!goes_through_window(access)) {
    show(access, access.element, value, 0);
    return core_.restore_varied_bytes();
  }
  auto* bytes =
      reinterpret_cast<uint8_t*>(access.address + tables_->windows[window_index(access.return_address)].host_offset);
  std::memcpy(access.stores ? bytes : value, access.stores ? value : bytes, size_of(access));
}

void ScalarUnit::let_pass(const ScalarAccess& access) {
  const Operand& element = access.element;
  const Range bytes = check::hull_of(element);
  // To copy a struct, the compiler tells of the store and then of the load, and only then makes both.
  const bool may_feed_store = store_ && !access.stores && !bytes.meets(check::hull_of(store_->access.element)) &&
                              std::ranges::equal(store_->replaced, std::span(store_->bytes, store_->replaced.size()));
  if (!may_feed_store) finish_store();
  if (goes_through_window(access)) return;
  if (element.space != Space::kGlobal) return show(access, element, nullptr, isa::kMovedByKernel);

  const Binding* binding = core_.chip.buffer_near(element.address);
  const Range allocation{element.buffer.begin, element.buffer.begin + check::allocated_bytes(element.buffer.bytes)};
  if (binding != nullptr && bytes.within(allocation) == bytes) {
    uint8_t* memory = reach(element, access.stores);
    if (!access.stores) return show(access, element, nullptr, isa::kMovedByKernel);
    store_ = Store{access, memory, {memory, memory + bytes.size()}};
    return;
  }
  // The checker reports it. A hook cannot leave the access out, so only a read of mapped pages can go on.
  const std::vector<uint8_t> zeros(access.stores && binding != nullptr ? std::min(bytes.size(), allocation.size()) : 0);
  show(access, zeros.empty() ? element : part_of(element, {bytes.begin, bytes.begin + zeros.size()}), zeros.data(),
       access.stores ? 0 : isa::kMovedByKernel);
  const bool is_mapped = binding->buffer->is_mapped(bytes.begin) && binding->buffer->is_mapped(bytes.end - 1);
  if (access.stores || (!is_mapped && core_.chip.launch.checks != check::Level::kOff)) core_.turn.stop();
}

void ScalarUnit::wave_through(uint64_t return_address, uint64_t site, uint64_t low, uint64_t span_bytes) {
  const size_t index = window_index(return_address);
  Windows& windows = tables().windows;
  if ((open_ >> index & 1) == 0) windows[index] = {.site = site, .low = low, .span_bytes = span_bytes};
}

ScalarUnit::Tables& ScalarUnit::tables() {
  if (tables_ == nullptr) {
    tables_ = std::make_unique<Tables>();
    freeway.windows = &tables_->windows;
  }
  return *tables_;
}

bool ScalarUnit::goes_through_window(const ScalarAccess& access) {
  const size_t index = window_index(access.return_address);
  Site& site = tables().sites[index];
  close(index);
  // Only timing cares when a mere count comes.
  const bool is_timed = core_.chip.launch.recording != nullptr;
  for_each_bit(open_, [&](size_t other) {
    if (is_timed || tables_->windows[other].order_mask != 0) commit(other);
  });
  core_.turn.poll();

  const Operand& before = site.access.element;
  const bool is_same = access.site != 0 && site.access.site == access.site && before.space == access.element.space &&
                       check::extent_of(before.buffer) == check::extent_of(access.element.buffer);
  const uint64_t step = access.address - site.access.address;
  if (!is_same) check_crossing(site, access);
  site.streak = is_same && step != 0 && step == site.step ? site.streak + 1 : 0;
  site.step = step;
  site.stride = site.streak != 0 ? step : site.access.site == access.site ? site.stride : size_of(access);
  site.access = access;
  // A loop that walks on through memory is no poll.
  if (!access.stores && site.streak == 0 && is_shared(access.element)) core_.turn.count_look();
  site.misses = is_same && site.epoch == epoch_ ? site.misses + 1 : 0;
  site.epoch = epoch_;
  // The readers have seen one access of this line to this buffer. After each failure, wait twice as long.
  return core_.chip.launch.fast_path && std::has_single_bit(site.misses) && open(index);
}

// An address alone does not say which pointer it came from, so this may also be a loop over two pointers.
void ScalarUnit::check_crossing(const Site& site, const ScalarAccess& access) {
  const ScalarAccess& before = site.access;
  const bool walks_on = access.stores && access.pointers_taken != 0 && access.site != 0 && before.site == access.site &&
                        before.pointers_taken == access.pointers_taken && site.epoch == epoch_ &&
                        access.address - before.address == site.step;
  if (!walks_on) return;
  core_.explain(access.where, rule::kUbOutOfBounds, Severity::kWarning, [&](Finding& finding) {
    const auto name_of = [](const Operand& element) {
      return check::LocalBuffer{element.space, check::extent_of(element.buffer)}.name();
    };
    finding.message =
        fmt::format("{} writes on from {} into {}", access.api, name_of(before.element), name_of(access.element));
    finding.hint =
        "check the loop's bound against the first buffer's length; a loop that is meant for both buffers should take "
        "the second one's pointer from GetPhyAddr";
  });
}

bool ScalarUnit::open(size_t index) {
  const Site& site = tables_->sites[index];
  const Operand& element = site.access.element;
  Range bytes = check::extent_of(element.buffer);
  if (element.space != Space::kGlobal)
    bytes = bytes.within({0, isa::capacity_bytes(element.space, core_.soc().core())});
  if (check::hull_of(element).within(bytes) != check::hull_of(element)) return false;
  const Operand buffer = part_of(element, bytes);
  if (element.space != Space::kGlobal)
    return (!site.access.stores && open_in_any_order(index, buffer)) || open_in_order(index, buffer);
  if (!is_shared(element)) {
    const bool is_bound = element.buffer.role == isa::Role::kInput || element.buffer.role == isa::Role::kTiling;
    return is_bound && !site.access.stores && open_in_any_order(index, buffer);
  }
  // A core gives up running ahead only for a long loop.
  if (!core_.turn.is_held() && site.streak < kPayingCount) return false;
  core_.turn.take();
  return open_in_order(index, buffer);
}

bool ScalarUnit::open_in_any_order(size_t index, const Operand& buffer) {
  constexpr uint64_t kSmallestBytes = 256;
  const ScalarAccess& access = tables_->sites[index].access;
  const Range element = check::hull_of(access.element);
  const uint64_t offset_bytes = element.begin - buffer.address;
  for (uint64_t bytes = std::bit_ceil(std::max(buffer.lanes.per_repeat, kSmallestBytes)); bytes >= kSmallestBytes;
       bytes /= 4) {
    const uint64_t begin = buffer.address + round_down(offset_bytes, bytes);
    const Operand part = part_of(buffer, check::hull_of(buffer).within({begin, std::max(begin + bytes, element.end)}));
    const Need need = need_of(access, part);
    if (need == Need::kCount) start(index, part, 1, 0);
    if (need != Need::kEach) return need == Need::kCount;
  }
  return false;
}

bool ScalarUnit::open_in_order(size_t index, const Operand& buffer) {
  constexpr uint64_t kMinSharedCount = 16;
  constexpr uint64_t kMaxSharedCount = 16384;
  Site& site = tables_->sites[index];
  const ScalarAccess& access = site.access;
  const Range element = check::hull_of(access.element);
  const uint64_t pitch_bytes = magnitude_of(site.stride);
  if (pitch_bytes < element.size()) return false;
  const uint64_t room_bytes =
      site.stride == pitch_bytes ? check::hull_of(buffer).end - element.end : element.begin - buffer.address;
  uint64_t count = room_bytes / pitch_bytes + 1;
  // In shared memory the question itself takes time for each cache line.
  if (is_shared(buffer)) count = std::min(count, std::clamp(4 * site.run_count, kMinSharedCount, kMaxSharedCount));
  while (count > 1 && need_of(access, run_of(access.element, site.stride, count)) == Need::kEach) count /= 8;
  if (count <= 1) return false;

  // Two windows on the same bytes would lose the order of their accesses.
  site.foreseen = run_of(access.element, site.stride, count);
  for_each_bit(open_, [&](size_t other) {
    const Site& rival = tables_->sites[other];
    if (tables_->windows[other].order_mask == 0 || rival.foreseen.space != buffer.space) return;
    const auto lines_of = [](const Operand& run) {
      return Range{round_down(run.address, arch::kScalarCacheLineBytes), check::hull_of(run).end};
    };
    if (is_shared(buffer)
            ? lines_of(rival.foreseen).meets(lines_of(site.foreseen))
            : rival.access.stores == access.stores && check::may_share_bytes(rival.foreseen, site.foreseen))
      close(other);
  });
  start(index, part_of(buffer, check::hull_of(site.foreseen)), site.stride, UINT64_MAX);
  return true;
}

// The window takes the access in hand as its first.
void ScalarUnit::start(size_t index, const Operand& hull, uint64_t stride, uint64_t order_mask) {
  Site& site = tables_->sites[index];
  const ScalarAccess& access = site.access;
  const uint64_t low = access.address - (access.element.address - hull.address);
  tables_->windows[index] = {.site = access.site,
                             .buffer = access.buffer,
                             .low = low,
                             .span_bytes = hull.lanes.per_repeat - size_of(access) + 1,
                             .next = access.address + stride,
                             .stride = stride,
                             .order_mask = order_mask,
                             .host_offset = reinterpret_cast<uint64_t>(reach(hull, access.stores)) - low};
  site.shown_to = access.address;
  site.run_count = 0;
  open_ |= uint64_t{1} << index;
}

void ScalarUnit::commit(size_t index) {
  const Window& window = tables_->windows[index];
  Site& site = tables_->sites[index];
  ScalarAccess& access = site.access;
  const uint64_t first = std::exchange(site.shown_to, window.next);
  if (first == window.next) return;
  const uint64_t count = magnitude_of(window.next - first) / magnitude_of(window.stride);
  site.run_count += count;
  if (site.run_count >= kPayingCount) site.misses = 0;
  if (window.order_mask == 0) return show(access, access.element, nullptr, isa::kMovedByKernel, count);

  const auto move_to = [&](uint64_t address) {
    access.element.address += address - std::exchange(access.address, address);
  };
  move_to(first);
  const Operand run = run_of(access.element, window.stride, count);
  const uint64_t values = first + window.host_offset + (run.address - access.element.address);
  move_to(window.next - window.stride);
  if (site.run_count > 1) {
    site.step = window.stride;
    site.streak += count;
  }
  show(access, run, reinterpret_cast<const void*>(values), isa::kMovedByKernel, count);
}

void ScalarUnit::close(size_t index) {
  const uint64_t bit = uint64_t{1} << index;
  if ((open_ & bit) == 0) return;
  open_ &= ~bit;
  tables_->windows[index].site = 0;
  commit(index);
}

void ScalarUnit::close_all() {
  finish_store();
  for_each_bit(open_, [&](size_t index) { close(index); });
}

// Takes the store back, and makes it again as an instruction.
void ScalarUnit::finish_store() {
  if (!store_) return;
  Store store = *std::exchange(store_, std::nullopt);
  std::swap_ranges(store.replaced.begin(), store.replaced.end(), store.bytes);
  show(store.access, store.access.element, store.replaced.data(), 0);
}

uint8_t* ScalarUnit::reach(const Operand& bytes, bool stores) {
  if (bytes.space != Space::kGlobal) return core_.expose(bytes.space) + bytes.address;
  return core_.turn.reach(*core_.chip.buffer_near(bytes.address), bytes.address - bytes.buffer.begin,
                          bytes.lanes.per_repeat, stores);
}

Need ScalarUnit::need_of(const ScalarAccess& access, const Operand& memory) const {
  return with_instruction(access, memory, nullptr,
                          [&](const isa::Instruction& instruction) { return core_.need_of(instruction); });
}

void ScalarUnit::show(const ScalarAccess& access, const Operand& memory, const void* value, uint8_t mode,
                      uint64_t count) {
  with_instruction(access, memory, value, [&](isa::Instruction&& instruction) {
    instruction.mode = mode;
    instruction.accesses = count;
    core_.show(instruction);
  });
}

}  // namespace belay::machine
