// The C API's calls on the cube's path.
#pragma once

#include "c_api/copies.h"

enum class QuantMode_post : uint8_t { NoConv };

constexpr uint64_t ASC_FILL_VALUE_DEFAULT_VALUE = 0;
union asc_fill_value_config {
  uint64_t config = ASC_FILL_VALUE_DEFAULT_VALUE;
  __extension__ struct {
    uint64_t repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1, dst_gap : 15, reserved3 : 17;
  };
};

constexpr uint64_t ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE = 0;
union asc_l13d_fmatrix_config {
  uint64_t config = ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE;
  __extension__ struct {
    uint16_t l1_height, l1_width;
    uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size;
  };
};

constexpr uint64_t ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE = 0x10000;
union asc_load3d_v2_config {
  uint64_t config = ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE;
  __extension__ struct { uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1, reserved2 : 39; };
};

namespace belay::kernel::c {

inline View table_at(Space space, uint64_t address, DataType type) {
  return view_at(space, reinterpret_cast<const void*>(address), type);
}

inline Drain drain_of(const Call& call, uint16_t n_size, uint16_t m_size, uint32_t dst_stride, uint16_t src_stride,
                      uint8_t unit_flag, uint64_t quant_pre, uint8_t relu_pre, bool splits, Order order) {
  if (relu_pre > 1) unsupported(call, "relu_pre must be 0, or 1 for the plain ReLU");
  return {m_size,        n_size,
          src_stride,    dst_stride,
          order,         conversion_of(static_cast<QuantMode_t>(quant_pre)),
          relu_pre != 0, splits,
          unit_flag,     BELAY_HAS_WIDE_COPY_FIELDS != 0};
}

// The 950's longer forms. `other_options` is the sum of those that Belay lacks.
inline Order order_of(const Call& call, uint64_t other_options, bool to_rows, bool to_columns) {
  if (other_options != 0) unsupported(call, "only quant_pre and relu_pre may change the values");
  return to_rows ? Order::kRows : to_columns ? Order::kColumns : Order::kFractals;
}

namespace calls {

// ---- Into L1 and L0
#define BELAY_FILL(name, To)                                             \
  BELAY_C_CALLS(                                                         \
      name, (To dst, Number value, const asc_fill_value_config& config), \
      fill_cube_memory(call, dst.view(), config.repeat, config.blk_num, config.dst_gap, value.as(dst.type).address))
BELAY_FILL(asc_fill_l1, L1)
BELAY_FILL(asc_fill_l0a, L0A)
BELAY_FILL(asc_fill_l0b, L0B)
#undef BELAY_FILL

#define BELAY_UNFOLD(name, To)                                                                                         \
  BELAY_C_CALLS(                                                                                                       \
      name,                                                                                                            \
      (To dst, L1 src, uint16_t k_extension, uint16_t m_extension, uint16_t k_start, uint16_t m_start,                 \
       uint8_t stride_w, uint8_t stride_h, uint8_t filter_w, uint8_t filter_h, uint8_t dilation_w, uint8_t dilation_h, \
       bool wide_filter, bool high_filter, bool transposes, bool uses_right_image, uint16_t channels),                 \
      load_unfolded(call, dst.view(), src.view(),                                                                      \
                    {{filter_h + 256 * high_filter, stride_h, dilation_h},                                             \
                     {filter_w + 256 * wide_filter, stride_w, dilation_w},                                             \
                     channels,                                                                                         \
                     m_start,                                                                                          \
                     m_extension,                                                                                      \
                     k_start,                                                                                          \
                     k_extension,                                                                                      \
                     transposes,                                                                                       \
                     uses_right_image}))
BELAY_UNFOLD(asc_copy_l12l0a, L0A)
BELAY_UNFOLD(asc_copy_l12l0b, L0B)
#undef BELAY_UNFOLD

#define BELAY_IMAGE(name, right)                                                                              \
  inline void name(const asc_l13d_fmatrix_config& config) {                                                   \
    set_image(right, {config.l1_height, config.l1_width, config.padding_left_size, config.padding_right_size, \
                      config.padding_top_size, config.padding_bottom_size});                                  \
  }
BELAY_IMAGE(asc_set_l13d_fmatrix, false)
BELAY_IMAGE(asc_set_l13d_fmatrix_b, true)
#undef BELAY_IMAGE

template <typename T>
void asc_set_l13d_padding(T value) {
  set_load_padding(bits_of(value));
}
inline void asc_set_l13d_size(uint64_t bytes, BELAY_CALLER) { set_load_boundary(bytes, where); }
inline void asc_set_l13d_rpt(const asc_load3d_v2_config& config) {
  set_load_repeat(
      {static_cast<uint16_t>(config.rpt_stride), static_cast<uint8_t>(config.rpt_time), config.rpt_mode != 0});
}

BELAY_C_CALLS(asc_copy_l12bt, (uint64_t dst, L1 src, uint32_t size),
              copy_elements(call, table_at(Space::kBiasTable, dst, src.type), src.view(), 8 * size / src.bits))
BELAY_C_CALLS(asc_copy_l12bt,
              (uint64_t dst, L1 src, uint16_t widens, uint16_t n_burst, uint16_t len_burst, uint16_t src_gap,
               uint16_t dst_gap),
              const DataType type = src.type != DataType::kUint8 ? src.type
                                    : widens != 0                ? DataType::kFloat16
                                                                 : DataType::kFloat32;
              copy_blocks(call, table_at(Space::kBiasTable, dst, widens != 0 ? DataType::kFloat32 : type),
                          src.as(type).view(), {n_burst, len_burst, src_gap, dst_gap}))
BELAY_C_CALLS(asc_copy_l12fb, (At<Space::kFixpipeBuffer> dst, L1 src, uint32_t size),
              copy_elements(call, dst.as(DataType::kUint64).view(), src.as(DataType::kUint64).view(),
                            size / sizeof(uint64_t)))
BELAY_C_CALLS(asc_copy_l12fb,
              (At<Space::kFixpipeBuffer> dst, L1 src, uint16_t n_burst, uint16_t len_burst, uint16_t src_gap,
               uint16_t dst_gap),
              copy_blocks(call, dst.as(DataType::kUint64).view(), src.as(DataType::kUint64).view(),
                          {n_burst, len_burst, src_gap, dst_gap}))

#if !BELAY_HAS_WIDE_COPY_FIELDS
BELAY_C_CALLS(asc_copy_gm2l1_nd2nz,
              (L1 dst, Gm src, uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t src_matrix_pitch,
               uint16_t src_pitch, uint16_t group_pitch, uint16_t row_pitch, uint16_t matrix_pitch),
              copy_to_fractals(call, dst.view(), src.view(),
                               {matrices, rows, columns, src_matrix_pitch, src_pitch, group_pitch, row_pitch,
                                matrix_pitch}))

#define BELAY_LOAD(name, To, From)                                                                               \
  BELAY_C_CALLS(name, (To dst, From src, uint16_t first, uint8_t repeat, uint16_t src_stride, uint16_t dst_gap), \
                load_fractals(call, dst.view(), src.view(), {first, repeat, src_stride, dst_gap}, false))
#define BELAY_LOAD_SQUARES(name, To)                                                                    \
  BELAY_C_CALLS(name,                                                                                   \
                (To dst, L1 src, uint16_t first, uint8_t repeat, uint16_t src_stride, uint16_t dst_gap, \
                 bool goes_back, uint16_t dst_frac_gap),                                                \
                load_squares(call, dst.view(), src.view(),                                              \
                             {first, repeat, goes_back ? -src_stride : src_stride, dst_gap, dst_frac_gap}))
BELAY_LOAD(asc_copy_gm2l0a, L0A, Gm)
BELAY_LOAD(asc_copy_gm2l0b, L0B, Gm)
BELAY_LOAD(asc_copy_l12l0a, L0A, L1)
BELAY_LOAD(asc_copy_l12l0b, L0B, L1)
BELAY_LOAD_SQUARES(asc_copy_l12l0a_trans, L0A)
BELAY_LOAD_SQUARES(asc_copy_l12l0b_trans, L0B)
#undef BELAY_LOAD_SQUARES
#undef BELAY_LOAD
BELAY_C_CALLS(asc_copy_l12l0b_sparse, (L0B dst, L1 src, L1 index, uint16_t first, uint8_t repeat),
              load_sparse(call, dst.view(), src.view(), index.as(DataType::kUint8).view(), first, repeat, nullptr))
#else
BELAY_C_CALLS(asc_copy_l12l0b_trans,
              (L0B dst, L1 src, uint16_t first, uint8_t repeat, uint16_t src_stride, uint16_t dst_gap,
               uint16_t dst_frac_gap, uint16_t src_frac_gap),
              load_squares(call, dst.view(), src.view(),
                           {first, repeat, src_stride, dst_gap, dst_frac_gap, src_frac_gap}))
#endif

#if BELAY_HAS_EXTENDED_CALLS
BELAY_C_CALLS(asc_copy_gm2l1,
              (L1 dst, Gm src, uint32_t n_burst, uint32_t len_burst, uint8_t pad_func_mode, int64_t src_stride,
               int64_t dst_stride),
              require_default(call, "pad_func_mode", pad_func_mode == 0);
              copy_blocks(call, dst.view(), src.view(),
                          {n_burst, len_burst, n_burst > 1 ? src_stride - len_burst : 0,
                           n_burst > 1 ? dst_stride - len_burst : 0}))

// From the lowest up, 16 bits each: the number of matrices, and in blocks the pitches of rows, groups and matrices.
inline void asc_set_gm2l1_nz_para(uint64_t config) { settings.fractal_layout = config; }

#define BELAY_TO_FRACTALS(name, by_columns)                                                                        \
  BELAY_C_CALLS(name,                                                                                              \
                (L1 dst, Gm src, uint64_t src_pitch_bytes, CacheMode mode, uint16_t rows, uint32_t columns,        \
                 uint64_t src_matrix_bytes, bool is_small),                                                        \
                require_default(call, "smallc0_en", !is_small);                                                    \
                const uint64_t layout = settings.fractal_layout; const uint32_t bits = src.bits; copy_to_fractals( \
                    call, dst.view(), mode.of(src),                                                                \
                    {layout & UINT16_MAX, rows, columns, 8 * src_matrix_bytes / bits, 8 * src_pitch_bytes / bits,  \
                     layout >> 32 & UINT16_MAX, layout >> 16 & UINT16_MAX, (layout >> 48) * 256 / bits, by_columns}))
BELAY_TO_FRACTALS(asc_copy_gm2l1_nd2nz, false)
BELAY_TO_FRACTALS(asc_copy_gm2l1_dn2nz, true)
#undef BELAY_TO_FRACTALS

#define BELAY_LOAD_GRID(name, To, transposes)                                                                  \
  BELAY_C_CALLS(                                                                                               \
      name,                                                                                                    \
      (To dst, L1 src, uint16_t m_start, uint16_t k_start, uint8_t m_step, uint8_t k_step, int16_t src_stride, \
       uint16_t dst_stride),                                                                                   \
      load_grid(call, dst.view(), src.view(), {m_start, k_start, m_step, k_step, src_stride, dst_stride}, transposes))
BELAY_LOAD_GRID(asc_copy_l12l0a, L0A, false)
BELAY_LOAD_GRID(asc_copy_l12l0b, L0B, false)
BELAY_LOAD_GRID(asc_copy_l12l0a_transpose, L0A, true)
BELAY_LOAD_GRID(asc_copy_l12l0b_transpose, L0B, true)
#undef BELAY_LOAD_GRID

#define BELAY_DRAIN_OPTIONS                                                                                  \
  uint8_t clip_relu_pre, uint8_t unit_flag, uint64_t quant_pre, uint8_t relu_pre, bool splits, bool to_rows, \
      uint64_t quant_post, uint8_t relu_post, bool clip_relu_post, uint8_t eltwise_op, bool eltwise_antq,    \
      bool pads_c0, bool broadcasts, bool to_columns
#define BELAY_DRAIN_SHAPE                                                                                           \
  drain_of(call, n_size, m_size, dst_stride, src_stride, unit_flag, quant_pre, relu_pre, splits,                    \
           order_of(call,                                                                                           \
                    clip_relu_pre + quant_post + relu_post + clip_relu_post + eltwise_op + eltwise_antq + pads_c0 + \
                        broadcasts,                                                                                 \
                    to_rows, to_columns))
#define BELAY_DRAIN(name, To)                                                                                 \
  BELAY_C_CALLS(name,                                                                                         \
                (To dst, L0C src, uint16_t n_size, uint16_t m_size, uint32_t dst_stride, uint16_t src_stride, \
                 CacheMode /*mode*/, BELAY_DRAIN_OPTIONS),                                                    \
                drain(call, dst.view(), src.view(), BELAY_DRAIN_SHAPE))
BELAY_DRAIN(asc_copy_l0c2gm, Gm)
BELAY_DRAIN(asc_copy_l0c2l1, L1)
BELAY_C_CALLS(asc_copy_l0c2ub,
              (Ub dst, L0C src, uint16_t n_size, uint16_t m_size, uint32_t dst_stride, uint16_t src_stride,
               uint8_t dual_dst_ctl, bool sub_blockid, BELAY_DRAIN_OPTIONS),
              Drain shape = BELAY_DRAIN_SHAPE;
              shape.dual_mode = dual_dst_ctl; shape.sub_block = sub_blockid; drain(call, dst.view(), src.view(), shape))
#undef BELAY_DRAIN
#undef BELAY_DRAIN_SHAPE
#undef BELAY_DRAIN_OPTIONS

BELAY_C_CALLS(asc_copy_l12ub,
              (Ub dst, L1 src, bool sub_blockid, uint16_t n_burst, uint16_t len_burst, uint16_t src_gap,
               uint16_t dst_gap),
              copy_to_vector_core(call, dst.view(), src.view(), {n_burst, len_burst, src_gap, dst_gap}, sub_blockid))

// `dst` is a sixteenth of the operand's address.
#define BELAY_LOAD_SCALES(name, space)                                                                     \
  BELAY_C_CALLS(name,                                                                                      \
                (uint64_t dst, L1 src, uint16_t x_start, uint16_t y_start, uint8_t x_step, uint8_t y_step, \
                 uint16_t src_stride, uint16_t dst_stride),                                                \
                load_scales(call, table_at(space, dst * 16, src.type), src.view(),                         \
                            {x_start, y_start, x_step, y_step, src_stride, dst_stride}))
BELAY_LOAD_SCALES(asc_copy_l12l0a_mx, Space::kL0A)
BELAY_LOAD_SCALES(asc_copy_l12l0b_mx, Space::kL0B)
#undef BELAY_LOAD_SCALES
BELAY_C_CALLS(asc_mmad_mx,
              (L0C c, L0A a, L0B b, uint16_t m, uint16_t k, uint16_t n, uint8_t unit_flag, bool disable_gemv,
               bool from_bias, bool from_zero),
              multiply(call, c.view(), a.view(), b.view(), {},
                       {m, n, k, from_zero, from_bias, unit_flag, false, !disable_gemv, false, nullptr, true}))
#endif

// ---- The product. The ninth argument is k_direction_align on A2, and disable_gemv on the 950.
#define BELAY_PRODUCT(name, type_of_a, type_of_b)                                                          \
  BELAY_C_CALLS(name,                                                                                      \
                (L0C c, L0A a, L0B b, uint16_t m, uint16_t k, uint16_t n, uint8_t unit_flag, bool option,  \
                 bool from_bias, bool from_zero),                                                          \
                multiply(call, c.view(), a.as(type_of_a).view(), b.as(type_of_b).view(), {},               \
                         {m, n, k, from_zero, from_bias, unit_flag, option && !BELAY_HAS_WIDE_COPY_FIELDS, \
                          !(option && BELAY_HAS_WIDE_COPY_FIELDS), false, nullptr}))
BELAY_PRODUCT(asc_mmad, a.type, b.type)
BELAY_PRODUCT(asc_mmad_s4, DataType::kInt4, DataType::kInt4)
#undef BELAY_PRODUCT
BELAY_C_CALLS(asc_mmad_sparse,
              (L0C c, L0A a, L0B b, uint16_t m, uint16_t k, uint16_t n, uint8_t unit_flag, bool from_bias,
               bool from_zero),
              multiply(call, c.view(), a.view(), b.view(), {},
                       {m, n, k, from_zero, from_bias, unit_flag, false, true, true, nullptr}))

inline void asc_enable_hf32(BELAY_CALLER) { set_hf32(true, where); }
inline void asc_set_fp32_mode(BELAY_CALLER) { set_hf32(false, where); }
inline void asc_enable_hf32_trans(uint32_t mode, BELAY_CALLER) { set_hf32_ties_away(mode != 0, where); }
// Hints about speed, which change no value.
inline void asc_set_mmad_direction_m() {}
inline void asc_set_mmad_direction_n() {}

// ---- Out of L0C
#define BELAY_DRAIN(name, To)                                                                                        \
  BELAY_C_CALLS(name,                                                                                                \
                (To dst, L0C src, uint16_t n_size, uint16_t m_size, uint32_t dst_stride, uint16_t src_stride,        \
                 uint8_t unit_flag, uint64_t quant_pre, uint8_t relu_pre, bool splits, bool to_rows),                \
                drain(call, dst.view(), src.view(),                                                                  \
                      drain_of(call, n_size, m_size, dst_stride, src_stride, unit_flag, quant_pre, relu_pre, splits, \
                               to_rows ? Order::kRows : Order::kFractals)))
BELAY_DRAIN(asc_copy_l0c2gm, Gm)
BELAY_DRAIN(asc_copy_l0c2l1, L1)
#undef BELAY_DRAIN

inline void asc_set_l0c2gm_nz2nd(uint64_t count, uint64_t src_stride, uint64_t dst_stride) {
  set_drained_matrices({count, src_stride, dst_stride});
}
inline void asc_set_l0c_copy_params(uint16_t count, uint16_t src_stride, uint16_t dst_stride) {
  set_drained_matrices({count, src_stride, dst_stride});
}
inline void asc_set_l0c_copy_prequant(uint64_t config) { set_quant_scalar(config); }

// The scales' address counts in units of 128 bytes.
BELAY_C_CALL(asc_set_l0c2gm_config, (uint64_t /*relu_pre*/, uint64_t quant_pre, bool clears_unit_flags),
             if (clears_unit_flags) clear_unit_flags();
             set_quant_vector(call, table_at(Space::kFixpipeBuffer, quant_pre * 128, DataType::kUint64)))

}  // namespace calls
}  // namespace belay::kernel::c
