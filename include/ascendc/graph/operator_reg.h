// REG_OP, which declares an operator to the graph library as a class ge::op::Type.
#pragma once

#include "graph/operator.h"

namespace belay::host {

// The text between two of the macros below is a call on one of these, which ends the previous member of the class.
struct Registration {
  static void belay_end() {}
};

// The C++ types of ATTR's kinds.
namespace attribute_kinds {
using Int = int64_t;
using Float = float;
using Bool = bool;
using String = std::string;
using Type = ge::DataType;
using Tensor = ge::Tensor;
using ListInt = std::vector<int64_t>;
using ListFloat = std::vector<float>;
using ListBool = std::vector<bool>;
using ListString = std::vector<std::string>;
using ListType = std::vector<ge::DataType>;
using ListListInt = std::vector<std::vector<int64_t>>;
}  // namespace attribute_kinds

template <typename T>
T same(const T& value) {
  return value;
}

template <int Index>
struct Clause {};

}  // namespace belay::host

// Each clause defines an overload of belay_declare, which first calls the one before it.
// clang-format off
#define BELAY_CLAUSE_AT(index, declaration, ...)                                  \
  belay_end();                                                                    \
  }                                                                               \
  __VA_ARGS__                                                                     \
  void belay_declare(::belay::host::Clause<(index) - kBelayFirstClause> /*at*/) { \
    belay_declare(::belay::host::Clause<(index) - kBelayFirstClause - 1>());      \
    declaration;                                                                  \
    ::belay::host::Registration()
#define BELAY_CLAUSE(...) BELAY_CLAUSE_AT(__COUNTER__, __VA_ARGS__)

#define REG_OP(type)                                                          \
  namespace op {                                                              \
  class type : public ::ge::Operator {                                        \
    using BelaySelf = type;                                                   \
    static constexpr int kBelayFirstClause = __COUNTER__;                     \
                                                                              \
   public:                                                                    \
    type() : type(#type) {}                                                   \
    explicit type(const Key& name) : Operator(name, #type) { belay_start(); } \
    void belay_declare(::belay::host::Clause<0> /*at*/) {                     \
      ::belay::host::Registration()

#define OP_END_FACTORY_REG(type)                                                                    \
  belay_end();                                                                                      \
  }                                                                                                 \
  void belay_start() { belay_declare(::belay::host::Clause<__COUNTER__ - kBelayFirstClause - 1>()); } \
  };                                                                                                \
  }

#define BELAY_INPUT_MEMBERS(x)                                                                           \
  static const char* name_in_##x() { return #x; }                                                        \
  BelaySelf& set_input_##x(const Operator& source, const Key& output = 0) {                              \
    return static_cast<BelaySelf&>(SetInput(#x, source, output));                                        \
  }                                                                                                      \
  BelaySelf& set_input_##x##_by_name(const Operator& source, const Key& output) {                        \
    return set_input_##x(source, output);                                                                \
  }                                                                                                      \
  ::ge::TensorDesc get_input_desc_##x() const { return GetInputDesc(#x); }                               \
  ::ge::graphStatus update_input_desc_##x(const ::ge::TensorDesc& desc) { return UpdateInputDesc(#x, desc); }

#define BELAY_ATTRIBUTE_MEMBERS(x, Kind)                                          \
  static const char* name_attr_##x() { return #x; }                               \
  BelaySelf& set_attr_##x(const ::belay::host::attribute_kinds::Kind& value) {    \
    return static_cast<BelaySelf&>(SetAttr(#x, value));                           \
  }                                                                               \
  template <typename Value = ::belay::host::attribute_kinds::Kind>                \
  Value get_attr_##x() const {                                                    \
    Value value{};                                                                \
    GetAttr(#x, value);                                                           \
    return value;                                                                 \
  }

// Only the graph compiler holds a tensor to its listed types.
#define INPUT(x, ...) BELAY_CLAUSE(InputRegister(#x), BELAY_INPUT_MEMBERS(x))
#define OPTIONAL_INPUT(x, ...) BELAY_CLAUSE(OptionalInputRegister(#x), BELAY_INPUT_MEMBERS(x))
#define DATATYPE(...) BELAY_CLAUSE(, )
#define GRAPH(x) BELAY_CLAUSE(, )
#define DYNAMIC_GRAPH(x) BELAY_CLAUSE(, )

#define OUTPUT(x, ...)                                                          \
  BELAY_CLAUSE(OutputRegister(#x),                                              \
    static const char* name_out_##x() { return #x; }                            \
    ::ge::TensorDesc get_output_desc_##x() const { return GetOutputDesc(#x); }  \
    ::ge::graphStatus update_output_desc_##x(const ::ge::TensorDesc& desc) { return UpdateOutputDesc(#x, desc); })

#define DYNAMIC_INPUT(x, ...)                                                                                   \
  BELAY_CLAUSE(DynamicInputRegister(#x, 0),                                                                     \
    BelaySelf& create_dynamic_input_##x(uint32_t num, bool /*is_push_back*/ = true) {                           \
      DynamicInputRegister(#x, num);                                                                            \
      return *this;                                                                                             \
    }                                                                                                           \
    BelaySelf& set_dynamic_input_##x(uint32_t index, const Operator& source, const Key& output = 0) {           \
      return static_cast<BelaySelf&>(SetInput(part(#x, index), source, output));                                \
    }                                                                                                           \
    ::ge::TensorDesc get_dynamic_input_desc_##x(uint32_t index) const { return GetDynamicInputDesc(#x, index); } \
    ::ge::graphStatus update_dynamic_input_desc_##x(uint32_t index, const ::ge::TensorDesc& desc) {             \
      return UpdateDynamicInputDesc(#x, index, desc);                                                           \
    })

#define DYNAMIC_OUTPUT(x, ...)                                                                                    \
  BELAY_CLAUSE(DynamicOutputRegister(#x, 0),                                                                      \
    BelaySelf& create_dynamic_output_##x(uint32_t num, bool /*is_push_back*/ = true) {                            \
      DynamicOutputRegister(#x, num);                                                                             \
      return *this;                                                                                               \
    }                                                                                                             \
    ::ge::TensorDesc get_dynamic_output_desc_##x(uint32_t index) const { return GetDynamicOutputDesc(#x, index); } \
    ::ge::graphStatus update_dynamic_output_desc_##x(uint32_t index, const ::ge::TensorDesc& desc) {              \
      return UpdateDynamicOutputDesc(#x, index, desc);                                                            \
    })

#define ATTR(x, Kind, ...) \
  BELAY_CLAUSE(set_attr_##x((::belay::host::same<::belay::host::attribute_kinds::Kind>(__VA_ARGS__))), \
               BELAY_ATTRIBUTE_MEMBERS(x, Kind))
#define REQUIRED_ATTR(x, Kind) BELAY_CLAUSE(RequiredAttrRegister(#x), BELAY_ATTRIBUTE_MEMBERS(x, Kind))
// clang-format on
