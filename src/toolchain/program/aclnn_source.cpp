#include "toolchain/program/aclnn_source.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <utility>

#include "base/data_type.h"
#include "base/installation.h"
#include "base/text.h"
#include "project/tokens.h"
#include "toolchain/program/own_interface.h"

namespace belay::toolchain {
namespace {

using host::AttrType;
using host::Parameter;
using host::Presence;

constexpr std::string_view kHeader = R"(// Written by `belay aclnn`.
#pragma once

#include "aclnn/acl_meta.h"

#ifdef __cplusplus
extern "C" {{
#endif

{}
#ifdef __cplusplus
}}
#endif
)";

constexpr const char* kIncludes = R"(#include "aclnn/acl_meta.h"
#include "belay/abi/program/aclnn.h"
using namespace belay::aclnn;
)";

// One parameter of the first phase.
struct Passed {
  std::string name;
  std::string role;  // these two are enumerators of aclnn::Argument
  std::string kind;
  std::string c_type;
  bool is_optional = false;
  uint32_t version = 0;
  const Parameter* tensor = nullptr;
  bool takes_strides = false;
};

ge::DataType only_dtype(const Parameter& parameter) {
  const auto& dtypes = parameter.dtypes;
  const bool is_fixed = !dtypes.empty() && std::cmp_equal(std::ranges::count(dtypes, dtypes[0]), dtypes.size());
  return is_fixed ? dtypes[0] : static_cast<ge::DataType>(DataType::kOther);
}

// With `takes_arrays`, values that the tiling function reads come from the host.
Passed pass_tensor(const Parameter& parameter, const std::string& role, bool takes_arrays) {
  Passed passed{parameter.name,
                role,
                "kTensor",
                "aclTensor",
                parameter.presence == Presence::kOptional,
                parameter.version,
                &parameter,
                parameter.auto_contiguous};
  const auto become = [&](const char* kind, const char* type) {
    std::tie(passed.kind, passed.c_type) = std::pair(kind, type);
  };
  if (parameter.presence == Presence::kDynamic) become("kTensorList", "aclTensorList");
  if (parameter.passing == host::Passing::kScalar) become("kScalar", "aclScalar");
  if (parameter.passing == host::Passing::kScalarList) become("kScalarList", "aclScalarList");
  if (takes_arrays && parameter.dependence != host::ValueDependence::kNone && passed.kind == "kTensor") {
    const ge::DataType dtype = parameter.dtypes.empty() ? ge::DT_INT64 : parameter.dtypes[0];
    become("kArray", dtype == ge::DT_FLOAT ? "aclFloatArray" : dtype == ge::DT_BOOL ? "aclBoolArray" : "aclIntArray");
  }
  passed.c_type = fmt::format("const {}*", passed.c_type);
  return passed;
}

Result<Passed> pass_attribute(const host::Attribute& attribute) {
  const auto as = [&](const char* kind, const char* type) {
    return Passed{attribute.name, "kAttribute", kind, type, !attribute.is_required, attribute.version};
  };
  switch (attribute.value.type) {
    case AttrType::kInt: return as("kInt", "int64_t");
    case AttrType::kFloat: return as("kFloat", "double");
    case AttrType::kBool: return as("kBool", "bool");
    case AttrType::kString: return as("kString", "const char*");
    case AttrType::kListInt: return as("kArray", "const aclIntArray*");
    case AttrType::kListFloat: return as("kArray", "const aclFloatArray*");
    case AttrType::kListBool: return as("kArray", "const aclBoolArray*");
    default: return error("an aclnn function cannot take {}, a list of strings or of lists", attribute.name);
  }
}

// Inputs, attributes, outputs. An output that has an input's name is that input.
Result<std::vector<Passed>> passed_to(const host::OperatorDescription& op, bool takes_arrays) {
  const auto is_among = [](const std::vector<Parameter>& others, const Parameter& parameter) {
    return std::ranges::count(others, parameter.name, &Parameter::name) != 0;
  };
  std::vector<Passed> all;
  all.reserve(op.general.inputs.size());
  for (const Parameter& input : op.general.inputs) {
    Passed& passed = all.emplace_back(pass_tensor(input, "kInput", takes_arrays));
    // An operator without outputs can only be meant to change its inputs.
    if (op.general.outputs.empty() ? passed.kind.starts_with("kTensor") : is_among(op.general.outputs, input))
      passed.role = "kInPlace";
  }
  for (const host::Attribute& attribute : op.attributes) {
    if (!attribute.is_private) all.push_back(BELAY_TRY(pass_attribute(attribute)));
  }
  for (const Parameter& output : op.general.outputs) {
    if (!is_among(op.general.inputs, output)) all.push_back(pass_tensor(output, "kOutput", false));
  }
  return all;
}

