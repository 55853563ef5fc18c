#include "host/registry.h"

#include <dlfcn.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "base/registry/op_impl_space_registry_v2.h"
#include "base/text.h"
#include "register/tilingdata_base.h"

namespace belay::host {
namespace {

struct Libraries {
  std::recursive_mutex mutex;
  std::list<std::pair<void*, Registry>> loaded;
  Registry program;
  Registry* receiving = &program;
};

// Never destroyed: its entries point into libraries that may be unloaded first at exit.
Libraries& libraries() {
  static auto* const all = new Libraries;
  return *all;
}

std::vector<Parameter> parameters_of(const std::list<ops::OpParamDef>& general,
                                     const std::list<ops::OpParamDef>& overrides) {
  std::vector<Parameter> parameters;
  for (const ops::OpParamDef& definition : general.empty() ? overrides : general) {
    Parameter& parameter = parameters.emplace_back(definition.declared());
    for (const ops::OpParamDef& other : overrides) {
      if (other.declared().name != parameter.name) continue;
      const Parameter before = std::exchange(parameter, other.declared());
      parameter.version = before.version;
      if (parameter.dependence == ValueDependence::kNone) parameter.dependence = before.dependence;
      if (parameter.initial_values.empty()) parameter.initial_values = before.initial_values;
      parameter.shape_is_computed |= before.shape_is_computed;
    }
  }
  return parameters;
}

Signature signature_of(const ops::OpDef& op, const std::string& soc, const ops::OpAICoreConfig& config,
                       const Implementation& functions) {
  const auto setting = [&](const char* key) {
    return config.settings().contains(key) ? config.settings().at(key) : "";
  };
  Signature signature{soc, parameters_of(op.inputs(), config.inputs()), parameters_of(op.outputs(), config.outputs()),
                      setting("opFile.value"), setting("opInterface.value")};
  for (const size_t index : functions.value_inputs) {
    if (index < signature.inputs.size() && signature.inputs[index].dependence == ValueDependence::kNone) {
      signature.inputs[index].dependence = ValueDependence::kTilingOnly;
    }
  }
  for (const size_t index : functions.computed_shape_outputs) {
    if (index < signature.outputs.size()) signature.outputs[index].shape_is_computed = true;
  }
  for (const size_t index : functions.nullable_outputs) {
    if (index < signature.outputs.size()) signature.outputs[index].is_nullable = true;
  }
  // One input's AutoContiguous covers all the others, except those with IgnoreContiguous.
  if (std::ranges::any_of(signature.inputs, &Parameter::auto_contiguous)) {
    for (Parameter& input : signature.inputs) input.auto_contiguous |= !input.ignore_contiguous;
  }
  return signature;
}

uint64_t offset_in_library(void* address) {
  Dl_info library{};
  if (address == nullptr || dladdr(address, &library) == 0) return 0;
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(library.dli_fbase);
}

}  // namespace

Implementation& implementation_of(const char* op_type) { return libraries().receiving->implementations[op_type]; }

bool register_operator(const ops::OpDef& definition, SourceLocation where) {
  libraries().receiving->definitions.emplace_back(definition, Place::of(where));
  const Implementation& own = definition.core().functions;
  Implementation& entry = implementation_of(definition.type().c_str());
  if (own.tiling != nullptr) std::tie(entry.tiling, entry.tiling_where) = std::tie(own.tiling, own.tiling_where);
  if (own.infer_shape != nullptr) entry.infer_shape = own.infer_shape;
  if (own.infer_datatype != nullptr) entry.infer_datatype = own.infer_datatype;
  if (own.infer_shape_range != nullptr) entry.infer_shape_range = own.infer_shape_range;
  return true;
}

bool register_config(const char* op_type, const char* soc, const ops::OpAICoreConfig& config) {
  libraries().receiving->separate_configs[op_type].emplace(soc, config);
  return true;
}

bool register_tiling_struct(const char* name, const optiling::TilingDef& tiling, SourceLocation where) {
  tiling.belay_serialize(nullptr,
                         &libraries().receiving->structs.emplace_back(TilingStruct{name, {}, Place::of(where)}).layout);
  return true;
}

const Implementation* Registry::find(const std::string& op_type) const {
  const auto found = implementations.find(op_type);
  return found == implementations.end() ? nullptr : &found->second;
}

LibraryDescription Registry::describe() const {
  LibraryDescription library{.structs = structs};
  for (const auto& [op, place] : definitions) {
    if (std::ranges::count(library.operators, op.type(), &OperatorDescription::type) != 0) continue;
    const Implementation& functions = *find(op.type());
    OperatorDescription& description = library.operators.emplace_back(OperatorDescription{
        .type = op.type(),
        .place = place,
        .general = signature_of(op, "", {}, functions),
        .attributes = mapped(op.attributes(), &ops::OpAttrDef::declared),
        .tiling_place = functions.tiling == nullptr ? Place{} : Place::of(functions.tiling_where),
        .has_infer_shape = functions.infer_shape != nullptr,
        .infer_shape_offset = offset_in_library(reinterpret_cast<void*>(functions.infer_shape)),
        .has_infer_dtype = functions.infer_datatype != nullptr,
        .placement_place = Place::of(functions.values_where),
        .values_reach_device = functions.values_reach_device,
        .max_tiling_bytes = functions.max_tiling_bytes,
        .matches_formats_strictly = op.format_check() == ops::FormatCheckOption::STRICT,
        .launches_on_empty_outputs = op.core().launches_on_empty_outputs,
        .hccl_groups = op.mc2().groups(),
    });
    auto configs = op.core().configs;
    if (const auto separate = separate_configs.find(op.type()); separate != separate_configs.end()) {
      std::ranges::copy_if(separate->second, std::back_inserter(configs), [&](const auto& config) {
        return std::ranges::count(op.core().configs, config.first, &decltype(configs)::value_type::first) == 0;
      });
    }
    if (op.inputs().empty() && op.outputs().empty() && !configs.empty())
      description.general = signature_of(op, "", configs[0].second, functions);
    for (const auto& [soc, config] : configs) description.by_soc.push_back(signature_of(op, soc, config, functions));
    for (const auto& [name, value] : functions.private_attributes) {
      if (std::ranges::count(description.attributes, name, &Attribute::name) == 0)
        description.attributes.push_back({name, false, true, value, true});
    }
  }
  return library;
}

Result<const Registry*> load_library(const std::string& path) {
  Libraries& all = libraries();
  const std::lock_guard lock(all.mutex);
  auto& fresh = all.loaded.emplace_front();
  Registry* const previous = std::exchange(all.receiving, &fresh.second);
  void* const handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  all.receiving = previous;

  // A library that was loaded before has registered nothing this time.
  const auto earlier = std::ranges::find_if(all.loaded, [&](const auto& library) { return library.first == handle; });
  if (earlier == all.loaded.end()) {
    fresh.first = handle;
    return &fresh.second;
  }
  all.loaded.remove_if([&](const auto& library) { return &library == &fresh; });
  if (handle == nullptr) return error("cannot load {}", dlerror());
  return &earlier->second;
}

std::vector<const Registry*> all_registries() {
  Libraries& all = libraries();
  const std::lock_guard lock(all.mutex);
  std::vector<const Registry*> registries;
  for (const auto& library : all.loaded) registries.push_back(&library.second);
  registries.push_back(&all.program);
  return registries;
}

const Implementation* find_implementation(const std::string& op_type) {
  for (const Registry* registry : all_registries()) {
    if (const Implementation* found = registry->find(op_type)) return found;
  }
  return nullptr;
}

}  // namespace belay::host

namespace gert {

const belay::host::Implementation* OpImplSpaceRegistryV2::GetOpImpl(const char* op_type) const {
  return op_type == nullptr ? nullptr : belay::host::find_implementation(op_type);
}

// `belay test` links the operators into the program, so the library that their own build would make is not there.
ge::graphStatus OpImplSpaceRegistryV2::AddSoToRegistry(const OppSoDesc& so_desc) {
  const bool has_its_own = !belay::host::libraries().program.implementations.empty();
  for (const ge::AscendString& path : so_desc.GetSoPaths()) {
    if (!belay::host::load_library(path.GetString()) && !has_its_own) return ge::GRAPH_FAILED;
  }
  return ge::GRAPH_SUCCESS;
}

DefaultOpImplSpaceRegistryV2& DefaultOpImplSpaceRegistryV2::GetInstance() {
  static DefaultOpImplSpaceRegistryV2 instance;
  return instance;
}

}  // namespace gert
