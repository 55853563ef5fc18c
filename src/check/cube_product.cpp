#include "check/cube_product.h"

#include <cstring>

#include "base/arithmetic.h"

namespace belay::check {
namespace {

// A or B, as rows of K.
class Factor {
 public:
  Factor(const isa::Operand& operand, uint64_t rows, uint64_t columns)
      : operand_(operand), rows_(rows), columns_(columns), c0_(isa::fractal_columns(operand.type)) {}

  void add_taint(const Taint& taint) {
    const uint64_t bits = size_bits(operand_.type);
    const uint64_t stored_rows = operand_.lanes.per_repeat / isa::kFractalRowBytes;
    const Range elements{taint.bits.begin / bits, divide_up(taint.bits.end, bits)};
    for (uint64_t piece = elements.begin / c0_; piece * c0_ < elements.end; ++piece) {
      const uint64_t row = piece % stored_rows;
      const uint64_t shift = (piece / stored_rows - piece) * c0_;
      const Range part = elements.within({piece * c0_, (piece + 1) * c0_});
      const Range used = Range{part.begin + shift, part.end + shift}.within({0, columns_});
      if (row >= rows_ || used.empty()) continue;
      origins_.resize(rows_ * columns_);
      std::fill_n(&origins_[row * columns_ + used.begin], used.size(), taint.origin);
    }
  }

  // An undefined scale spoils each element that it is for.
  void add_taint_of_scales(const Taint& taint) {
    const uint64_t pairs = divide_up(columns_, isa::kPairedElements);
    for (uint64_t byte = taint.bits.begin / 8; 8 * byte < taint.bits.end; ++byte) {
      const uint64_t fractal = byte / isa::kScaleFractalBytes;
      const uint64_t row = fractal / pairs * isa::kFractalRows + byte % isa::kScaleFractalBytes / 2;
      const uint64_t first = (fractal % pairs * 2 + byte % 2) * isa::kScaledElements;
      if (row >= rows_ || first >= columns_) continue;
      origins_.resize(rows_ * columns_);
      std::fill_n(&origins_[row * columns_ + first], std::min<uint64_t>(isa::kScaledElements, columns_ - first),
                  taint.origin);
    }
  }

  bool is_defined() const { return origins_.empty(); }
  OriginId origin_at(uint64_t row, uint64_t column) const {
    return is_defined() ? 0 : origins_[row * columns_ + column];
  }

  uint64_t offset_bits(uint64_t row, uint64_t column) const {
    return operand_.offset_bits(column / c0_, row * isa::kFractalRowBytes) + column % c0_ * size_bits(operand_.type);
  }

  bool is_zero(const isa::PerCubeMemory<uint8_t*>& values, uint64_t row, uint64_t column) const {
    const uint64_t bits = size_bits(operand_.type);
    const uint64_t offset = offset_bits(row, column);
    uint64_t value = 0;
    std::memcpy(&value, values[operand_.space] + operand_.address + offset / 8, divide_up(bits, 8));
    const uint64_t size_mask = (uint64_t{1} << (is_floating(operand_.type) ? bits - 1 : bits)) - 1;
    return (value >> offset % 8 & size_mask) == 0;
  }

  uint64_t rows() const { return rows_; }
  uint64_t columns() const { return columns_; }

 private:
  const isa::Operand& operand_;
  uint64_t rows_;
  uint64_t columns_;
  uint64_t c0_;
  std::vector<OriginId> origins_;  // of each element; empty if all are defined
};

// One row of a factor, as sets of places along K.
struct Line {
  using Places = std::vector<uint64_t>;
  struct Part {
    OriginId origin;
    OriginId times_zero;  // what is left of it then
    Places places;
  };

  Places nonzero;  // or undefined
  std::vector<Part> undefined;
};

// `place_of(row, column)` is where an element lies along K.
template <typename PlaceOf>
std::vector<Line> lines_of(const Factor& factor, const isa::Instruction& instruction,
                           const isa::PerCubeMemory<uint8_t*>& values, Origins& origins, PlaceOf place_of) {
  const uint64_t depth = instruction.product->k;
  const Line::Places none(divide_up(depth, 64));
  std::vector<Line> lines(factor.rows(), {none, {}});
  for (uint64_t row = 0; row < factor.rows(); ++row) {
    Line& line = lines[row];
    for (uint64_t column = 0; column < factor.columns(); ++column) {
      const OriginId origin = factor.origin_at(row, column);
      if (origin == 0 && factor.is_zero(values, row, column)) continue;
      const uint64_t place = place_of(row, column);
      if (place >= depth) continue;
      const uint64_t bit = uint64_t{1} << place % 64;
      line.nonzero[place / 64] |= bit;
      if (origin == 0) continue;
      auto part = std::ranges::find(line.undefined, origin, &Line::Part::origin);
      if (part == line.undefined.end()) {
        const bool may_be_nan =
            is_floating(instruction.inputs[0].type) && origins[origin].kind != Origin::Kind::kFirstElement;
        part = line.undefined.insert(part, {origin, may_be_nan ? origins.doubtful(origin) : OriginId{0}, none});
      }
      part->places[place / 64] |= bit;
    }
  }
  return lines;
}

bool intersect(const Line::Places& a, const Line::Places& b) {
  for (size_t i = 0; i < a.size(); ++i) {
    if ((a[i] & b[i]) != 0) return true;
  }
  return false;
}

// The origin of each element of C, in the order of its packed bits.
class Sums {
 public:
  Sums(const isa::Product& product, DataType type, const Origins& origins)
      : product_(product), origins_(origins), bits_(size_bits(type)) {}

