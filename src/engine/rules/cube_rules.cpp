#include "engine/rules/cube_rules.h"

#include <algorithm>

#include "base/text.h"
#include "belay/tiling/conv3d.h"
#include "belay/tiling/conv3d_backprop_input.h"
#include "belay/tiling/cube_fields.h"
#include "host/layout_walk.h"
#include "library/host/tiler_support.h"
#include "project/tokens.h"
#include "tiling/chip.h"

namespace belay::engine {
namespace {

using host::CubeTiler;
using host::TilerCall;

// A library struct within the tiling data.
struct CubeStruct {
  const host::Field* layout;
  const uint8_t* bytes;
  CubeTiler tiler;

  bool is_conv() const { return tiler != CubeTiler::kMatmul; }
  // An author who only adjusts a tiler's answer never sets these.
  bool is_unfilled() const { return get("M") == 0 && get("N") == 0 && get("batch") == 0 && get("orgCo") == 0; }

  int64_t get(std::string_view name) const {
    const auto field = std::ranges::find(layout->members, name, &host::Field::name);
    if (field == layout->members.end()) return 0;
    return static_cast<int64_t>(load_value(field->type, bytes + field->offset_bytes, 0));
  }
};

std::vector<CubeStruct> cube_structs(const host::Tiling& tiling) {
  std::vector<CubeStruct> found;
  for (const host::PlacedField& placed : host::walk(tiling.layout, tiling.data)) {
    for (size_t tiler = 0; tiler < std::size(host::kCubeStructs); ++tiler) {
      if (placed.field->struct_name.ends_with(host::kCubeStructs[tiler]) && placed.is_stored())
        found.push_back({placed.field, placed.bytes.data(), static_cast<CubeTiler>(tiler)});
    }
  }
  return found;
}

// The constraints that are checked here, and the fields that can break each.
struct Checked {
  std::string_view constraint;
  std::string_view fields;
};

constexpr Checked kChecked[] = {
    {"core-count", "usedCoreNum"},
    {"base-alignment", "baseM baseN mL0 kL0 nL0"},
    {"l0a-capacity", "baseM baseK dbL0A al0Pbuffer mL0 kL0 pBufferFlag"},
    {"l0b-capacity", "baseN baseK dbL0B bl0Pbuffer nL0 kL0 pBufferFlag"},
    {"l0c-capacity", "baseM baseN dbL0C cl0Pbuffer mL0 nL0 pBufferFlag"},
    {"l1-capacity",
     "baseM baseN baseK depthA1 depthB1 stepKa stepKb al1Pbuffer bl1Pbuffer mL0 nL0 kAL1 kBL1 pBufferFlag"},
    {"bias-table-capacity", "baseN isBias nL0"},
};

// Of the calls that could have filled the struct, the one whose operands take least room: no alarm is then a guess.
const TilerCall* call_behind(const CubeStruct& cube, const host::Tiling& tiling) {
  const auto rank = [&](const TilerCall& call) {
    return std::pair(call.m == cube.get("M") && call.n == cube.get("N") && call.k == cube.get("Ka"), call.element);
  };
  const TilerCall* best = nullptr;
  for (const TilerCall& call : tiling.tiler_calls) {
    if (call.refusal.empty() && call.tiler == cube.tiler && (best == nullptr || rank(call) > rank(*best))) best = &call;
  }
  return best;
}

// For a tiling written by hand, the narrowest input stands for the operands.
tiling::Element narrowest_element(const BoundOperator& bound) {
  uint32_t bits = 32;
  for (const auto& parameter : bound.combination.parameters)
    bits = std::min(bits, size_bits(static_cast<DataType>(parameter.dtype)));
  return bits == 4 ? tiling::Element::kInt4 : bits == 8 ? tiling::Element::kInt8 : tiling::Element::kFloat16;
}

tiling::Violations validate_matmul(const CubeStruct& cube, const TilerCall* call, const BoundOperator& bound,
                                   const tiling::Chip& chip) {
  // A field that a kernel never reads is often left at zero; it then counts as the least that it can be.
  tiling::MatmulTiling choices;
  for (const auto& [name, member] : tiling::kMatmulChoices<int32_t>)
    choices.*member = static_cast<int32_t>(std::max<int64_t>(cube.get(name), 1));
  for (int32_t* buffers : {&choices.l0a_buffers, &choices.l0b_buffers, &choices.l0c_buffers})
    *buffers = std::min(*buffers, 2);
  choices.order = tiling::kMFirst;
  if (cube.get("baseM") == 0) choices.base_m = 16;
  if (cube.get("baseN") == 0) choices.base_n = 16;

  tiling::MatmulProblem problem{.shape = {choices.single_m, choices.single_n, choices.single_k},
                                .has_bias = cube.get("isBias") != 0,
                                .max_blocks = INT32_MAX};
  problem.a.element = problem.b.element = call != nullptr ? call->element : narrowest_element(bound);
  problem.bias.element = call != nullptr ? call->bias_element : tiling::Element::kFloat16;
  problem.b.transposed = true;  // with A as it is, the case that pads nothing in L1
  return tiling::validate(choices, problem, chip);
}

tiling::Violations validate_conv(const CubeStruct& cube, const tiling::Chip& chip) {
  const auto read = [&]<typename T>(const char* name, T& value) { value = static_cast<T>(cube.get(name)); };
  const auto validate_as = [&](auto fields) {
    tiling::for_each_field(fields, read);
    return tiling::validate(fields, chip);
  };
  if (cube.tiler == CubeTiler::kConv) return validate_as(tiling::ConvForwardFields{});
  if (cube.tiler == CubeTiler::kConvFilterGradient) return validate_as(tiling::ConvFilterFields{});
  tiling::ConvTiling fields;
  tiling::for_each_conv_field(fields, read);
  return tiling::validate(fields, chip);
}

// The last setter called for one of `fields`. A plain struct has none, so there it is the last `.field =` in the
// source.
std::optional<host::CubeEdit> last_edit(const Session& session, const host::Tiling& tiling,
                                        const std::vector<std::string_view>& fields) {
  std::optional<host::CubeEdit> last;
  for (const host::CubeEdit& edit : tiling.cube_edits) {
    if (std::ranges::count(fields, edit.field) != 0) last = edit;
  }
  if (last || tiling.plain_struct.empty()) return last;
  for (const project::SourceFile& file : session.project.host_files) {
    const std::vector<project::Token> tokens = project::tokenize(file.text);
    for (size_t i = 1; i + 2 < tokens.size(); ++i) {
      if (std::ranges::count(fields, tokens[i].text) != 0 && (tokens[i - 1].text == "." || tokens[i - 1].text == ">") &&
          tokens[i + 1].text == "=" && tokens[i + 2].text != "=")
        last = {std::string(tokens[i].text), {file.path.string(), tokens[i].line}};
    }
  }
  return last;
}

}  // namespace

void check_cube_tilings(Session& session, const BoundOperator& bound, const host::Tiling& tiling) {
  for (const CubeStruct& cube : cube_structs(tiling)) {
    const TilerCall* call = call_behind(cube, tiling);
    // Operators with their own convolution kernels reuse the struct's name, and give its fields other meanings.
    if (cube.is_conv() && (call == nullptr || cube.is_unfilled())) continue;
    tiling::Chip chip = tiling::chip_of(*bound.soc);
    chip.capacity.l1 = bound.soc->core().l1_bytes;  // hand-made tilings fill it to the last byte, and work
    for (const tiling::Violation& violation :
         cube.is_conv() ? validate_conv(cube, chip) : validate_matmul(cube, call, bound, chip)) {
      const auto* checked = std::ranges::find(kChecked, violation.constraint, &Checked::constraint);
      if (checked == std::end(kChecked)) continue;
      std::vector<std::string_view> fields = split(checked->fields, ' ');
      const std::string_view reason = violation.reason.text;
      if (checked->constraint == "base-alignment")
        std::erase_if(fields, [&](std::string_view field) { return !reason.starts_with(field); });
      if (fields.empty()) continue;

      const auto edit = last_edit(session, tiling, fields);
      const host::Place& place = edit ? edit->place : call != nullptr ? call->place : bound.op->tiling_place;
      std::vector<std::string> values;
      for (const std::string_view field : fields) {
        if (cube.get(field) != 0) values.push_back(fmt::format("{} {}", field, cube.get(field)));
      }
      Finding finding = Finding::at(
          place.location(), rule::kCubeTilingInvalid, Severity::kError,
          fmt::format("{} does not fit {}: {} ({})", cube.layout->name.empty() ? "the tiling" : cube.layout->name,
                      bound.soc->name, reason, fmt::join(values, ", ")));
      if (edit && call != nullptr)
        finding.notes.push_back(Note::at(call->place.location(), "the tiler filled it here"));
      if (call != nullptr && !cube.is_conv() && checked->constraint != "core-count")
        finding.hint =
            "ask for base blocks with SetFixSplit before GetTiling, which then keeps the other fields in step";
      session.add(std::move(finding));
    }
  }
}

std::optional<Finding> find_unfilled_cube_tiling(const host::Tiling& tiling) {
  for (const CubeStruct& cube : cube_structs(tiling)) {
    for (const TilerCall& call : tiling.tiler_calls) {
      if (cube.is_unfilled() && !call.refusal.empty() && call.tiler == cube.tiler) return host::use_after_refusal(call);
    }
  }
  return std::nullopt;
}

}  // namespace belay::engine
