// GlobalTensor and LocalTensor: typed views that own nothing.
#pragma once

#include "basic_api/builtins.h"
#include "belay/abi/kernel/library_types.h"
#ifdef ASCENDC_CPU_DEBUG
#include <string>

#include "belay/abi/program/program.h"
#endif

namespace AscendC {

enum class TPosition : uint8_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM,
  C2PIPE2GM,
  C2PIPE2LOCAL,
  MAX,
};
using QuePosition = TPosition;

enum class CacheMode : uint8_t { CACHE_MODE_DISABLE = 0, CACHE_MODE_NORMAL = 1, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };

using TTagType = int32_t;
constexpr int32_t K_MAX_DIM = 8;

struct ShapeInfo {
  ShapeInfo() = default;
  ShapeInfo(uint8_t dim, const uint32_t dims[], uint8_t originalDim, const uint32_t originalDims[], DataFormat format)
      : shapeDim(dim), originalShapeDim(originalDim), dataFormat(format) {
    for (int i = 0; i < dim && i < K_MAX_DIM; ++i) shape[i] = dims[i];
    for (int i = 0; i < originalDim && i < K_MAX_DIM; ++i) originalShape[i] = originalDims[i];
  }
  ShapeInfo(uint8_t dim, const uint32_t dims[], DataFormat format = DataFormat::ND)
      : ShapeInfo(dim, dims, dim, dims, format) {}

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  uint32_t shape[K_MAX_DIM] = {};
  uint32_t originalShape[K_MAX_DIM] = {};
  DataFormat dataFormat = DataFormat::ND;
};

using TBufHandle = uint8_t*;

// Where a LocalTensor lies. Kernels copy it, and set its first four fields.
struct TBuffAddr {
  uint32_t dataLen = 0;
  uint32_t bufferAddr = 0;
  TBufHandle bufferHandle = nullptr;  // the number of a queue's buffer
  uint8_t logicPos = static_cast<uint8_t>(TPosition::MAX);
  // What its accesses are checked against. One that is put together by hand may reach all of its memory.
  uint32_t belay_buffer_begin = 0;
  uint32_t belay_buffer_bytes = UINT32_MAX;
};

inline int GetShapeSize(const ShapeInfo& info) {
  uint32_t size = 1;
  for (int i = 0; i < info.shapeDim && i < K_MAX_DIM; ++i) size *= info.shape[i];
  return static_cast<int>(size);
}

}  // namespace AscendC

namespace belay::kernel {

constexpr Space space_of(AscendC::TPosition position) {
  using AscendC::TPosition;
  switch (position) {
    case TPosition::GM: return Space::kGlobal;
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::SPM:
    case TPosition::TSCM: return Space::kL1;
    case TPosition::A2: return Space::kL0A;
    case TPosition::B2: return Space::kL0B;
    // Without a Fixpipe there is no bias table either, and a bias goes through UB to L0C.
    case TPosition::C1: return BELAY_HAS_FIXPIPE ? Space::kL1 : Space::kUnified;
    case TPosition::C2: return BELAY_HAS_FIXPIPE ? Space::kBiasTable : Space::kL0C;
    case TPosition::CO1: return Space::kL0C;
    case TPosition::C2PIPE2GM:
    case TPosition::C2PIPE2LOCAL: return Space::kFixpipeBuffer;
    default: return Space::kUnified;
  }
}

// Four bits for each position, so that a kernel looks one up without a load. MAX wraps around to GM, and a LocalTensor
// at either has no memory.
constexpr uint64_t kSpaceOfPosition = [] {
  static_assert(static_cast<int>(AscendC::TPosition::MAX) == 16 && Space::kNone == Space{});
  uint64_t table = 0;
  for (int position = 1; position < static_cast<int>(AscendC::TPosition::MAX); ++position)
    table |= static_cast<uint64_t>(space_of(static_cast<AscendC::TPosition>(position))) << 4 * position;
  return table;
}();

inline AscendC::TBufHandle handle_of(const View& view) {
  return reinterpret_cast<AscendC::TBufHandle>(uint64_t{view.slot});
}

inline AscendC::TBuffAddr address_of(const View& view, AscendC::TPosition position) {
  if (view.space == Space::kNone) return {};
  return {view.bytes,        static_cast<uint32_t>(view.address),
          handle_of(view),   static_cast<uint8_t>(position),
          view.buffer_begin, view.buffer_bytes};
}

// The integer that a T travels as; void if it is too large or of an odd size.
template <typename T>
using BitsOf =
    std::conditional_t<sizeof(T) == 1, uint8_t,
                       std::conditional_t<sizeof(T) == 2, uint16_t,
                                          std::conditional_t<sizeof(T) == 4, uint32_t,
                                                             std::conditional_t<sizeof(T) == 8, uint64_t, void>>>>;

[[gnu::always_inline]] inline ElementPlace place_of(const View& element) {
  return {element.address, uint64_t{element.buffer_bytes} << 32 | element.buffer_begin};
}

// These two are always inlined, since the library tells the kernel's loops apart by where they call it from.
template <typename T>
[[gnu::always_inline]] inline std::remove_cv_t<T> load_element(const View& element, SourceLocation where) {
  std::remove_cv_t<T> value;
  if constexpr (std::is_void_v<BitsOf<T>>) {
    load({"GetValue", where}, element, &value, sizeof(T));
  } else {
    const auto bits = get_value<BitsOf<T>>(place_of(element), ElementUse::of(where, element.space, element.type));
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  }
  return value;
}

template <typename T>
[[gnu::always_inline]] inline void store_element(const View& element, std::remove_cv_t<T> value, SourceLocation where) {
  if constexpr (std::is_void_v<BitsOf<T>>) {
    store({"SetValue", where}, element, &value, sizeof(T));
  } else {
    BitsOf<T> bits;
    __builtin_memcpy(&bits, &value, sizeof(T));
    set_value(place_of(element), ElementUse::of(where, element.space, element.type), bits);
  }
}

// `a + b` on whole tensors: nothing happens until it is assigned to one.
struct TensorExpression {
  const char* api;
  Opcode opcode;
  View left;
  View right;
  SourceLocation where;
  isa::Comparison comparison = isa::Comparison::kEqual;
};

}  // namespace belay::kernel

