// What the headers of the high-level API call. As in device.h, each function acts on the calling thread's core, and
// none is for authors. The id in the call says which member of a family is meant.
#pragma once

#include <cstdint>

#include "belay/abi/host/plain_tilings.h"
#include "belay/abi/kernel/device.h"
#include "belay/abi/kernel/library_calls.h"
#include "belay/abi/kernel/library_types.h"

#pragma GCC visibility push(default)
namespace belay::kernel {

using library::Api;
using library::Fold;

// What a call's template arguments say.
struct LibraryOptions {
  bool reuses_source = false;
  const char* refusal = nullptr;  // names an option whose value Belay does not support
  bool is_basic_block = false;
  bool is_precise = false;  // highPrecision, or the more precise of two algorithms
  bool is_hasty = false;    // highPerformance
};

struct LibraryCall : Call, LibraryOptions {
  Api id;
  View scratch;
  bool has_scratch = false;  // otherwise it comes from the UB that no buffer has taken
};

// A matrix whose rows start `pitch` elements apart.
struct Matrix {
  uint64_t rows = 0;
  uint64_t columns = 0;
  uint64_t pitch = 0;
};

// Stands for the size of the first source tensor.
constexpr int64_t kWholeTensor = INT64_MIN;

// ---- Element by element. Sources may be immediates. `reduces_radians` is the option of Sin and Cos.
struct Pointwise {
  View dst;
  View sources[3];
  int64_t count = kWholeTensor;
  int single_source = -1;  // the tensor whose first element stands for a scalar
  bool reduces_radians = false;
};

void pointwise(const LibraryCall& call, const Pointwise& operands);
void sin_cos(const LibraryCall& call, const View& sines, const View& cosines, const View& src, int64_t count);
void arange(const LibraryCall& call, const View& dst, const View& first, const View& step, int64_t count);
void cast_dequant(const LibraryCall& call, const Strided& dst, const Strided& src, const Extent& extent,
                  bool has_one_per_lane, bool fills_high_half);

void drop_out(const LibraryCall& call, const View& dst, const View& src, const View& mask, float keep_probability,
              const Matrix& shape, uint32_t mode);
// Rows are packed in `dst`, and `shape.pitch` apart in the stream of numbers.
void philox(const LibraryCall& call, const View& dst, const uint32_t* key, const uint32_t* counter, uint32_t rounds,
            const Matrix& shape);

// ---- The SoftMax family. A statistic that the call does not take is left empty.
struct SoftmaxLayout {
  Matrix shape;
  bool is_nz = false;
  bool packs_statistics = false;  // one element for each row, rather than a block
  bool is_constant = false;       // the config gives the shape, and CANN then ignores isBasicBlock
};

struct SoftmaxStatistics {
  View sum;
  View max;
  View mean;
};

struct SoftmaxUpdate {
  bool is_on = false;
  SoftmaxStatistics previous;
  View correction;  // expMax
  View own_max;
};

void softmax(const LibraryCall& call, const View& dst, const View& src, const SoftmaxStatistics& statistics,
             const SoftmaxLayout& layout, const SoftmaxUpdate& update = {});
void simple_softmax(const LibraryCall& call, const View& dst, const View& src, const SoftmaxStatistics& statistics,
                    const SoftmaxLayout& layout);
void shifted_softmax(const LibraryCall& call, const View& dst, const View& src, const SoftmaxStatistics& statistics,
                     const SoftmaxLayout& layout, const SoftmaxUpdate& update, uint32_t loop_count, uint32_t parts,
                     float alpha);
void softmax_gradient(const LibraryCall& call, const View& dst, const View& gradient, const View& src,
                      const SoftmaxLayout& layout, bool sums_only);
bool adjust_softmax(const LibraryCall& call, const View& result, const View& max, uint32_t from_bits, const View& to,
                    const SoftmaxLayout& layout);

// ---- Normalisations. An empty gamma or beta is left out.
struct Normalization {
  View dst;
  View src;
  View gamma;
  View beta;
  View mean;
  View variance;
  View inverse_deviation;
  float epsilon = 0;
};

// Also RmsNorm, and DeepNorm, which normalises alpha * src + residual.
void layer_norm(const LibraryCall& call, const Normalization& operands, const Matrix& shape, const View& residual = {},
                float alpha = 1);
void separate_layer_norm(const LibraryCall& call, const Normalization& operands, const Matrix& shape);
void normalize(const LibraryCall& call, const Normalization& operands, const Matrix& shape);
void batch_norm(const LibraryCall& call, const Normalization& operands, uint64_t batches, uint64_t features);
void group_norm(const LibraryCall& call, const Normalization& operands, const AscendC::tiling::GroupNormTiling& tiling);
void layer_norm_gradient(const LibraryCall& call, const Normalization& operands, const View& normalized,
                         const View& gradient, const Matrix& shape);
void layer_norm_weight_gradients(const LibraryCall& call, const View& for_gamma, const View& for_beta,
                                 const View& normalized, const View& gradient, const Matrix& shape);

struct Moments {
  View mean;
  View variance;
};

// How many samples each partial mean stands for.
struct SampleCounts {
  View each;
  uint32_t head = 0;
  uint32_t head_length = 0;
  uint32_t tail = 0;
  uint32_t tail_length = 0;
  uint32_t when_even = 0;
};

void welford_update(const LibraryCall& call, const Moments& next, const Moments& previous, const View& src,
                    const Matrix& shape, float count_inverse, bool copies_rest);
// `correction`, if not null, scales the variance in the place of `count_inverse`.
void welford_finalize(const LibraryCall& call, const Moments& total, const Moments& parts, uint64_t length,
                      const SampleCounts& counts, float length_inverse, float count_inverse, const float* correction);

// ---- Reductions and scans
void reduce_axis(const LibraryCall& call, const View& dst, const View& src, const uint32_t* shape, bool rows_are_padded,
                 AscendC::ReducePattern pattern, Fold fold);
void sum_rows(const LibraryCall& call, const View& dst, const View& src, const Matrix& shape, DataType accumulator);
void sum_xor(const LibraryCall& call, const View& dst, const View& src0, const View& src1, uint64_t count);
void cumulative_sum(const LibraryCall& call, const View& dst, const View& last_row, const View& src,
                    const Matrix& shape, bool along_rows, bool is_sklansky);

// ---- Sorting
struct Indexed {
  View values;
  View indices;
};

void require_sort_pairs(const LibraryCall& call, const View& values);
void sort_pairs(const LibraryCall& call, const View& dst, const Indexed& src, int64_t repeats, bool merges);
void split_pairs(const LibraryCall& call, const Indexed& dst, const View& pairs, int64_t repeats);
void sort_values(const LibraryCall& call, const Indexed& dst, const Indexed& src, uint64_t count,
                 const AscendC::SortConfig& config);
void top_k(const LibraryCall& call, const Indexed& dst, const Indexed& src, const View& finished, const Matrix& shape,
           int64_t k, AscendC::TopKMode mode, bool largest, const AscendC::TopKConfig& config);

// ---- Changes of shape. `axis` is -1 where any may grow.
void broadcast(const LibraryCall& call, const View& dst, const View& src, const uint32_t* dst_shape,
               const uint32_t* src_shape, uint32_t rank, int32_t axis);
void pad(const LibraryCall& call, const View& dst, const View& src, const Matrix& shape, uint64_t left, uint64_t right,
         int32_t value);
void unpad(const LibraryCall& call, const View& dst, const View& src, uint64_t rows, uint64_t pitch, uint64_t right);
void transpose_axes(const LibraryCall& call, const View& dst, const View& src, uint32_t scene,
                    const AscendC::tiling::ConfusionTransposeTiling& tiling);
// `ncdhw` is the shape on the side that has that format.
void change_format(const LibraryCall& call, const View& dst, const View& src, const AscendC::TransDataConfig& config,
                   const uint64_t* ncdhw);

// ---- Quantisation. One scale, and one offset, serve a tile of this many rows and columns.
struct Factors {
  enum class Policy : uint8_t { kTensor, kChannel, kToken, kGroup };
  View scale;
  View offset;
  uint64_t rows = 1;
  uint64_t columns = 1;
  Policy policy = scale.space == Space::kImmediate ? Policy::kTensor : Policy::kChannel;
};

void quantize(const LibraryCall& call, const View& dst, const View& src, const Factors& factors, const Matrix& shape,
              isa::CastMode rounding);
void antiquantize(const LibraryCall& call, const View& dst, const View& src, const Factors& factors,
                  const Matrix& shape, bool is_transposed);
void dequantize(const LibraryCall& call, const View& dst, const View& src, const Factors& factors, const Matrix& shape);

// ---- Basic calls of the 950 that are built like the above
void interleave(const LibraryCall& call, const View& dst0, const View& dst1, const View& src0, const View& src1,
                int64_t count);
// With no `src1`, `src0` holds both halves, and `count` is their sum.
void deinterleave(const LibraryCall& call, const View& dst0, const View& dst1, const View& src0, const View& src1,
                  int64_t count);

}  // namespace belay::kernel
#pragma GCC visibility pop
