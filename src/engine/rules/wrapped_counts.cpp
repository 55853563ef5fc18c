#include "engine/rules/wrapped_counts.h"

#include <cmath>

#include "engine/tiling_fields.h"

namespace belay::engine {
namespace {

// Sizes are rounded to blocks and to cores, which moves a field this large by less than that share.
constexpr long double kLeastTellingValue = 256;
constexpr long double kRoundingShare = 0.01;

struct SizedTiling {
  std::vector<TensorType> types;
  host::Tiling tiling;
  long double value_of(const NumberField& field) const {
    return load_value(field.type, &tiling.data[field.offset_bytes], 0);
  }
};

std::vector<host::Argument*> arguments_of(Tile& task) {
  std::vector<host::Argument*> arguments;
  for (auto* lists : {&task.call.problem.inputs, &task.call.problem.outputs}) {
    for (std::vector<host::Argument>& list : *lists) {
      for (host::Argument& argument : list) arguments.push_back(&argument);
    }
  }
  return arguments;
}

// Nothing if the function takes another way for it.
Step<SizedTiling> tile_smaller(const Session& session, Tile& task, const host::Tiling& like) {
  const std::vector<host::Argument*> arguments = arguments_of(task);
  halve_shapes(mapped(arguments, [](host::Argument* each) { return &each->type; }), kHugeBytes);
  for (host::Argument* argument : arguments) argument->origin_shape = argument->type.shape;
  Session aside(session.settings, session.workbench);
  aside.worker = &session.workbench.spare_worker;
  const auto answer = process::decode<Tile::Answer>(BELAY_TRY(aside.ask(task, {})).reply);
  if (!answer || !*answer) return {};
  const host::Tiling& tiling = **answer;
  if (tiling.status != ge::GRAPH_SUCCESS || tiling.key != like.key || tiling.data.size() != like.data.size()) return {};
  return std::optional(SizedTiling{mapped(arguments, [](host::Argument* each) { return each->type; }), tiling});
}

// What the field would be without the wrap; nothing if it has none by this tensor's size.
std::optional<long double> unwrapped(const NumberField& field, size_t tensor, const SizedTiling& huge,
                                     const SizedTiling& large, const SizedTiling& small) {
  const auto slope_in = [&](const SizedTiling& each) { return each.value_of(field) / each.types[tensor].elements(); };
  const long double slope = slope_in(large);
  if (small.value_of(field) < kLeastTellingValue || large.types[tensor] == small.types[tensor] ||
      std::fabs(slope_in(small) / slope - 1) > kRoundingShare)
    return std::nullopt;
  const uint64_t elements = huge.types[tensor].elements();
  const long double right = slope * elements;
  const auto is_near = [&](long double value) {
    return std::fabs(huge.value_of(field) - value) <= kRoundingShare * (std::fabs(value) + large.value_of(field));
  };
  if (is_near(right)) return std::nullopt;
  for (const uint64_t size : {elements, huge.types[tensor].bytes()}) {
    if (is_near(right / size * static_cast<int32_t>(size)) || is_near(right / size * static_cast<uint32_t>(size)))
      return right;
  }
  return std::nullopt;
}

}  // namespace

void halve_shapes(const std::vector<TensorType*>& types, uint64_t most_bytes) {
  constexpr int64_t kNearlyAsLong = 8;
  const auto is_too_large = [&](const TensorType* type) { return type->bytes() >= most_bytes; };
  for (bool is_first = true; std::exchange(is_first, false) || std::ranges::any_of(types, is_too_large);) {
    int64_t longest = 0;
    for (const TensorType* type : types) {
      for (const int64_t length : type->shape) longest = std::max(longest, length);
    }
    for (TensorType* type : types) {
      for (int64_t& length : type->shape) length /= length > 1 && length >= longest / kNearlyAsLong ? 2 : 1;
    }
  }
}

Status check_wrapped_counts(Session& session, Tile task, const host::Tiling& tiling, const host::Place& function) {
  std::vector<TensorType> types = mapped(arguments_of(task), [](host::Argument* each) { return each->type; });
  const auto is_huge = [](const TensorType& type) { return type.bytes() >= kHugeBytes; };
  if (std::ranges::none_of(types, is_huge) || session.settings.debug) return {};
  const SizedTiling huge{std::move(types), tiling};
  task.is_silent = true;
  const auto large = BELAY_TRY(tile_smaller(session, task, tiling));
  const auto small = large ? BELAY_TRY(tile_smaller(session, task, tiling)) : std::nullopt;
  if (!small) return {};

  for (const NumberField& field : number_fields(tiling)) {
    for (size_t tensor = 0; tensor < huge.types.size() && !is_floating(field.type); ++tensor) {
      const auto right = is_huge(huge.types[tensor]) ? unwrapped(field, tensor, huge, *large, *small) : std::nullopt;
      if (!right) continue;
      const auto setter = tiling.field_places.find(field.own_name());
      Finding finding = Finding::at(
          (setter == tiling.field_places.end() ? function : setter->second).location(), rule::kTilingNarrowing,
          Severity::kError,
          fmt::format("{} is {}, and should be about {:.0f}: the size of the tensor {} has wrapped around in 32 bits",
                      field.name, format_value(field.type, huge.value_of(field)), static_cast<double>(*right),
                      to_string(huge.types[tensor])));
      finding.notes = {
          {fmt::format("it grows with that size, and is {} for {}", format_value(field.type, large->value_of(field)),
                       to_string(large->types[tensor]))}};
      finding.hint = "keep sizes in 64 bits from the shape to the field, or return GRAPH_FAILED for such a shape";
      session.add(std::move(finding));
      return {};
    }
  }
  return {};
}

}  // namespace belay::engine