// With the type that a hand-written function gives it. Nothing if the two cannot stand for each other.
std::optional<Passed> retyped(Passed passed, const std::string& type) {
  constexpr std::string_view kNumbers[][3] = {{"kFloat", "float", "kFloat32"},
                                              {"kInt", "int32_t", "kInt32"},
                                              {"kInt", "int", "kInt32"},
                                              {"kInt", "uint64_t", "kInt"}};
  if (replaced(passed.c_type, "const ", "") == type) return passed;
  for (const auto& [kind, c_type, narrow_kind] : kNumbers) {
    if (passed.kind != kind || type != c_type) continue;
    std::tie(passed.kind, passed.c_type) = std::pair(narrow_kind, type);
    return passed;
  }
  return std::nullopt;
}

bool is_named_after(const std::string& own_name, const std::string& declared_name) {
  return std::ranges::any_of(
      std::array{"", "optional", "ref", "out", "refoptional", "outoptional"},
      [&](const char* ending) { return letters_of(own_name) == letters_of(declared_name) + ending; });
}

// The parameters of a hand-written function, matched with the OpDef's by their names or else by their order. Nothing
// if it takes others, and so must do work of its own.
std::optional<std::vector<Passed>> as_hand_written(const OwnInterface& own, const std::vector<Passed>& with_arrays,
                                                   const std::vector<Passed>& with_tensors) {
  const auto index_by_name = [&](const OwnInterface::Parameter& parameter) -> size_t {
    const auto is_meant = [&](const Passed& passed) { return is_named_after(parameter.name, passed.name); };
    return std::ranges::find_if(with_arrays, is_meant) - with_arrays.begin();
  };
  std::vector<size_t> indices = mapped(*own.parameters, index_by_name);
  for (size_t i = 0; i < indices.size(); ++i) {
    if (indices[i] == with_arrays.size() && indices.size() == with_arrays.size()) indices[i] = i;
  }
  for (size_t i = 0; i < with_arrays.size(); ++i) {
    const auto uses = std::ranges::count(indices, i);
    if (uses > 1 || (uses == 0 && !with_arrays[i].is_optional)) return std::nullopt;
  }
  std::vector<Passed> all;
  for (const size_t index : indices) {
    if (index == with_arrays.size()) return std::nullopt;
    const std::string& type = (*own.parameters)[all.size()].type;
    std::optional<Passed> passed = retyped(with_arrays[index], type);
    if (!passed) passed = retyped(with_tensors[index], type);
    if (!passed) return std::nullopt;
    passed->version = 0;
    passed->takes_strides |= own.makes_contiguous && passed->tensor != nullptr && !passed->tensor->ignore_contiguous;
    all.push_back(*passed);
  }
  return all;
}

std::string identity_of(const AclnnOperator& where, const fs::path& own_interface = {}) {
  const auto texts = {(installation_prefix() / "bin/belay").string(),
                      where.project.string(),
                      where.type,
                      where.soc,
                      where.third_party.string(),
                      own_interface.string()};
  return fmt::format("{{{}}}", fmt::join(mapped(texts, project::string_literal), ", "));
}

void add_second_phase(AclnnSource& source, const std::string& name, const std::string& op) {
  const std::string signature = fmt::format(
      "aclnnStatus aclnn{}(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)",
      name);
  source.header += signature + ";\n";
  source.definitions += fmt::format(
      "extern \"C\" {} {{ return execute({}, workspace, workspaceSize, executor, stream); }}\n", signature, op);
}

// The OpDef's names may be C++ keywords, so they appear only as strings and comments.
void add_first_phase(AclnnSource& source, const std::string& name, const std::string& op,
                     const std::vector<Passed>& all, uint32_t version) {
  std::string parameters;
  std::string arguments;
  for (size_t i = 0; i < all.size(); ++i) {
    const Passed& passed = all[i];
    if (passed.version > version) continue;
    parameters += fmt::format("\n    {} argument{},  // {}", passed.c_type, i, project::string_literal(passed.name));
    arguments += fmt::format("{{{}, Argument::Role::{}, Argument::Kind::{}, {}argument{}, {}",
                             project::string_literal(passed.name), passed.role, passed.kind,
                             passed.c_type.ends_with('*') ? "" : "&", i, passed.is_optional);
    if (const Parameter* tensor = passed.tensor) {
      arguments += fmt::format(", {}, {}, belay::DataType({})", tensor->dependence != host::ValueDependence::kNone,
                               passed.takes_strides, static_cast<int>(only_dtype(*tensor)));
    }
    arguments += "}, ";
  }
  const std::string signature =
      fmt::format("aclnnStatus aclnn{}GetWorkspaceSize({}\n    uint64_t* workspaceSize, aclOpExecutor** executor)",
                  name, parameters);
  source.header += signature + ";\n\n";
  source.definitions += fmt::format("extern \"C\" {} {{ return plan({}, {{{}}}, workspaceSize, executor); }}\n",
                                    signature, op, arguments);
}

}  // namespace

