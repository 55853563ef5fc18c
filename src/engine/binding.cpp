#include "engine/binding.h"

#include <algorithm>

#include "base/npy.h"
#include "base/text.h"
#include "engine/attributes.h"
#include "graph/utils/type_utils.h"

namespace belay::runner {
namespace {

using host::Parameter;
using host::Presence;

Result<ge::Format> parse_format(const std::string& text, const std::string& tensor) {
  const ge::Format format = ge::TypeUtils::SerialStringToFormat(upper_case(text));
  if (format != ge::FORMAT_RESERVED) return format;
  return error("unknown format '{}' for {}; write one as the OpDef does, such as ND, NCHW or FRACTAL_NZ", text, tensor);
}

Result<TensorList> tensors_given(const Parameter& parameter, const std::vector<TensorSpec>& specs, bool are_inputs) {
  TensorList tensors;
  for (const TensorSpec& spec : specs) {
    if (spec.name != parameter.name) continue;
    const auto index = parameter.presence == Presence::kDynamic ? std::optional(tensors.size()) : std::nullopt;
    if (!tensors.empty() && !index)
      return error("{} is given twice, and only a DYNAMIC parameter takes several tensors", spec.name);
    if (!tensors.empty() && tensors[0]->type.dtype != spec.type.dtype)
      return error("the tensors of {} must all have one dtype", spec.name);
    if (!spec.original.format.empty()) BELAY_TRY(parse_format(spec.original.format, spec.name));
    tensors.push_back(std::make_shared<Tensor>(
        Tensor{spec.name, index, spec.type, are_inputs ? &spec : nullptr, nullptr, spec.original}));
  }
  return tensors;
}

Result<Constraint> constraint_of(const Parameter& parameter, const TensorList& tensors, const Request& request) {
  Constraint constraint;
  if (!tensors.empty()) constraint.dtype = static_cast<ge::DataType>(tensors[0]->type.dtype);
  const auto given = std::ranges::find(request.formats, parameter.name, &NamedText::name);
  if (given != request.formats.end()) constraint.format = BELAY_TRY(parse_format(given->text, parameter.name));
  return constraint;
}

class Binder {
 public:
  Binder(Session& session, const HostLibrary& library, BoundOperator& bound, TensorTable& tensors)
      : session_(session),
        request_(session.request),
        library_(library),
        bound_(bound),
        signature_(*bound.signature),
        tensors_(tensors) {}

  Status bind_attributes() {
    for (const host::Attribute& attribute : bound_.op->attributes) {
      const auto given = std::ranges::find(request_.attributes, attribute.name, &NamedText::name);
      const bool is_given = given != request_.attributes.end();
      if (!is_given && attribute.is_required && !attribute.has_default) {
        return refuse(
            error("{} needs --attr {}=VALUE, {}", bound_.op->type, attribute.name, name_of(attribute.value.type)));
      }
      bound_.attributes.push_back(is_given ? BELAY_TRY(parse_attribute(attribute, given->text)) : attribute.value);
    }
    return {};
  }

  Status bind_inputs() {
    for (const Parameter& parameter : signature_.inputs) {
      TensorList given = BELAY_TRY(tensors_given(parameter, request_.inputs, true));
      TensorList& known = tensors_[parameter.name];
      if (!known.empty() && known[0]->source == nullptr && !given.empty()) {
        return error("{} is an earlier operator's output, so it cannot also be given with --input", parameter.name);
      }
      if (known.empty()) known = std::move(given);
      if (known.empty() && parameter.presence != Presence::kOptional) {
        return refuse(error("{} needs --input {}=DTYPE:SHAPE or {}=FILE.npy; its inputs are: {}", bound_.op->type,
                            parameter.name, parameter.name, input_names()));
      }
      bound_.inputs.push_back(known);
      constraints_.push_back(BELAY_TRY(constraint_of(parameter, known, request_)));
    }
    return {};
  }

