// The Tensor API's pointers and tensors. A pointer of the host has no address space, so unless the kernel names the
// memory, it is looked up when the tensor is used.
#pragma once

#include "belay/abi/kernel/frames.h"
#include "tensor_api/layout.h"

namespace AscendC::Te {

namespace Location {
#define BELAY_LOCATION(Name, space)                               \
  struct Name {                                                   \
    static constexpr auto kBelaySpace = belay::isa::Space::space; \
  };
BELAY_LOCATION(GM, kGlobal)
BELAY_LOCATION(UB, kUnified)
BELAY_LOCATION(L1, kL1)
BELAY_LOCATION(L0A, kL0A)
BELAY_LOCATION(L0B, kL0B)
BELAY_LOCATION(L0C, kL0C)
BELAY_LOCATION(L0ScaleA, kScalesOfA)
BELAY_LOCATION(L0ScaleB, kScalesOfB)
BELAY_LOCATION(BIAS, kBiasTable)
BELAY_LOCATION(FIXBUF, kFixpipeBuffer)
BELAY_LOCATION(BelayAny, kNone)
#undef BELAY_LOCATION
}  // namespace Location

using AscendC::CacheMode;

template <typename Place, typename Pointer>
struct HardwareMemPtr {
  using Element = std::remove_pointer_t<Pointer>;
  static constexpr auto kBelaySpace = Place::kBelaySpace;

  constexpr Pointer Get() const { return pointer; }
  constexpr Element& operator*() const { return *pointer; }
  constexpr Element& operator[](int64_t index) const { return *(*this + index); }
  // Offsets count elements, of which a byte may hold two.
  HardwareMemPtr operator+(int64_t elements) const {
    const auto bits = static_cast<int64_t>(belay::kernel::bytes_of<std::remove_cv_t<Element>>(8));
    return {reinterpret_cast<Pointer>(reinterpret_cast<uint64_t>(pointer) + elements * bits / 8)};
  }

  Pointer pointer = nullptr;
};

template <typename Place = Location::BelayAny, typename T>
constexpr HardwareMemPtr<Place, T*> MakeMemPtr(T* pointer) {
  return {pointer};
}
template <typename Place, typename T>
HardwareMemPtr<Place, T*> MakeMemPtr(uint64_t offset) {
  constexpr bool kIsAddressable = Place::kBelaySpace == belay::isa::Space::kUnified;
  if (kIsAddressable && offset < belay::kernel::kMaxLocalBytes) offset += belay::kernel::start_of(Place::kBelaySpace);
  return {reinterpret_cast<T*>(offset)};
}
template <typename Place = void, typename Given, typename Pointer>
constexpr HardwareMemPtr<std::conditional_t<std::is_void_v<Place>, Given, Place>, Pointer> MakeMemPtr(
    HardwareMemPtr<Given, Pointer> other) {
  return {other.pointer};
}

template <typename Iterator>
struct ViewEngine {
  using iterator = Iterator;
  using elementType = typename Iterator::Element;
  using valueType = std::remove_cv_t<elementType>;
  using reference = elementType&;

  constexpr ViewEngine(Iterator start = {}) : storage(start) {}
  constexpr const Iterator& Begin() const { return storage; }

  Iterator storage;
};

}  // namespace AscendC::Te

namespace belay::kernel::te {

// `whole` with other lengths. An axis of fractals keeps their size, and counts enough of them.
template <typename Whole, typename Part>
constexpr auto resized(const Whole& whole, const Part& part) {
  if constexpr (!Std::is_tuple_v<Whole>) {
    return size_of(part);
  } else if constexpr (!Std::is_tuple_v<Part>) {
    const int64_t inner = whole.first;
    return Std::make_tuple(inner, (static_cast<int64_t>(part) + inner - 1) / inner);
  } else {
    static_assert(Std::tuple_size_v<Whole> == 2, "Slice takes a matrix, or a batch of them");
    return Std::make_tuple(resized(whole.first, part.first), resized(whole.rest.first, part.rest.first));
  }
}

// What remains of `whole` from `coord` on.
template <typename Whole, typename Coord>
constexpr auto remaining(const Whole& whole, const Coord& coord) {
  if constexpr (!Std::is_tuple_v<Coord>) {
    return size_of(whole) - static_cast<int64_t>(coord);
  } else {
    return Std::make_tuple(remaining(whole.first, coord.first), remaining(whole.rest.first, coord.rest.first));
  }
}

template <typename Length, typename Stride>
constexpr FrameAxis axis_of(const Length& length, const Stride& stride) {
  if constexpr (Std::is_tuple_v<Length>) {
    return {size_of(length.first), size_of(length.rest.first), size_of(stride.first), size_of(stride.rest.first)};
  } else {
    return {1, size_of(length), 0, size_of(stride)};
  }
}

template <typename Shape, typename Stride>
constexpr Frame frame_of(const View& view, const Shape& shape, const Stride& stride) {
  static_assert(Std::tuple_size_v<Shape> == 2, "Copy and Mmad take a matrix, or a batch of them");
  if constexpr (!Std::is_tuple_v<decltype(shape.first)> && Std::is_tuple_v<decltype(shape.rest.first)>) {
    Frame frame = frame_of(view, shape.rest.first, stride.rest.first);
    frame.batches = shape.first;
    frame.batch_stride = stride.first;
    return frame;
  } else {
    return {view, axis_of(shape.first, stride.first), axis_of(shape.rest.first, stride.rest.first)};
  }
}

}  // namespace belay::kernel::te

