// The Tensor API's layouts: a shape and its strides, and the patterns of the cube's matrices.
#pragma once

#include "kernel_operator.h"

namespace AscendC::Te {

using AscendC::Coord, AscendC::MakeCoord, AscendC::MakeShape, AscendC::MakeStride, AscendC::Shape, AscendC::Stride;

using _0 = Std::Int<0>;
using _1 = Std::Int<1>;
using _2 = Std::Int<2>;
using _4 = Std::Int<4>;
using _8 = Std::Int<8>;
using _16 = Std::Int<16>;
using _32 = Std::Int<32>;
using _64 = Std::Int<64>;
using _128 = Std::Int<128>;
using _256 = Std::Int<256>;

}  // namespace AscendC::Te

namespace belay::kernel::te {

namespace Std = AscendC::Std;

template <typename T>
constexpr auto descend(const T& value) {
  return value;
}
template <size_t First, size_t... Rest, typename T>
constexpr auto descend(const T& value) {
  return descend<Rest...>(Std::get<First>(value));
}

template <size_t... Is, typename T>
constexpr auto pick(const T& value) {
  if constexpr (sizeof...(Is) <= 1) {
    return descend<Is...>(value);
  } else {
    return Std::make_tuple(Std::get<Is>(value)...);
  }
}

template <typename T>
inline constexpr size_t kDepth = 0;
template <typename... Members>
inline constexpr size_t kDepth<Std::tuple<Members...>> = [] {
  size_t deepest = 0;
  ((deepest = kDepth<Members> > deepest ? kDepth<Members> : deepest), ...);
  return deepest + 1;
}();

// Folds `leaf(length, stride)` over all axes.
template <typename Shape, typename Stride, typename Leaf>
constexpr int64_t fold(const Shape& shape, const Stride& stride, int64_t start, Leaf leaf) {
  if constexpr (!Std::is_tuple_v<Shape>) {
    return leaf(start, shape, stride);
  } else if constexpr (Std::tuple_size_v<Shape> == 0) {
    return start;
  } else {
    return fold(shape.rest, stride.rest, fold(shape.first, stride.first, start, leaf), leaf);
  }
}

// By rows: the last axis is the fastest.
template <typename Shape>
constexpr auto dense_strides(const Shape& shape, int64_t unit);
template <typename Shape, size_t... Is>
constexpr auto dense_strides_of_each(const Shape& shape, int64_t unit, std::index_sequence<Is...> /*axes*/) {
  const int64_t sizes[] = {size_of(Std::get<Is>(shape))...};
  const auto after = [&](size_t axis) {
    int64_t size = unit;
    while (++axis < sizeof...(Is)) size *= sizes[axis];
    return size;
  };
  return Std::make_tuple(dense_strides(Std::get<Is>(shape), after(Is))...);
}
template <typename Shape>
constexpr auto dense_strides(const Shape& shape, int64_t unit) {
  if constexpr (Std::is_tuple_v<Shape>) {
    return dense_strides_of_each(shape, unit, std::make_index_sequence<Std::tuple_size_v<Shape>>());
  } else {
    return unit;
  }
}

// How a pattern orders the elements inside a fractal, and the fractals themselves. A side of 0 stands for C0.
template <int64_t Rows, int64_t Columns, bool InnerByRows, bool OuterByRows, bool IsFlat = false>
struct Pattern {
  static constexpr auto frame(int64_t c0, int64_t rows, int64_t columns) {
    const int64_t height = Rows != 0 ? Rows : c0;
    const int64_t width = Columns != 0 ? Columns : c0;
    const int64_t down = (rows + height - 1) / height;
    const int64_t across = (columns + width - 1) / width;
    const int64_t row_step = height * width * (OuterByRows ? across : 1);
    const int64_t column_step = height * width * (OuterByRows ? 1 : down);
    if constexpr (IsFlat) {
      return Std::make_tuple(Std::make_tuple(rows, columns), Std::make_tuple(row_step, column_step));
    } else {
      const int64_t inner_row_step = height == 1 ? 0 : InnerByRows ? width : 1;
      const int64_t inner_column_step = width == 1 ? 0 : InnerByRows ? 1 : height;
      return Std::make_tuple(
          Std::make_tuple(Std::make_tuple(height, down), Std::make_tuple(width, across)),
          Std::make_tuple(Std::make_tuple(inner_row_step, row_step), Std::make_tuple(inner_column_step, column_step)));
    }
  }
};

template <typename Trait, typename = void>
inline constexpr int64_t kC0 = 8 * 32 / bytes_of<Trait>(8);
template <typename Trait>
inline constexpr int64_t kC0<Trait, std::void_t<decltype(Trait::C0_ELEMENT)>> = Trait::C0_ELEMENT;
template <typename T, T Value>
inline constexpr int64_t kC0<std::integral_constant<T, Value>> = Value;

}  // namespace belay::kernel::te

