// Sizes and names of CANN's data types and formats, its two shape classes, and its tensors.
#include <algorithm>
#include <string_view>

#include "base/arithmetic.h"
#include "base/data_type.h"
#include "exe_graph/runtime/tensor.h"
#include "graph/tensor.h"
#include "graph/utils/type_utils.h"

namespace ge {
namespace {

#define BELAY_ROW(name) #name,
constexpr std::string_view kFormats[] = {BELAY_GRAPH_FORMATS(BELAY_ROW)};
#undef BELAY_ROW

constexpr size_t kFormatPrefixLength = std::string_view("FORMAT_").size();

const belay::DataTypeRow& row_of(DataType type) {
  return belay::row_of(static_cast<belay::DataType>(type >= 0 && type < DT_MAX ? type : DT_MAX));
}

int bits_of(DataType type) { return row_of(type).bits; }

}  // namespace

int GetSizeByDataType(DataType data_type) {
  const int bits = bits_of(data_type);
  return bits == 0 ? -1 : bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

int64_t GetSizeInBytes(int64_t element_count, DataType data_type) {
  int64_t bits = 0;
  if (element_count < 0 || bits_of(data_type) == 0 || __builtin_mul_overflow(element_count, bits_of(data_type), &bits))
    return -1;
  return static_cast<int64_t>(belay::divide_up(bits, 8));
}

const char_t* GetFormatName(Format format) {
  const size_t index = GetPrimaryFormat(format);
  return index < std::size(kFormats) ? kFormats[index].data() + kFormatPrefixLength : "UNKNOWN";
}

bool TypeUtils::GetDataTypeLength(DataType data_type, uint32_t& length) {
  const int size = GetSizeByDataType(data_type);
  if (size > 0) length = size;
  return size > 0;
}

std::string TypeUtils::DataTypeToSerialString(DataType data_type) {
  if (data_type == DT_BF16) return "DT_BFLOAT16";
  return std::string(row_of(data_type).cann_name.empty() ? "UNDEFINED" : row_of(data_type).cann_name);
}

DataType TypeUtils::SerialStringToDataType(const std::string& str) {
  if (str == "DT_BFLOAT16") return DT_BF16;
  const auto* row = std::ranges::find(belay::kDataTypes, str, &belay::DataTypeRow::cann_name);
  return row == std::end(belay::kDataTypes) ? DT_UNDEFINED : static_cast<DataType>(row->type);
}

std::string TypeUtils::FormatToSerialString(Format format) { return GetFormatName(format); }

Format TypeUtils::SerialStringToFormat(const std::string& str) {
  const auto* row = std::ranges::find(kFormats, "FORMAT_" + str);
  return row == std::end(kFormats) ? FORMAT_RESERVED : static_cast<Format>(row - std::begin(kFormats));
}

graphStatus Shape::SetDim(size_t idx, int64_t value) {
  if (idx >= dims_.size()) return GRAPH_FAILED;
  dims_[idx] = value;
  return GRAPH_SUCCESS;
}

int64_t Shape::GetShapeSize() const {
  int64_t size = dims_.empty() ? 0 : 1;
  for (const int64_t dim : dims_) {
    if (dim < 0) return UNKNOWN_DIM;
    if (__builtin_mul_overflow(size, dim, &size)) return 0;
  }
  return size;
}

}  // namespace ge

namespace gert {

int64_t Shape::GetShapeSize() const {
  int64_t size = 1;
  for (size_t i = 0; i < std::min(dim_num_, kMaxDimNum); ++i) {
    if (__builtin_mul_overflow(size, dims_[i], &size)) return kInvalidDimValue;
  }
  return size;
}

bool Shape::operator==(const Shape& rht) const {
  return dim_num_ == rht.dim_num_ && std::equal(dims_, dims_ + std::min(dim_num_, kMaxDimNum), rht.dims_);
}

ExpandDimsType::ExpandDimsType(const ge::char_t* expand_dims_type) {
  const std::string_view rule = expand_dims_type == nullptr ? "" : expand_dims_type;
  if (rule.size() > kMaxExpandSize) return;
  bits_ = uint64_t{rule.size()} << kMaxExpandSize;
  for (size_t i = 0; i < rule.size(); ++i) {
    if (rule[i] == '1') SetExpandIndex(i);
  }
}

ge::graphStatus ExpandDimsType::Expand(const Shape& shape, Shape& out_shape) const {
  const bool is_full = shape.GetDimNum() == GetFullSize();
  out_shape.SetScalar();
  size_t next = 0;
  for (AxisIndex i = 0; !is_full && i < GetFullSize(); ++i) {
    if (!IsExpandIndex(i) && next == shape.GetDimNum()) return ge::GRAPH_FAILED;
    out_shape.AppendDim(IsExpandIndex(i) ? 1 : shape[next++]);
  }
  while (next < shape.GetDimNum()) out_shape.AppendDim(shape[next++]);
  return ge::GRAPH_SUCCESS;
}

std::unique_ptr<uint8_t[]> Tensor::CreateFollowing(ge::DataType dt, size_t tensor_size, size_t& total_size) {
  if (tensor_size > PTRDIFF_MAX - sizeof(Tensor)) return nullptr;
  total_size = sizeof(Tensor) + tensor_size;
  auto bytes = std::make_unique<uint8_t[]>(total_size);
  (new (bytes.get()) Tensor({}, {}, kFollowing, dt, nullptr))->SetSize(tensor_size);
  return bytes;
}

}  // namespace gert
