// What OpDef and the registration macros record, as plain values.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "belay/abi/source_location.h"

// graph/types.h has the enumerators.
#pragma GCC visibility push(default)
namespace ge {
class AscendString;
enum DataType : int32_t;
enum Format : int32_t;
using graphStatus = uint32_t;
}  // namespace ge
#pragma GCC visibility pop

namespace gert {
class InferDataTypeContext;
class InferShapeContext;
class InferShapeRangeContext;
class KernelContext;
class TilingContext;
}  // namespace gert

namespace belay::host {

enum class Presence : uint8_t { kRequired, kOptional, kDynamic };

enum class AttrType : uint8_t {
  kInt,
  kFloat,
  kBool,
  kString,
  kListInt,
  kListFloat,
  kListBool,
  kListString,
  kListListInt
};

// A single value is a list of one. Booleans are kept among the integers.
struct AttrValue {
  AttrType type = AttrType::kInt;
  std::vector<int64_t> ints;
  std::vector<float> floats;
  std::vector<std::string> texts;
  std::vector<std::vector<int64_t>> lists;
};

#pragma GCC visibility push(default)
AttrValue attribute_of(int64_t value);
AttrValue attribute_of(bool value);
AttrValue attribute_of(float value);
AttrValue attribute_of(const char* value);
AttrValue attribute_of(const std::string& value);
AttrValue attribute_of(const std::vector<int64_t>& value);
AttrValue attribute_of(const std::vector<bool>& value);
AttrValue attribute_of(const std::vector<float>& value);
AttrValue attribute_of(const std::vector<std::string>& value);
AttrValue attribute_of(const std::vector<ge::AscendString>& value);
AttrValue attribute_of(const std::vector<std::vector<int64_t>>& value);

// The base of a class whose setters return the object, so that calls can be chained.
template <typename Self>
class ChainedSetters {
  friend Self;
  ChainedSetters() = default;

  template <typename Setting, typename Value>
  Self& with(Setting& setting, Value&& value) {
    setting = std::forward<Value>(value);
    return static_cast<Self&>(*this);
  }
};
#pragma GCC visibility pop

struct Attribute {
  std::string name;
  bool is_required = true;
  bool has_default = false;
  AttrValue value;
  bool is_private = false;  // from PrivateAttr, and so no argument of an aclnn function
  uint32_t version = 0;     // the first version of the aclnn function that takes it
};

enum class ValueDependence : uint8_t { kNone, kConstant, kShapeAndTiling, kTilingOnly };

// How an aclnn function takes it.
enum class Passing : uint8_t { kTensor, kScalar, kScalarList };

struct Parameter {
  std::string name;
  Presence presence = Presence::kRequired;
  // One entry for each combination that the operator takes; or, if `any_`, choices that combine freely.
  std::vector<ge::DataType> dtypes;
  std::vector<ge::Format> formats;
  bool any_dtype = false;
  bool any_format = false;
  // Names of inputs.
  std::string dtype_follows;
  std::string format_follows;
  std::string shape_follows;
  ValueDependence dependence = ValueDependence::kNone;
  std::vector<double> initial_values;  // one for all combinations, or one for each
  Passing passing = Passing::kTensor;
  bool auto_contiguous = false;    // an aclnn function copies a view to a contiguous tensor
  bool ignore_contiguous = false;  // it hands over a view's memory as it is
  bool shape_is_computed = false;  // the kernel reports this output's shape
  bool is_nullable = false;        // this output may be left out, whatever its presence
  uint32_t version = 0;            // the first version of the aclnn function that takes it
  // For each entry of `dtypes` and `formats`, the one whose kernel binary serves it. Empty if each has its own.
  std::vector<ge::DataType> binary_dtypes;
  std::vector<ge::Format> binary_formats;
};

using TilingFunction = std::function<ge::graphStatus(gert::TilingContext*)>;
using TilingPointer = ge::graphStatus (*)(gert::TilingContext*);
using InferShapeFunction = ge::graphStatus (*)(gert::InferShapeContext*);
using InferDataTypeFunction = ge::graphStatus (*)(gert::InferDataTypeContext*);

// Everything that a library registers under one operator type, apart from its OpDef. Operators' tests read the
// functions by these names.
struct Implementation {
  TilingPointer tiling = nullptr;
  SourceLocation tiling_where;
  size_t max_tiling_bytes = 0;  // 0 unless the author states it
  // The second fills what the first makes, before the tiling function runs.
  std::shared_ptr<void> (*make_compile_info)() = nullptr;
  ge::graphStatus (*tiling_parse)(gert::KernelContext*) = nullptr;
  ge::graphStatus (*gen_simplifiedkey)(gert::TilingContext*, char*) = nullptr;
  ge::graphStatus (*infer_shape_range)(gert::InferShapeRangeContext*) = nullptr;
  InferShapeFunction infer_shape = nullptr;
  InferDataTypeFunction infer_datatype = nullptr;
  TilingFunction device_tiling;
  SourceLocation device_where;
  std::vector<std::pair<std::string, AttrValue>> private_attributes;
  std::vector<int32_t> computed_shape_outputs;
  std::vector<int32_t> nullable_outputs;
  std::vector<int32_t> value_inputs;
  bool values_reach_device = false;
  SourceLocation values_where;
};

// The entry for `op_type` in the library that is being loaded.
[[gnu::visibility("default")]] Implementation& implementation_of(const char* op_type);

}  // namespace belay::host
