#include "search/tune/tune.h"

#include <chrono>
#include <cmath>

#include "base/text.h"
#include "cases/command_line.h"
#include "engine/tiling_fields.h"
#include "search/tune/search.h"

namespace belay::search {
namespace {

using cases::Goal, cases::NamedText, cases::Report, cases::Request, cases::Workbench;

bool is_block_dim(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-'; });
  return letters == "blockdim";
}

// The whole numbers of a tiling, under the names that formulas use.
class Numbers {
 public:
  explicit Numbers(const host::Tiling& tiling) : tiling_(&tiling) {
    add(std::string(kBlockDimName), std::string(kBlockDimName), tiling.block_dim);
    for (const engine::NumberField& field : engine::number_fields(tiling)) {
      if (!is_floating(field.type))
        add(field.name, field.own_name(),
            static_cast<int64_t>(load_value(field.type, &tiling.data[field.offset_bytes], 0)));
    }
  }

  // A field of the author's own that is called blockDim keeps that name.
  Result<size_t> find(const std::string& name) const {
    const auto field = engine::find_field(*tiling_, name);
    if (name == kBlockDimName || (!field && is_block_dim(name))) return size_t{0};
    if (!field) return error("{}, and {}", field.failure().message, kBlockDimName);
    const auto found = std::find(names.begin() + 1, names.end(), field->name);
    if (found == names.end())
      return error("{} is no whole number; give it one value with {}", field->name, Option{"set"});
    return static_cast<size_t>(found - names.begin());
  }

  std::optional<int64_t> evaluate(std::string_view formula) const {
    return Bindings(in_formulas_, values).evaluate(formula);
  }

  std::vector<std::string> names;
  Point values;

 private:
  void add(std::string name, std::string own_name, int64_t value) {
    names.push_back(std::move(name));
    in_formulas_.push_back({std::move(own_name)});
    values.push_back(value);
  }

  const host::Tiling* tiling_;
  std::vector<Dimension> in_formulas_;
};

class Tuner {
 public:
  Tuner(const TuneRequest& request, Workbench& workbench, TuneReport& report)
      : request_(request), workbench_(workbench), report_(report), own_(*report.baseline.operators.back().tiling) {}

  Status run() {
    Search search{.most_points = request_.most_candidates, .seed = request_.base.seed};
    for (const NamedText& varied : request_.varied) {
      const size_t index = BELAY_TRY(choose(varied.name));
      const Dimension& dimension = search.dimensions.emplace_back(BELAY_TRY(parse_values(varied)));
      search.start.push_back(dimension.snap(own_.values[index]));
    }
    for (const NamedText& derived : request_.derived) {
      BELAY_TRY(choose(derived.name));
      if (!own_.evaluate(derived.text)) {
        return error("cannot work out {}={}; a formula has whole numbers, fields, {}, + - * / % and brackets",
                     derived.name, derived.text, kBlockDimName);
      }
    }
    report_.space_size = search.space_size();
    const auto planned = static_cast<uint64_t>(std::min(report_.space_size, static_cast<double>(search.most_points)));
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(request_.budget_seconds);
    search.cost_of = [&](const Point& point) -> std::optional<double> {
      const uint64_t tried = report_.kept.size() + report_.rejected.size();
      if (tried > 0 && std::chrono::steady_clock::now() > deadline) return {};
      if (request_.on_progress && !request_.on_progress(tried, planned)) return {};
      Candidate candidate = judge(point);
      if (void_comparison_) return {};
      const double us = candidate.profile ? candidate.profile->total_us : INFINITY;
      (candidate.profile ? report_.kept : report_.rejected).push_back(std::move(candidate));
      return us;
    };
    search.run();
    if (void_comparison_) return *void_comparison_;
    std::ranges::stable_sort(report_.kept, {}, [](const Candidate& candidate) { return candidate.profile->total_us; });
    return {};
  }

 private:
  Result<size_t> choose(const std::string& name) {
    const size_t index = BELAY_TRY(own_.find(name));
    if (std::ranges::count(chosen_, index) != 0) return error("{} is given twice", own_.names[index]);
    return chosen_.emplace_back(index);
  }

  static Result<Dimension> parse_values(const NamedText& varied) {
    std::string word = varied.name;
    std::ranges::replace_if(
        word, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return parse_dimension({word, varied.text});
  }

  // A candidate that cannot even be set up, such as one whose value its field cannot hold, is rejected like any other.
  Candidate judge(const Point& point) {
    Candidate candidate;
    const Result<Report> report = run_at(point, candidate);
    if (report && report->passed()) report_.baseline.ledger.add(Ledger{report->ledger.suppressed});
    if (!report) {
      candidate.fault = Finding::at({}, rule::kTilingResultInvalid, Severity::kError, report.failure().message);
    } else if (const auto failure = report->error()) {
      void_comparison_ = failure;
    } else if (!report->passed()) {
      candidate.fault = *std::ranges::find(report->findings, Severity::kError, &Finding::severity);
    } else {
      candidate.profile = report->operators.back().profile;
    }
    return candidate;
  }

  Result<Report> run_at(const Point& point, Candidate& candidate) const {
    Numbers numbers = own_;
    Request trial = request_.base;
    for (size_t i = 0; i < chosen_.size(); ++i) {
      const std::string& name = own_.names[chosen_[i]];
      const auto value = i < point.size() ? point[i] : numbers.evaluate(request_.derived[i - point.size()].text);
      if (!value) return error("the formula for {} overflows or divides by zero", name);
      candidate.values.emplace_back(name, numbers.values[chosen_[i]] = *value);
      if (chosen_[i] != 0) {
        trial.replay.fields.push_back({name, std::to_string(*value)});
      } else if (*value < 1 || *value > arch::kMaxBlockDim) {
        return error("a launch has from 1 to {} blocks", arch::kMaxBlockDim);
      } else {
        trial.replay.block_dim = *value;
      }
    }
    candidate.command = command_line_of(trial, "profile");
    trial.timing = engine::Timing{.wants_advice = false};
    trial.output_descriptor = -1;
    // Where the user gave no reference, the tiling function's own result stands in.
    for (const report::TensorReport& output : report_.baseline.outputs) {
      if (!output.comparison)
        trial.expectations.push_back(
            {output.name.substr(0, output.name.find('[')), "", cases::ArrayView(output.type, output.bytes())});
    }
    return carry_out(workbench_, trial, Goal::kRun);
  }

  const TuneRequest& request_;
  Workbench& workbench_;
  TuneReport& report_;
  Numbers own_;
  std::optional<Error> void_comparison_;
  std::vector<size_t> chosen_;  // among the numbers: the varied, then the derived
};

}  // namespace

Result<TuneReport> tune(const TuneRequest& request) {
  if (request.varied.empty())
    return error("nothing is varied; give {}, or {}", Option{"vary", "FIELD", "LOW..HIGH"},
                 Option{"vary", std::string(kBlockDimName), "1..48"});
  if (request.base.checks == check::Level::kOff)
    return error("{} would keep tilings that fail on the chip", Option{"no-check"});
  Workbench workbench(BELAY_TRY(cases::open_project(request.base)));
  Request own = request.base;
  own.timing = engine::Timing{};
  TuneReport report{BELAY_TRY(run_case(workbench, own, Goal::kRun))};
  if (report.baseline.passed()) BELAY_TRY(Tuner(request, workbench, report).run());
  return report;
}

}  // namespace belay::search
