#include <algorithm>

#include "findings/finding_text.h"
#include "host/layout_walk.h"
#include "report/report.h"

namespace belay::report {
namespace {

using Row = std::pair<std::string, std::string>;

constexpr uint64_t kMaxShownElements = 16;

std::string values_of(const host::PlacedField& placed) {
  if (!placed.is_stored()) return "(past the data's size)";
  const uint64_t count = placed.count();
  std::vector<std::string> values;
  values.reserve(std::min(count, kMaxShownElements));
  for (uint64_t i = 0; i < std::min(count, kMaxShownElements); ++i)
    values.push_back(format_value(placed.field->type, placed.value(i)));
  if (count > kMaxShownElements) values.push_back(fmt::format("and {} more", count - kMaxShownElements));
  return placed.field->is_array ? fmt::format("[{}]", fmt::join(values, ", ")) : values[0];
}

std::string tiling_text(std::string_view title, const host::Tiling& tiling, bool shows_fields) {
  std::string text =
      fmt::format("{}: key {}, {} block{}, {} bytes of workspace, {} bytes of {}\n", title, tiling.key,
                  tiling.block_dim, tiling.block_dim == 1 ? "" : "s", tiling.workspace_bytes, tiling.data.size(),
                  tiling.layout.struct_name.empty() ? "data" : tiling.layout.struct_name);
  if (!shows_fields) return text;
  std::vector<Row> rows;
  for (const host::PlacedField& placed : host::walk(tiling.layout, tiling.data)) {
    if (!placed.is_struct()) rows.emplace_back(placed.path, values_of(placed));
  }
  size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.first.size());
  for (const auto& [name, value] : rows) text += fmt::format("  {:{}}  {}\n", name, width, value);
  return text;
}

std::string special_values_text(const TensorReport& tensor) {
  const auto& origin = tensor.special_origin;
  if (!origin || tensor.special_counts.total() == 0) return "";
  return fmt::format("  it holds {} NaN and {} infinite values; {}:{}: {}\n", tensor.special_counts.nans,
                     tensor.special_counts.infinities, origin->place.file, origin->place.line, origin_text(*origin));
}

std::string tensor_text(const TensorReport& tensor) {
  std::string verdict = tensor.expects_only_nan ? "not compared, since every expected value is NaN"
                                                : fmt::format("not compared; give {}", Option{"expect"});
  if (const auto& comparison = tensor.comparison) {
    verdict = comparison->matches ? "matches" : "differs";
    if (comparison->matches && comparison->mismatches != 0)
      verdict += fmt::format(" in all but {} elements", comparison->mismatches);
    verdict += fmt::format(" (largest error {:.3g}, {})", comparison->largest_error, to_string(comparison->tolerance));
  }
  return fmt::format("{} {}: {}{}\n{}", tensor.name, to_string(tensor.type), verdict,
                     tensor.saved_as.empty() ? "" : "; saved as " + tensor.saved_as.string(),
                     special_values_text(tensor));
}

}  // namespace

std::string to_string(const Tolerance& tolerance) {
  std::string text = fmt::format("rtol {:.3g}, atol {:.3g}", tolerance.rtol, tolerance.atol);
  if (tolerance.mismatch_share != 0) text += fmt::format(", {:.3g}% may differ", 100 * tolerance.mismatch_share);
  if (std::isfinite(tolerance.error_limit)) text += fmt::format(" by up to {}", tolerance.error_limit);
  return tolerance.standard.empty() ? text : fmt::format("the {} standard: {}", tolerance.standard, text);
}

Error all_nan_error(const std::string& output) {
  return error(
      "every expected value of {} is NaN, so nothing was compared; bring the inputs into the function's domain with "
      "{}, or with value_range in a case file",
      output, Option{"range"});
}

std::optional<Error> Report::error() const {
  const auto void_output = std::ranges::find_if(outputs, &TensorReport::expects_only_nan);
  if (refusal || has_error(findings) || void_output == outputs.end()) return refusal;
  return all_nan_error(void_output->name);
}

std::string origin_text(const engine::SpecialLine& origin) {
  const char* value = origin.makes_nan ? "NaN" : "infinity";
  return origin.is_given ? fmt::format("{} is given the first {} here, as a scalar", origin.api, value)
                         : fmt::format("{} makes the first {} here", origin.api, value);
}

std::string to_text(const Report& report, const std::string& command, Style style, bool is_verbose,
                    std::string_view more) {
  std::string text;
  for (const OperatorReport& op : report.operators) {
    text += fmt::format("{} on {}\n", op.type, report.soc);
    const bool shows_fields = is_verbose || !op.auto_sync;  // which only a case that goes past its tiling has
    if (op.compile_time_tiling)
      text += tiling_text("tiling at graph compile time, without values", *op.compile_time_tiling, shows_fields);
    if (op.tiling)
      text += tiling_text(op.compile_time_tiling ? "tiling at run time, on the device" : "tiling", *op.tiling,
                          shows_fields);
    if (op.auto_sync) text += to_text(*op.auto_sync);
    if (!op.unchecked.empty()) text += fmt::format("not checked: {}\n", op.unchecked);
    if (op.launch)
      text +=
          fmt::format("kernel: {} instructions in {:.3f} s on this CPU\n", op.launch->instructions, op.launch->seconds);
    if (op.profile) text += to_text(*op.profile);
  }
  text += more;
  for (const TensorReport& tensor : report.outputs) text += tensor_text(tensor);
  SourceLines sources(report.project_root);
  for (const Finding& finding : report.findings) text += "\n" + to_text(finding, sources, style);
  if (!report.findings.empty()) text += fmt::format("\nto reproduce: {}\n", command);
  text += to_text(report.ledger, style) + to_text(report.judgement);
  if (const auto failure = report.judgement ? report.error() : std::nullopt)
    return fmt::format("{}{}: {}\n", text, verdict_word("INCOMPLETE", style), failure->message);
  return text + summary_text(report.findings, style);
}

std::string to_text(const AutoSync& mode) {
  return fmt::format("auto-sync: {} ({})\n", mode.is_on ? "on" : "off", mode.origin);
}

std::string verdict_word(std::string_view word, Style style) {
  return style(word == "PASSED" ? Tone::kGood : word == "FAILED" ? Tone::kBad : Tone::kDoubtful, word);
}

std::string summary_text(const std::vector<Finding>& findings, Style style) {
  if (findings.empty()) return verdict_word("PASSED", style) + "\n";
  const auto errors = std::ranges::count(findings, Severity::kError, &Finding::severity);
  const auto warnings = std::ssize(findings) - errors;
  const Finding& first = errors == 0 ? findings[0] : *std::ranges::find(findings, Severity::kError, &Finding::severity);
  return fmt::format("for an example and its correction: belay explain {}\n{}: {} error{}, {} warning{}\n",
                     name_of(first.rule), verdict_word(errors == 0 ? "PASSED" : "FAILED", style), errors,
                     errors == 1 ? "" : "s", warnings, warnings == 1 ? "" : "s");
}

void note_uncompared(Verdict& verdict, const Report& report) {
  std::vector<std::string> names;
  for (const TensorReport& output : report.outputs) {
    if (!output.comparison) names.push_back(output.name);
  }
  verdict.is_compared = names.size() < report.outputs.size();
  if (names.empty()) return;
  verdict.is_uncompared = !verdict.is_compared;
  verdict.remark = verdict.is_uncompared ? "outputs not compared: it has no reference"
                                         : fmt::format("not compared: {}", fmt::join(names, ", "));
}

}  // namespace belay::report
