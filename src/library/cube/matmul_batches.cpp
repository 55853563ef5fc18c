// IterateBatch and IterateNBatch: many products, whose matrices a layout places.
#include "base/arithmetic.h"
#include "lib/matmul/matmul_config.h"
#include "library/cube/matmul_call.h"
#include "library/cube/matmul_rules.h"

namespace belay::kernel {
namespace {

using library::MatmulCall;
using library::MatmulSource;

// The axes that the tiling gives one operand: B, S, N, G and D.
struct Axes {
  int64_t batches;
  int64_t rows;
  int64_t heads;
  int64_t groups;
  int64_t columns;
};

// Where the matrices of one operand lie, in elements.
class Placement {
 public:
  Placement(BatchLayout layout, const Axes& axes, uint64_t columns, uint64_t packed_elements, uint64_t given_pitch)
      : row_pitch_(columns) {
    const bool is_interleaved = layout == BatchLayout::kBsngd || layout == BatchLayout::kSbngd;
    matrix_pitch_ = given_pitch != 0 ? given_pitch : is_interleaved ? axes.columns : packed_elements;
    if (!is_interleaved) return;
    const int64_t per_batch = std::max<int64_t>(1, axes.heads * axes.groups);
    row_pitch_ = per_batch * axes.columns * (layout == BatchLayout::kSbngd ? axes.batches : 1);
    if (layout == BatchLayout::kBsngd)
      std::tie(per_batch_, batch_pitch_) = std::pair(per_batch, axes.rows * row_pitch_);
  }

  uint64_t row_pitch() const { return row_pitch_; }
  uint64_t offset(uint64_t matrix) const {
    return matrix / per_batch_ * batch_pitch_ + matrix % per_batch_ * matrix_pitch_;
  }

