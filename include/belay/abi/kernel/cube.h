// What the kernel headers call for the cube path. Like device.h, it is not for authors, and may change.
#pragma once

#include "belay/abi/kernel/device.h"

#pragma GCC visibility push(default)
namespace belay::kernel {

// ---- Into L1
// Source pitches and the destination's matrix pitch count elements; its other two pitches count blocks.
struct ToFractals {
  uint64_t matrices;
  uint64_t rows;
  uint64_t columns;
  uint64_t src_matrix_pitch;
  uint64_t src_pitch;
  uint64_t dst_group_pitch;
  uint64_t dst_row_pitch;
  uint64_t dst_matrix_pitch;
  bool src_by_columns = false;
};

void copy_to_fractals(const Call& call, const View& dst, const View& src, const ToFractals& shape);
void copy_staged_to_fractals(const Call& call, const View& dst, const View& src, const Rows& rows,
                             const ToFractals& shape);
// In blocks of L1, or fractals of L0.
void fill_cube_memory(const Call& call, const View& dst, int64_t repeats, int64_t blocks, int64_t gap, uint64_t value);

// ---- Into L0. Counts and strides are in fractals, or in squares of fractals for load_squares.
struct FractalRun {
  int64_t first;
  int64_t repeats;
  int64_t src_stride;  // negative when the source is walked backwards
  int64_t dst_gap;
  int64_t dst_inner_gap = 0;
  int64_t src_inner_gap = -1;  // if not negative, `first` and `src_stride` count fractals even in load_squares
};

struct FractalGrid {
  int64_t first_row;
  int64_t first_column;
  int64_t rows;
  int64_t columns;
  int64_t src_stride;
  int64_t dst_stride;
};

void load_fractals(const Call& call, const View& dst, const View& src, const FractalRun& run, bool transposes);
void load_squares(const Call& call, const View& dst, const View& src, const FractalRun& run);
void load_grid(const Call& call, const View& dst, const View& src, const FractalGrid& grid, bool transposes);
// For the operand at `l0`. The grid counts fractals of scales, its columns run along K, and its strides are of its
// rows.
void load_scales(const Call& call, const View& l0, const View& src, const FractalGrid& grid);
// It moves consecutive fractals. `ignored` names a parameter that asks for something else, or is null.
void load_sparse(const Call& call, const View& dst, const View& src, const View& index, int64_t first, int64_t repeats,
                 const char* ignored);

struct Image {
  uint16_t height = 0;
  uint16_t width = 0;
  uint8_t pad_left = 0;
  uint8_t pad_right = 0;
  uint8_t pad_top = 0;
  uint8_t pad_bottom = 0;
};

struct LoadRepeat {
  uint16_t stride = 0;
  uint8_t times = 1;
  bool along_columns = false;
  uint16_t dst_stride = 0;
};

struct Taps {
  int64_t count;
  int64_t stride;
  int64_t dilation;
};

struct Unfolding {
  Taps height;
  Taps width;
  uint64_t channels;
  uint64_t first_row;
  uint64_t rows;
  uint64_t first_column;
  uint64_t columns;
  bool transposes;
  bool uses_right_image;
  bool needs_dst_stride = false;
};

// There are two registers, meant for the left and the right matrix.
void set_image(bool right, const Image& image);
void set_load_padding(uint64_t value);
void set_load_boundary(uint32_t bytes, SourceLocation where);
void set_load_repeat(const LoadRepeat& repeat);
void load_unfolded(const Call& call, const View& dst, const View& src, const Unfolding& unfolding);

// ---- The product
struct Multiplication {
  int64_t m;
  int64_t n;
  int64_t k;
  bool starts_at_zero;
  bool starts_at_bias;
  uint8_t unit_flag;
  bool aligns_k;
  bool allows_gemv;
  bool is_sparse;
  const char* old_option;  // one that is set, of those that only the first chips heed; or null
  bool is_microscaled = false;
};

// `bias` may have no memory.
void multiply(const Call& call, const View& c, const View& a, const View& b, const View& bias,
              const Multiplication& shape);
void set_hf32(bool on, SourceLocation where);
void set_hf32_ties_away(bool away, SourceLocation where);
void clear_unit_flags();

// ---- Out of L0C
enum class Order : uint8_t { kFractals, kRows, kColumns };

// What a QuantMode_t means. A mode without scales to a type other than the accumulator's is a plain cast.
struct Conversion {
  enum class Scales : uint8_t { kNone, kScalar, kVector };
  const char* name;
  DataType from;  // kOther: either accumulator, unchanged
  DataType to;    // kInt8 stands for uint8 too
  Scales scales;
  bool needs_float_scales;
  bool rounds_by_chance = false;
};

struct Matrices {
  uint64_t count = 1;
  uint64_t src_pitch = 0;  // in fractals; where Fixpipe counts rows, in rows of one
  uint64_t dst_pitch = 0;  // in elements
};

struct Drain {
  int64_t rows;
  int64_t columns;
  uint64_t src_pitch_rows;
  uint64_t dst_pitch;  // in elements, or in blocks for fractals unless `counts_rows`
  Order order;
  Conversion conversion;
  bool relu;
  bool splits_channels;
  uint8_t unit_flag;
  bool counts_rows = false;  // the 950's form of the parameters
  uint64_t src_row_step = 1;
  uint8_t dual_mode = 0;   // 1 gives each vector core half of the rows, and 2 half of the columns
  bool sub_block = false;  // otherwise, which of them gets a result in UB
};

// These take the scales and the matrices from the registers.
void drain(const Call& call, const View& dst, const View& src, const Drain& shape);
void set_quant_scalar(uint64_t scale);
// The first takes a vector in the Fixpipe buffer. The second copies one there from L1; it may have no memory.
void set_quant_vector(const Call& call, const View& scales);
void load_quant_vector(const Call& call, const View& scales, int64_t columns);
void set_drained_matrices(const Matrices& matrices);
void copy_to_vector_core(const Call& call, const View& dst, const View& src, const Rows& rows, uint32_t sub_block);
// How chips without a Fixpipe empty L0C: whole fractals, on the vector pipe.
void drain_fractals(const Call& call, const View& dst, const View& src, const Rows& rows, bool relu);

}  // namespace belay::kernel
#pragma GCC visibility pop