namespace AscendC {

template <typename T>
class GlobalTensor {
 public:
  using PrimType = PrimT<T>;

  void SetGlobalBuffer(PrimType* buffer, uint64_t bufferSize = kNoSize) {
    address_ = buffer;
    size_ = bufferSize;
    caching_ = 0;
  }

  const PrimType* GetPhyAddr() const { return address_; }
  PrimType* GetPhyAddr(uint64_t offset) const { return reinterpret_cast<PrimType*>(view(offset).address); }
  uint64_t GetSize(BELAY_CALLER) const {
    if (size_ != kNoSize) return size_;
    belay::kernel::warn_size_unknown({"GetSize", where});
    return 0;
  }

  [[gnu::always_inline]] PrimType GetValue(uint64_t offset, BELAY_CALLER) const {
    return belay::kernel::load_element<PrimType>(view(offset), where);
  }
  [[gnu::always_inline]] void SetValue(uint64_t offset, PrimType value, BELAY_CALLER) const {
    belay::kernel::store_element<PrimType>(view(offset), value, where);
  }
  PrimType& operator()(uint64_t offset) const { return *GetPhyAddr(offset); }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest = *this;
    rest.address_ = GetPhyAddr(offset);
    if (size_ != kNoSize) rest.size_ = offset < size_ ? size_ - offset : 0;
    return rest;
  }

  template <typename Other>
  GlobalTensor<Other> ReinterpretCast() const {
    GlobalTensor<Other> other;
    other.SetGlobalBuffer(
        reinterpret_cast<PrimT<Other>*>(view().address),
        size_ == kNoSize ? kNoSize : belay::kernel::elements_in<Other>(belay::kernel::bytes_of<T>(size_)));
    return other;
  }

  void SetShapeInfo(const ShapeInfo& shapeInfo) { shape_ = shapeInfo; }
  ShapeInfo GetShapeInfo() const { return shape_; }

  // A hint about speed, which changes no value.
  template <CacheRwMode rwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode mode) {
    const int directions = (rwMode != CacheRwMode::WRITE ? belay::isa::kLoadsBypassL2 : 0) |
                           (rwMode != CacheRwMode::READ ? belay::isa::kStoresBypassL2 : 0);
    caching_ = static_cast<uint8_t>(mode == CacheMode::CACHE_MODE_DISABLE ? directions : 0);
  }

  belay::kernel::View view(uint64_t offset = 0) const {
    const uint64_t address = reinterpret_cast<uint64_t>(address_) + belay::kernel::bytes_of<T>(offset);
    return {address, 0, 0, 0, 0, belay::isa::Space::kGlobal, belay::kernel::data_type_of<T>(), caching_};
  }

  PrimType* address_ = nullptr;  // public in CANN, and kernels use it

 private:
  static constexpr uint64_t kNoSize = ~uint64_t{0};

  uint64_t size_ = kNoSize;
  uint8_t caching_ = 0;
  ShapeInfo shape_;
};

