#include "search/tune/tune.h"

#include <chrono>
#include <cmath>

#include "base/text.h"
#include "cases/command_line.h"
#include "engine/tiling_fields.h"
#include "search/sweep/space.h"
#include "search/tune/search.h"

namespace belay::search {
namespace {

using cases::Goal, cases::NamedText, cases::Report, cases::Request, cases::Workbench;

constexpr long double kMostShapes = 32;
// Their places among the numbers.
constexpr size_t kBlockDim = 0;
constexpr size_t kTilingKey = 1;

// The whole numbers of a tiling, under the names that formulas use.
class Numbers {
 public:
  explicit Numbers(const host::Tiling& tiling) : tiling_(&tiling) {
    add(std::string(kBlockDimName), std::string(kBlockDimName), tiling.block_dim);
    add(std::string(kTilingKeyName), std::string(kTilingKeyName), static_cast<int64_t>(tiling.key));
    for (const engine::NumberField& field : engine::number_fields(tiling)) {
      if (!is_floating(field.type))
        add(field.name, field.own_name(),
            static_cast<int64_t>(load_value(field.type, &tiling.data[field.offset_bytes], 0)));
    }
  }

  // A field of the author's own that is called blockDim or tilingKey keeps that name.
  Result<size_t> find(const std::string& name) const {
    const auto field = engine::find_field(*tiling_, name);
    for (const size_t index : {kBlockDim, kTilingKey}) {
      if (name == names[index] || (!field && letters_of(name) == letters_of(names[index]))) return index;
    }
    if (!field) return error("{}, {} and {}", field.failure().message, kBlockDimName, kTilingKeyName);
    const auto found = std::find(names.begin() + kTilingKey + 1, names.end(), field->name);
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

Result<Dimension> parse_values(const NamedText& varied) {
  std::string word = varied.name;
  std::ranges::replace_if(
      word, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return parse_dimension({word, varied.text});
}

Result<Dimension> parse_macro(const NamedText& macro) {
  if (!project::is_identifier(macro.name)) return error("'{}' cannot name a macro", macro.name);
  if (const auto numbers = parse_dimension(macro); numbers || has_any(macro.text, {".."}) || macro.text.empty())
    return numbers;
  auto words = mapped(split(macro.text, ','), [](std::string_view word) { return std::string(trim(word)); });
  Dimension dimension{.name = macro.name, .high = std::ssize(words) - 1, .labels = std::move(words)};
  for (int64_t index = 0; index <= dimension.high; ++index) dimension.listed.push_back(index);
  return dimension;
}

class Tuner {
 public:
  Tuner(const TuneRequest& request, Workbench& workbench, TuneReport& report)
      : request_(request), workbench_(workbench), report_(report) {}

  Status run() {
    Search search{.most_points = request_.most_candidates, .seed = request_.cases.base.seed};
    BELAY_TRY(describe_space(search));
    report_.space_size = search.space_size();
    const auto planned = static_cast<uint64_t>(std::min(report_.space_size, static_cast<double>(search.most_points)));
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(request_.budget_seconds);
    search.cost_of = [&](const Point& point) -> std::optional<double> {
      const uint64_t tried = report_.kept.size() + report_.rejected.size();
      if (tried > 0 && std::chrono::steady_clock::now() > deadline) return {};
      if (request_.on_progress && !request_.on_progress(tried, planned)) return {};
      Candidate candidate{.total_us = 1};
      for (TunedShape& shape : report_.shapes) {
        const auto& profile = candidate.attempts.emplace_back(judge(point, shape)).profile;
        candidate.total_us *=
            profile ? std::pow(profile->total_us, 1.0 / static_cast<double>(report_.shapes.size())) : INFINITY;
      }
      if (void_comparison_) return {};
      return (std::isfinite(candidate.total_us) ? report_.kept : report_.rejected)
          .emplace_back(std::move(candidate))
          .total_us;
    };
    search.run();
    if (void_comparison_) return *void_comparison_;
    std::ranges::stable_sort(report_.kept, {}, &Candidate::total_us);
    return {};
  }

 private:
  Status describe_space(Search& search) {
    for (const NamedText& macro : request_.macros) {
      if (std::ranges::count(request_.macros, macro.name, &NamedText::name) > 1)
        return error("{} is given twice", macro.name);
      search.start.push_back(macros_.emplace_back(BELAY_TRY(parse_macro(macro))).low);
    }
    search.dimensions = macros_;
    const Numbers own(*report_.shapes[0].baseline.operators.back().tiling);
    std::vector<size_t> chosen;
    for (const auto* list : {&request_.varied, &request_.derived}) {
      for (const NamedText& each : *list) {
        const size_t index = BELAY_TRY(own.find(each.name));
        if (std::ranges::count(chosen, index) != 0) return error("{} is given twice", own.names[index]);
        chosen.push_back(index);
        if (list == &request_.varied) {
          search.start.push_back(search.dimensions.emplace_back(BELAY_TRY(parse_values(each))).snap(own.values[index]));
        } else if (!own.evaluate(each.text)) {
          return error("cannot work out {}={}; a formula has whole numbers, fields, {}, + - * / % and brackets",
                       each.name, each.text, kBlockDimName);
        }
      }
    }
    return {};
  }

  // A candidate that cannot even be set up, such as one whose value its field cannot hold, is rejected like any other.
  Attempt judge(const Point& point, TunedShape& shape) {
    Attempt attempt;
    const Result<Report> report = run_at(point, shape, attempt);
    if (report && report->passed()) report_.shapes[0].baseline.ledger.add(Ledger{report->ledger.suppressed});
    if (!report) {
      attempt.fault = Finding::at({}, rule::kTilingResultInvalid, Severity::kError, report.failure().message);
    } else if (const auto failure = report->error()) {
      void_comparison_ = failure;
    } else if (!report->passed()) {
      attempt.fault = *std::ranges::find(report->findings, Severity::kError, &Finding::severity);
    } else {
      attempt.profile = report->operators.back().profile;
    }
    return attempt;
  }

  // Macros change both sides, so each choice of them is a project of its own.
  Result<Workbench*> workbench_for(const Request& trial) {
    if (macros_.empty()) return &workbench_;
    if (!varied_workbench_ || varied_workbench_->project.flags != trial.compiler_flags)
      varied_workbench_.emplace(BELAY_TRY(cases::open_project(trial)));
    return &*varied_workbench_;
  }

  Status set_numbers(std::span<const int64_t> values, Numbers numbers, Request& trial, Attempt& attempt) const {
    for (size_t i = 0; i < values.size() + request_.derived.size(); ++i) {
      const NamedText& given = i < values.size() ? request_.varied[i] : request_.derived[i - values.size()];
      const size_t index = BELAY_TRY(numbers.find(given.name));
      const auto value = i < values.size() ? values[i] : numbers.evaluate(given.text);
      if (!value) return error("the formula for {} overflows or divides by zero", numbers.names[index]);
      attempt.values.push_back({numbers.names[index], std::to_string(numbers.values[index] = *value)});
      if (index == kTilingKey) {
        trial.replay.key = *value;
      } else if (index != kBlockDim) {
        trial.replay.fields.push_back(attempt.values.back());
      } else if (*value < 1 || *value > arch::kMaxBlockDim) {
        return error("a launch has from 1 to {} blocks", arch::kMaxBlockDim);
      } else {
        trial.replay.block_dim = *value;
      }
    }
    return {};
  }

  Result<Report> run_at(const Point& point, const TunedShape& shape, Attempt& attempt) {
    Request trial = shape.request;
    for (size_t i = 0; i < macros_.size(); ++i) {
      const Dimension& macro = macros_[i];
      attempt.values.push_back({macro.name, macro.labels.empty() ? std::to_string(point[i]) : macro.labels[point[i]]});
      std::erase_if(trial.compiler_flags,
                    [&](const std::string& flag) { return flag.substr(0, flag.find('=')) == "-D" + macro.name; });
      trial.compiler_flags.push_back(fmt::format("-D{}={}", macro.name, attempt.values.back().text));
    }
    trial.output_descriptor = -1;
    Workbench& workbench = *BELAY_TRY(workbench_for(trial));
    const Report tiled = macros_.empty() ? Report() : BELAY_TRY(run_case(workbench, trial, Goal::kTile));
    if (!tiled.passed()) return tiled;
    const host::Tiling& own = *(macros_.empty() ? shape.baseline : tiled).operators.back().tiling;
    BELAY_TRY(set_numbers(std::span(point).subspan(macros_.size()), Numbers(own), trial, attempt));
    attempt.command = command_line_of(trial, "profile");
    trial.timing = engine::Timing{.wants_advice = false};
    // Where the user gave no reference, the tiling function's own result stands in.
    for (const report::TensorReport& output : shape.baseline.outputs) {
      if (!output.comparison)
        trial.expectations.push_back(
            {output.name.substr(0, output.name.find('[')), "", cases::ArrayView(output.type, output.bytes())});
    }
    return carry_out(workbench, trial, Goal::kRun);
  }

  const TuneRequest& request_;
  Workbench& workbench_;
  TuneReport& report_;
  std::vector<Dimension> macros_;
  std::optional<Workbench> varied_workbench_;
  std::optional<Error> void_comparison_;
};

Result<std::vector<TunedShape>> shapes_of(const SweepRequest& request, Workbench& workbench) {
  engine::Session session(request.base, workbench);
  if (request.dimensions.empty() || BELAY_TRY(describe(session)) == nullptr)
    return std::vector<TunedShape>{{"", request.base}};
  const Space space = BELAY_TRY(Space::create(request, session, BELAY_TRY(select_operators(session))));
  if (std::ranges::any_of(request.inputs, &Pattern::has_any_dtype) || (request.inputs.empty() && !request.launch))
    return error("each input needs a dtype, since a tuning holds for only one");
  std::vector<TunedShape> shapes;
  for (const Point& point : all_points(request.dimensions)) {
    const std::string name = Bindings(request.dimensions, point).to_string();
    const auto own = BELAY_TRY(space.find_case({0, point}, Manner::plain()));
    if (!own) return error("there is no case at {}: a shape or a range is not valid there", name);
    shapes.push_back({name, *own});
  }
  return shapes;
}

}  // namespace

const Attempt& Candidate::telling() const {
  const auto failed = std::ranges::find_if(attempts, [](const Attempt& attempt) { return !attempt.profile; });
  return failed == attempts.end() ? attempts[0] : *failed;
}

Result<TuneReport> tune(const TuneRequest& request) {
  const SweepRequest& cases = request.cases;
  if (request.varied.empty() && request.macros.empty())
    return error("nothing is varied; give {}, or {}", Option{"vary", "FIELD", "LOW..HIGH"},
                 Option{"vary", std::string(kBlockDimName), "1..48"});
  if (cases.base.checks == check::Level::kOff)
    return error("{} would keep tilings that fail on the chip", Option{"no-check"});
  if (!cases.dimensions.empty()) BELAY_TRY(Space::check_spelling(cases));
  if (point_count(cases.dimensions) > kMostShapes)
    return error("each candidate runs at each shape, so there may be {} at most; list some, as in {}", kMostShapes,
                 Option{"dim", cases.dimensions[0].name, "1000,100000"});

  Workbench workbench(BELAY_TRY(cases::open_project(cases.base)));
  TuneReport report;
  for (TunedShape& shape : BELAY_TRY(shapes_of(cases, workbench))) {
    Request own = shape.request;
    own.timing = engine::Timing{};
    shape.baseline = BELAY_TRY(run_case(workbench, own, Goal::kRun));
    if (!report.shapes.emplace_back(std::move(shape)).baseline.passed()) return report;
  }
  BELAY_TRY(Tuner(request, workbench, report).run());
  return report;
}

}  // namespace belay::search
