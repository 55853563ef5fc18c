#include "cases/expect/judge.h"

#include <algorithm>

#include "cases/expect/rounding.h"

namespace belay::runner {
namespace {

// An error of more than this many times atol is unlikely to be rounding.
constexpr double kNearMiss = 16;

// The kernel chose the shape, and chose another number of elements.
bool has_other_size(const Expectation& expectation) {
  const TensorType& expected = expectation.values.type;
  return !expected.shape.empty() && expected.elements() != expectation.actual().type.elements();
}

std::string rows_text(const Comparison& comparison, const TensorType& type) {
  std::vector<std::string> spans;
  uint64_t listed = 0;
  for (const auto& [first, last] : comparison.first_wrong_rows) {
    spans.push_back(first == last ? std::to_string(first) : fmt::format("{} to {}", first, last));
    listed += last - first + 1;
  }
  if (listed < comparison.wrong_rows) spans.emplace_back("and more");
  if (type.shape.size() < 2) return fmt::format("the wrong elements are: {}", fmt::join(spans, ", "));
  return fmt::format("the wrong elements are in {} of the {} rows: {}", comparison.wrong_rows,
                     type.elements() / row_length(type.shape), fmt::join(spans, ", "));
}

}  // namespace

Error all_nan_error(const std::string& output) {
  return error(
      "every expected value of {} is NaN, so nothing was compared; bring the inputs into the function's domain with "
      "--range, or with value_range in a case file",
      output);
}

Judge::Judge(Session& session, TensorTable tensors, const std::vector<Expectation>& expectations)
    : session_(session), tensors_(std::move(tensors)), expectations_(expectations) {
  if (session.request.checks == check::Level::kOff) return;  // no history is kept
  session.find_worst_stores = [this](const machine::Launch& launch, const machine::LastStore& last) {
    std::vector<WorstStore> stores;
    for (const Expectation& expectation : expectations_) {
      if (std::ranges::count(launch.buffers, expectation.tensor->buffer.get(), &machine::Binding::buffer) == 0)
        continue;
      if (auto store = find_worst_store(expectation, last)) stores.push_back(std::move(*store));
    }
    return stores;
  };
}

TensorReport Judge::judge(const Tensor& tensor) const {
  TensorReport report{tensor.label(), tensor.type};
  for (const Expectation& expectation : expectations_) {
    if (expectation.tensor.get() != &tensor) continue;
    report.comparison = compare_with(expectation);
    report.expects_only_nan = !report.comparison;
  }
  return report;
}

Tolerance Judge::tolerance_for(const Tensor& tensor, double rms) const {
  const auto chosen = choice_for(session_.request.tolerances, tensor.name);
  return tolerance_of(chosen ? chosen : session_.request.filed_tolerance, tensor.type.dtype, rms);
}

std::optional<WorstStore> Judge::find_worst_store(const Expectation& expectation,
                                                  const machine::LastStore& last) const {
  const Tensor& tensor = *expectation.tensor;
  ArrayView actual = expectation.actual();
  if (has_other_size(expectation))
    actual.type.shape = {static_cast<int64_t>(std::min(actual.type.elements(), expectation.values.type.elements()))};
  const auto worst = compare(actual, expectation.values, tolerance_for(tensor, 0)).worst;
  if (!worst) return std::nullopt;
  const auto store = last(*tensor.buffer, worst->flat_index * size_bits(tensor.type.dtype) / 8);
  return store ? std::optional(WorstStore{tensor.label(), worst->flat_index, *store}) : std::nullopt;
}

std::optional<Comparison> Judge::compare_with(const Expectation& expectation) const {
  const Tensor& tensor = *expectation.tensor;
  const Scale scale = scale_of(expectation.values, tensor.type.dtype);
  Comparison comparison{tolerance_for(tensor, scale.rms)};
  if (has_other_size(expectation)) {
    comparison.matches = false;
    comparison.largest_error = INFINITY;
    comparison.mismatches = std::max(tensor.type.elements(), expectation.values.type.elements());
    session_.add({}, rule::kOutputMismatch, Severity::kError, "the kernel makes {} {}, and its expected values are {}",
                 tensor.label(), to_string(tensor.type), to_string(expectation.values.type));
    return comparison;
  }
  if (expectation.actual().type.elements() == 0) return comparison;
  if (scale.is_all_nan) return std::nullopt;
  comparison = compare(expectation.actual(), expectation.values, comparison.tolerance);
  if (!comparison.matches) comparison = allow_for_rounding(expectation, tensors_, session_.request, comparison);
  if (comparison.matches) {
    warn_if_loose(expectation, comparison.tolerance, scale.rms);
  } else {
    report_mismatch(expectation, comparison);
  }
  return comparison;
}

void Judge::report_mismatch(const Expectation& expectation, const Comparison& comparison) const {
  const Tensor& tensor = *expectation.tensor;
  const TensorType type = expectation.actual().type;
  const Comparison::Worst& worst = *comparison.worst;
  Finding finding{
      .rule = rule::kOutputMismatch,
      .message = fmt::format("{} differs in {} of {} elements; the worst is [{}], which is {} and should be {}",
                             tensor.label(), comparison.mismatches, type.elements(), fmt::join(worst.index, ","),
                             worst.actual, worst.expected),
      .tensor = "output " + tensor.label()};
  for (const WorstStore& stored : session_.worst_stores) {
    if (stored.tensor != tensor.label() || stored.flat_index != worst.flat_index) continue;
    const Note& store = stored.store;
    std::tie(finding.file, finding.line, finding.core) = std::tie(store.file, store.line, store.core);
    finding.core_count = 1;
    finding.notes = {{fmt::format("this {} stored that element", store.message)}};
  }
  if (type.elements() > 1) finding.notes.push_back({rows_text(comparison, type)});
  finding.notes.push_back({"the tolerance is " + to_string(comparison.tolerance)});
  if (comparison.tolerance.has_default_atol && is_floating(part_type(type.dtype)) &&
      (!expectation.evaluate || worst.excess <= kNearMiss * comparison.tolerance.atol)) {
    finding.hint =
        fmt::format("{}if errors of this size are only rounding, allow them with --atol {}=NUMBER",
                    expectation.evaluate ? "" : "a file does not show how its reference rounds; ", tensor.name);
  }
  if (std::ranges::count(session_.request.partial_outputs, tensor.name) != 0 && finding.file.empty())
    finding.hint = "unwritten memory is not zero; to compare only the output's start, expect only that many values";
  session_.add(std::move(finding));
}

void Judge::warn_if_loose(const Expectation& expectation, const Tolerance& tolerance, double rms) const {
  const Tensor& tensor = *expectation.tensor;
  const DataType type = tensor.type.dtype;
  if (tolerance.is_default || !passes_zeros(expectation.values, type, tolerance) ||
      passes_zeros(expectation.values, type, tolerance_of(std::nullopt, type, rms)))
    return;
  Finding finding = Finding::at(
      {}, rule::kLooseTolerance, Severity::kWarning,
      fmt::format("{} would also match if the kernel wrote only zeros ({})", tensor.label(), to_string(tolerance)));
  finding.hint = "use the default tolerance, which follows the size of the expected values, or give a smaller one";
  finding.tensor = "output " + tensor.label();
  session_.add(std::move(finding));
}

}  // namespace belay::runner
