#include "engine/selection.h"

#include <algorithm>

#include "base/text.h"
#include "graph/utils/type_utils.h"

namespace belay::engine {
namespace {

using host::OperatorDescription;
using host::Parameter;

std::string dtype_name(ge::DataType dtype) { return std::string(row_of(static_cast<DataType>(dtype)).name); }

// These only name the axes, so a tensor of one is ND too.
constexpr std::optional<ge::Format> kPlainFormats[] = {ge::FORMAT_NCHW,  ge::FORMAT_NHWC,  ge::FORMAT_HWCN,
                                                       ge::FORMAT_CHWN,  ge::FORMAT_NCDHW, ge::FORMAT_NDHWC,
                                                       ge::FORMAT_DHWCN, ge::FORMAT_DHWNC, ge::FORMAT_NCL};

// A parameter's dtype or format in one combination; nothing if that cannot be what is wanted.
template <typename T>
std::optional<T> pick(const std::vector<T>& listed, bool any, std::optional<T> followed, size_t index,
                      std::optional<T> wanted, T otherwise) {
  if (any && wanted) return std::ranges::count(listed, *wanted) != 0 ? wanted : std::nullopt;
  const T value = followed         ? *followed
                  : listed.empty() ? wanted.value_or(otherwise)
                                   : listed[any ? 0 : std::min(index, listed.size() - 1)];
  return wanted.value_or(value) == value ? std::optional(value) : std::nullopt;
}

std::optional<Combination> combination_at(const std::vector<Parameter>& parameters, size_t index,
                                          const std::vector<Constraint>& constraints, bool nd_takes_plain = false) {
  Combination combination{index};
  auto& chosen = combination.parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    const auto dtype_source = std::ranges::find(chosen, parameter.dtype_follows, &toolchain::KernelParameter::name);
    const auto format_source = std::ranges::find(chosen, parameter.format_follows, &toolchain::KernelParameter::name);
    const auto dtype = pick(parameter.dtypes, parameter.any_dtype,
                            dtype_source == chosen.end() ? std::nullopt : std::optional(dtype_source->dtype), index,
                            constraints[i].dtype, ge::DT_FLOAT);
    const auto pick_format = [&](std::optional<ge::Format> wanted) {
      return pick(parameter.formats, parameter.any_format,
                  format_source == chosen.end() ? std::nullopt : std::optional(format_source->format), index, wanted,
                  ge::FORMAT_ND);
    };
    auto format = pick_format(constraints[i].format);
    if (!format && nd_takes_plain && std::ranges::count(kPlainFormats, constraints[i].format) != 0 &&
        pick_format(ge::FORMAT_ND))
      format = constraints[i].format;
    if (!dtype || !format) return std::nullopt;
    chosen.push_back({parameter.name, *dtype, *format});
  }
  return combination;
}

// What DataTypeForBinQuery or FormatForBinQuery puts in the place of `own`.
template <typename T>
T for_binary(const std::vector<T>& listed, bool any, const std::vector<T>& replacements, size_t index, T own) {
  const size_t place = any ? std::ranges::find(listed, own) - listed.begin() : index;
  return place < replacements.size() ? replacements[place] : own;
}

// The replacements hold only if the OpDef also lists the combination that they make.
Combination binary_combination(const std::vector<Parameter>& parameters, size_t count, const Combination& own) {
  std::vector<Constraint> wanted(parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    if (parameter.dtype_follows.empty())
      wanted[i].dtype = for_binary(parameter.dtypes, parameter.any_dtype, parameter.binary_dtypes, own.index,
                                   own.parameters[i].dtype);
    if (parameter.format_follows.empty())
      wanted[i].format = for_binary(parameter.formats, parameter.any_format, parameter.binary_formats, own.index,
                                    own.parameters[i].format);
  }
  for (size_t index = 0; index < count; ++index) {
    if (auto listed = combination_at(parameters, index, wanted)) return *listed;
  }
  return own;
}

// A tensor whose format is not given is ND, wherever the OpDef lists that among the combinations of its dtypes.
void put_plain_formats_first(std::vector<Combination>& combinations) {
  using toolchain::KernelParameter;
  const auto plain_count = [](const Combination& combination) {
    return std::ranges::count(combination.parameters, ge::FORMAT_ND, &KernelParameter::format);
  };
  for (auto first = combinations.begin(); first != combinations.end(); ++first) {
    for (auto later = first + 1; later != combinations.end(); ++later) {
      if (plain_count(*later) > plain_count(*first) &&
          std::ranges::equal(first->parameters, later->parameters, {}, &KernelParameter::dtype,
                             &KernelParameter::dtype))
        std::iter_swap(first, later);
    }
  }
}

std::string describe(const std::string& name, const std::string& dtype, std::optional<ge::Format> format) {
  return fmt::format(
      "{}={}{}", name, dtype,
      format.value_or(ge::FORMAT_ND) == ge::FORMAT_ND ? "" : fmt::format(" ({})", ge::GetFormatName(*format)));
}

Error no_combination(const std::string& op_type, const std::vector<Parameter>& parameters, size_t count,
                     const std::vector<Constraint>& constraints) {
  std::vector<std::string> asked;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (constraints[i].dtype || constraints[i].format) {
      asked.push_back(describe(parameters[i].name, constraints[i].dtype ? dtype_name(*constraints[i].dtype) : "any",
                               constraints[i].format));
    }
  }
  std::string message = fmt::format("{} does not take {}; its OpDef has:", op_type, list_or_none(asked));
  for (size_t index = 0; index < count; ++index) {
    const Combination listed =
        combination_at(parameters, index, std::vector<Constraint>(parameters.size())).value_or(Combination{});
    std::vector<std::string> row;
    for (size_t i = 0; i < listed.parameters.size(); ++i) {
      const auto dtypes =
          mapped(parameters[i].any_dtype ? parameters[i].dtypes : std::vector{listed.parameters[i].dtype}, dtype_name);
      row.push_back(describe(parameters[i].name, fmt::to_string(fmt::join(dtypes, "|")), listed.parameters[i].format));
    }
    message += "\n  " + list_or_none(row);
  }
  return {message, Error::Cause::kRefusal};
}

