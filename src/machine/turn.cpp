#include "machine/turn.h"

#include <algorithm>
#include <cstring>

namespace belay::machine {
namespace {

using check::is_written_by_design;

constexpr uint32_t kLooksPerTurn = 16384;
// A core that runs ahead waits for its turn rather than hold back more than this.
constexpr size_t kStoreLogBytes = size_t{2} << 20;
constexpr size_t kMaxHeldActions = 4096;
constexpr size_t kMaxHeldTextBytes = 1024;  // of one print

// The part of an access that lies inside its allocation.
struct Clipped {
  const Binding* binding = nullptr;
  uint64_t skipped_bytes = 0;
  uint64_t offset_bytes = 0;
  uint64_t bytes = 0;

  check::Range offsets() const { return {offset_bytes, offset_bytes + bytes}; }
};

Clipped clip(const Chip& chip, uint64_t address, uint64_t bytes) {
  const Binding* binding = chip.buffer_near(address);
  if (binding == nullptr) return {};
  const auto begin = reinterpret_cast<uint64_t>(binding->buffer->device());
  const uint64_t first = std::max(address, begin);
  const uint64_t end = std::min(address + bytes, begin + check::allocated_bytes(binding->buffer->host().size()));
  return first < end ? Clipped{binding, first - address, first - begin, end - first} : Clipped{};
}

}  // namespace

void Turn::take_quietly() {
  chip_.scheduler.wait_for_turn(task_);
  if (!early_reads_.settle() && !chip_.scheduler.is_stopping()) siglongjmp(restart_point, 1);
  if (!has_backlog()) return;
  const uint8_t* log = log_ ? log_->data() : nullptr;
  size_t at = 0;
  const auto replay_up_to = [&](size_t end) {
    while (at < end) {
      Store store{};
      std::memcpy(&store, &log[at], sizeof(store));
      apply(store, &log[at + sizeof(store)], store.bytes);
      at += sizeof(store) + store.rows * store.bytes;
    }
  };
  if (!chip_.scheduler.is_stopping()) {
    for (const Action& action : actions_) {
      replay_up_to(action.log_bytes);
      action.run();
    }
    replay_up_to(log_bytes_);
  }
  actions_.clear();
  log_bytes_ = 0;
  log_.reset();
}

void Turn::take() {
  take_quietly();
  if (chip_.scheduler.is_stopping()) throw Stopped{};
}

bool Turn::pause_until(const Scheduler::Condition& condition) {
  before_pause_();
  take();
  looks_ = 0;
  const bool met = chip_.scheduler.end_turn(task_, condition);
  if (chip_.scheduler.is_stopping()) throw Stopped{};
  return met;
}

bool Turn::wait_until(const Scheduler::Condition& condition) {
  for (take(); !condition(); take()) {
    if (!pause_until(condition)) return false;
  }
  return true;
}

void Turn::count_look() {
  if (++looks_ == kLooksPerTurn) pause_until({});
}

void Turn::stop() {
  take();
  if (chip_.launch.on_stop) chip_.launch.on_stop();
  chip_.scheduler.stop();
  throw Stopped{};
}

void Turn::defer(std::function<void()> action) {
  actions_.push_back({log_bytes_, std::move(action)});
  if (task_.has_turn() || actions_.size() == kMaxHeldActions) take_quietly();
}

void Turn::report(Finding finding) {
  defer([this, finding = std::move(finding)] { chip_.launch.on_finding(finding); });
}

void Turn::print(std::string text) {
  if (!chip_.launch.on_print) return;
  if (text.size() > kMaxHeldTextBytes) take_quietly();
  defer([this, text = std::move(text)] { chip_.launch.on_print(text); });
}

bool Turn::reads_ahead(check::Range addresses) {
  if (task_.has_turn()) return false;
  const Clipped part = clip(chip_, addresses.begin, addresses.size());
  return part.bytes != 0 && early_reads_.admit(*part.binding, part.offsets());
}

uint8_t* Turn::reach(const Binding& binding, uint64_t offset_bytes, uint64_t bytes, bool stores) {
  const bool by_design = is_written_by_design(binding.role);
  if (stores) {
    take();
    if (!by_design) chip_.scheduler.serialize();  // other cores count on inputs not changing
    chip_.rule_out_as_input(binding);
  } else if (by_design && (task_.has_turn() || !early_reads_.admit(binding, {offset_bytes, offset_bytes + bytes}))) {
    take();
  }
  return binding.buffer->reach(offset_bytes, bytes);
}

void Turn::read(uint64_t address, uint8_t* into, uint64_t bytes) {
  const Clipped part = clip(chip_, address, bytes);
  if (part.bytes != bytes) std::memset(into, 0, bytes);
  if (part.bytes == 0) {
    const auto constants = chip_.constants_from(address);
    std::copy_n(constants.begin(), std::min<size_t>(bytes, constants.size()), into);
    return;
  }
  std::memcpy(into + part.skipped_bytes, reach(*part.binding, part.offset_bytes, part.bytes, false), part.bytes);
}

const uint8_t* Turn::borrow(uint64_t address, uint64_t bytes) {
  const Clipped part = clip(chip_, address, bytes);
  if (part.bytes == 0 || part.bytes != bytes) return nullptr;
  return reach(*part.binding, part.offset_bytes, part.bytes, false);
}

void Turn::write(uint64_t address, const uint8_t* from, uint64_t bytes, isa::Reduction atomic, DataType type) {
  const Clipped part = clip(chip_, address, bytes);
  if (part.bytes != 0)
    apply_or_log({part.binding, part.offset_bytes, part.bytes, atomic, type}, from + part.skipped_bytes, 0);
}

void Turn::write_rows(const isa::Operand& dst, const uint8_t* from, uint64_t from_pitch_bytes, isa::Reduction atomic,
                      DataType type) {
  const isa::Lanes& rows = dst.lanes;
  const Clipped all = clip(chip_, dst.address, dst.reach_bytes());
  if (all.bytes == dst.reach_bytes() && dst.repeat_stride_bytes <= all.bytes) {
    return apply_or_log({all.binding, all.offset_bytes, rows.per_repeat, atomic, type,
                         static_cast<uint32_t>(rows.repeats), dst.repeat_stride_bytes},
                        from, from_pitch_bytes);
  }
  for (uint64_t row = 0; row < rows.repeats; ++row)
    write(dst.address + row * dst.repeat_stride_bytes, from + row * from_pitch_bytes, rows.per_repeat, atomic, type);
}

void Turn::apply_or_log(Store store, const uint8_t* from, uint64_t from_pitch_bytes) {
  store.saturates = saturates_atomics;
  ++store_count_;
  const uint64_t logged_bytes = sizeof(store) + store.rows * store.bytes;
  if (is_written_by_design(store.binding->role) && !task_.has_turn() && log_bytes_ + logged_bytes <= kStoreLogBytes) {
    uint8_t* end = (log_ ? *log_ : log_.emplace(kStoreLogBytes)).data() + log_bytes_;
    std::memcpy(end, &store, sizeof(store));
    exec::copy_rows(end + sizeof(store), store.bytes, from, from_pitch_bytes, store.rows, store.bytes);
    log_bytes_ += logged_bytes;
    early_reads_.note_held_store(*store.binding);
    return;
  }
  reach(*store.binding, store.offset_bytes, store.reach_bytes(), true);
  apply(store, from, from_pitch_bytes);
}

void Turn::apply(const Store& store, const uint8_t* from, uint64_t from_pitch_bytes) {
  chip_.rule_out_as_input(*store.binding);
  const DeviceBuffer* buffer = store.binding->buffer;
  uint8_t* target = buffer->reach(store.offset_bytes, store.reach_bytes());
  if (store.offset_bytes + store.reach_bytes() > buffer->host().size() &&
      std::ranges::count(chip_.slack_copied_into, buffer) == 0) {
    chip_.slack_copied_into.push_back(buffer);
  }
  const auto address = reinterpret_cast<uint64_t>(buffer->device());
  const bool is_checked = chip_.launch.checks != check::Level::kOff;
  check::Range row{store.offset_bytes, store.offset_bytes + store.bytes};
  if (store.rows > 1 && store.atomic == isa::Reduction::kNone &&
      (!is_checked || chip_.history.store_quietly(core_, address, row, {store.rows, store.pitch_bytes})))
    return exec::copy_rows(target, store.pitch_bytes, from, from_pitch_bytes, store.rows, store.bytes);

  for (uint32_t left = store.rows; left != 0; --left, from += from_pitch_bytes, target += store.pitch_bytes) {
    if (is_checked) chip_.history.store_row(core_, address, row, from, target);
    if (store.atomic == isa::Reduction::kNone) {
      if (target != from) std::memcpy(target, from, store.bytes);
    } else {
      exec::accumulate(store.atomic, store.type, target, from, store.bytes, store.saturates);
    }
    if (store.binding->contents != nullptr) store.binding->contents->remember_values();
    row = {row.begin + store.pitch_bytes, row.end + store.pitch_bytes};
  }
}

}  // namespace belay::machine
