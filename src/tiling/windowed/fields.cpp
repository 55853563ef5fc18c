// Between a problem with its blocks, and the fields that the two kernels read.
#include <string_view>

#include "tiling/reason.h"
#include "tiling/windowed/product.h"

namespace belay::tiling {
namespace windowed {
namespace {

constexpr int64_t kBlockChannels = 16;

// In the order of pBufferFlag's bits, each of which is set for two buffers.
constexpr int64_t ConvBlocks::*kBufferFlags[] = {&ConvBlocks::l0a_buffers, &ConvBlocks::l0b_buffers,
                                                 &ConvBlocks::l0c_buffers, &ConvBlocks::l1a_buffers,
                                                 &ConvBlocks::l1b_buffers};

void spread(const ConvAxes& axes, auto& depth, auto& height, auto& width) {
  std::tie(depth, height, width) = std::tie(axes.depth, axes.height, axes.width);
}

// A field of 64 bits that is too large stays so.
int64_t bounded(uint64_t field) { return static_cast<int64_t>(std::min<uint64_t>(field, INT64_MAX)); }

// The fields that follow from others are those that `fields_of` gives. The rest are a tiler's own to choose.
template <typename Fields>
Violations validate_fields(const Fields& fields, const Chip& chip, std::initializer_list<std::string_view> following) {
  const auto [problem, tiling] = restated(fields);
  Verdict verdict{validate(tiling, problem, chip)};
  const auto expected = fields_of(tiling, problem, chip);
  if (!expected) return verdict.violations;
  BoundedList<uint64_t, sizeof(Fields) / sizeof(uint16_t)> wanted;
  for_each_field(*expected, [&](const char* /*name*/, auto value) { wanted.push_back(value); });
  size_t index = 0;
  for_each_field(fields, [&](const char* name, auto value) {
    const uint64_t due = wanted[index++];
    verdict.require(static_cast<uint64_t>(value) == due || std::ranges::count(following, name) == 0, "restated-field",
                    "{} is {}, but the other fields give {}", name, value, due);
  });
  return verdict.violations;
}

void set_forward_blocks(const ConvBlocks& t, const Product& p, ConvForwardFields& f) {
  std::tie(f.mL0, f.kL0, f.nL0, f.mAL1, f.nBL1) = std::tie(t.base_m, t.base_k, t.base_n, t.base_m, t.base_n);
  f.mAL1DivmL0 = f.nBL1DivnL0 = 1;
  const auto tail = [&](int64_t depth) { return (p.k - 1) % depth + 1; };
  f.kAL1 = t.step_ka * t.base_k;
  f.kBL1 = t.step_kb * t.base_k;
  f.kAL1Tail = tail(f.kAL1);
  f.kBL1Tail = tail(f.kBL1);
  f.kBL1DivK0 = f.kBL1 / kBlockChannels;
  f.kBL1TailDivK0 = f.kBL1Tail / kBlockChannels;
  f.cin1InAL1 = f.kAL1 / f.kernelHxkernelW;
  f.cin1InAL1Tail = f.kAL1Tail / f.kernelHxkernelW;
  f.nL0xk0 = t.base_n * kBlockChannels;
  f.kL0xorgCoAlignN0 = t.base_k * ceil_to(f.orgCo, kBlockChannels);
  for (size_t bit = 0; bit < std::size(kBufferFlags); ++bit) f.pBufferFlag |= (t.*kBufferFlags[bit] - 1) << bit;
  f.al1FullLoad = f.kAL1 >= p.k && t.base_m >= p.m ? 1 : 0;
  f.bl1FullLoad = f.kBL1 >= p.k && t.base_n >= p.n ? 1 : 0;
  f.iterateMNOrder = t.order;
}

}  // namespace
}  // namespace windowed

Answer<ConvForwardFields> fields_of(const ConvBlocks& tiling, const ConvForwardProblem& problem, const Chip& /*chip*/) {
  using namespace windowed;
  const auto product = product_of(problem);
  if (!product) return product.reason();
  if (const auto fault = fault_of_ranges(tiling)) return *fault;
  const Convolution& c = problem.convolution;
  ConvForwardFields f;
  spread(conv_forward_shape(c)->size, f.orgDo, f.orgHo, f.orgWo);
  spread(c.input.size, f.orgDi, f.orgHi, f.orgWi);
  spread(c.weight.kernel, f.kernelD, f.kernelH, f.kernelW);
  spread(c.stride, f.strideD, f.strideH, f.strideW);
  spread(c.dilation, f.dilationD, f.dilationH, f.dilationW);
  spread(c.pad_before, f.padHead, f.padUp, f.padLeft);
  spread(c.pad_after, f.padTail, f.padDown, f.padRight);
  f.orgCo = f.coutOpt = c.weight.out_channels;
  f.orgCi = f.cinOpt = c.weight.in_channels;
  f.groups = f.groupOpt = f.singleCoreGroupOpt = 1;
  f.singleCoreCo = problem.share.channels == 0 ? f.orgCo : std::min(problem.share.channels, product->n);
  f.singleCoreDo = product->slices;
  f.singleCoreM = product->m;
  f.kernelHxkernelW = uint64_t{f.kernelH} * f.kernelW;
  f.orgHixWi = f.orgHi * f.orgWi;
  f.orgHoxWo = f.orgHo * f.orgWo;
  f.oriWixk0 = f.orgWi * kBlockChannels;
  f.oriHixOriWixk0 = f.orgHi * f.oriWixk0;
  f.cin1xOriHixOriWixk0 = ceil_div(f.orgCi, kBlockChannels) * f.oriHixOriWixk0;
  set_forward_blocks(tiling, *product, f);
  return f;
}

Answer<ConvFilterFields> fields_of(const ConvBlocks& tiling, const ConvFilterProblem& problem, const Chip& chip) {
  using namespace windowed;
  const auto product = product_of(problem);
  if (!product) return product.reason();
  if (const auto fault = fault_of_ranges(tiling)) return *fault;
  const Convolution& c = problem.convolution;
  const ConvBlocks& t = tiling;
  ConvFilterFields f;
  spread(conv_forward_shape(c)->size, f.dout, f.ho, f.wo);
  spread(c.input.size, f.di, f.hi, f.wi);
  spread(c.weight.kernel, f.dk, f.hk, f.wk);
  spread(c.stride, f.strideD, f.strideH, f.strideW);
  spread(c.dilation, f.dilationD, f.dilationH, f.dilationW);
  spread(c.pad_before, f.padFront, f.padUp, f.padLeft);
  spread(c.pad_after, f.padBack, f.padDown, f.padRight);
  std::tie(f.batch, f.cin, f.cout) = std::tie(c.input.batch, c.weight.in_channels, c.weight.out_channels);
  f.cin1G = ceil_div(f.cin, kBlockChannels);
  f.cout1G = ceil_div(f.cout, kBlockChannels);
  f.group = f.singleCoreGroup = f.stepM = f.stepN = 1;
  f.channelSize = f.m0 = f.k0 = f.n0 = kBlockChannels;
  std::tie(f.baseM, f.baseK, f.baseN, f.stepKa, f.stepKb, f.iterateOrder) =
      std::tie(t.base_m, t.base_k, t.base_n, t.step_ka, t.step_kb, t.order);
  std::tie(f.al0Pbuffer, f.bl0Pbuffer, f.cl0Pbuffer, f.al1Pbuffer, f.bl1Pbuffer) =
      std::tie(t.l0a_buffers, t.l0b_buffers, t.l0c_buffers, t.l1a_buffers, t.l1b_buffers);
  f.bl1Bound = product->stage_bytes(Side::kB, t.base_n, t.step_kb * t.base_k) / Product::kElementBytes;
  f.singleCoreDk = f.dk / product->split.channels;
  f.singleCoreCin = product->n / product->window * kBlockChannels;
  f.singleCoreHo = f.ho;
  f.singleCoreBatch = uint64_t{f.batch} * f.dout;
  f.singleCoreCout = f.singleCoreM = product->m;
  f.singleCoreN = product->n;
  f.singleCoreK = product->k;
  f.totalL1Size = chip.capacity.l1;
  return f;
}

Restated<ConvForwardProblem> restated(const ConvForwardFields& fields) {
  using windowed::bounded;
  const ConvForwardFields& f = fields;
  const auto step = [&](int64_t depth) { return f.kL0 == 0 ? 0 : depth / f.kL0; };
  ConvBlocks tiling{f.mL0, f.kL0, f.nL0, step(f.kAL1), step(f.kBL1)};
  for (size_t bit = 0; bit < std::size(windowed::kBufferFlags); ++bit)
    tiling.*windowed::kBufferFlags[bit] = 1 + (f.pBufferFlag >> bit & 1);
  tiling.order = f.iterateMNOrder;
  return {{.convolution = {.weight = {f.orgCo, f.orgCi, {f.kernelD, f.kernelH, f.kernelW}},
                           .input = {1, f.orgCi, {bounded(f.orgDi), bounded(f.orgHi), bounded(f.orgWi)}},
                           .stride = {f.strideD, f.strideH, f.strideW},
                           .dilation = {f.dilationD, f.dilationH, f.dilationW},
                           .pad_before = {f.padHead, f.padUp, f.padLeft},
                           .pad_after = {f.padTail, f.padDown, f.padRight}},
           .share = {f.singleCoreCo, bounded(f.singleCoreDo), bounded(f.singleCoreM)}},
          tiling};
}

Restated<ConvFilterProblem> restated(const ConvFilterFields& fields) {
  const ConvFilterFields& f = fields;
  return {{.convolution = {.weight = {f.cout, f.cin, {f.dk, f.hk, f.wk}},
                           .input = {f.batch, f.cin, {f.di, f.hi, f.wi}},
                           .stride = {f.strideD, f.strideH, f.strideW},
                           .dilation = {f.dilationD, f.dilationH, f.dilationW},
                           .pad_before = {f.padFront, f.padUp, f.padLeft},
                           .pad_after = {f.padBack, f.padDown, f.padRight}}},
          {f.baseM, f.baseK, f.baseN, f.stepKa, f.stepKb, f.al0Pbuffer, f.bl0Pbuffer, f.cl0Pbuffer, f.al1Pbuffer,
           f.bl1Pbuffer, f.iterateOrder}};
}

Violations validate(const ConvForwardFields& fields, const Chip& chip) {
  return windowed::validate_fields(fields, chip,
                                   {"orgDo", "orgHo", "orgWo", "groups", "kAL1", "kBL1", "kAL1Tail", "kBL1Tail",
                                    "kBL1DivK0", "kBL1TailDivK0", "nL0xk0", "kL0xorgCoAlignN0", "kernelHxkernelW",
                                    "orgHixWi", "orgHoxWo", "oriWixk0", "oriHixOriWixk0", "cin1xOriHixOriWixk0"});
}

Violations validate(const ConvFilterFields& fields, const Chip& chip) {
  return windowed::validate_fields(fields, chip, {"dout", "ho", "wo", "group", "channelSize", "m0", "k0", "n0"});
}

}  // namespace belay::tiling