namespace AscendC::Te {

struct NZLayoutPtn : belay::kernel::te::Pattern<16, 0, true, false> {};
struct ZNLayoutPtn : belay::kernel::te::Pattern<0, 16, false, true> {};
struct ZZLayoutPtn : belay::kernel::te::Pattern<16, 0, true, true> {};
struct NNLayoutPtn : belay::kernel::te::Pattern<0, 16, false, false> {};
struct NDLayoutPtn : belay::kernel::te::Pattern<1, 1, true, true, true> {};
struct DNLayoutPtn : belay::kernel::te::Pattern<1, 1, true, false, true> {};
struct NDExtLayoutPtn : belay::kernel::te::Pattern<1, 1, true, true> {};
struct DNExtLayoutPtn : belay::kernel::te::Pattern<1, 1, true, false> {};
struct ScaleANDLayoutPtn : belay::kernel::te::Pattern<1, 1, true, true> {};
struct ScaleADNLayoutPtn : belay::kernel::te::Pattern<1, 2, true, false> {};
struct ScaleBNDLayoutPtn : belay::kernel::te::Pattern<2, 1, false, true> {};
struct ScaleBDNLayoutPtn : belay::kernel::te::Pattern<1, 1, true, false> {};

template <typename T, typename C0>
struct LayoutTrait {
  static constexpr C0 C0_ELEMENT{};
};
template <typename T = uint16_t>
using LayoutTraitDefault = LayoutTrait<
    T, Std::Int<belay::kernel::data_type_of<T>() == belay::DataType::kFloat8E8M0 ? 2 : belay::kernel::te::kC0<T>>>;

template <typename ShapeType, typename StrideType, typename Info = Std::tuple<Std::ignore_t, Std::ignore_t>>
class Layout {
 public:
  using BelayInfo = Info;
  static constexpr size_t depth = belay::kernel::te::kDepth<ShapeType>;
  static constexpr size_t rank = [] {
    if constexpr (Std::is_tuple_v<ShapeType>) return Std::tuple_size_v<ShapeType>;
    return size_t{1};
  }();

  constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {}) : shape_(shape), stride_(stride) {}

  constexpr const Layout& layout() const { return *this; }
  template <size_t... Is>
  constexpr auto Shape() const {
    return belay::kernel::te::descend<Is...>(shape_);
  }
  template <size_t... Is>
  constexpr auto Stride() const {
    return belay::kernel::te::descend<Is...>(stride_);
  }
  template <size_t... Is>
  constexpr auto Get() const {
    return belay::kernel::te::descend<Is...>(Std::make_tuple(shape_, stride_));
  }
  template <size_t... Is>
  constexpr size_t Rank() const {
    return Layout<decltype(Shape<Is...>()), decltype(Stride<Is...>())>::rank;
  }
  template <size_t... Is>
  constexpr int64_t Size() const {
    return belay::kernel::size_of(Shape<Is...>());
  }
  template <size_t... Is>
  constexpr int64_t Capacity() const {
    return belay::kernel::te::fold(Shape<Is...>(), Stride<Is...>(), 1, [](int64_t most, int64_t length, int64_t step) {
      return length * step > most ? length * step : most;
    });
  }
  template <typename CoordType>
  constexpr int64_t operator()(const CoordType& coord) const {
    return belay::kernel::offset_of(coord, shape_, stride_);
  }

