#include "engine/rules/special_values.h"

#include <cfloat>
#include <cmath>

#include "engine/rules/culprit.h"
#include "numeric/numeric.h"

namespace belay::engine {
namespace {

Result<std::optional<SpecialLine>> origin_in(const Tensor& tensor, std::vector<SpecialLine> lines, Reruns& reruns) {
  reruns.restore();
  const uint64_t special_count = count_special_values(tensor).total();
  const std::vector<uint8_t> finite_values(tensor.bytes().begin(),
                                           special_count == 0 ? tensor.bytes().end() : tensor.bytes().begin());
  // A maximum may well start at minus infinity.
  if (special_count == 0) std::erase_if(lines, [](const SpecialLine& line) { return line.is_given; });
  const auto helps = [&](uint64_t mended, bool is_patient) -> Result<bool> {
    if (mended == 0) return false;
    LaunchKernel task = reruns.task();
    task.mended_lines = mapped(std::span(lines).first(mended), &SpecialLine::place);
    if (!BELAY_TRY(reruns.run(task, is_patient)).has_ended) return false;
    return special_count == 0 ? !std::ranges::equal(finite_values, tensor.bytes())
                              : count_special_values(tensor).total() < special_count;
  };
  if (!BELAY_TRY(helps(lines.size(), true))) return {};
  const auto index = lines.size() == 1 ? 0 : BELAY_TRY(find_culprit(lines.size(), helps));
  return index ? std::optional(lines[*index]) : std::nullopt;
}

}  // namespace

SpecialCounts count_special_values(const Tensor& tensor) {
  static constexpr isa::Domain kFinite{"", -FLT_MAX, FLT_MAX};
  const DataType type = part_type(tensor.type.dtype);
  SpecialCounts counts;
  if (!is_floating(type) || size_bits(type) < 16) return counts;
  std::array<float, 2048> chunk;
  const uint64_t total = part_count(tensor.type.dtype, tensor.type.elements());
  for (uint64_t done = 0; done < total; done += chunk.size()) {
    const uint64_t lanes = std::min<uint64_t>(chunk.size(), total - done);
    const uint8_t* values = &tensor.bytes()[size_bytes(type, done)];
    const bool needs_widening = type == DataType::kBfloat16;
    if (needs_widening) numeric::convert(DataType::kFloat32, chunk.data(), type, values, lanes);
    const uint64_t first = type == DataType::kFloat64 ? 0
                           : needs_widening ? numeric::find_outside(kFinite, DataType::kFloat32, chunk.data(), lanes)
                                            : numeric::find_outside(kFinite, type, values, lanes);
    for (uint64_t i = first; i < lanes; ++i) {
      const long double value = load_value(type, values, i);
      counts.nans += std::isnan(value) ? 1 : 0;
      counts.infinities += std::isinf(value) ? 1 : 0;
    }
  }
  return counts;
}

Status trace_special_values(Session& session, const BoundOperator& bound, Reruns& reruns, const Outcome& outcome) {
  // After an error, such values are most likely the pattern of memory that nothing wrote.
  if (!session.wants_special_origin || outcome.reply.empty() || has_error(outcome.findings)) return {};
  reruns.restore();
  TensorList tensors;
  for (const TensorList& list : bound.outputs.empty() ? bound.inputs : bound.outputs) {
    std::ranges::copy_if(list, std::back_inserter(tensors),
                         [&](const TensorPtr& tensor) { return session.wants_special_origin(*tensor); });
  }
  if (tensors.empty()) return {};
  reruns.keep_first(outcome);
  LaunchKernel task = reruns.task();
  task.tells_special_values = true;
  const std::vector<SpecialLine> lines = BELAY_TRY(reruns.run(task, true)).special_lines;
  for (const TensorPtr& tensor : tensors) {
    if (auto line = BELAY_TRY(origin_in(*tensor, lines, reruns))) {
      line->place.file = session.project.display_path(line->place.file);
      session.special_origins[tensor.get()] = std::move(*line);
    }
  }
  return {};
}

}  // namespace belay::engine
