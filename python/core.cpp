// belay._core: the parts of the package that run inside the interpreter. It does not load libbelay.so, whose CANN names
// could meet those of a real CANN there.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <stdexcept>

#include "base/data_type.h"
#include "base/environment.h"
#include "base/option.h"
#include "belay/version.h"
#include "tiler_front/tiler_report.h"

namespace belay::python {
namespace {

namespace nb = nanobind;

using Tensor = nb::ndarray<nb::ro, nb::device::cpu>;
using WritableTensor = nb::ndarray<nb::device::cpu>;

template <typename T>
T value_or_raise(Result<T> result) {
  if (!result) throw std::invalid_argument(result.failure().message);
  return std::move(*result);
}

// The answer as JSON and as text.
std::pair<std::string, std::string> solve(const std::string& name, const std::string& soc,
                                          const std::map<std::string, std::string>& options,
                                          const std::vector<std::string>& pins) {
  const tiler_front::Tiler* tiler = tiler_front::find_tiler(name);
  if (tiler == nullptr) throw std::invalid_argument("there is no tiler " + name);
  tiler_front::TilerRequest request = value_or_raise(request_for(*tiler, soc, pins));
  request.values = options;
  const tiler_front::TilerReport report = value_or_raise(tiler->solve(request));
  return {to_json(*tiler, request.chip, report).dump(), to_text(*tiler, request.chip, report)};
}

// For each dtype that Belay has values for, the code of its elements in a .npy file.
std::map<std::string, std::string> data_types() {
  std::map<std::string, std::string> codes;
  for (const DataTypeRow& row : kDataTypes) {
    if (has_values(row.type)) codes.emplace(row.name, row.npy_code);
  }
  return codes;
}

// The value of each code of a dtype of 8 or 4 bits.
std::vector<float> narrow_values(const std::string& dtype) {
  const DataType type = value_or_raise(parse_data_type(dtype));
  std::vector<float> values;
  for (uint32_t code = 0; code < 1U << std::min(size_bits(type), 8U); ++code)
    values.push_back(static_cast<float>(load_value(type, &code, 0)));
  return values;
}

std::string dtype_name(nb::dlpack::dtype dtype) {
  using enum nb::dlpack::dtype_code;
  const auto code = static_cast<nb::dlpack::dtype_code>(dtype.code);
  if (code == Bool) return "bool";
  constexpr std::pair<uint8_t, DataType> kNarrowCodes[] = {
      {10, DataType::kFloat8E4M3}, {12, DataType::kFloat8E5M2}, {14, DataType::kFloat8E8M0}};  // of DLPack 1.1
  for (const auto& [narrow_code, type] : kNarrowCodes) {
    if (dtype.code == narrow_code && dtype.lanes == 1) return std::string(name_of(type));
  }
  const char* kind = code == Int       ? "int"
                     : code == UInt    ? "uint"
                     : code == Float   ? "float"
                     : code == Bfloat  ? "bfloat"
                     : code == Complex ? "complex"
                                       : "unknown";
  if (dtype.lanes != 1 || dtype.bits < 8) kind = "packed";
  return std::string(name_of(value_or_raise(parse_data_type(fmt::format("{}{}", kind, dtype.bits)))));
}

// NumPy's own from_dlpack has no bfloat16. This gives the same memory as bytes, with one more axis for an element's.
template <typename Array, typename Byte>
std::pair<nb::object, std::string> view_as_bytes(const Array& tensor) {
  std::string dtype = dtype_name(tensor.dtype());
  std::vector<size_t> shape(tensor.ndim() + 1, tensor.itemsize());
  std::vector<int64_t> strides(tensor.ndim() + 1, 1);
  for (size_t axis = 0; axis < tensor.ndim(); ++axis) {
    shape[axis] = tensor.shape(axis);
    strides[axis] = tensor.stride(axis) * static_cast<int64_t>(tensor.itemsize());
  }
  const nb::capsule owner(new Array(tensor), [](void* kept) noexcept { delete static_cast<Array*>(kept); });
  static uint8_t nothing = 0;  // an empty tensor may have no address
  Byte* bytes = tensor.data() == nullptr ? &nothing : static_cast<Byte*>(tensor.data());
  return {nb::ndarray<nb::numpy, Byte>(bytes, shape.size(), shape.data(), owner, strides.data()).cast(), dtype};
}

}  // namespace

NB_MODULE(_core, module) {  // NOLINT: the macro's own code
  use_spelling({.usual = {"{keyword}", "{keyword}={value}"}, .special = {{"set", {"pin"}}}});
  module.attr("__version__") = BELAY_VERSION;
  module.def("solve", solve, nb::call_guard<nb::gil_scoped_release>());
  module.def("data_types", data_types);
  module.def("narrow_values", narrow_values);
  module.def("environment_digest", [](const std::string& except) { return environment_digest(except); });
  module.def("view_dlpack", view_as_bytes<WritableTensor, uint8_t>, nb::arg("tensor").noconvert());
  module.def("view_dlpack", view_as_bytes<Tensor, const uint8_t>, nb::arg("tensor").noconvert());
}

}  // namespace belay::python