 private:
  uint64_t matrix_pitch_;
  uint64_t row_pitch_;
  uint64_t per_batch_ = UINT64_MAX;
  uint64_t batch_pitch_ = 0;
};

uint64_t fractal_elements(const MatmulSource& source) {
  return round_up(source.rows(), isa::kFractalRows) *
         round_up(source.columns(), isa::fractal_columns(source.view.type));
}

// Also gives `source` the pitch of its rows.
Placement place(MatmulSource& source, BatchLayout layout, const Axes& axes, uint64_t given_pitch) {
  const uint64_t columns = source.view.space == Space::kUnified
                               ? round_up(source.columns(), isa::fractal_columns(source.view.type))
                               : source.columns();
  const Placement placement(layout, axes, columns,
                            source.is_fractal ? fractal_elements(source) : source.rows() * columns, given_pitch);
  source.pitch = source.is_fractal ? round_up(source.rows(), isa::kFractalRows) : placement.row_pitch();
  return placement;
}

void check_batches(Core& core, const Call& call, const MatmulKind& kind, const library::MatmulProduct& product,
                   const Batches& batches) {
  if (batches.a == 0 || batches.b == 0 || std::max(batches.a, batches.b) % std::min(batches.a, batches.b) != 0) {
    core.fail(call, rule::kParamRange, "{} has {} matrices of A and {} of B; one count must be a multiple of the other",
              call.api, batches.a, batches.b);
  }
  if (kind.a.layout == BatchLayout::kNone || kind.b.layout == BatchLayout::kNone)
    core.fail(call, rule::kParamRange, "{} needs a LayoutMode in the MatmulType of A and of B", call.api);
  const uint64_t bytes =
      size_bytes(kind.a.type, batches.a * fractal_elements(product.a) + batches.b * fractal_elements(product.b));
  if ((kind.batch_fits_l1 || kind.a.layout != BatchLayout::kNormal) && bytes > core.soc().core().l1_bytes) {
    core.report(call, rule::kCubeTilingInvalid, Severity::kError,
                "the {} matrices of A and {} of B take {} bytes, and must fit in L1, which has {}; pass fewer, or with "
                "LayoutMode::NORMAL choose another BatchMode",
                batches.a, batches.b, bytes, core.soc().core().l1_bytes);
  }
  const uint64_t pair_bytes = size_bytes(kind.a.type, fractal_elements(product.a) + fractal_elements(product.b));
  if (kind.config != nullptr && kind.config->batchMode == BatchMode::BATCH_LARGE_THAN_L1 &&
      pair_bytes > core.soc().core().l1_bytes) {
    core.report(call, rule::kCubeTilingInvalid, Severity::kError,
                "one matrix of A and one of B take {} bytes, and with BATCH_LARGE_THAN_L1 must fit in L1, which has "
                "{}; choose SINGLE_LARGE_THAN_L1",
                pair_bytes, core.soc().core().l1_bytes);
  }
}

}  // namespace

void matmul_batches(const Call& call, MatmulSettings& matmul, const MatmulOutput& output, const Batches& given) {
  const MatmulCall current(call, matmul);
  if (!current.computes) return;
  const CubeUnit& unit = current.unit;
  const MatmulKind& kind = *matmul.kind;
  const auto& t = matmul.tiling;
  if (output.view.space == Space::kNone)
    unit.fail(rule::kParamRange, "{} has nowhere to write; call SetWorkspace first", call.api);
  Batches batches = given;
  if (batches.a == 0 && batches.b == 0 && kind.driver == Driver::kDirect)
    std::tie(batches.a, batches.b) = std::pair(t.ALayoutInfoB, t.BLayoutInfoB);
  library::MatmulProduct whole = library::product_of(unit, matmul);
  check_batches(unit.core, call, kind, whole, batches);
  using UseKind = library::MatmulUse::Kind;
  library::check_object(unit, matmul, whole);
  library::check_use(
      unit, matmul, whole,
      {.kind = given.has_rounds ? UseKind::kRounds : UseKind::kBatch, .output = output, .batches = batches});

  const Placement a =
      place(whole.a, kind.a.layout, {t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD},
            batches.a_pitch);
  const Placement b =
      place(whole.b, kind.b.layout, {t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD},
            batches.b_pitch);
  const bool is_fractal = kind.c.format == MatrixFormat::kNz;
  const uint64_t c_columns =
      round_up(whole.n(), is_fractal                                  ? isa::kResultColumns
                          : kind.c.format == MatrixFormat::kNdAligned ? isa::fractal_columns(kind.c.type)
                                                                      : 1);
  const uint64_t c_elements = round_up(whole.m(), is_fractal ? isa::kFractalRows : 1) * c_columns;
  const Placement c(output.view.space == Space::kGlobal && !output.is_sequential ? kind.c.layout : BatchLayout::kNormal,
                    {t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2}, c_columns,
                    c_elements, 0);
  library::MatmulTarget target = library::target_of(unit, matmul, whole, {output.view, output.atomic});
  target.rows = whole.m();
  target.columns = c.row_pitch();
  const isa::Reduction atomic = target.atomic;

  // A C without the G axis is the sum over it.
  const uint64_t summed =
      kind.c.layout != BatchLayout::kNormal && t.CLayoutInfoG == 1 ? std::max({1, t.ALayoutInfoG, t.BLayoutInfoG}) : 1;
  const uint64_t count = std::max(batches.a, batches.b);
  current.enter(output.view);
  current.engine.rounds.clear();
  for (uint64_t i = 0; i < count * batches.rounds; ++i) {
    library::MatmulProduct product = whole;
    product.a.view = skipping(whole.a.view, a.offset(i / (count / batches.a)));
    product.b.view = skipping(whole.b.view, b.offset(i / (count / batches.b)));
    product.bias =
        i % summed != 0 ? View{} : skipping(whole.bias, kind.has_bias_for_each_batch ? i / summed * whole.n() : 0);
    target.view = skipping(output.view, c.offset(i / summed));
    target.atomic = i % summed != 0 ? isa::Reduction::kSum : atomic;
    if (i % summed != 0) unit.order(Pipe::kFixpipe, Pipe::kFixpipe);
    if (i % count == 0) current.engine.rounds.push_back(target.view);
    current.engine.begin(unit, matmul, product);
    current.engine.compute_and_store_all(unit, target);
  }
  current.engine.round_elements = count * c_elements;
  matmul.restarts = true;
  if (output.waits) current.wait();
}

uint64_t matmul_fetch_round(const Call& call, MatmulSettings& matmul, const View& dst) {
  const MatmulCall current(call, matmul);
  if (!current.computes) return 0;
  library::MatmulEngine& engine = current.engine;
  if (engine.progress.fetched >= engine.rounds.size()) {
    current.unit.fail(rule::kCrossCoreDeadlock, "{} waits for a round of IterateNBatch, and all {} have been fetched",
                      call.api, engine.rounds.size());
  }
  const View round = engine.rounds[engine.progress.fetched++];
  current.wait();
  if (dst.space != Space::kNone)
    current.unit.scatter_rows({dst}, arch::kBlockBytes, {round}, 1, size_bytes(round.type, engine.round_elements));
  return round.address;
}

}  // namespace belay::kernel