 private:
  ShapeType shape_;
  StrideType stride_;
};

template <typename T>
using GetLayoutPattern = decltype(Std::remove_cvref_t<T>::BelayInfo::first);

template <typename ShapeType, typename StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride) {
  return {shape, stride};
}
template <typename ShapeType>
constexpr auto MakeLayout(const ShapeType& shape) {
  return Te::MakeLayout(shape, belay::kernel::te::dense_strides(shape, 1));
}

template <typename Pattern, typename Trait, typename ShapeType, typename StrideType>
constexpr Layout<ShapeType, StrideType, Std::tuple<Pattern, Trait>> MakePatternLayout(const ShapeType& shape,
                                                                                      const StrideType& stride) {
  return {shape, stride};
}

template <typename Pattern, typename Trait = LayoutTraitDefault<>>
constexpr auto MakeFrameLayout(int64_t rows, int64_t columns) {
  constexpr bool kIsOfScales = std::is_same_v<Trait, fp8_e8m0_t>;
  const auto frame = Pattern::frame(kIsOfScales ? 2 : belay::kernel::te::kC0<Trait>, rows, columns);
  return MakePatternLayout<Pattern, Trait>(Std::get<0>(frame), Std::get<1>(frame));
}
template <typename Pattern, typename Trait = LayoutTraitDefault<>>
constexpr auto MakeFrameLayout(int64_t batches, int64_t rows, int64_t columns) {
  const auto one = MakeFrameLayout<Pattern, Trait>(rows, columns);
  return MakePatternLayout<Pattern, Trait>(MakeShape(batches, one.Shape()), MakeStride(one.Size(), one.Stride()));
}
// C0 as a number.
template <typename Pattern, size_t C0, typename... Sizes>
constexpr auto MakeFrameLayout(Sizes... sizes) {
  return MakeFrameLayout<Pattern, Std::Int<C0>>(sizes...);
}

#define BELAY_OF_LAYOUT(name, ...)                      \
  template <size_t... Is, typename... Parts>            \
  constexpr auto name(const Layout<Parts...>& layout) { \
    return __VA_ARGS__;                                 \
  }
BELAY_OF_LAYOUT(GetShape, belay::kernel::te::pick<Is...>(layout.Shape()))
BELAY_OF_LAYOUT(GetStride, belay::kernel::te::pick<Is...>(layout.Stride()))
BELAY_OF_LAYOUT(Get, Te::MakeLayout(layout.template Shape<Is...>(), layout.template Stride<Is...>()))
BELAY_OF_LAYOUT(Select,
                Te::MakeLayout(MakeShape(layout.template Shape<Is>()...), MakeStride(layout.template Stride<Is>()...)))
BELAY_OF_LAYOUT(Rank, layout.template Rank<Is...>())
BELAY_OF_LAYOUT(Size, layout.template Size<Is...>())
BELAY_OF_LAYOUT(Capacity, layout.template Capacity<Is...>())
BELAY_OF_LAYOUT(Coshape, belay::kernel::te::fold(layout.template Shape<Is...>(), layout.template Stride<Is...>(), 1,
                                                 [](int64_t sum, int64_t length, int64_t step) {
                                                   return sum + (length - 1) * step;
                                                 }))
BELAY_OF_LAYOUT(Cosize, Coshape<Is...>(layout))
#undef BELAY_OF_LAYOUT

template <size_t... Is, typename... Members>
constexpr auto Get(const Std::tuple<Members...>& members) {
  return belay::kernel::te::descend<Is...>(members);
}

template <typename CoordType, typename... Parts>
constexpr int64_t Crd2Idx(const CoordType& coord, const Layout<Parts...>& layout) {
  return layout(coord);
}

}  // namespace AscendC::Te
