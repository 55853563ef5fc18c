#include "library/cube/matmul_engine.h"

#include "base/arithmetic.h"

namespace belay::library {

using isa::kFractalRows;
using isa::kResultColumns;
using isa::Pipe;
using isa::Space;
using kernel::MatrixFormat;
using kernel::PolicyKind;
using kernel::View;

void MatmulEngine::begin(const CubeUnit& unit, const kernel::MatmulSettings& matmul, const MatmulProduct& product) {
  if (kind_ == nullptr) unit.announce(CubeUnit::Work::kSetup, matmul.kind->has_constant_tiling);
  const MatmulNeeds needs = needs_of(unit, matmul, product);
  const bool is_same =
      needs == needs_ && product.a.view.space == product_.a.view.space && product.b.view.space == product_.b.view.space;
  if (!is_same || product.k() > product_.k()) validate(unit, matmul, product);
  const MatmulLayout layout = lay_out(unit, needs, matmul.kind->separates_banks);
  if (!is_same || layout.a.address != l1_address_) {
    if (kind_ != nullptr) wait_until_idle(unit);
    const auto loads = [](const View& view) { return view.space == Space::kUnified ? Pipe::kMte3 : Pipe::kMte2; };
    const arch::Core& sizes = unit.core.soc().core();
    a_ = {needs.a, {layout.a, loads(product.a.view), Pipe::kMte1, kL1ASlots}};
    b_ = {needs.b, {layout.b, loads(product.b.view), Pipe::kMte1, kL1BSlots}};
    a_scales_ = {needs.a_scales, {layout.a_scales, loads(product.a.scales.view), Pipe::kMte1, kScalesOfASlots}};
    b_scales_ = {needs.b_scales, {layout.b_scales, loads(product.b.scales.view), Pipe::kMte1, kScalesOfBSlots}};
    l0_ = {sizes, needs.l0a_buffers, needs.l0b_buffers, needs.l0c_buffers};
    bias_ = {layout.bias, loads(product.bias), sizes.bias_table_bytes != 0 ? Pipe::kMte1 : Pipe::kCube, kBiasSlot};
    bias_table_ = {{Space::kBiasTable, 0, sizes.bias_table_bytes}, Pipe::kMte1, Pipe::kCube, kBiasTableSlot};
    scales_ = {layout.scales, loads(product.scales), Pipe::kFixpipe, kScaleSlot};
    result_index_ %= l0_.c.count();
  }
  kind_ = matmul.kind;
  callback_data_ = matmul.callback_data;
  product_ = product;
  needs_ = needs;
  l1_address_ = layout.a.address;
  m_first_ = matmul.tiling.iterateOrder == 0;
  m_steps_ = std::max(1, matmul.tiling.stepM);
  n_steps_ = std::max(1, matmul.tiling.stepN);
  forget_l1();
  progress = {};
}

void MatmulEngine::forget_l1() {
  a_.forget();
  b_.forget();
  a_scales_.forget();
  b_scales_.forget();
}

uint64_t MatmulEngine::block_count() const {
  const uint64_t k_blocks = divide_up(product_.k(), needs_.a.base_k);
  return divide_up(product_.m(), needs_.a.base_own) * divide_up(product_.n(), needs_.b.base_own) *
         (kind_->outputs_partial_sums ? k_blocks : std::min<uint64_t>(k_blocks, 1));
}

MatmulEngine::Block MatmulEngine::block_at(uint64_t index) const {
  Block block{.k_count = divide_up(product_.k(), needs_.a.base_k)};
  if (kind_->outputs_partial_sums) {
    block.first_k = index % block.k_count;
    index /= std::exchange(block.k_count, 1);
  }
  const uint64_t inner =
      m_first_ ? divide_up(product_.m(), needs_.a.base_own) : divide_up(product_.n(), needs_.b.base_own);
  (m_first_ ? block.m : block.n) = index % inner;
  (m_first_ ? block.n : block.m) = index / inner;
  return block;
}

bool MatmulEngine::skips(const Block& block) const {
  return kind_->policy == PolicyKind::kUpper ? block.m > block.n
                                             : kind_->policy == PolicyKind::kLower && block.m < block.n;
}

uint64_t MatmulEngine::rows_of(const Block& block) const {
  return std::min(needs_.a.base_own, product_.m() - block.m * needs_.a.base_own);
}

uint64_t MatmulEngine::columns_of(const Block& block) const {
  return std::min(needs_.b.base_own, product_.n() - block.n * needs_.b.base_own);
}

uint32_t MatmulEngine::group_columns() const {
  if (size_bits(kind_->c.type) == 8) return 2 * kResultColumns;
  return kind_->splits_channels && kind_->c.type == DataType::kFloat32 ? kResultColumns / 2 : kResultColumns;
}

uint64_t MatmulEngine::padded_columns(uint64_t columns) const {
  if (kind_->c.format == MatrixFormat::kNz) return round_up(columns, group_columns());
  return kind_->c.format == MatrixFormat::kNdAligned ? round_up(columns, isa::fractal_columns(kind_->c.type)) : columns;
}

uint64_t MatmulEngine::elements_of(const Block& block) const {
  return round_up(rows_of(block), kind_->c.format == MatrixFormat::kNz ? kFractalRows : 1) *
         padded_columns(columns_of(block));
}

// The block's part of a vector with one value for each column of C, in L1.
View MatmulEngine::load_columns(const CubeUnit& unit, const View& source, const Ring& ring, const Block& block) const {
  const View part = skipping(source, block.n * needs_.b.base_own);
  if (source.space == Space::kL1) return part;
  const View copy = ring.view(0, source.type);
  ring.take(unit, 0);
  unit.scatter_rows({copy}, arch::kBlockBytes, {part}, 1, size_bytes(source.type, columns_of(block)));
  ring.hand_over(unit, 0);
  return copy;
}

View MatmulEngine::load_bias(const CubeUnit& unit, const Block& block) {
  const View in_l1 = load_columns(unit, product_.bias, bias_, block);
  if (unit.core.soc().core().bias_table_bytes == 0) return in_l1;
  const View table = bias_table_.view(bias_table_.take(unit), product_.sums);
  unit.copy_bias(table, in_l1, round_up(columns_of(block), isa::fractal_columns(in_l1.type)));
  bias_.give_back(unit, 0);
  bias_table_.hand_over(unit, 0);
  return table;
}

void MatmulEngine::compute(const CubeUnit& unit, const Block& block, bool accumulates, const View& into) {
  using Start = isa::Product::Start;
  if (take_over_cube(unit, this)) forget_l1();
  if (into.space == Space::kNone && accumulates) l0_.c.take(unit, result_index_);
  if (into.space == Space::kNone && !accumulates) result_index_ = l0_.c.take(unit);
  const View result = into.space != Space::kNone ? into : l0_.c.view(result_index_, product_.sums);
  isa::Product shape{.m = static_cast<uint32_t>(rows_of(block)),
                     .n = static_cast<uint32_t>(columns_of(block)),
                     .is_microscaled = kind_->policy == PolicyKind::kMicroscaled};
  for (uint64_t k = block.first_k; k < block.first_k + block.k_count; ++k) {
    shape.k = static_cast<uint32_t>(std::min(needs_.a.base_k, product_.k() - k * needs_.a.base_k));
    const bool adds_bias = k == 0 && !accumulates && product_.bias.space != Space::kNone;
    shape.start = adds_bias ? Start::kBias : accumulates || k != block.first_k ? Start::kResult : Start::kZero;
    const View bias = adds_bias ? load_bias(unit, block) : View{};
    note(unit, kind_->loads_steps ? CubeUnit::Work::kMdlStep : CubeUnit::Work::kNormStep);
    // Published times show that with single buffers both operands are copied, then both split, and only then freed.
    if (a_.fetch(unit, product_.a, callback_data_, block.m, k)) note(unit, CubeUnit::Work::kCopy);
    if (b_.fetch(unit, product_.b, callback_data_, block.n, k)) note(unit, CubeUnit::Work::kCopy);
    const auto load_left = [&](const Fractals& left) {
      a_.load(unit, product_.a, block.m, k, left);
      a_scales_.load(unit, product_.a, block.m, k, left.view);
    };
    l0_.multiply(unit, result, bias, shape, needs_.a.type, needs_.b.type, load_left, [&](const Fractals& right) {
      b_.load(unit, product_.b, block.n, k, right);
      b_scales_.load(unit, product_.b, block.n, k, right.view);
      a_.release(unit);
      b_.release(unit);
    });
    if (adds_bias) (bias.space == Space::kBiasTable ? bias_table_ : bias_).give_back(unit, 0);
  }
  last_ = block;
}

// With a policy that splits the block, a vector core keeps its own half. A cube core sends both.
void MatmulEngine::write_out(const CubeUnit& unit, kernel::Pitched dst, const kernel::Results& src,
                             const isa::WriteOut& shape, const CubeUnit::Store& store, bool is_sequential) const {
  const bool by_rows = kind_->policy == PolicyKind::kSplitsRows;
  if (!by_rows && kind_->policy != PolicyKind::kSplitsColumns) return unit.write_out(dst, src, shape, store);
  Core& core = unit.core;
  if (dst.view.space != Space::kUnified || !core.has(arch::kDirectPaths))
    unit.fail(rule::kUnsupportedApi, "a Matmul splits C between the vector cores only on the 950, and only into UB");
  const uint32_t length = by_rows ? shape.rows : shape.columns;
  const auto first_half = static_cast<uint32_t>(round_up(divide_up(length, 2), by_rows ? 1 : kResultColumns));
  const bool is_grouped = shape.order == isa::WriteOut::Order::kGroups;
  if (is_sequential && by_rows == is_grouped)
    dst.pitch_bytes = size_bytes(dst.view.type, is_grouped ? uint64_t{first_half} * shape.group_columns : first_half);
  for (const uint32_t half : {0U, 1U}) {
    if (core.kind == CoreKind::kVector && half != core.identity.sub_block) continue;
    isa::WriteOut part = shape;
    (by_rows ? part.rows : part.columns) =
        half == 0 ? std::min(first_half, length) : length - std::min(first_half, length);
    core.cube.partner = half;
    const uint64_t skipped = uint64_t{half} * first_half * (by_rows ? kResultColumns : src.pitch_rows);
    unit.write_out(dst, {skipping(src.view, skipped), src.pitch_rows}, part, store);
  }
}

void MatmulEngine::store(const CubeUnit& unit, const MatmulTarget& target) {
  using Order = isa::WriteOut::Order;
  const MatrixFormat format = kind_->c.format;
  const uint64_t rows = rows_of(last_);
  const uint64_t columns = columns_of(last_);
  const uint64_t row = target.is_sequential ? 0 : last_.m * needs_.a.base_own;
  const uint64_t column = target.is_sequential ? 0 : last_.n * needs_.b.base_own;
  isa::WriteOut shape{
      .rows = static_cast<uint32_t>(rows),
      .columns = static_cast<uint32_t>(std::min(padded_columns(columns), round_up(columns, kResultColumns))),
      .relu = kind_->relu};
  uint64_t pitch = padded_columns(target.is_sequential ? columns : target.columns);
  uint64_t offset = row * pitch + column;
  if (format == MatrixFormat::kNz) {
    shape.order = Order::kGroups;
    shape.group_columns = group_columns();
    // In global memory the groups lie orgM rows apart, even if that is no multiple of 16. Attention kernels rely on it.
    const bool is_dense = !target.is_sequential && target.view.space == Space::kGlobal;
    pitch = round_up(target.is_sequential ? rows : target.rows, is_dense ? 1 : kFractalRows) * shape.group_columns;
    offset = column / shape.group_columns * pitch + row * shape.group_columns;
  } else if (format == MatrixFormat::kColumnMajor) {
    shape.order = Order::kColumns;
    pitch = target.is_sequential ? rows : target.rows;
    offset = column * pitch + row;
  }

  const kernel::Pitched dst{skipping(target.view, offset), size_bytes(target.view.type, pitch)};
  const kernel::Results src{l0_.c.view(result_index_, product_.sums), round_up(rows, kFractalRows)};
  const bool has_vector = product_.scales.space > Space::kImmediate;
  const View scales = has_vector ? load_columns(unit, product_.scales, scales_, last_) : product_.scales;
  l0_.c.hand_over(unit, result_index_);
  if (kind_->store != nullptr) {
    const auto burst_blocks = static_cast<uint16_t>(rows * isa::kResultRowBytes / arch::kBlockBytes);
    kind_->store(
        dst.view.address, src.view,
        {.cBurstNum = static_cast<uint16_t>(divide_up(columns, kResultColumns)),
         .burstLen = burst_blocks,
         .srcStride = static_cast<uint16_t>(src.pitch_rows * isa::kResultRowBytes / arch::kBlockBytes - burst_blocks),
         .dstStride = static_cast<uint32_t>(pitch),
         .oriNSize = static_cast<uint16_t>(columns),
         .quantScalar = has_vector ? 0 : scales.address,
         .cbufWorkspaceAddr = has_vector ? scales.address : 0,
         .curM = static_cast<int32_t>(last_.m),
         .curN = static_cast<int32_t>(last_.n)},
        callback_data_);
  } else {
    if (has_vector)
      shape.columns = std::min<uint32_t>(shape.columns, round_up(columns, arch::kBlockBytes / sizeof(uint64_t)));
    unit.core.cube.partner = target.sub_block;
    write_out(unit, dst, src, shape, {scales, target.atomic, target.view.type}, target.is_sequential);
  }
  l0_.c.give_back(unit, result_index_);
  if (has_vector) scales_.give_back(unit, 0);
}

void MatmulEngine::compute_and_store_all(const CubeUnit& unit, MatmulTarget target) {
  const auto run = [&](const Block& block) {
    if (skips(block)) return;
    compute(unit, block);
    store(unit, target);
    if (target.is_sequential) target.view = skipping(target.view, needs_.a.base_own * needs_.b.base_own);
  };
  if (target.is_sequential || kind_->outputs_partial_sums) {
    for (uint64_t index = 0; index < block_count(); ++index) run(block_at(index));
    return;
  }
  if (block_count() == 0) return;
  // Nobody sees the order, so a step of the outer axis is finished while L1 holds it.
  const Block last = block_at(block_count() - 1);
  const uint64_t inner_count = (m_first_ ? last.m : last.n) + 1;
  const uint64_t outer_count = (m_first_ ? last.n : last.m) + 1;
  const uint64_t step = m_first_ ? n_steps_ : m_steps_;
  for (uint64_t first = 0; first < outer_count; first += step) {
    for (uint64_t inner = 0; inner < inner_count; ++inner) {
      for (uint64_t outer = first; outer < std::min(first + step, outer_count); ++outer)
        run(block_at(outer * inner_count + inner));
    }
  }
}

}  // namespace belay::library
