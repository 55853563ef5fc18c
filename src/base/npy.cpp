#include "base/npy.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "base/arithmetic.h"
#include "base/text.h"

namespace belay {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr uint32_t kMaxHeaderBytes = 65535;

// The type whose elements a file with this code holds; null if there is none.
const DataTypeRow* type_with_code(std::string_view code) {
  const auto* row = std::ranges::find(kDataTypes, code, &DataTypeRow::npy_code);
  return code.empty() || row == std::end(kDataTypes) ? nullptr : row;
}

// The value of `key` in the header's Python dictionary: a quoted string's contents, a tuple or a word.
Result<std::string_view> dictionary_value(std::string_view dictionary, std::string_view key) {
  const size_t colon = dictionary.find(':', dictionary.find(key));
  const std::string_view rest = colon == std::string_view::npos ? "" : trim(dictionary.substr(colon + 1));
  if (rest.empty()) return error("its header has no '{}'", key);
  const bool quoted = rest[0] == '\'' || rest[0] == '"';
  const size_t end = quoted ? rest.find(rest[0], 1) : rest[0] == '(' ? rest.find(')') : rest.find_first_of(",}");
  if (end == std::string_view::npos) return error("its header's '{}' is cut off", key);
  return quoted ? rest.substr(1, end - 1) : trim(rest.substr(0, rest[0] == '(' ? end + 1 : end));
}

Result<NpyHeader> parse_dictionary(std::string_view dictionary) {
  NpyHeader header;
  const std::string_view descr = BELAY_TRY(dictionary_value(dictionary, "descr"));
  const DataTypeRow* known = type_with_code(descr.substr(std::min<size_t>(1, descr.size())));
  if (descr.ends_with("V1") || descr.ends_with("f1"))
    return error(
        "NumPy does not record which dtype of 8 or 4 bits it has; save array.astype('float32'), and give that "
        "as NAME=DTYPE:SHAPE:FILE");
  if (known == nullptr) return error("its dtype '{}' is not a number type; save a plain array", descr);
  header.type.dtype = known->type;
  header.big_endian = descr[0] == '>';
  const std::string_view order = BELAY_TRY(dictionary_value(dictionary, "fortran_order"));
  if (order != "True" && order != "False") return error("its fortran_order is '{}', not True or False", order);
  header.fortran_order = order == "True";
  const std::string_view shape = BELAY_TRY(dictionary_value(dictionary, "shape"));
  header.type.shape = BELAY_TRY(parse_shape(shape));
  return header;
}

Result<NpyHeader> parse_header(const fs::path& path, uint64_t total_bytes) {
  std::array<uint8_t, 12> start{};
  BELAY_TRY(read_file_part(path, 0, std::span(start).first(std::min<uint64_t>(start.size(), total_bytes))));
  if (!as_text(start).starts_with(kMagic)) {
    return error("it does not start as a .npy file does; give a raw file as NAME=DTYPE:SHAPE:FILE");
  }
  const uint8_t version = start[6];
  if (version < 1 || version > 3) return error("its format version is {}, not 1, 2 or 3", version);
  const size_t length_bytes = version == 1 ? 2 : 4;
  uint32_t dictionary_bytes = 0;
  std::memcpy(&dictionary_bytes, &start[8], length_bytes);
  if (dictionary_bytes > kMaxHeaderBytes) return error("its header is past the limit of {} bytes", kMaxHeaderBytes);

  std::vector<uint8_t> dictionary(dictionary_bytes);
  BELAY_TRY(read_file_part(path, 8 + length_bytes, dictionary));
  NpyHeader header = BELAY_TRY(parse_dictionary(as_text(dictionary)));
  header.data_offset_bytes = 8 + length_bytes + dictionary_bytes;
  const uint64_t data_bytes = total_bytes - header.data_offset_bytes;
  if (data_bytes != header.type.bytes()) {
    return error("it is too {}: {} takes {} bytes, and it holds {}",
                 data_bytes < header.type.bytes() ? "short" : "long", to_string(header.type), header.type.bytes(),
                 data_bytes);
  }
  return header;
}

void to_row_major(const TensorType& type, std::span<uint8_t> data) {
  const std::vector<uint8_t> columns(data.begin(), data.end());
  const uint64_t element_bytes = size_bytes(type.dtype);
  for (uint64_t from = 0; from < columns.size() / element_bytes; ++from) {
    uint64_t to = 0;
    uint64_t rest = from;
    for (const uint64_t dimension : type.shape) {
      to = to * dimension + rest % dimension;
      rest /= dimension;
    }
    std::memcpy(&data[to * element_bytes], &columns[from * element_bytes], element_bytes);
  }
}

}  // namespace

Result<NpyHeader> read_npy_header(const fs::path& path) {
  auto header = parse_header(path, BELAY_TRY(file_bytes(path)));
  if (!header) return error("{} is not a usable .npy file: {}", path.string(), header.failure().message);
  return header;
}

Status read_npy_data(const fs::path& path, const NpyHeader& header, std::span<uint8_t> into) {
  BELAY_TRY(read_file_part(path, header.data_offset_bytes, into));
  const uint64_t part_bytes = size_bytes(part_type(header.type.dtype));
  for (uint64_t at = 0; header.big_endian && at < into.size(); at += part_bytes) {
    std::reverse(into.data() + at, into.data() + at + part_bytes);
  }
  if (header.fortran_order) to_row_major(header.type, into);
  return {};
}

Status write_npy(const fs::path& path, const TensorType& type, std::span<const uint8_t> data) {
  const DataTypeRow* known = type_with_code(row_of(type.dtype).npy_code);
  if (known == nullptr) return error("cannot write {}: NumPy has no such dtype", path.string());
  if (known->type != type.dtype) {
    const TensorType wide{known->type, type.shape};
    std::vector<uint8_t> widened(wide.bytes());
    for (uint64_t i = 0, parts = part_count(type.dtype, type.elements()); i < parts; ++i) {
      store_value(part_type(wide.dtype), widened.data(), i, load_value(part_type(type.dtype), data.data(), i));
    }
    return write_npy(path, wide, widened);
  }
  std::string dictionary = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                       size_bytes(type.dtype) == 1 ? '|' : '<', known->npy_code,
                                       fmt::join(type.shape, ", "), type.shape.size() == 1 ? "," : "");
  constexpr size_t kPreambleBytes = 10;
  dictionary.resize(round_up(kPreambleBytes + dictionary.size() + 1, 64) - kPreambleBytes, ' ');
  dictionary.back() = '\n';
  const std::array<uint8_t, 4> version_and_length{1, 0, static_cast<uint8_t>(dictionary.size()),
                                                  static_cast<uint8_t>(dictionary.size() >> 8)};
  return write_file(path, {kMagic, as_text(version_and_length), dictionary, as_text(data)});
}

}  // namespace belay
