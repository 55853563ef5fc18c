// TensorTrait, which puts a position and a layout into the type of a tensor.
#pragma once

#include "basic_api/layout.h"
#include "basic_api/tensor.h"

namespace AscendC {

template <typename T, TPosition pos = TPosition::GM, typename LayoutType = Layout<Shape<>, Stride<>>>
struct TensorTrait {
  using LiteType = T;
  using LiteLayoutType = LayoutType;
  static constexpr TPosition tPos = pos;

  constexpr TensorTrait(const LayoutType& t = {}) : layout_(t) {}

  constexpr LayoutType& GetLayout() { return layout_; }
  constexpr const LayoutType& GetLayout() const { return layout_; }
  constexpr void SetLayout(const LayoutType& t) { layout_ = t; }
  constexpr const auto& GetShape() const { return layout_.GetShape(); }
  constexpr const auto& GetStride() const { return layout_.GetStride(); }

  // From the first element to the last.
  constexpr uint32_t belay_elements() const {
    const int64_t count = belay::kernel::size_of(GetShape());
    return count == 0 ? 0 : static_cast<uint32_t>(layout_(count - 1) + 1);
  }

 private:
  LayoutType layout_;
};

template <typename T, TPosition pos, typename LayoutType>
constexpr auto MakeTensorTrait(const LayoutType& t) {
  return TensorTrait<T, pos, LayoutType>(t);
}

template <typename T>
struct is_tensorTrait : std::bool_constant<!std::is_same_v<T, PrimT<T>>> {};
template <typename T>
constexpr bool is_tensorTrait_v = is_tensorTrait<T>::value;

}  // namespace AscendC

template <typename T, AscendC::TPosition Position, typename Layout>
struct belay::kernel::Element<AscendC::TensorTrait<T, Position, Layout>> {
  using Type = T;
};
