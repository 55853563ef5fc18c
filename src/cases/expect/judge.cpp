#include "cases/expect/judge.h"

#include <algorithm>

#include "cases/expect/rounding.h"
#include "cases/expect/spread_tolerance.h"
#include "cases/value_style.h"

namespace belay::cases {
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

Tolerance tolerance_for(const Tensor& tensor, double rms, const Request& request) {
  const auto chosen = choice_for(request.tolerances, tensor.name);
  return tolerance_of(chosen ? chosen : request.filed_tolerance, tensor.type.dtype, rms);
}

void blame_estimates(const Session& session, const Tensor& tensor, Finding& finding) {
  const auto blamed = std::ranges::find(session.blamed_estimates, &tensor, &engine::BlamedEstimates::tensor);
  if (blamed == session.blamed_estimates.end()) return;
  for (const engine::Approximation& line : blamed->lines) {
    finding.notes.push_back(Note::at(
        line.place.location(), fmt::format("{} is an estimate of 8 bits on this SoC; with exact results, {} matches",
                                           line.api, tensor.label())));
  }
  finding.hint =
      "use Div in place of Reciprocal, and Sqrt and Div in place of Rsqrt; or refine the estimate with a Newton step";
}

void report_mismatch(Session& session, const Expectation& expectation, const Comparison& comparison) {
  const Tensor& tensor = *expectation.tensor;
  const TensorType type = expectation.actual().type;
  const Comparison::Worst& worst = *comparison.worst;
  Finding finding{
      .rule = rule::kOutputMismatch,
      .message = fmt::format("{} differs in {} of {} elements; the worst is [{}], which is {} and should be {}",
                             tensor.label(), comparison.mismatches, type.elements(), fmt::join(worst.index, ","),
                             worst.actual, worst.expected),
      .tensor = "output " + tensor.label()};
  finding.damage = {{finding.tensor, comparison.mismatches * size_bits(type.dtype) / 8}};
  for (const engine::TracedElement& traced : session.traced) {
    if (traced.tensor != &tensor || traced.flat_index != worst.flat_index || !traced.store) continue;
    const Note& store = *traced.store;
    std::tie(finding.file, finding.line, finding.core) = std::tie(store.file, store.line, store.core);
    finding.core_count = 1;
    finding.notes = {{fmt::format("this {} stored that element", store.message)}};
  }
  if (const auto origin = session.special_origins.find(&tensor); origin != session.special_origins.end())
    finding.notes.push_back(Note::at(origin->second.place.location(), report::origin_text(origin->second)));
  if (type.elements() > 1) finding.notes.push_back({rows_text(comparison, type)});
  finding.notes.push_back({"the tolerance is " + to_string(comparison.tolerance)});
  if (comparison.tolerance.has_default_atol && is_floating(part_type(type.dtype)) &&
      (!expectation.evaluate || worst.excess <= kNearMiss * comparison.tolerance.atol)) {
    finding.hint = fmt::format("{}if errors of this size are only rounding, allow them with {}",
                               expectation.evaluate ? "" : "a file does not show how its reference rounds; ",
                               Option{"atol", tensor.name, "NUMBER"});
  }
  // Rounding does not explain an error that is large beside the values themselves.
  if (!finding.hint.empty() && !expectation.evaluate &&
      !(worst.excess <= kNearMiss * std::max(comparison.tolerance.atol, comparison.tolerance.rtol))) {
    finding.hint = fmt::format(
        "this is far more than rounding usually makes, so check the kernel and the file; a wider {} would only hide it",
        Option{"atol"});
  }
  if (std::ranges::count(session.settings.partial_outputs, tensor.name) != 0 && finding.file.empty())
    finding.hint =
        "the kernel never writes that element; only if the output is shorter by design, expect only that many values";
  blame_estimates(session, tensor, finding);
  session.add(std::move(finding));
}

void warn_if_loose(Session& session, const Expectation& expectation, const Tolerance& tolerance, double rms) {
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
  session.add(std::move(finding));
}

Comparison compare_values(const Expectation& expectation, const Tolerance& tolerance, const TensorTable& inputs,
                          const Request& request) {
  Comparison comparison = compare(expectation.actual(), expectation.values, tolerance);
  if (!comparison.matches) comparison = allow_for_rounding(expectation, inputs, request, comparison);
  return comparison.matches ? comparison : allow_for_spread(expectation, inputs, request, comparison);
}

const Expectation* expectation_for(const Tensor& tensor, const std::vector<Expectation>& expectations) {
  const auto found =
      std::ranges::find(expectations, &tensor, [](const Expectation& each) { return each.tensor.get(); });
  return found == expectations.end() || found->needs_results ? nullptr : &*found;
}

// Nothing if every expected value is NaN.
std::optional<Comparison> compare_with(Session& session, const Expectation& expectation, const TensorTable& inputs,
                                       const Request& request) {
  const Tensor& tensor = *expectation.tensor;
  const Scale scale = scale_of(expectation.values, tensor.type.dtype);
  Comparison comparison{tolerance_for(tensor, scale.rms, request)};
  if (has_other_size(expectation)) {
    comparison.matches = false;
    comparison.largest_error = INFINITY;
    comparison.mismatches = std::max(tensor.type.elements(), expectation.values.type.elements());
    session.add({}, rule::kOutputMismatch, Severity::kError, "the kernel makes {} {}, and its expected values are {}",
                tensor.label(), to_string(tensor.type), to_string(expectation.values.type));
    return comparison;
  }
  if (expectation.actual().type.elements() == 0) return comparison;
  if (scale.is_all_nan && spread_of(request) != Spread::kWithNans) return std::nullopt;
  comparison = compare_values(expectation, comparison.tolerance, inputs, request);
  if (comparison.matches) {
    warn_if_loose(session, expectation, comparison.tolerance, scale.rms);
  } else {
    report_mismatch(session, expectation, comparison);
  }
  return comparison;
}

}  // namespace