  // Outputs that --output leaves out get a tensor whose type is still open.
  Status bind_outputs() {
    for (const Parameter& parameter : signature_.outputs) {
      TensorList tensors = BELAY_TRY(tensors_given(parameter, request_.outputs, false));
      if (const TensorList* input = input_named(parameter.name)) {
        const auto same_type = [](const TensorPtr& a, const TensorPtr& b) { return a->type == b->type; };
        if (!tensors.empty() && !std::ranges::equal(tensors, *input, same_type))
          return error("{} is written in place, so its --output must be as its --input", parameter.name);
        tensors = *input;
      }
      constraints_.push_back(BELAY_TRY(constraint_of(parameter, tensors, request_)));
      for (size_t i = tensors.size(), count = tensors.empty() ? open_count(parameter) : 0; i < count; ++i) {
        tensors.push_back(std::make_shared<Tensor>(
            Tensor{parameter.name, parameter.presence == Presence::kDynamic ? std::optional(i) : std::nullopt}));
        open_.push_back(tensors.back());
      }
      for (const TensorPtr& tensor : tensors) tensor->shape_is_computed = parameter.shape_is_computed;
      bound_.outputs.push_back(tensors_[parameter.name] = std::move(tensors));
    }
    return {};
  }

  // Both are false if a finding stops the case.
  Result<bool> choose_dtypes() {
    const auto selected = select_combinations(bound_.op->type, signature_, constraints_);
    if (!selected) return refuse(selected.failure());
    const std::vector<Combination>& combinations = *selected;
    BELAY_TRY(adopt(combinations[0]));
    const bool is_open = combinations.size() > 1 || std::ranges::any_of(signature_.outputs, &Parameter::any_dtype);
    if (open_.empty() || !is_open || !bound_.op->has_infer_dtype) return true;

    const auto inferred = BELAY_TRY(library_.infer_dtypes(*bound_.op, bound_.host_case(false)));
    if (!inferred) return false;
    std::vector<Constraint> narrowed = constraints_;
    for_each_open_output(inferred->size(), [&](size_t parameter, size_t flat_index, Tensor&) {
      narrowed[signature_.inputs.size() + parameter].dtype = (*inferred)[flat_index];
    });
    // InferDataType is often a leftover too, so an answer that the OpDef lacks is passed over.
    if (const auto preferred = select_combinations(bound_.op->type, signature_, narrowed))
      BELAY_TRY(adopt((*preferred)[0]));
    return true;
  }

  Result<bool> choose_shapes() {
    if (open_.empty()) return true;
    if (!bound_.op->has_infer_shape) {
      for (const TensorPtr& tensor : open_) tensor->type.shape = BELAY_TRY(shape_without_inference(*tensor));
      return true;
    }
    for (const TensorPtr& tensor : bound_.value_inputs()) {
      if (tensor->source != nullptr) BELAY_TRY(materialize(*tensor, request_));
    }
    const auto inferred = BELAY_TRY(library_.infer_shapes(*bound_.op, bound_.host_case(true)));
    if (!inferred) return false;
    if (inferred->empty()) return refuse(needs_output(*open_[0], "InferShape returns a failure"));
    for_each_open_output(inferred->size(), [&](size_t, size_t flat_index, Tensor& tensor) {
      tensor.type.shape = (*inferred)[flat_index];
    });
    for (const TensorPtr& tensor : open_) {
      tensor->shape_origin = ShapeOrigin::kInferShape;
      if (const Status valid = validate(tensor->type.shape); !valid)
        return needs_output(*tensor, "InferShape is wrong: " + valid.failure().message);
    }
    return true;
  }

 private:
  Error refuse(Error reason) {
    session_.is_refused = true;
    return reason;
  }

  std::string input_names() const {
    std::vector<std::string> names;
    names.reserve(signature_.inputs.size());
    for (const Parameter& parameter : signature_.inputs) names.push_back(parameter.name);
    return list_or_none(names);
  }

  const TensorList* input_named(const std::string& name) const {
    const auto found = std::ranges::find(signature_.inputs, name, &Parameter::name);
    return found == signature_.inputs.end() ? nullptr : &bound_.inputs[found - signature_.inputs.begin()];
  }

  // An optional output is there if it is expected; a dynamic one is as long as the first dynamic input.
  size_t open_count(const Parameter& parameter) const {
    const size_t expected = std::ranges::count(request_.expectations, parameter.name, &NamedText::name);
    if (parameter.presence == Presence::kOptional) return std::min<size_t>(expected, 1);
    const auto list = std::ranges::find(signature_.inputs, Presence::kDynamic, &Parameter::presence);
    if (parameter.presence == Presence::kRequired) return 1;
    return list != signature_.inputs.end() ? input_named(list->name)->size() : std::max<size_t>(expected, 1);
  }