Result<const arch::Soc*> soc_of(const host::Signature& signature) { return arch::find_soc(lower_case(signature.soc)); }

std::string registered_socs(const OperatorDescription& op) {
  return list_or_none(mapped(op.by_soc, &host::Signature::soc));
}

}  // namespace

Result<std::vector<const OperatorDescription*>> select_operators(const Session& session) {
  const host::LibraryDescription& library = session.workbench.host->description;
  const Settings& settings = session.settings;
  const auto types = mapped(library.operators, &OperatorDescription::type);
  if (types.empty())
    return error("{} registers no operator: nothing in op_host calls OP_ADD", session.project.root.string());
  if (settings.operators.empty() && types.size() > 1)
    return error("the project has several operators; choose with {} from: {}", Option{"op"}, list_or_none(types));

  std::vector<const OperatorDescription*> operators;
  for (const std::string& wanted : settings.operators.empty() ? types : settings.operators) {
    const auto index = find_name(types, wanted);
    if (!index) return error("unknown operator '{}'; choose from: {}", wanted, list_or_none(types));
    operators.push_back(&library.operators[*index]);
    if (!operators.back()->tiling_place.is_known())
      return error("{} has no tiling function: its OpDef never calls AICore().SetTiling", types[*index]);
  }
  return operators;
}

Result<const arch::Soc*> select_soc(const OperatorDescription& op, const Session& session) {
  if (!session.settings.soc.empty()) return arch::find_soc(session.settings.soc);
  if (!session.project.family.empty()) return arch::find_soc(session.project.family);
  const arch::Soc* first_generation = nullptr;
  for (const host::Signature& signature : op.by_soc) {
    auto soc = soc_of(signature);
    if (soc && (*soc)->has(arch::kTilingData)) return soc;
    if (soc) first_generation = *soc;
  }
  if (first_generation != nullptr) return first_generation;
  return error("{} registers no SoC that Belay knows (it registers: {}); choose one of `belay socs` with {}", op.type,
               registered_socs(op), Option{"soc"});
}

const host::Signature* find_signature(const OperatorDescription& op, const arch::Soc& soc) {
  for (const host::Signature& signature : op.by_soc) {
    if (const auto registered = soc_of(signature); registered && &(*registered)->family == &soc.family)
      return &signature;
  }
  return nullptr;
}

const host::Signature& select_signature(Session& session, const OperatorDescription& op, const arch::Soc& soc) {
  if (const host::Signature* registered = find_signature(op, soc)) return *registered;
  session.add(op.place, rule::kBeyondCann, Severity::kWarning,
              "{} has no AddConfig(\"{}\"), so CANN would not build it for {}; it registers: {}", op.type,
              soc.family.name, soc.name, registered_socs(op));
  return op.general;
}

Result<std::vector<Combination>> select_combinations(const std::string& op_type, const host::Signature& signature,
                                                     const std::vector<Constraint>& constraints) {
  std::vector<Parameter> parameters = signature.inputs;
  parameters.insert(parameters.end(), signature.outputs.begin(), signature.outputs.end());
  size_t count = 1;
  for (const Parameter& parameter : parameters) {
    count = std::max({count, parameter.any_dtype ? 1 : parameter.dtypes.size(),
                      parameter.any_format ? 1 : parameter.formats.size()});
  }
  std::vector<Combination> combinations;
  for (const bool nd_takes_plain : {false, true}) {
    for (size_t index = 0; index < count; ++index) {
      if (auto combination = combination_at(parameters, index, constraints, nd_takes_plain))
        combinations.push_back(std::move(*combination));
    }
    if (!combinations.empty()) break;
  }
  if (combinations.empty()) return no_combination(op_type, parameters, count, constraints);
  const bool shares_binaries = std::ranges::any_of(parameters, [](const Parameter& parameter) {
    return !parameter.binary_dtypes.empty() || !parameter.binary_formats.empty();
  });
  for (Combination& own : combinations)
    own.binary_parameters = shares_binaries ? binary_combination(parameters, count, own).parameters : own.parameters;
  put_plain_formats_first(combinations);
  return combinations;
}

Result<FirstVariant> first_variant(const project::Project& project, const host::LibraryDescription& library,
                                   const OperatorDescription& op, const host::Signature& signature,
                                   const arch::Soc& soc) {
  const project::KernelBuild build = BELAY_TRY(project::kernel_build(project, op.type, soc));
  const auto kernel =
      BELAY_TRY(project::find_kernel(project, op.type, build.source, signature.kernel_file, signature.kernel_entry));
  const auto combinations = BELAY_TRY(select_combinations(
      op.type, signature, std::vector<Constraint>(signature.inputs.size() + signature.outputs.size())));
  const auto keys = kernel.file->calls_of("TILING_KEY_IS");
  const uint64_t key = keys.empty() ? 0 : parse_number<uint64_t>(keys[0]).value_or(0);
  return FirstVariant{kernel, {op.type, combinations[0].binary_parameters, key, library.structs}, build};
}

}  // namespace belay::engine