template <typename T>
class LocalTensor {
  using View = belay::kernel::View;
  using Operand = belay::kernel::Located<LocalTensor>;
  using Expression = belay::kernel::TensorExpression;
  using Opcode = belay::isa::Opcode;
  using Comparison = belay::isa::Comparison;

 public:
  using PrimType = PrimT<T>;

  LocalTensor() = default;
  explicit LocalTensor(const TBuffAddr& address) : address_(address) {}
  LocalTensor(const View& memory, TPosition position) : address_(belay::kernel::address_of(memory, position)) {}
  template <typename Trait = T, typename = typename Trait::LiteType>
  explicit LocalTensor(uint32_t addr, BELAY_CALLER) : LocalTensor(Trait::tPos, addr, Trait().belay_elements(), where) {}
  LocalTensor(TPosition pos, uint32_t addr, uint32_t tileSize, BELAY_CALLER)
      : LocalTensor(belay::kernel::place_buffer({"LocalTensor", where}, belay::kernel::space_of(pos), addr,
                                                belay::kernel::bytes_of<T>(tileSize)),
                    pos) {
    belay::kernel::note_use<belay::kernel::Use::kVector, T>();  // it may be: the position is known only at run time
  }

  // An address that raw __ubuf__ pointers can use.
  uint64_t GetPhyAddr(uint32_t offset = 0) const {
    return belay::kernel::local_pointer(belay::kernel::place_of(view(offset)), view().space, belay::kernel::kHasHooks);
  }
  int32_t GetPosition() const { return address_.logicPos; }
  uint32_t GetSize() const { return belay::kernel::elements_in<T>(address_.dataLen); }
  uint32_t GetLength() const { return address_.dataLen; }
  void SetSize(uint32_t size) { address_.dataLen = belay::kernel::bytes_of<T>(size); }
  void SetBufferLen(uint32_t dataLen) { address_.dataLen = dataLen; }
  void SetAddr(const TBuffAddr& address) { address_ = address; }
  TBufHandle GetBufferHandle() const { return address_.bufferHandle; }

  // For a tensor whose position the kernel sets itself.
  void InitBuffer(uint32_t bufferOffset, uint32_t bufferSize) {
    const auto bytes = static_cast<uint32_t>(belay::kernel::bytes_of<T>(bufferSize));
    address_ = {bytes, bufferOffset, nullptr, address_.logicPos, bufferOffset, bytes};
    belay::kernel::note_use<belay::kernel::Use::kVector, T>();
  }

  void SetShapeInfo(const ShapeInfo& shapeInfo) { shape_ = shapeInfo; }
  ShapeInfo GetShapeInfo() const { return shape_; }
  void SetUserTag(TTagType tag, BELAY_CALLER) { belay::kernel::user_tag({"SetUserTag", where}, view(), &tag); }
  TTagType GetUserTag(BELAY_CALLER) const { return belay::kernel::user_tag({"GetUserTag", where}, view()); }

  [[gnu::always_inline]] PrimType GetValue(uint32_t index, BELAY_CALLER) const {
    return belay::kernel::load_element<PrimType>(view(index), where);
  }

  template <typename Value>
  [[gnu::always_inline]] void SetValue(uint32_t index, const Value value, BELAY_CALLER) const {
    belay::kernel::store_element<PrimType>(view(index), static_cast<PrimType>(value), where);
  }

  PrimType& operator()(uint32_t offset, BELAY_CALLER) const {
    namespace k = belay::kernel;
    const View element = view(offset);
    return *static_cast<PrimType*>(k::local_reference(
        k::place_of(element), k::ElementUse::of(where, element.space, element.type), sizeof(PrimType), k::kHasHooks));
  }

