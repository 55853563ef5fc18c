#include "engine/rules/unset_in_kernel.h"

#include <algorithm>

#include "base/text.h"
#include "engine/kernel_library.h"
#include "engine/rules/culprit.h"
#include "engine/rules/unset_in_tiling.h"
#include "toolchain/local_variables.h"

namespace belay::engine {
namespace {

using toolchain::UnsetVariables;

// With zero, these give each bit both values, and a comparison both answers. They are finite in every floating type.
constexpr uint8_t kHighByte = 0x7B;
constexpr uint8_t kLowByte = 0xFA;
constexpr uint32_t kEachByte = 0x01010101;
// Unoptimised code is so slow that a larger case is first tried with an optimised build.
constexpr uint64_t kMaxUnoptimisedBytes = uint64_t{4} << 20;

// Changes a task so that the first `varied` suspects hold another value.
using Variation = std::function<void(LaunchKernel&, uint64_t varied)>;

struct Culprit {
  uint64_t index;
  std::string effect;
};

class KernelInquiry {
 public:
  KernelInquiry(Session& session, const BoundOperator& bound, const BuiltKernel& kernel, Reruns& reruns)
      : session_(session), bound_(bound), kernel_(kernel), reruns_(reruns) {}

  Step<Finding> try_tiling_fields() {
    const host::Tiling& tiling = *bound_.report.tiling;
    const std::vector<NumberField> fields = unset_fields(tiling);
    if (fields.empty()) return {};
    const Variation variation = [&](LaunchKernel& task, uint64_t varied) {
      for (const NumberField& field : std::span(fields).first(varied))
        std::copy_n(&tiling.data[field.offset_bytes], size_bytes(field.type), &task.tiling_data[field.offset_bytes]);
    };
    const auto culprit = BELAY_TRY(search_if_changed(variation, fields.size()));
    if (!culprit) return {};
    return std::optional(BELAY_TRY(blame_unset_field(session_, bound_, fields[culprit->index], culprit->effect)));
  }

  Step<Finding> try_undefined_scalars(const std::vector<Finding>& reads) {
    if (reads.empty()) return {};
    for (const uint8_t byte : {uint8_t{0}, kLowByte, kHighByte}) {
      const Variation variation = [&](LaunchKernel& task, uint64_t varied) {
        task.checks = session_.settings.checks;  // only the checker knows which bits are undefined
        task.varied_scalar_byte = byte;
        for (const Finding& read : std::span(reads).first(varied))
          task.varied_scalars.push_back({read.file, read.line});
      };
      if (const auto culprit = BELAY_TRY(search_if_changed(variation, reads.size()))) {
        Finding finding = reads[culprit->index];
        finding.message += fmt::format(", and {} depends on it", culprit->effect);
        return std::optional(std::move(finding));
      }
    }
    return {};
  }

  Step<Finding> try_variables() {
    uint64_t tensor_bytes = 0;
    for (const TensorPtr& tensor : tensors_of({&bound_, 1})) tensor_bytes += tensor->size_bytes();
    if (tensor_bytes > kMaxUnoptimisedBytes && !BELAY_TRY(effect_of_zeroing())) return {};

    const std::optional<LoadKernel> filled =
        BELAY_TRY(rebuild_kernel(session_, bound_, kernel_, UnsetVariables::kFilled));
    if (filled) {
      const auto from_zero_to = [&](uint8_t byte) {
        return [&filled, byte](LaunchKernel& task, uint64_t varied) {
          task.kernel = *filled;
          task.filling = {.word = 0, .other_word = byte * kEachByte, .other_count = varied};
        };
      };
      const LaunchResult with_zeros = BELAY_TRY(run(from_zero_to(0), 0));
      const bool is_as_first = reruns_.difference(with_zeros, reruns_.first()).empty();
      for (const uint8_t byte : {kHighByte, kLowByte}) {
        if (byte == kLowByte && is_as_first && kernel_.variables_in_doubt) return {};  // GCC's pattern is as low
        if (reruns_.difference(with_zeros, BELAY_TRY(run(from_zero_to(byte), UINT64_MAX))).empty()) continue;
        if (auto finding = BELAY_TRY(blame_variable(*filled, from_zero_to(byte), with_zeros))) return finding;
      }
      if (is_as_first) return {};
    }
    // The filling happens once for each call, so it misses a variable that only an earlier round of a loop has set.
    const std::optional<std::string> effect = BELAY_TRY(effect_of_zeroing());
    return effect ? std::optional(blame_any_variable(*effect)) : std::nullopt;
  }

  // The chip's scalar unit does not trap on a division by zero, and nothing may use the quotient.
  void forgive_divisions() { forgives_divisions_ = true; }

