// Runs a vector function on the 950, between tensors that a test fills and reads.
#pragma once

#include "support/device.h"

namespace belay::test {

namespace Reg = AscendC::Reg;

inline constexpr const char* k950 = "ascend950";

template <typename T>
constexpr uint32_t kLanes = AscendC::VECTOR_REG_WIDTH / sizeof(T);

template <typename T>
T* pointer_to(const AscendC::LocalTensor<T>& tensor) {
  return reinterpret_cast<T*>(tensor.GetPhyAddr());
}

// What `body(out, a, b)` leaves in `out`, which starts as `count` times -1.
template <typename Out, typename In>
std::vector<Out> after_function(const std::vector<In>& a, const std::vector<In>& b, size_t count, auto body) {
  std::vector<Out> result;
  on_core(
      [&](Ub& ub) {
        const auto first = ub.with(a);
        const auto second = ub.with(b);
        const auto out = ub.with(std::vector<Out>(count, static_cast<Out>(-1)));
        __VEC_SCOPE__ { body(pointer_to(out), pointer_to(first), pointer_to(second)); }
        result = values_of(out);
      },
      k950);
  return result;
}

// The register that `body(result, x, y, mask)` makes of two others, under a mask of `active` lanes.
template <typename Out, typename In>
std::vector<Out> computed(const std::vector<In>& a, const std::vector<In>& b, uint32_t active, auto body) {
  return after_function<Out>(a, b, kLanes<Out>, [&](Out* out, In* first, In* second) {
    Reg::RegTensor<In> x;
    Reg::RegTensor<In> y;
    Reg::RegTensor<Out> result;
    Reg::LoadAlign(x, first);
    Reg::LoadAlign(y, second);
    Reg::Duplicate(result, 7);
    body(result, x, y, Reg::UpdateMask<std::conditional_t<(sizeof(In) > sizeof(Out)), In, Out>>(active));
    Reg::StoreAlign(out, result, Reg::CreateMask<Out>());
  });
}

template <typename T>
std::vector<T> each_lane(size_t count, auto value_at) {
  std::vector<T> values(count);
  for (size_t lane = 0; lane < count; ++lane) values[lane] = static_cast<T>(value_at(lane));
  return values;
}

template <typename T>
std::vector<double> doubles(const std::vector<T>& values) {
  return each_lane<double>(values.size(), [&](size_t lane) { return static_cast<double>(values[lane]); });
}

}  // namespace belay::test
