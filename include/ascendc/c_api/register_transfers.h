// The C API's loads and stores of registers. A name gives the distribution, and the register's type its width.
#pragma once

#include "c_api/registers.h"

namespace belay::kernel::c {

// An address register, or a number of elements.
struct Offset {
  Offset(int32_t count = 0) : elements(count) {}
  Offset(addr_reg address) : bytes(static_cast<int32_t>(address.belay_offset_bytes)) {}

  template <typename T>
  BELAY_INLINE T* from(T* pointer, int64_t element_bytes = sizeof(T)) const {
    return reg::moved(pointer, bytes + elements * element_bytes);
  }

  int32_t elements = 0;
  int32_t bytes = 0;
};

template <typename T>
BELAY_INLINE T* step_on(T*& pointer, int64_t bytes) {
  return reg::stepped<Reg::PostLiteral::POST_MODE_UPDATE>(pointer, bytes);
}

// For lanes of 1, 2, 4 and 8 bytes.
template <typename U, typename Distribution>
constexpr uint8_t by_width(Distribution b8, Distribution b16, Distribution b32, Distribution b64) {
  constexpr uint8_t kBytes = U::kBelayShape.lane_bytes;
  return static_cast<uint8_t>(kBytes == 1 ? b8 : kBytes == 2 ? b16 : kBytes == 4 ? b32 : b64);
}

namespace calls {

#define BELAY_DISTRIBUTION(Kind, b8, b16, b32, b64) \
  by_width<U>(Reg::Kind::DIST_##b8, Reg::Kind::DIST_##b16, Reg::Kind::DIST_##b32, Reg::Kind::DIST_##b64)
#define BELAY_LOADS(name, stepping, ...)                                                                 \
  template <typename U, typename T, BELAY_IF_REGISTER(U)>                                                \
  BELAY_INLINE void name(U& dst, T* src, Offset offset = {}, BELAY_CALLER) {                             \
    reg::load(#name, where, U::kBelayShape, BELAY_DISTRIBUTION(LoadDist, __VA_ARGS__), dst.reg, nullptr, \
              offset.from(src));                                                                         \
  }                                                                                                      \
  template <typename U, typename T, BELAY_IF_REGISTER(U)>                                                \
  BELAY_INLINE void stepping(U& dst, T*& src, int32_t count, BELAY_CALLER) {                             \
    name(dst, step_on(src, count* reg::kSize<T>), {}, where);                                            \
  }
#define BELAY_LOAD(name, ...) BELAY_LOADS(name, name##_postupdate, __VA_ARGS__)
BELAY_LOAD(asc_loadalign, NORM, NORM, NORM, NORM)
BELAY_LOAD(asc_loadalign_brc_elem, BRC_B8, BRC_B16, BRC_B32, BRC_B32)
BELAY_LOAD(asc_loadalign_brc, BRC_B8, BRC_B16, BRC_B32, BRC_B32)
BELAY_LOAD(asc_loadalign_brc_datablock, BLK, BLK, BLK, BLK)
BELAY_LOAD(asc_loadalign_brc_elem2datablock, E2B_B16, E2B_B16, E2B_B32, E2B_B32)
BELAY_LOAD(asc_loadalign_upsample, US_B8, US_B16, US_B16, US_B16)
BELAY_LOAD(asc_loadalign_downsample, DS_B8, DS_B16, DS_B16, DS_B16)
BELAY_LOAD(asc_loadalign_unpack, UNPACK_B8, UNPACK_B16, UNPACK_B32, UNPACK_B32)
BELAY_LOAD(asc_loadalign_unpack4, UNPACK4_B8, UNPACK4_B8, UNPACK4_B8, UNPACK4_B8)
BELAY_LOADS(asc_loadalign_brc_v2, asc_loadalign_brc_postupdate_v2, BLK, BLK, BLK, BLK)
BELAY_LOADS(asc_loadalign_brc_v3, asc_loadalign_brc_postupdate_v3, E2B_B16, E2B_B16, E2B_B32, E2B_B32)
BELAY_LOADS(asc_loadalign_unpack_v2, asc_loadalign_unpack_postupdate_v2, UNPACK4_B8, UNPACK4_B8, UNPACK4_B8, UNPACK4_B8)
#undef BELAY_LOAD
#undef BELAY_LOADS

#define BELAY_STORES(name, stepping, ...)                                                                           \
  template <typename U, typename T, BELAY_IF_REGISTER(U)>                                                           \
  BELAY_INLINE void name(T* dst, const U& src, Offset offset, const vector_bool& mask, BELAY_CALLER) {              \
    reg::store(#name, where, U::kBelayShape, BELAY_DISTRIBUTION(StoreDist, __VA_ARGS__), offset.from(dst), src.reg, \
               nullptr, &mask);                                                                                     \
  }                                                                                                                 \
  template <typename U, typename T, BELAY_IF_REGISTER(U)>                                                           \
  BELAY_INLINE void name(T* dst, const U& src, const vector_bool& mask, BELAY_CALLER) {                             \
    name(dst, src, {}, mask, where);                                                                                \
  }                                                                                                                 \
  template <typename U, typename T, BELAY_IF_REGISTER(U)>                                                           \
  BELAY_INLINE void stepping(T*& dst, const U& src, int32_t count, const vector_bool& mask, BELAY_CALLER) {         \
    name(step_on(dst, count* reg::kSize<T>), src, mask, where);                                                     \
  }
BELAY_STORES(asc_storealign, asc_storealign_postupdate, NORM, NORM, NORM, NORM)
BELAY_STORES(asc_storealign_pack, asc_storealign_pack_postupdate, PACK_B16, PACK_B16, PACK_B32, PACK_B64)
BELAY_STORES(asc_storealign_pack_quarter, asc_storealign_pack_quarter_postupdate, PACK4_B32, PACK4_B32, PACK4_B32,
             PACK4_B32)
BELAY_STORES(asc_storealign_pack_v2, asc_storealign_pack_postupdate_v2, PACK4_B32, PACK4_B32, PACK4_B32, PACK4_B32)
#undef BELAY_STORES

template <typename U, typename T>
void asc_storealign_1st(T* dst, const U& src, Offset offset = {}, BELAY_CALLER) {
  const vector_bool all = pset_b8(PAT_ALL);
  reg::store("asc_storealign_1st", where, U::kBelayShape,
             BELAY_DISTRIBUTION(StoreDist, FIRST_ELEMENT_B8, FIRST_ELEMENT_B16, FIRST_ELEMENT_B32, FIRST_ELEMENT_B32),
             offset.from(dst), src.reg, nullptr, &all);
}
template <typename U, typename T>
void asc_storealign_1st_postupdate(T*& dst, const U& src, int32_t count, BELAY_CALLER) {
  asc_storealign_1st(step_on(dst, count * reg::kSize<T>), src, {}, where);
}

// ---- Two registers
template <typename U, typename T>
void asc_loadalign_deintlv(U& dst0, U& dst1, T* src, Offset offset = {}, BELAY_CALLER) {
  reg::load("asc_loadalign_deintlv", where, U::kBelayShape,
            BELAY_DISTRIBUTION(LoadDist, DINTLV_B8, DINTLV_B16, DINTLV_B32, DINTLV_B32), dst0.reg, dst1.reg,
            offset.from(src));
}
template <typename U, typename T>
void asc_loadalign_deintlv_postupdate(U& dst0, U& dst1, T*& src, int32_t count, BELAY_CALLER) {
  asc_loadalign_deintlv(dst0, dst1, step_on(src, count * reg::kSize<T>), {}, where);
}
template <typename U, typename T>
void asc_storealign_intlv(T* dst, const U& src0, const U& src1, Offset offset = {}, BELAY_CALLER) {
  const vector_bool all = pset_b8(PAT_ALL);
  reg::store("asc_storealign_intlv", where, U::kBelayShape,
             BELAY_DISTRIBUTION(StoreDist, INTLV_B8, INTLV_B16, INTLV_B32, INTLV_B32), offset.from(dst), src0.reg,
             src1.reg, &all);
}
#undef BELAY_DISTRIBUTION

// ---- Blocks
#define BELAY_BY_BLOCKS(suffix, mode)                                                                                 \
  template <typename U, typename T>                                                                                   \
  void asc_loadalign##suffix(U& dst, T&& src, uint16_t block_stride, uint16_t repeat_stride, const vector_bool& mask, \
                             BELAY_CALLER) {                                                                          \
    std::decay_t<T> pointer = src;                                                                                    \
    reg::load_blocks({"asc_loadalign", where}, U::kBelayShape, dst.reg,                                               \
                     reg::stepped<Reg::PostLiteral::mode>(pointer, AscendC::ONE_BLK_SIZE * repeat_stride),            \
                     block_stride, &mask);                                                                            \
    if constexpr (Reg::PostLiteral::mode == Reg::PostLiteral::POST_MODE_UPDATE) src = pointer;                        \
  }                                                                                                                   \
  template <typename U, typename T>                                                                                   \
  void asc_storealign##suffix(T&& dst, const U& src, uint16_t block_stride, uint16_t repeat_stride,                   \
                              const vector_bool& mask, BELAY_CALLER) {                                                \
    std::decay_t<T> pointer = dst;                                                                                    \
    reg::store_blocks({"asc_storealign", where}, U::kBelayShape,                                                      \
                      reg::stepped<Reg::PostLiteral::mode>(pointer, AscendC::ONE_BLK_SIZE * repeat_stride), src.reg,  \
                      block_stride, &mask);                                                                           \
    if constexpr (Reg::PostLiteral::mode == Reg::PostLiteral::POST_MODE_UPDATE) dst = pointer;                        \
  }
BELAY_BY_BLOCKS(, POST_MODE_NORMAL)
BELAY_BY_BLOCKS(_postupdate, POST_MODE_UPDATE)
#undef BELAY_BY_BLOCKS

// ---- Masks, whose offsets count bytes
#define BELAY_MASK_LOAD(name, distribution)                                                                       \
  template <typename T>                                                                                           \
  void name(vector_bool& dst, T* src, Offset offset = {}, BELAY_CALLER) {                                         \
    reg::load_mask({#name, where}, static_cast<uint8_t>(Reg::MaskDist::distribution), &dst, offset.from(src, 1)); \
  }                                                                                                               \
  template <typename T>                                                                                           \
  void name##_postupdate(vector_bool& dst, T*& src, int32_t bytes, BELAY_CALLER) {                                \
    name(dst, step_on(src, bytes), {}, where);                                                                    \
  }
#define BELAY_MASK_STORE(name, distribution)                                                                       \
  template <typename T>                                                                                            \
  void name(T* dst, const vector_bool& src, Offset offset = {}, BELAY_CALLER) {                                    \
    reg::store_mask({#name, where}, static_cast<uint8_t>(Reg::MaskDist::distribution), offset.from(dst, 1), &src); \
  }                                                                                                                \
  template <typename T>                                                                                            \
  void name##_postupdate(T*& dst, const vector_bool& src, int32_t bytes, BELAY_CALLER) {                           \
    name(step_on(dst, bytes), src, {}, where);                                                                     \
  }
BELAY_MASK_LOAD(asc_loadalign, DIST_NORM)
BELAY_MASK_LOAD(asc_loadalign_upsample, DIST_US)
BELAY_MASK_LOAD(asc_loadalign_downsample, DIST_DS)
BELAY_MASK_STORE(asc_storealign, DIST_NORM)
BELAY_MASK_STORE(asc_storealign_pack, DIST_PACK)
#undef BELAY_MASK_STORE
#undef BELAY_MASK_LOAD

// ---- At any address. These have the arguments of the calls in C++, some in another order.
template <typename U, typename T>
void asc_store(T* dst, const U& src, uint32_t count = reg::kRegisterBytes / sizeof(T), BELAY_CALLER) {
  Reg::Store(dst, src, count, where);
}
template <typename U, typename T, typename V>
void asc_scatter(T* dst, const U& src, const V& index, const vector_bool& mask, BELAY_CALLER) {
  Reg::Scatter(dst, src, index, mask, where);
}
template <typename U, typename T, typename V, BELAY_IF_REGISTER(U)>
void asc_scatter(const U& src, T* dst, const V& index, const vector_bool& mask, BELAY_CALLER) {
  Reg::Scatter(dst, src, index, mask, where);
}
template <typename U, typename T, typename V>
void asc_gather_datablock(U& dst, T* src, const V& index, BELAY_CALLER) {
  Reg::GatherB(dst, src, index, pset_b8(PAT_ALL), where);
}

template <typename T>
void asc_loadunalign_pre(vector_load_unalign& rest, T* src, addr_reg offset = {}, BELAY_CALLER) {
  Reg::LoadUnAlignPre(rest, src, offset, where);
}
template <typename U, typename T>
void asc_loadunalign(U& dst, vector_load_unalign& rest, T* src, BELAY_CALLER) {
  Reg::LoadUnAlign(dst, rest, src, where);
}
template <typename U, typename T>
void asc_loadunalign_postupdate(U& dst, vector_load_unalign& rest, T*& src, uint32_t count, BELAY_CALLER) {
  Reg::LoadUnAlign(dst, rest, src, count, where);
}
template <typename U, typename T>
void asc_loadunalign_postupdate(U& dst, vector_load_unalign& rest, T* src, addr_reg offset, uint32_t inc,
                                BELAY_CALLER) {
  Reg::LoadUnAlign(dst, rest, src, offset, inc, where);
}

template <typename U, typename T>
void asc_storeunalign(T* dst, vector_store_unalign& rest, const U& src, uint32_t count, BELAY_CALLER) {
  Reg::StoreUnAlign(dst, src, rest, count, where);
}
template <typename U, typename T, typename Count>
void asc_storeunalign_postupdate(T&& dst, vector_store_unalign& rest, const U& src, Count&& count, BELAY_CALLER) {
  Reg::StoreUnAlign(dst, src, rest, count, where);
}
template <typename U, typename T>
void asc_storeunalign_postupdate(T&& dst, vector_store_unalign& rest, const U& src, BELAY_CALLER) {
  Reg::StoreUnAlign(dst, src, rest, where);
}
template <typename T>
void asc_storeunalign_post(T* dst, vector_store_unalign& rest, BELAY_CALLER) {
  Reg::StoreUnAlignPost(dst, rest, where);
}
template <typename T>
void asc_storeunalign_post(T* dst, vector_store_unalign& rest, Offset offset, BELAY_CALLER) {
  reg::finish_unaligned_stores({"asc_storeunalign_post", where}, &rest, offset.from(dst), false);
}
template <typename T>
void asc_storeunalign_post_postupdate(T*& dst, vector_store_unalign& rest, int32_t count, BELAY_CALLER) {
  Reg::StoreUnAlignPost(dst, rest, count, where);
}

}  // namespace calls
}  // namespace belay::kernel::c