  // A sum keeps its first origin, unless that is only a doubt.
  void spoil(uint64_t row, uint64_t column, OriginId origin) {
    if (origin == 0 || column >= product_.n) return;
    sums_.resize(round_up(product_.n, kColumns) * product_.m);
    OriginId& known = sums_[(column / kColumns * product_.m + row) * kColumns + column % kColumns];
    if (known == 0 || (origins_[known].is_doubtful && !origins_[origin].is_doubtful)) known = origin;
  }

  void start_from(const Taint& taint) {
    for (uint64_t i = taint.bits.begin / bits_; i * bits_ < taint.bits.end; ++i) {
      if (product_.start == isa::Product::Start::kResult) {
        spoil(i / kColumns % product_.m, i / kColumns / product_.m * kColumns + i % kColumns, taint.origin);
        continue;
      }
      for (uint64_t row = 0; row < product_.m; ++row) spoil(row, i, taint.origin);
    }
  }

  Taints taints() const {
    Taints taints;
    for (uint64_t i = 0; i < sums_.size(); ++i) {
      if (sums_[i] != 0) append(taints, {{i * bits_, (i + 1) * bits_}, sums_[i]});
    }
    return taints;
  }

 private:
  static constexpr uint64_t kColumns = isa::kResultColumns;

  const isa::Product& product_;
  const Origins& origins_;
  uint64_t bits_;
  std::vector<OriginId> sums_;  // empty if all are defined
};

// Calls spoil(row of `own`, row of `other`, origin) for what the undefined elements of `own` do to each sum.
template <typename Spoil>
void spread_lines(const std::vector<Line>& own, const std::vector<Line>& other, Spoil spoil) {
  for (size_t i = 0; i < own.size(); ++i) {
    for (const Line::Part& part : own[i].undefined) {
      for (size_t j = 0; j < other.size(); ++j)
        spoil(i, j, intersect(part.places, other[j].nonzero) ? part.origin : part.times_zero);
    }
  }
}

}  // namespace

Taints spread_by_mmad(const isa::Instruction& instruction, const MmadTaints& inputs,
                      const isa::PerCubeMemory<uint8_t*>& values, Origins& origins) {
  const isa::Product& product = *instruction.product;
  Sums sums(product, instruction.outputs[0].type, origins);
  if (product.start != isa::Product::Start::kZero) {
    for (const Taint& taint : inputs[2]) sums.start_from(taint);
  }
  Factor a(instruction.inputs[0], product.m, product.k);
  Factor b(instruction.inputs[1], product.n, product.is_sparse ? divide_up(product.k, 2) : product.k);
  for (const Taint& taint : inputs[0]) a.add_taint(taint);
  for (const Taint& taint : inputs[1]) b.add_taint(taint);
  if (product.is_sparse) {
    // B's packed bits lie as they do in memory, so each two bits of the index stand for one of its bytes.
    constexpr uint64_t kRatio = isa::kBytesPerSparseIndexByte;
    for (const auto& [bits, origin] : inputs[instruction.inputs.size() - 1])
      b.add_taint({{kRatio * bits.begin, kRatio * bits.end}, origin});
  }
  if (product.is_microscaled) {
    for (const Taint& taint : inputs[instruction.inputs.size() - 2]) a.add_taint_of_scales(taint);
    for (const Taint& taint : inputs[instruction.inputs.size() - 1]) b.add_taint_of_scales(taint);
  }
  if (a.is_defined() && b.is_defined()) return sums.taints();

  const auto dense_place = [](uint64_t /*row*/, uint64_t column) { return column; };
  // B holds two values for every four of K, as in exec/mmad.cpp.
  const auto sparse_place = [&](uint64_t row, uint64_t kept) {
    if (values[isa::Space::kSparseIndex] == nullptr) return 2 * kept;
    const uint8_t* index = values[isa::Space::kSparseIndex] + instruction.inputs.back().address;
    const uint64_t offset = b.offset_bits(row, kept) / 8;
    return kept / 2 * 4 + ((index[offset / 4] >> offset % 4 * 2 & 3) + kept % 2) % 4;
  };
  const std::vector<Line> rows = lines_of(a, instruction, values, origins, dense_place);
  const std::vector<Line> columns = product.is_sparse ? lines_of(b, instruction, values, origins, sparse_place)
                                                      : lines_of(b, instruction, values, origins, dense_place);
  spread_lines(rows, columns, [&](size_t row, size_t column, OriginId origin) { sums.spoil(row, column, origin); });
  spread_lines(columns, rows, [&](size_t column, size_t row, OriginId origin) { sums.spoil(row, column, origin); });
  return sums.taints();
}

}  // namespace belay::check