  template <typename Visitor>
  void for_each_open_output(size_t answers, Visitor visit) {
    size_t flat_index = 0;
    for (size_t parameter = 0; parameter < bound_.outputs.size(); ++parameter) {
      for (const TensorPtr& tensor : bound_.outputs[parameter]) {
        if (flat_index < answers && std::ranges::count(open_, tensor) != 0) visit(parameter, flat_index, *tensor);
        ++flat_index;
      }
    }
  }

  Status adopt(const Combination& combination) {
    bound_.combination = combination;
    for_each_open_output(SIZE_MAX, [&](size_t parameter, size_t, Tensor& tensor) {
      tensor.type.dtype = static_cast<DataType>(combination.parameters[signature_.inputs.size() + parameter].dtype);
    });
    for (const TensorPtr& tensor : open_) {
      if (has_values(tensor->type.dtype)) continue;
      return error("Belay does not support {}, the dtype of {}",
                   ge::TypeUtils::DataTypeToSerialString(static_cast<ge::DataType>(tensor->type.dtype)), tensor->name);
    }
    return {};
  }

  Error needs_output(const Tensor& tensor, const std::string& reason) const {
    return error("{} needs --output {}={}:SHAPE, because {}", bound_.op->type, tensor.name, name_of(tensor.type.dtype),
                 reason);
  }

  Result<Shape> shape_without_inference(Tensor& tensor) const {
    const TensorList* followed =
        input_named(std::ranges::find(signature_.outputs, tensor.name, &Parameter::name)->shape_follows);
    if (followed != nullptr && tensor.index.value_or(0) < followed->size()) {
      tensor.shape_origin = ShapeOrigin::kFollow;
      return (*followed)[tensor.index.value_or(0)]->type.shape;
    }
    const auto expected = std::ranges::find(request_.expectations, tensor.name, &NamedText::name);
    if (!tensor.index && expected != request_.expectations.end() && has_npy_extension(expected->text))
      return BELAY_TRY(read_npy_header(expected->text)).type.shape;
    return needs_output(tensor, "it has no InferShape");
  }

  Session& session_;
  const Request& request_;
  const HostLibrary& library_;
  BoundOperator& bound_;
  const host::Signature& signature_;
  TensorTable& tensors_;
  std::vector<Constraint> constraints_;
  TensorList open_;
};

}  // namespace

host::Case BoundOperator::host_case(bool values) const {
  host::Case problem{
      .op_type = op->type, .soc = soc, .attributes = attributes, .max_tiling_bytes = op->max_tiling_bytes};
  for (size_t i = 0; i < combination.parameters.size(); ++i) {
    const bool is_input = i < inputs.size();
    const bool shows_values = values && is_input && signature->inputs[i].dependence != host::ValueDependence::kNone;
    std::vector<host::Argument>& arguments = (is_input ? problem.inputs : problem.outputs).emplace_back();
    for (const TensorPtr& tensor : is_input ? inputs[i] : outputs[i - inputs.size()]) {
      const OriginalForm& original = tensor->original;
      const ge::Format format = combination.parameters[i].format;
      arguments.push_back({tensor->type, format,
                           shows_values && tensor->buffer != nullptr ? tensor->buffer->device() : nullptr,
                           original.shape.value_or(tensor->type.shape),
                           original.format.empty() ? format : *parse_format(original.format, tensor->name)});
    }
  }
  return problem;
}

TensorList BoundOperator::value_inputs() const {
  TensorList tensors;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (signature->inputs[i].dependence != host::ValueDependence::kNone)
      tensors.insert(tensors.end(), inputs[i].begin(), inputs[i].end());
  }
  return tensors;
}

Step<BoundOperator> bind_operator(Session& session, const HostLibrary& library, const host::OperatorDescription& op,
                                  const arch::Soc& soc, TensorTable& tensors) {
  BoundOperator bound{&op, &select_signature(session, op, soc), &soc};
  Binder binder(session, library, bound, tensors);
  BELAY_TRY(binder.bind_inputs());
  BELAY_TRY(binder.bind_attributes());
  BELAY_TRY(binder.bind_outputs());
  if (!BELAY_TRY(binder.choose_dtypes()) || !BELAY_TRY(binder.choose_shapes())) return {};
  return std::optional(std::move(bound));
}

}  // namespace belay::runner
