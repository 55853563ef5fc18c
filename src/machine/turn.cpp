#include "machine/turn.h"

#include <algorithm>
#include <cstring>

namespace belay::machine {
namespace {

constexpr uint32_t kLooksPerTurn = 16384;
constexpr size_t kMaxHeldMessages = 4096;

// The part of an access that lies inside its allocation.
struct Clipped {
  const Binding* binding = nullptr;
  uint64_t skipped_bytes = 0;
  uint64_t offset_bytes = 0;
  uint64_t bytes = 0;
};

Clipped clip(const Chip& chip, uint64_t address, uint64_t bytes) {
  const Binding* binding = chip.buffer_near(address);
  if (binding == nullptr) return {};
  const auto begin = reinterpret_cast<uint64_t>(binding->buffer->device());
  const uint64_t first = std::max(address, begin);
  const uint64_t end = std::min(address + bytes, begin + check::allocated_bytes(binding->buffer->host().size()));
  return first < end ? Clipped{binding, first - address, first - begin, end - first} : Clipped{};
}

bool is_written_by_design(isa::Role role) { return role != isa::Role::kInput && role != isa::Role::kTiling; }

}  // namespace

void Turn::take_quietly() {
  chip_.scheduler.wait_for_turn(task_);
  if (chip_.scheduler.is_stopping()) {
    log_bytes_ = 0;
    messages_.clear();
  }
  for (size_t at = 0; at < log_bytes_;) {
    Store store{};
    std::memcpy(&store, &log_[at], sizeof(store));
    apply(store, &log_[at + sizeof(store)]);
    at += sizeof(store) + store.bytes;
  }
  log_bytes_ = 0;
  if (log_ != nullptr) chip_.store_logs.give_back(std::move(log_));
  for (auto& message : messages_) {
    if (auto* finding = std::get_if<Finding>(&message)) {
      chip_.launch.on_finding(std::move(*finding));
    } else if (chip_.launch.on_print) {
      chip_.launch.on_print(std::get<std::string>(message));
    }
  }
  messages_.clear();
}

void Turn::take() {
  take_quietly();
  if (chip_.scheduler.is_stopping()) throw Stopped{};
}

bool Turn::pause_until(const Scheduler::Condition& condition) {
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

void Turn::post(std::variant<Finding, std::string> message) {
  messages_.push_back(std::move(message));
  if (task_.has_turn() || messages_.size() == kMaxHeldMessages) take_quietly();
}

void Turn::report(Finding finding) { post(std::move(finding)); }
void Turn::print(std::string text) { post(std::move(text)); }

void Turn::read(uint64_t address, uint8_t* into, uint64_t bytes) {
  const Clipped part = clip(chip_, address, bytes);
  if (part.bytes != bytes) std::memset(into, 0, bytes);
  if (part.bytes == 0) {
    const auto constants = chip_.constants_from(address);
    std::copy_n(constants.begin(), std::min<size_t>(bytes, constants.size()), into);
    return;
  }
  if (is_written_by_design(part.binding->role)) take();
  std::memcpy(into + part.skipped_bytes, part.binding->buffer->host().data() + part.offset_bytes, part.bytes);
}

const uint8_t* Turn::borrow(uint64_t address, uint64_t bytes) {
  const Clipped part = clip(chip_, address, bytes);
  if (part.bytes == 0 || part.bytes != bytes) return nullptr;
  if (is_written_by_design(part.binding->role)) take();
  return part.binding->buffer->host().data() + part.offset_bytes;
}

void Turn::write(uint64_t address, const uint8_t* from, uint64_t bytes, isa::Reduction atomic, DataType type) {
  const Clipped part = clip(chip_, address, bytes);
  if (part.bytes == 0) return;
  const Store store{part.binding->buffer, part.offset_bytes, part.bytes, atomic, type};
  from += part.skipped_bytes;
  const bool by_design = is_written_by_design(part.binding->role);
  if (by_design && !task_.has_turn() && log_bytes_ + sizeof(store) + store.bytes <= Chip::kStoreLogBytes) {
    if (log_ == nullptr) log_ = chip_.store_logs.take();
    std::memcpy(&log_[log_bytes_], &store, sizeof(store));
    std::memcpy(&log_[log_bytes_ + sizeof(store)], from, store.bytes);
    log_bytes_ += sizeof(store) + store.bytes;
    return;
  }
  take();
  if (!by_design) chip_.serialize();  // other cores count on inputs not changing
  apply(store, from);
}

void Turn::apply(const Store& store, const uint8_t* from) {
  const std::span<uint8_t> memory = store.buffer->host();
  if (store.offset_bytes + store.bytes > memory.size() &&
      std::ranges::count(chip_.slack_copied_into, store.buffer) == 0) {
    chip_.slack_copied_into.push_back(store.buffer);
  }
  if (store.atomic == isa::Reduction::kNone) {
    std::memcpy(memory.data() + store.offset_bytes, from, store.bytes);
  } else {
    exec::accumulate(store.atomic, store.type, memory.data() + store.offset_bytes, from, store.bytes);
  }
}

}  // namespace belay::machine
