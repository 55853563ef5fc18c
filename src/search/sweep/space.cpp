#include "search/sweep/space.h"

#include <algorithm>

#include "base/text.h"
#include "cases/declared_names.h"
#include "cases/random_values.h"
#include "search/sweep/launch_function.h"

namespace belay::search {
namespace {

using cases::NamedText, cases::TensorSpec;
using engine::Combination, engine::Constraint;

bool is_used(const Dimension& dimension, const SweepRequest& request) {
  std::vector<std::string> texts;
  for (const auto* patterns : {&request.inputs, &request.outputs}) {
    for (const Pattern& pattern : *patterns) texts.insert(texts.end(), pattern.shape.begin(), pattern.shape.end());
  }
  for (const NamedText& attribute : request.base.attributes) texts.push_back(attribute.text);
  for (const NamedText& range : request.ranges) texts.push_back(replaced(range.text, "..", " "));
  for (const cases::Expected& values : request.base.values) texts.push_back(values.text);
  const std::vector<Dimension> alone{dimension};
  const Point point{0};
  return std::ranges::any_of(texts,
                             [&](const std::string& text) { return Bindings(alone, point).substitute(text) != text; });
}

// Each element of a list that is arithmetic over the dimensions becomes its value.
std::string attribute_at(std::string_view text, const Bindings& names) {
  std::string result;
  while (!text.empty()) {
    const std::string_view element = text.substr(0, std::max<size_t>(text.find_first_of(",;[]"), 1));
    const std::string substituted = names.substitute(element);
    const auto value = substituted == element ? std::nullopt : names.evaluate(element);
    result += value ? std::to_string(*value) : substituted;
    text.remove_prefix(element.size());
  }
  return result;
}

std::optional<cases::Range> range_at(const NamedText& range, const Bindings& names) {
  const size_t dots = range.text.find("..");
  if (const auto constant = cases::parse_range(range)) return *constant;
  if (dots == std::string::npos) return std::nullopt;
  const auto low = names.evaluate_real(range.text.substr(0, dots));
  const auto high = names.evaluate_real(range.text.substr(dots + 2));
  return low && high ? std::optional(cases::Range{range.name, *low, *high}) : std::nullopt;
}

// A function in a script is offered the dimensions as arguments.
std::string expression_at(const std::string& text, const Bindings& names) {
  if (const auto call = cases::parse_script_call(text)) {
    return fmt::format("{}:{}({})", call->file, call->function,
                       call->arguments.empty() ? names.keyword_arguments() : names.substitute(call->arguments));
  }
  std::error_code ignored;
  return fs::exists(text, ignored) || cases::parse_style(text) ? text : names.substitute(text);
}

// One for each family that the operator registers and that Belay runs. A library's host side is built for only one.
Result<std::vector<const arch::Soc*>> socs_to_sweep(const host::OperatorDescription& op,
                                                    const engine::Session& session) {
  const engine::Settings& request = session.settings;
  std::vector<const arch::Soc*> socs{BELAY_TRY(engine::select_soc(op, session))};
  if (!request.soc.empty() || session.project.settings.library) return socs;
  for (const host::Signature& signature : op.by_soc) {
    const auto soc = arch::find_soc(lower_case(signature.soc));
    const bool can_run = soc && (*soc)->has(arch::kTilingData) && (!request.sink || (*soc)->has(arch::kTilingSink));
    if (can_run) add_once(socs, *soc);
  }
  return socs;
}

}  // namespace

Result<Pattern> parse_pattern(const NamedText& named, bool is_input, const std::vector<Dimension>& dimensions) {
  const std::vector<std::string_view> parts = split(named.text, ':');
  const bool has_any_dtype = !parts.empty() && (lower_case(parts[0]) == "any" || parts[0] == "*");
  if (parts.size() != 2 || (!has_any_dtype && cases::has_npy_extension(named.text)))
    return Pattern{BELAY_TRY(is_input ? cases::parse_input(named) : cases::parse_output(named))};

  Pattern pattern{{named.name}, has_any_dtype};
  if (!has_any_dtype) pattern.spec.type.dtype = BELAY_TRY(parse_data_type(parts[0]));
  std::string_view shape = trim(parts[1]);
  if ((shape.starts_with('[') && shape.ends_with(']')) ||
      (shape.starts_with('(') && shape.find(')') == shape.size() - 1))
    shape = shape.substr(1, shape.size() - 2);
  if (shape.ends_with(',')) shape.remove_suffix(1);
  const Point highest = mapped(dimensions, &Dimension::high);
  const Point ones(dimensions.size(), 1);
  for (const std::string_view length : split(shape, ',')) {
    if (!Bindings(dimensions, highest).evaluate(length) && !Bindings(dimensions, ones).evaluate(length)) {
      return error("'{}' in {}={} is not a length; write whole numbers, + - * / % and the names from {}: {}",
                   trim(length), named.name, named.text, Option{"dim"},
                   list_or_none(mapped(dimensions, &Dimension::name)));
    }
    pattern.shape.emplace_back(length);
  }
  if (const auto fixed = parse_shape(shape))
    std::tie(pattern.spec.type.shape, pattern.shape) = std::pair(*fixed, std::vector<std::string>());
  return pattern;
}

Manner Manner::with(const std::string& input, const std::string& style) const {
  Manner changed = *this;
  changed.values->erase(input);
  if (!style.empty()) changed.values->emplace(input, style);
  return changed;
}

cases::Spread Manner::spread() const {
  cases::Spread least_ordinary = values ? cases::Spread::kPlain : cases::Spread::kMixed;
  for (const auto& [input, style] : values.value_or(*plain().values))
    least_ordinary = std::max(least_ordinary, cases::parse_style(style)->spread);
  return least_ordinary;
}

std::string to_string(const Variant& variant) {
  std::string text = variant.soc;
  for (const auto& [name, dtype] : variant.dtypes) text += fmt::format(", {}={}", name, name_of(dtype));
  return text;
}

Status Space::check_spelling(const SweepRequest& request) {
  if (request.dimensions.empty())
    return error("a sweep needs a dimension, such as {} with {}", Option{"dim", "n", "1..4000000"},
                 Option{"input", "", "x=float32:n"});
  for (const Dimension& dimension : request.dimensions) {
    if (std::ranges::count(request.dimensions, dimension.name, &Dimension::name) > 1)
      return error("the dimension {} is given twice", dimension.name);
    if (!request.inputs.empty() && !request.launch && !is_used(dimension, request))
      return error("no shape or attribute uses the dimension {}; write, say, {}", dimension.name,
                   Option{"input", "", "x=float32:" + dimension.name});
  }
  const Point highest = mapped(request.dimensions, &Dimension::high);
  for (const NamedText& range : request.ranges) {
    const auto ends = range_at(range, Bindings(request.dimensions, highest));
    if (!ends ||
        (ends->low > ends->high && Bindings(request.dimensions, highest).substitute(replaced(range.text, "..", " ")) ==
                                       replaced(range.text, "..", " ")))
      return error("'{0}={1}' in {2} is not NAME=LOW..HIGH with LOW at most HIGH, such as {0}=-1..1 or {0}=0..{3}-1",
                   range.name, range.text, Option{"range"}, request.dimensions[0].name);
  }
  return {};
}

Result<Space> Space::create(const SweepRequest& request, const engine::Session& session,
                            const std::vector<const host::OperatorDescription*>& operators) {
  Space space(request);
  space.op_type_ = operators.back()->type;
  space.inputs_ = request.inputs;
  space.outputs_ = request.outputs;
  if (request.launch) BELAY_TRY(space.learn_from_function());
  std::vector<std::string> lengths;
  for (const Dimension& dimension : request.dimensions) {
    if (dimension.labels.empty()) lengths.push_back(dimension.name);
  }
  for (const host::Parameter& input : operators[0]->general.inputs) {
    if (request.inputs.empty() && !request.launch && input.presence != host::Presence::kOptional)
      space.inputs_.push_back({{input.name}, true, lengths});
  }

  Request named = request.base;
  for (const Pattern& pattern : space.inputs_) named.inputs.push_back(pattern.spec);
  for (const Pattern& pattern : space.outputs_) named.outputs.push_back(pattern.spec);
  for (const NamedText& range : request.ranges) named.ranges.push_back({range.name});
  space.base_ = BELAY_TRY(with_declared_names(named, operators));
  for (size_t i = 0; i < named.inputs.size(); ++i) space.inputs_[i].spec = space.base_.inputs[i];
  for (size_t i = 0; i < named.outputs.size(); ++i) space.outputs_[i].spec.name = space.base_.outputs[i].name;
  for (const host::OperatorDescription* op : operators) {
    for (const host::Parameter& input : op->general.inputs) {
      if (input.dependence != host::ValueDependence::kNone) space.value_inputs_.insert(input.name);
    }
    for (const host::Attribute& attribute : op->attributes) {
      if (attribute.value.type == host::AttrType::kFloat) space.float_attributes_.insert(attribute.name);
    }
  }

  // A SoC whose own combinations lack the dtypes is passed over, if another has them.
  Status last;
  for (const arch::Soc* soc : BELAY_TRY(socs_to_sweep(*operators.back(), session))) {
    const host::Signature* signature = engine::find_signature(*operators[0], *soc);
    last = space.add_variants(signature != nullptr ? *signature : operators[0]->general, *soc);
  }
  if (space.variants_.empty())
    return last ? error("{} takes no dtype that Belay supports", space.op_type_) : last.failure();
  for (const auto* patterns : {&space.inputs_, &space.outputs_}) {
    for (const Pattern& pattern : *patterns) {
      if (pattern.has_any_dtype && !space.variants_[0].dtypes.contains(pattern.spec.name))
        return error("only the first operator's tensors can have any dtype; give {} one", pattern.spec.name);
    }
  }
  space.add_siblings();
  return space;
}

// The names and the dtypes, from the first of a few small shapes for which it has a case.
Status Space::learn_from_function() {
  for (const int64_t length : {1, 64, 1024, 4096, 65536}) {
    const Point point = mapped(request_->dimensions, [&](const Dimension& each) { return each.snap(length); });
    const Bindings names(request_->dimensions, point,
                         *arch::find_soc(request_->base.soc.empty() ? "ascend910b" : request_->base.soc));
    Request sample = request_->base;
    if (!BELAY_TRY(apply_launch_function(*request_->launch, names.substitute(request_->launch->text), sample)))
      continue;
    inputs_ = mapped(sample.inputs, [](const TensorSpec& spec) { return Pattern{spec}; });
    outputs_ = mapped(sample.outputs, [](const TensorSpec& spec) { return Pattern{spec}; });
    for (const cases::Expected& made : sample.values) value_inputs_.insert(made.name);
    return {};
  }
  return error(
      "the function that gives the arguments has no case for the small shapes; let the dimensions start where it has");
}

void SweepRequest::name_tensors() {
  for (const Pattern& pattern : inputs) base.input_names.push_back(pattern.spec.name);
  for (const Pattern& pattern : outputs) base.output_names.push_back(pattern.spec.name);
}

// A part that the user has named stands for itself, and a family for all its parts.
void Space::add_siblings() {
  for (const Variant& variant : std::vector(variants_)) {
    const arch::Soc& first = **arch::find_soc(variant.soc);
    if (lower_case(base_.soc) == lower_case(first.name)) return;
    std::set<uint32_t> core_counts{first.cube_cores};
    for (const arch::Soc& soc : arch::all_socs()) {
      if (&soc.family == &first.family && core_counts.insert(soc.cube_cores).second)
        variants_.push_back({std::string(soc.name), variant.dtypes, true});
    }
  }
}

std::vector<std::string> Space::free_inputs(size_t variant) const {
  std::vector<std::string> names;
  for (const auto& [spec, has_any_dtype, shape] : inputs_) {
    const bool is_chosen = !spec.is_random() || value_inputs_.contains(spec.name) ||
                           std::ranges::count(base_.ranges, spec.name, &cases::Range::name) != 0 ||
                           cases::values_for(spec.name, base_) != nullptr;
    if (!is_chosen && cases::takes_spread(has_any_dtype ? variants_[variant].dtypes.at(spec.name) : spec.type.dtype))
      add_once(names, spec.name);
  }
  return names;
}

// False if a range that follows the dimensions is too narrow at this shape. Any other fault in one is the user's.
bool Space::bind_ranges(const Bindings& names, Request& request) const {
  for (size_t i = 0; i < request_->ranges.size(); ++i) {
    cases::Range& range = request.ranges[i];
    const auto ends = range_at(request_->ranges[i], names);
    if (!ends) return false;
    std::tie(range.low, range.high) = std::tie(ends->low, ends->high);
    const TensorSpec& spec = *std::ranges::find(request.inputs, range.name, &TensorSpec::name);
    if (spec.type.elements() == 0) range.low = range.high = 0;
    const bool varies = cases::style_of(range.name, request).is_unique || !cases::parse_range(request_->ranges[i]);
    if (varies && !cases::range_of(spec.name, spec.type, spec, request)) return false;
  }
  return true;
}

Status Space::add_variants(const host::Signature& signature, const arch::Soc& soc) {
  std::vector<const host::Parameter*> parameters;
  std::vector<const Pattern*> given;
  size_t choices = 1;  // for parameters whose dtypes combine freely; those are taken in step
  for (const auto& [declared, patterns] :
       {std::pair(&signature.inputs, &inputs_), std::pair(&signature.outputs, &outputs_)}) {
    for (const host::Parameter& parameter : *declared) {
      const auto found =
          std::ranges::find_if(*patterns, [&](const Pattern& each) { return each.spec.name == parameter.name; });
      parameters.push_back(&parameter);
      given.push_back(found == patterns->end() ? nullptr : &*found);
      if (parameter.any_dtype) choices = std::max(choices, parameter.dtypes.size());
    }
  }
  for (size_t choice = 0; choice < choices; ++choice) {
    std::vector<Constraint> constraints(parameters.size());
    for (size_t i = 0; i < parameters.size(); ++i) {
      const std::vector<ge::DataType>& dtypes = parameters[i]->dtypes;
      if (given[i] == nullptr) continue;
      if (!given[i]->has_any_dtype) constraints[i].dtype = static_cast<ge::DataType>(given[i]->spec.type.dtype);
      if (given[i]->has_any_dtype && parameters[i]->any_dtype && !dtypes.empty())
        constraints[i].dtype = dtypes[choice % dtypes.size()];
    }
    for (const Combination& combination : BELAY_TRY(select_combinations(op_type_, signature, constraints))) {
      Variant variant{std::string(soc.name)};
      bool is_supported = true;
      for (size_t i = 0; i < parameters.size(); ++i) {
        if (given[i] == nullptr || !given[i]->has_any_dtype) continue;
        const auto dtype = static_cast<DataType>(combination.parameters[i].dtype);
        variant.dtypes[parameters[i]->name] = dtype;
        is_supported = is_supported && has_values(dtype);
      }
      if (is_supported) add_once(variants_, variant);
    }
  }
  return {};
}

bool Space::bind_shapes(const Variant& variant, const Bindings& names, Request& request) const {
  for (const auto& [patterns, specs] : {std::pair(&inputs_, &request.inputs), std::pair(&outputs_, &request.outputs)}) {
    for (size_t i = 0; i < patterns->size(); ++i) {
      TensorSpec& spec = (*specs)[i];
      if ((*patterns)[i].has_any_dtype) spec.type.dtype = variant.dtypes.at(spec.name);
      for (const std::string& length : (*patterns)[i].shape)
        spec.type.shape.push_back(names.evaluate(length).value_or(-1));
      if (!validate(spec.type.shape)) return false;
      if (value_inputs_.contains(spec.name) && !(*patterns)[i].shape.empty() &&
          spec.type.bytes() > std::max(request_->memory_bytes, uint64_t{1} << 20))
        return false;
    }
  }
  return true;
}

// False if a formula has no value at this shape, as when it divides by 0.
bool Space::bind_attributes(const Site& site, const Bindings& names, Request& request) const {
  const std::vector<Dimension>& dimensions = request_->dimensions;
  const Point highest = mapped(dimensions, &Dimension::high);
  for (auto& [name, text] : request.attributes) {
    const auto own = std::ranges::find(dimensions, name, &Dimension::name);
    const auto value_by = [&, &name = name, &text = text](const Bindings& each) -> std::optional<std::string> {
      const auto real = float_attributes_.contains(name) ? each.evaluate_real(text) : std::nullopt;
      const auto whole = float_attributes_.contains(name) ? std::nullopt : each.evaluate(text);
      return real    ? fmt::to_string(static_cast<float>(*real))
             : whole ? std::optional(fmt::to_string(*whole))
                     : std::nullopt;
    };
    if (own != dimensions.end() && !own->labels.empty()) {
      text = own->labels[site.point[own - dimensions.begin()]];
    } else if (names.substitute(text) != text) {
      if (!value_by(names) && value_by(Bindings(dimensions, highest))) return false;
      text = value_by(names).value_or(attribute_at(text, names));
    }
  }
  return true;
}

Request Space::case_at(const Site& site, const Manner& manner) const { return find_case(site, manner)->value(); }

engine::Step<Request> Space::find_case(const Site& site, const Manner& manner) const {
  const Variant& variant = variants_[site.variant];
  const Bindings names(request_->dimensions, site.point, *arch::find_soc(variant.soc));
  Request request = base_;
  request.soc = variant.soc;
  if (!bind_attributes(site, names, request)) return {};
  const auto& launch = request_->launch;
  if (launch ? !BELAY_TRY(apply_launch_function(*launch, names.substitute(launch->text), request))
             : !bind_shapes(variant, names, request))
    return {};
  if (!bind_ranges(names, request)) return {};
  for (auto* list : {&request.expectations, &request.values}) {
    for (cases::Expected& each : *list) each.text = expression_at(each.text, names);
  }
  for (const std::string& input : free_inputs(site.variant)) {
    if (!manner.values || manner.values->contains(input))
      request.values.insert(request.values.begin(), {input, manner.values ? manner.values->at(input)
                                                                          : cases::style_text(cases::Spread::kMixed)});
  }
  if (manner.is_offsets_only) {
    request.timing =
        engine::Timing{.is_timing_only = true, .is_for_offsets = true, .most_held_bytes = request_->memory_bytes};
    request.expectations.clear();
    request.tolerances.clear();
  }
  return std::optional(std::move(request));
}

}  // namespace belay::search
