#include "engine/wire.h"

#include <nlohmann/json.hpp>

#include "engine/timed_launch.h"
#include "engine/workbench.h"
#include "findings/finding.h"
#include "host/call.h"
#include "host/description.h"
#include "machine/launch.h"
#include "report/profile_json.h"
#include "report/verdict.h"
#include "search/sweep/trial.h"

namespace belay {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Note, message, file, line, core)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, rule, severity, message, file, line, core, core_count, notes, hint, tensor)
}  // namespace belay

namespace belay::host {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Place, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Field, name, struct_name, type, is_array, is_library_struct, offset_bytes, bytes,
                                   members)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AttrValue, type, ints, floats, texts, lists)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Attribute, name, is_required, has_default, value, is_private, version)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, name, presence, dtypes, formats, any_dtype, any_format, dtype_follows,
                                   format_follows, shape_follows, dependence, initial_values, passing, auto_contiguous,
                                   shape_is_computed, ignore_contiguous, is_nullable, version, binary_dtypes,
                                   binary_formats)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature, soc, inputs, outputs, kernel_file, kernel_entry)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OperatorDescription, type, place, general, by_soc, attributes, tiling_place,
                                   has_infer_shape, infer_shape_offset, has_infer_dtype, placement_place,
                                   values_reach_device, max_tiling_bytes, matches_formats_strictly,
                                   launches_on_empty_outputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TilingStruct, registered_as, layout, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LibraryDescription, operators, structs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TilerCall, place, refusal, is_conv, m, n, k, element, bias_element)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CubeEdit, field, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TemplateSelection, is_deterministic, tiling_struct)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tiling, status, key, block_dim, workspace_bytes, sets_workspace, schedule_mode,
                                   needs_atomic, is_unusable, data, layout, plain_struct, plain_struct_bytes,
                                   tiler_calls, cube_edits, key_place, block_dim_place, workspace_place, selection)
}  // namespace belay::host

namespace belay::machine {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchTotals, seconds, instructions)
}

namespace belay::timing {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Places, local, global)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoreTime, name, is_cube, end_us, busy_us)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LineTime, file, line, api, pipe, busy_us, executions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Advice, kind, message, file, line, total_us)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, total_us, low_us, high_us, launch_us, caveat, bottleneck, cores,
                                   slowest_core, blocks, resident_blocks, balance, global_bytes, hbm_bytes, hbm_busy_us,
                                   bank_conflict_us, lines, advice)
}  // namespace belay::timing

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& into, const std::optional<T>& value) { into = value ? json(*value) : json(); }
  static void from_json(const json& from, std::optional<T>& value) {
    if (!from.is_null()) value = from.get<T>();
  }
};

namespace belay::runner {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorstStore, tensor, flat_index, store)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Launched, totals, profile, pictures, wanted, worst_stores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelTraits, type, declares_type, tiling_keys, parameter_count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AutoSync, is_on, origin)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, auto_sync, end, reason, findings, bytes, has_tiling, key, block_dim, numbers,
                                   ran_kernel, kernel_seconds, compile_seconds, kernel_keys, compared, all_nan)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verdict, findings, error, seconds, is_compared, is_uncompared, remark)

// CBOR carries NaNs and text in any encoding, which JSON does not.
template <typename T>
std::string encode(const T& value) {
  std::string bytes;
  nlohmann::json::to_cbor(nlohmann::json(value), bytes);
  return bytes;
}

template <typename T>
Result<T> decode(std::string_view bytes) {
  try {
    return nlohmann::json::from_cbor(bytes).get<T>();
  } catch (const nlohmann::json::exception& failure) {
    return error("the operator's code damaged the process that ran it: {}", failure.what());
  }
}

#define BELAY_ON_WIRE(Type)                 \
  template std::string encode(const Type&); \
  template Result<Type> decode(std::string_view)

BELAY_ON_WIRE(Finding);
BELAY_ON_WIRE(host::Field);
BELAY_ON_WIRE(host::LibraryDescription);
BELAY_ON_WIRE(host::Tiling);
BELAY_ON_WIRE(std::vector<Shape>);
BELAY_ON_WIRE(std::vector<ge::DataType>);
BELAY_ON_WIRE(KernelTraits);
BELAY_ON_WIRE(Trial);
BELAY_ON_WIRE(Verdict);
BELAY_ON_WIRE(Launched);

}  // namespace belay::runner
