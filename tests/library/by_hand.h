// What an author would write from a page: each operator here is one basic call on the present core.
#pragma once

#include <bit>
#include <cmath>
#include <vector>

#include "support/device.h"

namespace belay::test::by_hand {

using namespace AscendC;

constexpr size_t kMostLanes = 2048;

// The tensors that the calls work in. A kernel must have one while it computes by hand.
struct Bench {
  explicit Bench(Ub& ub) {
    for (auto& tensor : tensors) tensor = ub.filled<float>(kMostLanes);
  }

  template <typename T>
  static LocalTensor<T> with(size_t index, const std::vector<T>& values, size_t count) {
    const auto tensor = tensors[index].ReinterpretCast<T>();
    auto* lanes = reinterpret_cast<T*>(tensor.GetPhyAddr());
    for (size_t i = 0; i < count; ++i) lanes[i] = values.at(values.size() == 1 ? 0 : i);
    return tensor;
  }

  static inline thread_local LocalTensor<float> tensors[3];
};

// One value stands for a scalar.
template <typename T>
struct Lanes {
  Lanes(std::vector<T> given) : values(std::move(given)) {}
  Lanes(float scalar) : values{static_cast<T>(scalar)} {}

  Lanes part(size_t first, size_t count) const { return std::vector<T>(&values[first], &values[first] + count); }

  template <typename Result = T, typename Call>
  static Lanes<Result> call(const Lanes& a, const Lanes& b, Call basic) {
    const size_t count = std::max(a.values.size(), b.values.size());
    const auto z = Bench::tensors[2].ReinterpretCast<Result>();
    basic(z, Bench::with(0, a.values, count), Bench::with(1, b.values, count), static_cast<int>(count));
    PipeBarrier<PIPE_ALL>();
    return values_of(z, count);
  }

#define BELAY_OF_TWO(name, Name)                                                \
  friend Lanes name(const Lanes& a, const Lanes& b) {                           \
    return call(a, b, [](auto z, auto x, auto y, int n) { Name(z, x, y, n); }); \
  }
#define BELAY_OF_ONE(name, Name)                                                 \
  friend Lanes name(const Lanes& a) {                                            \
    return call(a, a, [](auto z, auto x, auto /*y*/, int n) { Name(z, x, n); }); \
  }
  BELAY_OF_TWO(operator+, Add)
  BELAY_OF_TWO(operator-, Sub)
  BELAY_OF_TWO(operator*, Mul)
  BELAY_OF_TWO(operator/, Div)
  BELAY_OF_TWO(larger, Max)
  BELAY_OF_TWO(smaller, Min)
  BELAY_OF_ONE(abs, Abs)
  BELAY_OF_ONE(exp, Exp)
  BELAY_OF_ONE(ln, Ln)
  BELAY_OF_ONE(sqrt, Sqrt)
#undef BELAY_OF_ONE
#undef BELAY_OF_TWO

  // The form with repeats, which adds their sums as a tree too.
  friend Lanes sum(Lanes a) {
    constexpr size_t kRepeat = 256 / sizeof(T);
    const size_t repeats = (a.values.size() + kRepeat - 1) / kRepeat;
    a.values.resize(repeats * kRepeat, -0.0F);
    return call(a, a, [&](auto z, auto x, auto work, int /*n*/) { ReduceSum(z, x, work, kRepeat, repeats, 8); })
        .part(0, 1);
  }

  friend Lanes largest(const Lanes& a) {
    return call(a, a, [](auto z, auto x, auto work, int n) { ReduceMax(z, x, work, n); }).part(0, 1);
  }

  std::vector<T> values;
};

using Floats = Lanes<float>;

template <typename To, typename From>
Lanes<To> cast(const Lanes<From>& a, RoundMode mode = RoundMode::CAST_NONE) {
  if constexpr (std::is_same_v<To, From>) {
    if (mode == RoundMode::CAST_NONE) return a;
  }
  return Lanes<From>::template call<To>(a, a, [&](auto z, auto x, auto /*y*/, int n) { Cast(z, x, mode, n); });
}

inline Floats whole(const Floats& a, RoundMode mode) { return cast<float>(a, mode); }

// From element `first` of the tensor on, after a cast to its type.
template <typename T, typename Work>
testing::AssertionResult has_bits(const LocalTensor<T>& tensor, const Lanes<Work>& wanted, size_t first = 0) {
  const std::vector<T> expected = cast<T>(wanted).values;
  const std::vector<T> values = values_of(tensor);
  for (size_t i = 0; i < expected.size(); ++i) {
    const auto got = static_cast<float>(values.at(first + i));
    const auto right = static_cast<float>(expected[i]);
    if (std::bit_cast<uint32_t>(got) != std::bit_cast<uint32_t>(right))
      return testing::AssertionFailure() << "element " << first + i << " is " << got << ", not " << right;
  }
  return testing::AssertionSuccess();
}

}  // namespace belay::test::by_hand
