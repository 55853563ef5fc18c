// A shape and its strides, as tuples that may nest.
#pragma once

#include "basic_api/std.h"

namespace belay::kernel {

template <typename Shape>
constexpr int64_t size_of(const Shape& shape) {
  if constexpr (std::is_convertible_v<Shape, int64_t>) {
    return shape;
  } else if constexpr (AscendC::Std::tuple_size_v<Shape> == 0) {
    return 1;
  } else {
    return size_of(shape.first) * size_of(shape.rest);
  }
}

// A number counts through the axes beneath it, the first fastest.
template <typename Coordinate, typename Shape, typename Stride>
constexpr int64_t offset_of(const Coordinate& coordinate, const Shape& shape, const Stride& stride) {
  if constexpr (std::is_convertible_v<Shape, int64_t>) {
    return static_cast<int64_t>(coordinate) * static_cast<int64_t>(stride);
  } else if constexpr (AscendC::Std::tuple_size_v<Shape> == 0) {
    return 0;
  } else if constexpr (!std::is_convertible_v<Coordinate, int64_t>) {
    return offset_of(coordinate.first, shape.first, stride.first) + offset_of(coordinate.rest, shape.rest, stride.rest);
  } else if constexpr (AscendC::Std::tuple_size_v<Shape> == 1) {
    return offset_of(coordinate, shape.first, stride.first);
  } else {
    const int64_t index = coordinate;
    return offset_of(index % size_of(shape.first), shape.first, stride.first) +
           offset_of(index / size_of(shape.first), shape.rest, stride.rest);
  }
}

}  // namespace belay::kernel

namespace AscendC {

#define BELAY_AXES(Name)                                    \
  template <typename... Axes>                               \
  using Name = Std::tuple<Axes...>;                         \
  template <typename... Axes>                               \
  constexpr Name<Axes...> Make##Name(const Axes&... axes) { \
    return {axes...};                                       \
  }

BELAY_AXES(Shape)
BELAY_AXES(Stride)
BELAY_AXES(Coord)
#undef BELAY_AXES

template <typename ShapeType, typename StrideType>
class Layout {
 public:
  constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {}) : shape_(shape), stride_(stride) {}

  constexpr const Layout& layout() const { return *this; }
  constexpr const ShapeType& GetShape() const { return shape_; }
  constexpr const StrideType& GetStride() const { return stride_; }

  template <typename CoordType>
  constexpr int64_t operator()(const CoordType& coord) const {
    return belay::kernel::offset_of(coord, shape_, stride_);
  }

 private:
  ShapeType shape_;
  StrideType stride_;
};

template <typename ShapeType, typename StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride) {
  return {shape, stride};
}

template <typename CoordType, typename ShapeType, typename StrideType>
constexpr int64_t Crd2Idx(const CoordType& coord, const Layout<ShapeType, StrideType>& layout) {
  return layout(coord);
}

template <typename CoordType, typename ShapeType, typename StrideType>
constexpr int64_t Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
  return belay::kernel::offset_of(coord, shape, stride);
}

template <typename T>
struct is_layout : std::false_type {};

template <typename ShapeType, typename StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : std::true_type {};

}  // namespace AscendC