std::string snake_case(std::string_view name) {
  const auto is_upper = [&](size_t i) { return std::isupper(static_cast<unsigned char>(name[i])) != 0; };
  const auto is_lower = [&](size_t i) {
    return i < name.size() && std::islower(static_cast<unsigned char>(name[i])) != 0;
  };
  std::string words;
  for (size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && is_upper(i) && name[i - 1] != '_' && (!is_upper(i - 1) || is_lower(i + 1))) words += '_';
    words += name[i];
  }
  return lower_case(words);
}

Result<AclnnSource> aclnn_source(const host::OperatorDescription& op, const AclnnOperator& where) {
  if (!project::is_identifier(op.type))
    return error("the operator's name '{}' cannot be part of a function's", op.type);
  const std::optional<OwnInterface> own = find_own_interface(where.project, op.type);
  const std::string identity = identity_of(where, own ? own->source : "");
  AclnnSource source{.header_name = fmt::format("aclnn_{}.h", snake_case(op.type)), .definitions = kIncludes};
  const std::vector<Passed> with_arrays = BELAY_TRY(passed_to(op, true));
  const std::vector<Passed> with_tensors = BELAY_TRY(passed_to(op, false));
  // Each version of the functions takes the parameters of those before it.
  std::set<uint32_t> versions{0};
  for (const Passed& passed : with_arrays) versions.insert(passed.version);
  for (const uint32_t version : versions) {
    const std::string name = version == 0 ? op.type : fmt::format("{}V{}", op.type, version);
    const bool is_own = version == 0 && own && own->parameters;
    if (const auto all = is_own ? as_hand_written(*own, with_arrays, with_tensors) : with_arrays) {
      add_first_phase(source, name, identity, *all, version);
    } else {
      const std::string reason = project::string_literal(fmt::format(
          "Belay does not build the hand-written {}, and its parameters are not the OpDef's", own->source.string()));
      source.header += fmt::format("aclnnStatus aclnn{}GetWorkspaceSize(...);\n", name);
      source.definitions += fmt::format(
          "extern \"C\" aclnnStatus aclnn{}GetWorkspaceSize() {{ return refuse(__func__, {}); }}\n", name, reason);
    }
    if (!std::ranges::equal(with_arrays, with_tensors, {}, &Passed::kind, &Passed::kind))
      add_first_phase(source, name + "Tensor", identity, with_tensors, version);
    add_second_phase(source, name, identity);
  }
  source.header = fmt::format(fmt::runtime(kHeader), source.header);
  // It may broadcast or cast first. A call that skips this can look like a fault of the kernel.
  if (own) {
    source.header += fmt::format(
        "#pragma message({})\n",
        project::string_literal(fmt::format("Belay does not build the hand-written {}; these functions pass their "
                                            "arguments straight to the operator",
                                            own->source.string())));
  }
  return source;
}

// The first phase takes every register that can hold an argument and enough of the stack, and passes them all on.
AclnnSource on_demand_source(const AclnnOperator& where) {
  constexpr int kFloatRegisters = 8;
  constexpr int kWords = 96;
  std::array<std::string, kFloatRegisters + kWords> parameters;
  std::array<std::string, kFloatRegisters + kWords> arguments;
  for (int i = 0; i < kFloatRegisters + kWords; ++i) {
    arguments[i] = fmt::format("a{}", i);
    parameters[i] = fmt::format("{} a{}", i < kFloatRegisters ? "double" : "long", i);
  }
  AclnnSource source{.definitions = kIncludes};
  for (const char* form : {"", "Tensor"}) {
    source.definitions +=
        fmt::format(R"(extern "C" aclnnStatus aclnn{0}{1}GetWorkspaceSize({2}) {{
  auto* built = decltype(&aclnn{0}{1}GetWorkspaceSize)(build_on_demand({3}, __func__));
  return built == nullptr ? ACLNN_ERR_PARAM_INVALID : built({4});
}}
)",
                    where.type, form, fmt::join(parameters, ","), identity_of(where), fmt::join(arguments, ","));
  }
  add_second_phase(source, where.type, identity_of(where));
  source.header.clear();
  return source;
}

}  // namespace belay::toolchain