namespace AscendC::Te {

template <typename EngineType, typename LayoutType>
struct TensorAttribute {};

template <typename Attribute>
class BaseTensor;

template <typename EngineType, typename LayoutType>
class BaseTensor<TensorAttribute<EngineType, LayoutType>> {
 public:
  using iterator = typename EngineType::iterator;
  using valueType = typename EngineType::valueType;
  using elementType = typename EngineType::elementType;
  using reference = typename EngineType::reference;
  using engineType = EngineType;
  using layoutType = LayoutType;
  static constexpr int rank = LayoutType::rank;

  constexpr BaseTensor(const EngineType& engine = {}, const LayoutType& layout = {}, uint8_t caching = 0)
      : engine_(engine), layout_(layout), caching_(caching) {}

  constexpr const BaseTensor& Tensor() const { return *this; }
  constexpr const EngineType& Engine() const { return engine_; }
  constexpr const LayoutType& Layout() const { return layout_; }
  constexpr const iterator& Data() const { return engine_.Begin(); }
  constexpr auto Shape() const { return layout_.Shape(); }
  constexpr auto Stride() const { return layout_.Stride(); }
  constexpr auto Size() const { return layout_.Size(); }
  constexpr auto Capacity() const { return layout_.Capacity(); }
  constexpr void SetL2CacheHint(CacheMode mode) {
    caching_ = mode == CacheMode::CACHE_MODE_DISABLE ? belay::isa::kLoadsBypassL2 | belay::isa::kStoresBypassL2 : 0;
  }

  template <typename CoordType>
  reference operator[](const CoordType& coord) const {
    return Data()[layout_(coord)];
  }
  template <typename... Coords>
  auto operator()(const Std::tuple<Coords...>& coord) const {
    return Slice(coord, belay::kernel::te::remaining(Shape(), coord));
  }
  template <typename Row, typename Column>
  auto operator()(const Row& row, const Column& column) const {
    return (*this)(MakeCoord(row, column));
  }

  template <typename CoordType, typename... Lengths>
  auto Slice(const CoordType& coord, const Std::tuple<Lengths...>& lengths) const {
    const auto shape = belay::kernel::te::resized(Shape(), lengths);
    using Part = Te::Layout<std::decay_t<decltype(shape)>, decltype(Stride()), typename LayoutType::BelayInfo>;
    return BaseTensor<TensorAttribute<EngineType, Part>>(Data() + layout_(coord), Part(shape, Stride()), caching_);
  }
  template <typename CoordType, typename... Parts>
  auto Slice(const CoordType& coord, const Te::Layout<Parts...>& like) const {
    return Slice(coord, like.Shape());
  }

  belay::kernel::Frame belay_frame() const {
    belay::kernel::View view =
        belay::kernel::view_of_pointer(iterator::kBelaySpace, Data().pointer, belay::kernel::data_type_of<valueType>());
    view.caching = caching_;
    return belay::kernel::te::frame_of(view, Shape(), Stride());
  }

 private:
  EngineType engine_;
  LayoutType layout_;
  uint8_t caching_;
};

template <typename Attribute>
using GlobalTensor = BaseTensor<Attribute>;
template <typename Attribute>
using LocalTensor = BaseTensor<Attribute>;

template <typename T>
inline constexpr bool IsAttrTensorV = false;
template <typename Attribute>
inline constexpr bool IsAttrTensorV<BaseTensor<Attribute>> = true;

template <typename Iterator, typename... Parts>
constexpr BaseTensor<TensorAttribute<ViewEngine<Iterator>, Layout<Parts...>>> MakeTensor(
    const Iterator& start, const Layout<Parts...>& layout) {
  return {start, layout};
}
template <typename Iterator, typename ShapeType, typename StrideType>
constexpr auto MakeTensor(const Iterator& start, const ShapeType& shape, const StrideType& stride) {
  return MakeTensor(start, Te::MakeLayout(shape, stride));
}

template <typename Attribute, typename CoordType, typename Info>
auto Slice(const BaseTensor<Attribute>& tensor, const CoordType& coord, const Info& info) {
  return tensor.Slice(coord, info);
}

}  // namespace AscendC::Te