std::optional<uint64_t> worst_element(const Tensor& tensor, const std::vector<Expectation>& expectations,
                                      const TensorTable& inputs, const Request& request) {
  const Expectation* found = expectation_for(tensor, expectations);
  if (found == nullptr) return std::nullopt;
  const Expectation& expectation = *found;
  ArrayView actual = expectation.actual();
  if (has_other_size(expectation))
    actual.type.shape = {static_cast<int64_t>(std::min(actual.type.elements(), expectation.values.type.elements()))};
  auto worst = compare(actual, expectation.values, tolerance_for(tensor, 0, request)).worst;
  // Some of those elements may be let pass.
  if (worst && !has_other_size(expectation) && spread_of(request) != Spread::kPlain && !request.keeps_host_state) {
    const double rms = scale_of(expectation.values, tensor.type.dtype).rms;
    worst = compare_values(expectation, tolerance_for(tensor, rms, request), inputs, request).worst;
  }
  return worst ? std::optional(worst->flat_index) : std::nullopt;
}

engine::Referee referee_of(const std::vector<Expectation>& expectations, const TensorTable& inputs,
                           const Request& request) {
  const auto asking = [&](auto question) {
    return [&expectations, question](const Tensor& tensor) {
      const Expectation* expectation = expectation_for(tensor, expectations);
      return expectation != nullptr && !has_other_size(*expectation) && tensor.type.elements() != 0 &&
             question(*expectation, tensor.type.dtype);
    };
  };
  const auto matches = [&](const Expectation& expectation, DataType type) {
    const Tolerance tolerance = tolerance_for(*expectation.tensor, scale_of(expectation.values, type).rms, request);
    return compare_values(expectation, tolerance, inputs, request).matches;
  };
  return {.matches = asking(matches),
          .differs = asking(std::not_fn(matches)),
          .is_strict = asking([&](const Expectation& expectation, DataType type) {
            return tolerance_for(*expectation.tensor, 0, request).rtol < default_rtol(type);
          }),
          .expects_special_values = asking([](const Expectation& expectation, DataType type) {
            return is_floating(type) && has_special_values(expectation.values, type);
          })};
}

report::TensorReport judge(Session& session, const Tensor& tensor, const std::vector<Expectation>& expectations,
                           const TensorTable& inputs, const Request& request) {
  report::TensorReport report{tensor.label(), tensor.type, tensor.buffer};
  if (!request.keeps_host_state) report.special_counts = engine::count_special_values(tensor);
  if (const auto origin = session.special_origins.find(&tensor); origin != session.special_origins.end())
    report.special_origin = origin->second;
  for (const Expectation& expectation : expectations) {
    if (expectation.tensor.get() != &tensor) continue;
    report.comparison = compare_with(session, expectation, inputs, request);
    report.expects_only_nan = !report.comparison;
  }
  return report;
}

}  // namespace belay::cases
