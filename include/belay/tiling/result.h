// What tilers and validators answer. Nothing here allocates or holds a std::string, so it links into programs built for
// either libstdc++ ABI; CANN uses the old one.
//
// Every tiler has these four functions, overloaded on its own Problem, Tiling and Plan:
//
//   Answer<Plan>    plan(problem, chip)                 the tiling that it chooses
//   Violations      validate(tiling, problem, chip)     each constraint that a tiling breaks
//   Answer<Plan>    assess(tiling, problem, chip)       the plan of any tiling, legal or not
//   RunnersUp<Plan> runners_up(tiling, problem, chip)   what else it considers, best first
//
// A Plan has the `tiling`, the number of shares along each axis, the bytes `used` of each buffer, and an `estimate`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

namespace belay::tiling {

// One sentence, with its numbers.
struct Reason {
  char text[248];
};

template <typename T>
class [[nodiscard]] Answer {
 public:
  Answer(const T& value) : state_(value) {}
  Answer(const Reason& reason) : state_(reason) {}

  explicit operator bool() const { return state_.index() == 0; }
  const T& operator*() const { return std::get<0>(state_); }
  const T* operator->() const { return &**this; }
  // Only when there is no value.
  const Reason& reason() const { return std::get<1>(state_); }

 private:
  std::variant<T, Reason> state_;
};

template <typename T, size_t kCapacity>
class BoundedList {
 public:
  // Items past the capacity are dropped.
  void push_back(const T& item) {
    if (size_ < kCapacity) items_[size_++] = item;
  }

  void clear() { size_ = 0; }

  bool empty() const { return size_ == 0; }
  size_t size() const { return size_; }
  const T& operator[](size_t index) const { return items_[index]; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }

 private:
  T items_[kCapacity]{};
  size_t size_ = 0;
};

struct Violation {
  const char* constraint;  // a stable name, such as "l0a-capacity"
  Reason reason;
};

using Violations = BoundedList<Violation, 32>;

constexpr size_t kMaxRunnersUp = 4;
template <typename Plan>
using RunnersUp = BoundedList<Plan, kMaxRunnersUp>;

}  // namespace belay::tiling
