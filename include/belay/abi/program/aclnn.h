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
};

struct Argument {
  enum class Role : uint8_t { kInput, kOutput, kInPlace, kAttribute };
  // What `value` is, or for a number points to.
  enum class Kind : uint8_t { kTensor, kTensorList, kScalar, kScalarList, kArray, kInt, kFloat, kBool, kString };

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

}  // namespace belay::aclnn
#pragma GCC visibility pop
