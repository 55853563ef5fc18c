// The C API's copies between global memory and UB. On the 950 a stride runs from start to start, and counts bytes.
#pragma once

#include "c_api/operands.h"

enum class asc_load_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM,
  NORMAL_LAST_VICTIM,
  NORMAL_PERSISTENT,
  NOTALLOC_KEEP = 4,
  NOTALLOC_CLEAN,
  NOTALLOC_DROP,
};
enum class asc_store_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM,
  NORMAL_LAST_VICTIM,
  NORMAL_PERSISTENT,
  NOTALLOC_CLEAN = 4
};

constexpr uint64_t ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG_VALUE = 0;
union asc_ndim_pad_count_config {
  uint64_t config = ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG_VALUE;
  __extension__ struct {
    uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count;
    uint8_t loop3_lp_count, loop3_rp_count, loop4_lp_count, loop4_rp_count;
  };
};

namespace belay::kernel::c {

// A number, or one of the two enums.
struct CacheMode {
  template <typename T>
  CacheMode(T mode) : bypasses(static_cast<uint8_t>(mode) >= 4) {}

  View of(Gm memory) const {
    View view = memory.view();
    if (bypasses) view.caching = isa::kLoadsBypassL2 | isa::kStoresBypassL2;
    return view;
  }

  bool bypasses;
};

inline void copy_strided(const Call& call, const View& dst, const View& src, int64_t count, int64_t bytes,
                         int64_t dst_stride, int64_t src_stride, const Padding& padding = {},
                         int64_t element_bytes = 0) {
  const bool loads = src.space == Space::kGlobal;
  const int64_t local_stride = count > 1 ? (loads ? dst_stride : src_stride) : 0;
  const int64_t global_gap = count > 1 ? (loads ? src_stride : dst_stride) - bytes : 0;
  const int64_t padded_bytes = bytes + (padding.left_elements + padding.right_elements) * element_bytes;
  if (count > 1 && local_stride < padded_bytes)
    unsupported(call, "its rows overlap on the chip, since their stride is less than len_burst");
  const bool is_compact = local_stride == padded_bytes && local_stride % AscendC::ONE_BLK_SIZE != 0;
  if (!is_compact && local_stride % AscendC::ONE_BLK_SIZE != 0)
    unsupported(call, "a stride on the chip is a multiple of 32, or else len_burst");
  const int64_t local_gap = count > 1 ? (local_stride - padded_bytes) / AscendC::ONE_BLK_SIZE : 0;
  (is_compact ? copy_compact : copy_padded)(
      call, dst, src, {count, bytes, loads ? global_gap : local_gap, loads ? local_gap : global_gap}, padding);
}

namespace calls {

#define BELAY_PLAIN_COPY(name, To, From)                 \
  BELAY_C_CALLS(name, (To dst, From src, uint32_t size), \
                copy_elements(call, dst.as(DataType::kUint8).view(), src.as(DataType::kUint8).view(), size))
#define BELAY_COPY_OF_BLOCKS(name, To, From)                                                                        \
  BELAY_C_CALLS(name, (To dst, From src, uint16_t n_burst, uint16_t len_burst, uint16_t src_gap, uint16_t dst_gap), \
                copy_blocks(call, dst.as(src.type).view(), src.view(), {n_burst, len_burst, src_gap, dst_gap}))

BELAY_PLAIN_COPY(asc_copy_gm2ub, Ub, Gm)
BELAY_PLAIN_COPY(asc_copy_ub2gm, Gm, Ub)
BELAY_PLAIN_COPY(asc_copy_ub2ub, Ub, Ub)
BELAY_PLAIN_COPY(asc_copy_gm2l1, L1, Gm)
BELAY_COPY_OF_BLOCKS(asc_copy_ub2ub, Ub, Ub)
BELAY_COPY_OF_BLOCKS(asc_copy_l12gm, Gm, L1)
BELAY_C_CALLS(asc_copy_gm2ub_align, (Ub dst, Gm src, uint32_t size),
              copy_padded(call, dst.view(), src.view(), {1, size, 0, 0}, {}))
BELAY_C_CALLS(asc_copy_ub2gm_align, (Gm dst, Ub src, uint32_t size),
              copy_padded(call, dst.view(), src.view(), {1, size, 0, 0}, {}))

template <typename T>
void asc_set_copy_pad_val(T pad_value) {
  set_pad_value(bits_of(pad_value));
}

#if BELAY_HAS_WIDE_COPY_FIELDS
BELAY_C_CALLS(asc_copy_gm2ub,
              (Ub dst, Gm src, uint16_t n_burst, uint16_t len_burst, uint16_t src_stride, uint16_t dst_stride),
              copy_strided(call, dst.as(src.type).view(), src.view(), n_burst, len_burst, dst_stride, src_stride))
BELAY_C_CALLS(asc_copy_ub2gm,
              (Gm dst, Ub src, uint16_t n_burst, uint16_t len_burst, uint16_t dst_stride, uint16_t src_stride),
              copy_strided(call, dst.as(src.type).view(), src.view(), n_burst, len_burst, dst_stride, src_stride))
#else
BELAY_COPY_OF_BLOCKS(asc_copy_gm2ub, Ub, Gm)
BELAY_COPY_OF_BLOCKS(asc_copy_ub2gm, Gm, Ub)
BELAY_COPY_OF_BLOCKS(asc_copy_gm2l1, L1, Gm)
BELAY_C_CALLS(asc_copy_gm2ub_align,
              (Ub dst, Gm src, uint16_t n_burst, uint32_t len_burst, uint8_t left, uint8_t right, uint32_t src_gap,
               uint32_t dst_gap),
              copy_padded(call, dst.view(), src.view(), {n_burst, len_burst, src_gap, dst_gap}, {false, left, right}))
BELAY_C_CALLS(asc_copy_ub2gm_align,
              (Gm dst, Ub src, uint16_t n_burst, uint32_t len_burst, uint8_t /*left*/, uint8_t /*right*/,
               uint32_t src_gap, uint32_t dst_gap),
              copy_padded(call, dst.view(), src.view(), {n_burst, len_burst, src_gap, dst_gap}, {}))
#endif

#if BELAY_HAS_EXTENDED_CALLS
BELAY_PLAIN_COPY(asc_copy_ub2l1, L1, Ub)
BELAY_COPY_OF_BLOCKS(asc_copy_ub2l1, L1, Ub)

#define BELAY_PADDED_LOAD(name, To)                                                                                    \
  BELAY_C_CALLS(name,                                                                                                  \
                (To dst, Gm src, uint32_t n_burst, uint32_t len_burst, uint8_t left, uint8_t right,                    \
                 bool pads_with_constant, CacheMode mode, int64_t src_stride, uint32_t dst_stride),                    \
                if (!pads_with_constant && left + right != 0) unsupported(call, "only a constant can be its padding"); \
                copy_strided(call, dst.view(), mode.of(src), n_burst, len_burst, dst_stride, src_stride,               \
                             {false, left, right}, src.bits / 8))
BELAY_PADDED_LOAD(asc_copy_gm2ub_align, Ub)
BELAY_PADDED_LOAD(asc_copy_gm2l1_align, L1)
#undef BELAY_PADDED_LOAD
BELAY_C_CALLS(asc_copy_ub2gm_align,
              (Gm dst, Ub src, uint16_t n_burst, uint32_t len_burst, CacheMode mode, int64_t dst_stride,
               uint32_t src_stride),
              copy_strided(call, mode.of(dst), src.view(), n_burst, len_burst, dst_stride, src_stride))
inline void asc_set_gm2ub_pad(uint32_t pad_val) { set_pad_value(pad_val); }
inline void asc_set_gm2l1_pad(uint32_t pad_val) { set_pad_value(pad_val); }

#define BELAY_LOOPS(way, loads)                                                                                     \
  BELAY_C_CALL(asc_set_##way##_loop_size, (uint64_t inner, uint64_t outer), settings.loops[loads][0].count = inner; \
               settings.loops[loads][1].count = outer;                                                              \
               set_copy_loops(call, loads, settings.loops[loads][0], settings.loops[loads][1]))                     \
  BELAY_LOOP_STRIDES(asc_set_##way##_loop1_stride, loads, 0) BELAY_LOOP_STRIDES(asc_set_##way##_loop2_stride, loads, 1)
#define BELAY_LOOP_STRIDES(name, loads, loop)                                                             \
  BELAY_C_CALL(name, (uint64_t src_stride, uint64_t dst_stride), CopyLoop* loops = settings.loops[loads]; \
               loops[loop] = {loops[loop].count, src_stride, dst_stride};                                 \
               set_copy_loops(call, loads, loops[0], loops[1]))
BELAY_LOOPS(gm2ub, true)
BELAY_LOOPS(ub2gm, false)
#undef BELAY_LOOP_STRIDES
#undef BELAY_LOOPS

#define BELAY_AXIS(number)                                                                   \
  inline void asc_set_ndim_loop##number##_stride(uint64_t dst_stride, uint64_t src_stride) { \
    settings.axes[number].dst_stride = dst_stride;                                           \
    settings.axes[number].src_stride = src_stride;                                           \
  }
BELAY_AXIS(0)
BELAY_AXIS(1)
BELAY_AXIS(2)
BELAY_AXIS(3)
BELAY_AXIS(4)
#undef BELAY_AXIS

inline void asc_set_ndim_pad_count(const asc_ndim_pad_count_config& config) {
  for (int axis = 1; axis < 5; ++axis) {
    settings.axes[axis].left_padding = static_cast<uint8_t>(config.config >> 16 * (axis - 1));
    settings.axes[axis].right_padding = static_cast<uint8_t>(config.config >> (16 * axis - 8));
  }
}

template <typename T>
void asc_set_ndim_pad_value(T pad_value) {
  settings.axes_padding = bits_of(pad_value);
}

inline void asc_ndim_copy_gm2ub(Ub dst, Gm src, uint32_t size0, uint32_t size1, uint32_t size2, uint32_t size3,
                                uint32_t size4, uint8_t left, uint8_t right, bool pads_with_constant, CacheMode mode,
                                BELAY_CALLER) {
  CopyAxis* axis = settings.axes;
  axis->left_padding = left;
  axis->right_padding = right;
  for (const uint32_t size : {size0, size1, size2, size3, size4}) axis++->size = size;
  copy_axes(begin("asc_ndim_copy_gm2ub", where), dst.view(), mode.of(src), settings.axes, 5, !pads_with_constant,
            settings.axes_padding);
}
#endif
#undef BELAY_COPY_OF_BLOCKS
#undef BELAY_PLAIN_COPY

}  // namespace calls
}  // namespace belay::kernel::c