  // CANN has this for its CPU mode alone. Each line is one block.
  void Print(uint32_t len = UINT32_MAX, BELAY_CALLER) const {
    belay::kernel::dump({"Print", where}, view(), 0, len == UINT32_MAX ? GetSize() : len,
                        belay::kernel::elements_in<T>(ONE_BLK_SIZE));
  }

#ifdef ASCENDC_CPU_DEBUG
  int32_t ToFile(const std::string& fileName, BELAY_CALLER) const {
    std::string bytes(address_.dataLen, '\0');
    belay::kernel::peek({"ToFile", where}, view(), bytes.data(), address_.dataLen);
    return belay::program::write_on_host(fileName.c_str(), bytes.data(), bytes.size()) ? 0 : -1;
  }
#endif

  LocalTensor operator[](uint32_t offset) const { return LocalTensor(skipping(offset)); }

  template <typename Other>
  LocalTensor<Other> ReinterpretCast() const {
    return LocalTensor<Other>(address_);
  }

  template <typename Other>
  void SetAddrWithOffset(const LocalTensor<Other>& src, uint32_t offset) {
    *this = src[offset].template ReinterpretCast<T>();
  }

  Expression operator+(Operand other) const { return combine("operator+", Opcode::kAdd, other); }
  Expression operator-(Operand other) const { return combine("operator-", Opcode::kSub, other); }
  Expression operator*(Operand other) const { return combine("operator*", Opcode::kMul, other); }
  Expression operator/(Operand other) const { return combine("operator/", Opcode::kDiv, other); }
  Expression operator&(Operand other) const { return combine("operator&", Opcode::kAnd, other); }
  Expression operator|(Operand other) const { return combine("operator|", Opcode::kOr, other); }
  Expression operator<(Operand other) const { return compared("operator<", Comparison::kLess, other); }
  Expression operator>(Operand other) const { return compared("operator>", Comparison::kGreater, other); }
  Expression operator<=(Operand other) const { return compared("operator<=", Comparison::kLessEqual, other); }
  Expression operator>=(Operand other) const { return compared("operator>=", Comparison::kGreaterEqual, other); }
  Expression operator==(Operand other) const { return compared("operator==", Comparison::kEqual, other); }
  Expression operator!=(Operand other) const { return compared("operator!=", Comparison::kNotEqual, other); }

  const LocalTensor& operator=(const Expression& value) const {
    belay::kernel::combine_tensors({value.api, value.where}, value.opcode, value.comparison, view(), value.left,
                                   value.right);
    return *this;
  }

  View view(uint32_t offset = 0) const {
    const TBuffAddr rest = skipping(offset);
    return {rest.bufferAddr,
            rest.dataLen,
            rest.belay_buffer_begin,
            rest.belay_buffer_bytes,
            static_cast<uint32_t>(reinterpret_cast<uint64_t>(rest.bufferHandle)),
            static_cast<belay::isa::Space>(belay::kernel::kSpaceOfPosition >> 4 * (rest.logicPos & 15) & 15),
            belay::kernel::data_type_of<T>()};
  }

  TBuffAddr address_;  // public in CANN, and kernels use it

 private:
  [[gnu::always_inline]] TBuffAddr skipping(uint32_t offset) const {
    TBuffAddr rest = address_;
    const auto skipped_bytes = static_cast<uint32_t>(belay::kernel::bytes_of<T>(offset));
    rest.bufferAddr += skipped_bytes;  // wraps as the chip's 32-bit addresses do
    rest.dataLen = skipped_bytes < rest.dataLen ? rest.dataLen - skipped_bytes : 0;
    return rest;
  }

  Expression combine(const char* api, Opcode opcode, const Operand& other) const {
    return {api, opcode, view(), other.value.view(), other.where};
  }
  Expression compared(const char* api, Comparison comparison, const Operand& other) const {
    return {api, Opcode::kCompare, view(), other.value.view(), other.where, comparison};
  }

  ShapeInfo shape_;
};

}  // namespace AscendC

namespace belay::kernel {

// A tensor argument that should have the element type of the call's first. g++ checks even the branch that
// `if constexpr` discards, where DTYPE_X makes the types differ; so any type compiles, and a mismatch is a finding.
template <template <typename> class Tensor>
class AnyTyped {
 public:
  template <typename T>
  AnyTyped(const Tensor<T>& tensor) : view_(tensor.view()) {}
  const View& view() const { return view_; }

 private:
  View view_;
};

using AnyLocalTensor = const AnyTyped<AscendC::LocalTensor>&;
using AnyGlobalTensor = const AnyTyped<AscendC::GlobalTensor>&;

}  // namespace belay::kernel
