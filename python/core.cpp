// belay._core: the parts of the package that run inside the interpreter. It does not load libbelay.so, whose CANN names
// could meet those of a real CANN there. It uses only Python's stable ABI, and values cross as JSON.
#include <Python.h>

#include "base/data_type.h"
#include "base/environment.h"
#include "base/option.h"
#include "belay/version.h"

#include "tiler_front/tiler_report.h"

namespace belay::python {
namespace {

using Json = nlohmann::ordered_json;

// DLPack's DLTensor, with which a capsule of the name "dltensor" starts.
struct DlpackTensor {
  enum Code : uint8_t { kInt, kUnsigned, kFloat, kBfloat = 4, kComplex, kBool };
  static constexpr int32_t kCpu = 1;

  uint8_t* data;
  int32_t device_type;
  int32_t device_id;
  int32_t rank;
  Code code;
  uint8_t bits;
  uint16_t lanes;
  int64_t* shape;
  int64_t* strides;  // in elements; null if they are packed
  uint64_t offset_bytes;
};

// What a capsule of the name "dltensor_versioned" holds.
struct VersionedDlpackTensor {
  static constexpr uint64_t kReadOnly = 1;

  uint32_t major_version;
  uint32_t minor_version;
  void* context;
  void* deleter;
  uint64_t flags;
  DlpackTensor tensor;
};

// The answer as JSON and as text.
Result<Json> solve(const Json& asked) {
  const tiler_front::Tiler* tiler = tiler_front::find_tiler(asked.at(0).get<std::string>());
  if (tiler == nullptr) return error("there is no tiler {}", asked[0].dump());
  tiler_front::TilerRequest request =
      BELAY_TRY(request_for(*tiler, asked.at(1).get<std::string>(), asked.at(3).get<std::vector<std::string>>()));
  request.values = asked.at(2).get<std::map<std::string, std::string>>();
  const tiler_front::TilerReport report = BELAY_TRY(tiler->solve(request));
  return Json::array({to_json(*tiler, request.chip, report), to_text(*tiler, request.chip, report)});
}

// For each dtype that Belay has values for, the code of its elements in a .npy file.
Result<Json> data_types(const Json& /*asked*/) {
  Json codes;
  for (const DataTypeRow& row : kDataTypes) {
    if (has_values(row.type)) codes[std::string(row.name)] = row.npy_code;
  }
  return codes;
}

// The value of each code of a dtype of 8 or 4 bits, as text, since JSON has no NaN.
Result<Json> narrow_values(const Json& asked) {
  const DataType type = BELAY_TRY(parse_data_type(asked.at(0).get<std::string>()));
  Json values;
  for (uint32_t code = 0; code < 1U << std::min(size_bits(type), 8U); ++code)
    values.push_back(fmt::to_string(static_cast<double>(load_value(type, &code, 0))));
  return values;
}

Result<DataType> dtype_of(const DlpackTensor& tensor) {
  using enum DlpackTensor::Code;
  constexpr std::pair<uint8_t, DataType> kWholeTypes[] = {
      {kBool, DataType::kBool}, {10, DataType::kFloat8E4M3}, {12, DataType::kFloat8E5M2}, {14, DataType::kFloat8E8M0}};
  constexpr std::pair<uint8_t, const char*> kKinds[] = {
      {kInt, "int"}, {kUnsigned, "uint"}, {kFloat, "float"}, {kBfloat, "bfloat"}, {kComplex, "complex"}};
  if (tensor.lanes != 1 || tensor.bits < 8) return error("it is packed");
  for (const auto& [code, type] : kWholeTypes) {
    if (tensor.code == code) return type;
  }
  for (const auto& [code, kind] : kKinds) {
    if (tensor.code == code) return parse_data_type(fmt::format("{}{}", kind, tensor.bits));
  }
  return error("its dtype is unknown");
}

// NumPy's own from_dlpack has no bfloat16. This gives the same memory as bytes, with one more axis for an element's, in
// the terms of NumPy's array interface.
Result<Json> layout_of(const DlpackTensor& tensor, bool is_read_only) {
  if (tensor.device_type != DlpackTensor::kCpu) return error("it is on another device");
  const DataType type = BELAY_TRY(dtype_of(tensor));
  const int64_t element_bytes = tensor.bits / 8;
  std::vector<int64_t> shape(tensor.rank + 1, element_bytes);
  std::vector<int64_t> strides(tensor.rank + 1, 1);
  for (int32_t axis = tensor.rank; axis-- > 0;) {
    shape[axis] = tensor.shape[axis];
    strides[axis] =
        tensor.strides == nullptr ? strides[axis + 1] * shape[axis + 1] : tensor.strides[axis] * element_bytes;
  }
  static uint8_t nothing = 0;  // an empty tensor may have no address
  const auto address =
      reinterpret_cast<uintptr_t>(tensor.data == nullptr ? &nothing : tensor.data + tensor.offset_bytes);
  return Json::array({name_of(type), address, is_read_only, shape, strides});
}

PyObject* answer_with(const Result<Json>& answer) {
  if (answer) return PyUnicode_FromString(answer->dump(-1, ' ', true, Json::error_handler_t::replace).c_str());
  return PyErr_Format(PyExc_ValueError, "%s", answer.failure().message.c_str());
}

// Other threads run meanwhile.
template <Result<Json> (*kFunction)(const Json&)>
PyObject* with_json(PyObject* /*module*/, PyObject* bytes) {
  const char* text = PyBytes_AsString(bytes);
  if (text == nullptr) return nullptr;
  PyThreadState* state = PyEval_SaveThread();
  Result<Json> answer = Error();
  try {
    answer = kFunction(Json::parse(text));
  } catch (const std::exception& failure) {
    answer = Error{failure.what()};
  }
  PyEval_RestoreThread(state);
  return answer_with(answer);
}

PyObject* dlpack_layout(PyObject* /*module*/, PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, "dltensor") != 0)
    return answer_with(layout_of(*static_cast<DlpackTensor*>(PyCapsule_GetPointer(capsule, "dltensor")), false));
  const auto* held = static_cast<VersionedDlpackTensor*>(PyCapsule_GetPointer(capsule, "dltensor_versioned"));
  if (held == nullptr) return nullptr;
  return answer_with(held->major_version != 1
                         ? error("its DLPack is too new")
                         : layout_of(held->tensor, (held->flags & VersionedDlpackTensor::kReadOnly) != 0));
}

PyObject* digest_of_environment(PyObject* /*module*/, PyObject* except) {
  const char* name = PyBytes_AsString(except);
  return name == nullptr ? nullptr : PyLong_FromSize_t(environment_digest(name));
}

PyMethodDef methods[] = {{"solve", with_json<solve>, METH_O},
                         {"data_types", with_json<data_types>, METH_O},
                         {"narrow_values", with_json<narrow_values>, METH_O},
                         {"dlpack_layout", dlpack_layout, METH_O},
                         {"environment_digest", digest_of_environment, METH_O},
                         {}};
PyModuleDef definition{PyModuleDef_HEAD_INIT, "_core", nullptr, -1, methods};

}  // namespace
}  // namespace belay::python

PyMODINIT_FUNC PyInit__core() {  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming): Python's name
  belay::use_spelling({.usual = {"{keyword}", "{keyword}={value}"}, .special = {{"set", {"pin"}}}});
  PyObject* module = PyModule_Create(&belay::python::definition);
  if (module != nullptr) PyModule_AddStringConstant(module, "__version__", BELAY_VERSION);
  return module;
}
