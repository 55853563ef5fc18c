// Loads registers from UB, and stores them there. Each call has an older name too, which starts with DataCopy.
#pragma once

#include "reg_compute/types.h"

namespace belay::kernel::reg {

template <typename T>
BELAY_INLINE T* moved(T* pointer, int64_t bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<uint64_t>(pointer) + bytes);
}

template <typename T>
BELAY_INLINE T* moved(T* pointer, AscendC::Reg::AddrReg offset) {
  return moved(pointer, static_cast<int32_t>(offset.belay_offset_bytes));
}

// The address of a call that also has a stride: before it steps on, or else with the stride added.
template <AscendC::Reg::PostLiteral kMode, typename T>
BELAY_INLINE T* stepped(T*& pointer, int64_t bytes) {
  T* const before = pointer;
  if constexpr (kMode == AscendC::Reg::PostLiteral::POST_MODE_NORMAL) return moved(before, bytes);
  pointer = moved(before, bytes);
  return before;
}

template <typename T>
constexpr int64_t kSize = sizeof(T);

}  // namespace belay::kernel::reg

namespace AscendC::Reg {

#define BELAY_LOAD(Name, second, address) \
  namespace r = belay::kernel::reg;       \
  r::load(#Name, where, U::kBelayShape, static_cast<uint8_t>(dist), dstReg.reg, second, address)
#define BELAY_STORE(Name, second, address) \
  namespace r = belay::kernel::reg;        \
  r::store(#Name, where, U::kBelayShape, static_cast<uint8_t>(dist), address, srcReg.reg, second, &mask)
#define BELAY_LOAD_MASK(Name, address) \
  namespace r = belay::kernel::reg;    \
  r::load_mask({#Name, where}, static_cast<uint8_t>(dist), &mask, address)
#define BELAY_STORE_MASK(Name, address) \
  namespace r = belay::kernel::reg;     \
  r::store_mask({#Name, where}, static_cast<uint8_t>(dist), address, &mask)

// clang-format off
#define BELAY_ALIGNED(Load, Store)                                                                                     \
  template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, typename U, BELAY_IF_REGISTER(U)>           \
  BELAY_INLINE void Load(U& dstReg, T* srcAddr, BELAY_CALLER) { BELAY_LOAD(Load, nullptr, srcAddr); }                  \
  template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, typename U, BELAY_IF_REGISTER(U)>           \
  BELAY_INLINE void Load(U& dstReg, T* srcAddr, AddrReg offset, BELAY_CALLER) {                                        \
    BELAY_LOAD(Load, nullptr, r::moved(srcAddr, offset)); }                                                            \
  template <typename T = DefaultType, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM, typename U,           \
            BELAY_IF_REGISTER(U)>                                                                                      \
  BELAY_INLINE void Load(U& dstReg, T*& srcAddr, int32_t stride, BELAY_CALLER) {                                       \
    BELAY_LOAD(Load, nullptr, r::stepped<postMode>(srcAddr, stride * r::kSize<T>)); }                                  \
  template <typename T = DefaultType, LoadDist dist, typename U, BELAY_IF_REGISTER(U)>                                 \
  BELAY_INLINE void Load(U& dstReg, U& dstReg1, T* srcAddr, BELAY_CALLER) { BELAY_LOAD(Load, dstReg1.reg, srcAddr); }  \
  template <typename T = DefaultType, LoadDist dist, typename U, BELAY_IF_REGISTER(U)>                                 \
  BELAY_INLINE void Load(U& dstReg, U& dstReg1, T* srcAddr, AddrReg offset, BELAY_CALLER) {                            \
    BELAY_LOAD(Load, dstReg1.reg, r::moved(srcAddr, offset)); }                                                        \
  template <typename T = DefaultType, PostLiteral postMode, LoadDist dist, typename U, BELAY_IF_REGISTER(U)>           \
  BELAY_INLINE void Load(U& dstReg, U& dstReg1, T*& srcAddr, int32_t stride, BELAY_CALLER) {                           \
    BELAY_LOAD(Load, dstReg1.reg, r::stepped<postMode>(srcAddr, stride * r::kSize<T>)); }                              \
  template <typename T = DefaultType, DataCopyMode dataMode, typename U>                                               \
  void Load(U& dstReg, T* srcAddr, uint32_t dataBlockStride, const MaskReg& mask, BELAY_CALLER) {                      \
    belay::kernel::reg::load_blocks({#Load, where}, U::kBelayShape, dstReg.reg, srcAddr, dataBlockStride, &mask); }    \
  template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, typename U>                         \
  void Load(U& dstReg, T*& srcAddr, uint32_t dataBlockStride, uint32_t repeatStride, const MaskReg& mask,              \
            BELAY_CALLER) {                                                                                            \
    Load<T, dataMode>(dstReg, belay::kernel::reg::stepped<postMode>(srcAddr, int64_t{ONE_BLK_SIZE} * int32_t(repeatStride)), \
                      dataBlockStride, mask, where); }                                                                 \
  template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                           \
  void Load(MaskReg& mask, T* srcAddr, BELAY_CALLER) { BELAY_LOAD_MASK(Load, srcAddr); }                               \
  template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                           \
  void Load(MaskReg& mask, T* srcAddr, AddrReg offset, BELAY_CALLER) {                                                 \
    BELAY_LOAD_MASK(Load, r::moved(srcAddr, offset)); }                                                                \
  template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>                                     \
  void Load(MaskReg& mask, T*& srcAddr, int32_t offsetBytes, BELAY_CALLER) {                                           \
    BELAY_LOAD_MASK(Load, r::stepped<postMode>(srcAddr, offsetBytes)); }                                               \
                                                                                                                       \
  template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U, BELAY_IF_REGISTER(U)>         \
  BELAY_INLINE void Store(T* dstAddr, const U& srcReg, const MaskReg& mask, BELAY_CALLER) {                            \
    BELAY_STORE(Store, nullptr, dstAddr); }                                                                            \
  template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U, BELAY_IF_REGISTER(U)>         \
  BELAY_INLINE void Store(T* dstAddr, const U& srcReg, AddrReg offset, const MaskReg& mask, BELAY_CALLER) {            \
    BELAY_STORE(Store, nullptr, r::moved(dstAddr, offset)); }                                                          \
  template <typename T = DefaultType, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM, typename U>         \
  BELAY_INLINE void Store(T*& dstAddr, const U& srcReg, int32_t stride, const MaskReg& mask, BELAY_CALLER) {           \
    BELAY_STORE(Store, nullptr, r::stepped<postMode>(dstAddr, stride * r::kSize<T>)); }                                \
  template <typename T = DefaultType, StoreDist dist, typename U>                                                      \
  BELAY_INLINE void Store(T* dstAddr, const U& srcReg, const U& srcReg1, const MaskReg& mask, BELAY_CALLER) {          \
    BELAY_STORE(Store, srcReg1.reg, dstAddr); }                                                                        \
  template <typename T = DefaultType, StoreDist dist, typename U>                                                      \
  BELAY_INLINE void Store(T* dstAddr, const U& srcReg, const U& srcReg1, AddrReg offset, const MaskReg& mask,          \
                          BELAY_CALLER) { BELAY_STORE(Store, srcReg1.reg, r::moved(dstAddr, offset)); }                \
  template <typename T = DefaultType, DataCopyMode dataMode, typename U>                                               \
  void Store(T* dstAddr, const U& srcReg, uint32_t dataBlockStride, const MaskReg& mask, BELAY_CALLER) {               \
    belay::kernel::reg::store_blocks({#Store, where}, U::kBelayShape, dstAddr, srcReg.reg, dataBlockStride, &mask); }  \
  template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, typename U>                         \
  void Store(T*& dstAddr, const U& srcReg, uint32_t dataBlockStride, uint32_t repeatStride, const MaskReg& mask,       \
             BELAY_CALLER) {                                                                                           \
    Store<T, dataMode>(belay::kernel::reg::stepped<postMode>(dstAddr, int64_t{ONE_BLK_SIZE} * int32_t(repeatStride)), srcReg, \
                       dataBlockStride, mask, where); }                                                                \
  template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                           \
  void Store(T* dstAddr, const MaskReg& mask, BELAY_CALLER) { BELAY_STORE_MASK(Store, dstAddr); }                      \
  template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                           \
  void Store(T* dstAddr, const MaskReg& mask, AddrReg offset, BELAY_CALLER) {                                          \
    BELAY_STORE_MASK(Store, r::moved(dstAddr, offset)); }                                                              \
  template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>                                     \
  void Store(T*& dstAddr, const MaskReg& mask, int32_t offsetBytes, BELAY_CALLER) {                                    \
    BELAY_STORE_MASK(Store, r::stepped<postMode>(dstAddr, offsetBytes)); }

#define BELAY_UNALIGNED(Prepare, Load, Store, Finish)                                                                  \
  template <typename T>                                                                                                \
  void Prepare(UnalignReg& ureg, T* srcAddr, AddrReg areg = {0}, BELAY_CALLER) {                                       \
    belay::kernel::reg::prepare_unaligned_load({#Prepare, where}, &ureg, belay::kernel::reg::moved(srcAddr, areg)); }  \
  template <typename T = DefaultType, typename U>                                                                      \
  void Load(U& dstReg, UnalignReg& ureg, T* srcAddr, BELAY_CALLER) {                                                   \
    belay::kernel::reg::load_unaligned({#Load, where}, U::kBelayShape, dstReg.reg, &ureg, srcAddr, 0); }               \
  template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U>                \
  void Load(U& dstReg, UnalignReg& ureg, T*& srcAddr, uint32_t stride, BELAY_CALLER) {                                 \
    namespace r = belay::kernel::reg;                                                                                  \
    const int64_t bytes = int32_t(stride) * r::kSize<T>;                                                               \
    r::load_unaligned({#Load, where}, U::kBelayShape, dstReg.reg, &ureg, r::stepped<postMode>(srcAddr, bytes), bytes); } \
  template <typename T = DefaultType, typename U>                                                                      \
  void Load(U& dstReg, UnalignReg& ureg, T* srcAddr, AddrReg areg, uint32_t /*inc*/, BELAY_CALLER) {                   \
    namespace r = belay::kernel::reg;                                                                                  \
    r::load_unaligned({#Load, where}, U::kBelayShape, dstReg.reg, &ureg, r::moved(srcAddr, areg), areg.belay_step_bytes); } \
                                                                                                                       \
  template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U,                \
            BELAY_IF_REGISTER(U)>                                                                                      \
  void Store(T*& dstAddr, const U& srcReg, UnalignReg& ureg, uint32_t count, BELAY_CALLER) {                           \
    namespace r = belay::kernel::reg;                                                                                  \
    r::store_unaligned({#Store, where}, U::kBelayShape, dstAddr, srcReg.reg, &ureg, count * r::kSize<T>);              \
    r::stepped<postMode>(dstAddr, count * r::kSize<T>); }                                                              \
  template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U>                \
  void Store(T* dstAddr, const U& srcReg, UnalignReg& ureg, AddrReg& areg, BELAY_CALLER) {                             \
    namespace r = belay::kernel::reg;                                                                                  \
    r::store_unaligned({#Store, where}, U::kBelayShape, r::moved(dstAddr, areg), srcReg.reg, &ureg, areg.belay_step_bytes); \
    areg.belay_offset_bytes += areg.belay_step_bytes; }                                                                \
  template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U,                \
            BELAY_IF_REGISTER(U)>                                                                                      \
  void Store(T* dstAddr, const U& srcReg, UnalignReg& ureg, BELAY_CALLER) {                                            \
    belay::kernel::reg::store_squeezed({#Store, where}, U::kBelayShape, dstAddr, srcReg.reg, &ureg,                    \
                                       postMode == PostLiteral::POST_MODE_UPDATE); }                                   \
  template <typename T>                                                                                                \
  void Store(T*& dstAddr, const MaskReg& mask, UnalignReg& ureg, BELAY_CALLER) {                                       \
    namespace r = belay::kernel::reg;                                                                                  \
    r::store_mask_unaligned({#Store, where}, sizeof(T),                                                                \
                            r::stepped<PostLiteral::POST_MODE_UPDATE>(dstAddr, ONE_BLK_SIZE / sizeof(T)), &mask, &ureg); } \
  template <typename T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE>                                          \
  void Finish(T*& dstAddr, UnalignReg& ureg, int32_t stride, BELAY_CALLER) {                                           \
    namespace r = belay::kernel::reg;                                                                                  \
    r::finish_unaligned_stores({#Finish, where}, &ureg, r::stepped<postMode>(dstAddr, stride * r::kSize<T>), false); } \
  template <typename T>                                                                                                \
  void Finish(T* dstAddr, UnalignReg& ureg, AddrReg areg, BELAY_CALLER) {                                              \
    belay::kernel::reg::finish_unaligned_stores({#Finish, where}, &ureg, belay::kernel::reg::moved(dstAddr, areg), false); } \
  template <typename T>                                                                                                \
  void Finish(T* dstAddr, UnalignReg& ureg, BELAY_CALLER) {                                                            \
    belay::kernel::reg::finish_unaligned_stores({#Finish, where}, &ureg, dstAddr, true); }

#define BELAY_INDEXED(Gather, GatherB, Scatter)                                                                        \
  template <typename T0 = DefaultType, typename T1, typename T2 = DefaultType, typename U, typename V,                 \
            BELAY_IF_REGISTER(U)>                                                                                      \
  void Gather(U& dstReg, T1* baseAddr, const V& index, const MaskReg& mask, BELAY_CALLER) {                            \
    belay::kernel::reg::gather({#Gather, where}, {U::kBelayShape, V::kBelayShape, sizeof(T1)}, dstReg.reg, baseAddr,   \
                               index.reg, &mask); }                                                                    \
  template <typename T = DefaultType, typename U, typename V>                                                          \
  void GatherB(U& dstReg, T* baseAddr, const V& index, const MaskReg& mask, BELAY_CALLER) {                            \
    belay::kernel::reg::gather({#GatherB, where}, {U::kBelayShape, V::kBelayShape, ONE_BLK_SIZE}, dstReg.reg,          \
                               baseAddr, index.reg, &mask); }                                                          \
  template <typename T = DefaultType, typename S = DefaultType, typename U, typename V, BELAY_IF_REGISTER(U)>          \
  void Scatter(T* baseAddr, const U& srcReg, const V& index, const MaskReg& mask, BELAY_CALLER) {                      \
    belay::kernel::reg::scatter({#Scatter, where}, {U::kBelayShape, V::kBelayShape, sizeof(T)}, baseAddr, srcReg.reg,  \
                                index.reg, &mask); }
// clang-format on

BELAY_ALIGNED(LoadAlign, StoreAlign)
BELAY_ALIGNED(DataCopy, DataCopy)
BELAY_UNALIGNED(LoadUnAlignPre, LoadUnAlign, StoreUnAlign, StoreUnAlignPost)
BELAY_UNALIGNED(DataCopyUnAlignPre, DataCopyUnAlign, DataCopyUnAlign, DataCopyUnAlignPost)
BELAY_INDEXED(Gather, GatherB, Scatter)
BELAY_INDEXED(DataCopyGather, DataCopyGatherB, DataCopyScatter)

#undef BELAY_INDEXED
#undef BELAY_UNALIGNED
#undef BELAY_ALIGNED
#undef BELAY_STORE_MASK
#undef BELAY_LOAD_MASK
#undef BELAY_STORE
#undef BELAY_LOAD

template <typename T = DefaultType, typename U, BELAY_IF_REGISTER(U)>
void Load(U& dstReg, T* srcAddr, BELAY_CALLER) {
  belay::kernel::reg::load_unaligned({"Load", where}, U::kBelayShape, dstReg.reg, nullptr, srcAddr, 0);
}

template <typename T = DefaultType, typename U, BELAY_IF_REGISTER(U)>
void Store(T* dstAddr, const U& srcReg, uint32_t count = U::REG_NUM * VECTOR_REG_WIDTH / sizeof(T), BELAY_CALLER) {
  belay::kernel::reg::store_unaligned({"Store", where}, U::kBelayShape, dstAddr, srcReg.reg, nullptr,
                                      count * sizeof(T));
}

template <MemType src, MemType dst>
void LocalMemBar(BELAY_CALLER) {
  constexpr uint8_t kKinds[] = {1, 2, 4, 8, 1 | 2, 4 | 8};
  constexpr uint8_t kEarlier = kKinds[static_cast<int>(src)];
  constexpr uint8_t kLater = kKinds[static_cast<int>(dst)];
  belay::kernel::reg::order_accesses({"LocalMemBar", where}, kEarlier, kLater);
}

}  // namespace AscendC::Reg
