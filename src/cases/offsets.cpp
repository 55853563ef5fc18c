#include "cases/offsets.h"

#include <cmath>

#include "base/option.h"
#include "base/text.h"
#include "engine/rules/wrapped_counts.h"

namespace belay::cases {
namespace {

using report::Report, timing::Reach;

constexpr uint64_t kSmallerBytes = uint64_t{32} << 20;
// Of a tensor's size. Tiles and cores move the end of what a kernel uses by far less.
constexpr double kSameShare = 0.04;
constexpr double kPatience = 4;
constexpr int64_t kLeastSize = 1024;  // a smaller attribute that equals an axis may do so by chance
constexpr int64_t kAlignment = 32;

struct Sample {
  std::vector<Reach> reaches;
  double seconds_per_byte = 0;

  std::optional<double> share_of(const std::string& buffer) const {
    const auto found = std::ranges::find(reaches, buffer, &Reach::buffer);
    return found == reaches.end() ? std::nullopt : std::optional(found->share());
  }
};

// An attribute may give a size too. One that is an axis or a count of elements stays that. Another large one keeps its
// share of the tensor that has shrunk most.
void shrink_sizes(std::vector<NamedText>& attributes, const std::vector<TensorType>& before,
                  const std::vector<TensorType*>& after) {
  std::map<int64_t, int64_t> sizes;
  long double ratio = 1;
  for (size_t i = 0; i < before.size(); ++i) {
    if (before[i].shape == after[i]->shape) continue;
    ratio = std::min(ratio, static_cast<long double>(after[i]->elements()) / before[i].elements());
    sizes[before[i].elements()] = after[i]->elements();
    for (size_t axis = 0; axis < before[i].shape.size(); ++axis) sizes[before[i].shape[axis]] = after[i]->shape[axis];
  }
  for (NamedText& attribute : attributes) {
    const int64_t size = parse_number<int64_t>(attribute.text).value_or(0);
    if (size >= kLeastSize && (sizes.contains(size) || size * ratio >= kAlignment))
      attribute.text = std::to_string(
          sizes.contains(size) ? sizes[size] : static_cast<int64_t>(size * ratio) / kAlignment * kAlignment);
  }
}

// Nothing if the operator does not take the smaller shapes.
std::optional<Sample> run_smaller(Request& request, const std::function<Result<Report>(const Request&)>& run) {
  std::vector<TensorType*> types;
  for (auto* specs : {&request.inputs, &request.outputs}) {
    for (TensorSpec& spec : *specs) {
      if (spec.is_random()) types.push_back(&spec.type);
    }
  }
  const std::vector<TensorType> before = mapped(types, [](const TensorType* type) { return *type; });
  engine::halve_shapes(types, kSmallerBytes);
  shrink_sizes(request.attributes, before, types);
  const Result<Report> report = run(request);
  if (!report || !report->passed() || !report->operators.back().launch) return std::nullopt;
  const engine::OperatorReport& op = report->operators.back();
  return Sample{op.reaches, op.launch->seconds / static_cast<double>(report->tensor_bytes + 1)};
}

Finding wrap_at(const Reach& reach, double usual_share) {
  Finding finding = Finding::at(
      {reach.file.c_str(), reach.line}, rule::kOffsetWraps, Severity::kError,
      fmt::format("the kernel gets only to byte {} of {}, which has {}; that is {:.0f}% of it, and at smaller shapes "
                  "it gets to {:.0f}%",
                  reach.end_bytes, reach.buffer, reach.buffer_bytes, 100 * reach.share(), 100 * usual_share));
  finding.notes = {{fmt::format("this {} gets furthest", reach.api)}};
  finding.hint = "an offset or a count has wrapped around in 32 bits; compute it in int64_t, from its first factor on";
  return finding;
}

}  // namespace

Result<Report> check_offsets(engine::Workbench& workbench, const Request& request,
                             const std::function<Result<Report>(const Request&)>& run) {
  Report report = BELAY_TRY(run(request));
  const bool has_hung = std::ranges::count(report.findings, rule::kHang, &Finding::rule) != 0;
  if ((!report.passed() && !has_hung) || report.operators.empty()) return report;

  Request smaller = request;
  smaller.output_descriptor = -1;
  smaller.timing->most_held_bytes =
      std::max(smaller.timing->most_held_bytes, 8 * kSmallerBytes);  // for several tensors
  const std::optional<Sample> large = run_smaller(smaller, run);
  const std::optional<Sample> small = large ? run_smaller(smaller, run) : std::nullopt;
  const bool should_have_ended =
      large && kPatience * large->seconds_per_byte * static_cast<double>(report.tensor_bytes) < request.timeout_seconds;
  if (has_hung && !should_have_ended)
    return error("the kernel takes over {} s at this size; raise {}", request.timeout_seconds, Option{"timeout"});
  if (has_hung) return report;

  engine::OperatorReport& op = report.operators.back();
  op.unchecked = small ? "all but the offsets into global memory"
                       : "all but the bounds of global memory; the case does not run with its shapes halved, so an "
                         "unsigned offset may wrap unseen";
  Session session(request, workbench);
  BELAY_TRY(session.log.policy.read_files(session.project.root));
  for (const Reach& reach : small ? op.reaches : std::vector<Reach>()) {
    const auto usual = large->share_of(reach.buffer);
    const auto confirmed = small->share_of(reach.buffer);
    if (reach.buffer_bytes >= engine::kHugeBytes && usual && confirmed && std::fabs(*usual - *confirmed) < kSameShare &&
        reach.share() < *usual - 2 * kSameShare && *usual > 4 * kSameShare)
      session.add(wrap_at(reach, *usual));
  }
  std::ranges::move(session.log.findings, std::back_inserter(report.findings));
  report.ledger.add(Ledger{session.log.ledger.suppressed});
  return report;
}

}  // namespace belay::cases
