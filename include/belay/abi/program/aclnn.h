// What the functions that `belay aclnn` generates call. Nothing here is for authors to call, and all of it may change.
#pragma once

#include <initializer_list>

#include "belay/abi/data_type.h"

struct aclOpExecutor;

#pragma GCC visibility push(default)
namespace belay::aclnn {

struct Operator {
  const char* program;  // belay
  const char* project;
  const char* type;
  const char* soc;  // empty for the operator's own choice
  const char* third_party;
  const char* own_interface;  // the hand-written source that these functions stand in for; else empty
};

struct Argument {
  enum class Role : uint8_t { kInput, kOutput, kInPlace, kAttribute };
  // What `value` is, or for a number points to.
  enum class Kind : uint8_t {
    kTensor,
    kTensorList,
    kScalar,
    kScalarList,
    kArray,
    kInt,
    kInt32,
    kFloat,
    kFloat32,
    kBool,
    kString
  };

  const char* name;
  Role role;
  Kind kind;
  const void* value;
  bool is_optional = false;
  bool feeds_tiling = false;
  bool takes_strides = false;
  DataType only_dtype = DataType::kOther;  // what values from the host become, if the OpDef leaves no choice
};

// The two phases of a call. Each gives an aclnnStatus.
int32_t plan(const Operator& op, std::initializer_list<Argument> arguments, uint64_t* workspace_bytes,
             aclOpExecutor** executor);
int32_t execute(const Operator& op, void* workspace, uint64_t workspace_bytes, aclOpExecutor* executor, void* stream);

// For a function that cannot be called. Gives an aclnnStatus.
int32_t refuse(const char* function, const char* reason);
// The function's address. Null after a finding.
void* build_on_demand(const Operator& op, const char* function);

}  // namespace belay::aclnn
#pragma GCC visibility pop