 private:
  Result<LaunchResult> run(const Variation& variation, uint64_t varied, bool is_patient = true) {
    LaunchKernel task = reruns_.task();
    variation(task, varied);
    LaunchResult result = BELAY_TRY(reruns_.run(task, is_patient));
    if (result.divides_by_zero && forgives_divisions_) return reruns_.first();
    return result;
  }

  Step<Culprit> search(const Variation& variation, uint64_t count, const LaunchResult& usual) {
    std::string effect;
    const auto index = BELAY_TRY(find_culprit(count, [&](uint64_t varied, bool is_patient) -> Result<bool> {
      effect = reruns_.difference(usual, BELAY_TRY(run(variation, varied, is_patient)));
      return !effect.empty();
    }));
    return index ? std::optional(Culprit{*index, effect}) : std::nullopt;
  }

  Step<Culprit> search_if_changed(const Variation& variation, uint64_t count) {
    const LaunchResult varied = BELAY_TRY(run(variation, count));
    if (reruns_.difference(reruns_.first(), varied).empty()) return {};
    const LaunchResult usual = BELAY_TRY(run(variation, 0));
    if (reruns_.difference(usual, varied).empty()) return {};
    return search(variation, count, usual);
  }

  // What changes when the optimised kernel's variables start as zero.
  Step<std::string> effect_of_zeroing() {
    const std::optional<LoadKernel> zeroed =
        BELAY_TRY(rebuild_kernel(session_, bound_, kernel_, UnsetVariables::kZero));
    if (!zeroed) return {};
    const Variation variation = [&](LaunchKernel& task, uint64_t varied) {
      if (varied != 0) task.kernel = *zeroed;
    };
    const auto culprit = BELAY_TRY(search_if_changed(variation, 1));
    return culprit ? std::optional(culprit->effect) : std::nullopt;
  }

  Step<Finding> blame_variable(const LoadKernel& filled, const Variation& variation, const LaunchResult& usual) {
    std::vector<toolchain::LocalVariable> variables = toolchain::local_variables(filled.vector_side);
    std::ranges::move(toolchain::local_variables(filled.cube_side), std::back_inserter(variables));
    const auto culprit = BELAY_TRY(search(variation, Filling::kFirstVariable + variables.size(), usual));
    if (!culprit || culprit->index < Filling::kFirstVariable) return {};
    const toolchain::LocalVariable& variable = variables[culprit->index - Filling::kFirstVariable];
    return std::optional(unset_variable(variable.place, culprit->effect, variable.name));
  }

  Finding blame_any_variable(const std::string& effect) const {
    const std::vector<NamedPlace> doubts = kernel_.variables_in_doubt.value_or(std::vector<NamedPlace>());
    if (doubts.size() == 1) return unset_variable(doubts[0].place, effect, doubts[0].name);
    Finding finding = unset_variable(kernel_.entry, effect, "a variable of the kernel");
    for (const auto& [name, place] : doubts) finding.notes.push_back(Note::at(place.location(), "it may be " + name));
    return finding;
  }

  static Finding unset_variable(const host::Place& place, std::string_view effect, std::string_view name) {
    Finding finding = Finding::at(place.location(), rule::kUninitializedUse, Severity::kError,
                                  fmt::format("{} depends on {}, which is read before it is set", effect, name));
    finding.hint = "give it a value on every path; on the chip it holds whatever the stack or the register held";
    return finding;
  }

  Session& session_;
  const BoundOperator& bound_;
  const BuiltKernel& kernel_;
  Reruns& reruns_;
  bool forgives_divisions_ = false;
};

}  // namespace

Result<std::vector<Finding>> find_unset_values(Session& session, const BoundOperator& bound, const BuiltKernel& kernel,
                                               Reruns& reruns, const Outcome& outcome) {
  const bool doubts_variables =
      outcome.has_read_pattern || !kernel.variables_in_doubt || !kernel.variables_in_doubt->empty();
  if (!doubts_variables && outcome.undefined_scalars.empty() && bound.report.tiling->loud_data.empty()) return {};
  // Another launch would find other inputs.
  if (!bound.outputs.empty() && std::ranges::count(outcome.findings, rule::kInputWritten, &Finding::rule) != 0)
    return {};
  reruns.keep_first(outcome);
  KernelInquiry inquiry(session, bound, kernel, reruns);
  std::vector<Finding> findings;
  if (auto finding = BELAY_TRY(inquiry.try_tiling_fields())) findings.push_back(std::move(*finding));
  inquiry.forgive_divisions();
  if (auto finding = BELAY_TRY(inquiry.try_undefined_scalars(outcome.undefined_scalars)))
    findings.push_back(std::move(*finding));
  if (auto finding = doubts_variables ? BELAY_TRY(inquiry.try_variables()) : std::nullopt)
    findings.push_back(std::move(*finding));
  // An unset count or offset may leave any part of any output out.
  for (Finding& finding : findings) finding.damage = {{.leaves_gaps = true}};
  return findings;
}

}  // namespace belay::engine
