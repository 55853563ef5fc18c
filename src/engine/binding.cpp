#include "engine/binding.h"

#include <algorithm>

#include "base/text.h"
#include "engine/host_library.h"
#include "graph/utils/type_utils.h"

namespace belay::engine {
namespace {

using host::Parameter;
using host::Presence;

Error refuse(Error reason) {
  reason.cause = Error::Cause::kRefusal;
  return reason;
}

Result<TensorList> tensors_given(const Parameter& parameter, const std::vector<Tensor>& all) {
  TensorList tensors;
  for (const Tensor& given : all) {
    if (given.name != parameter.name) continue;
    const auto index = parameter.presence == Presence::kDynamic ? std::optional(tensors.size()) : std::nullopt;
    if (!tensors.empty() && !index)
      return error("{} is given twice, and only a DYNAMIC parameter takes several tensors", given.name);
    if (!tensors.empty() && tensors[0]->type.dtype != given.type.dtype)
      return error("the tensors of {} must all have one dtype", given.name);
    tensors.emplace_back(std::make_shared<Tensor>(given))->index = index;
  }
  return tensors;
}

class Binder {
 public:
  Binder(Session& session, const Operands& operands, BoundOperator& bound, TensorTable& tensors)
      : session_(session), operands_(operands), bound_(bound), signature_(*bound.signature), tensors_(tensors) {}

  Status bind_attributes() {
    for (const host::Attribute& attribute : bound_.op->attributes) {
      const auto given = operands_.attributes.find(attribute.name);
      const bool is_given = given != operands_.attributes.end();
      if (!is_given && attribute.is_required && !attribute.has_default) {
        return refuse(error("{} needs {}, {}", bound_.op->type, Option{"attr", attribute.name, "VALUE"},
                            name_of(attribute.value.type)));
      }
      bound_.attributes.push_back(is_given ? given->second : attribute.value);
    }
    return {};
  }

  Status bind_inputs() {
    for (const Parameter& parameter : signature_.inputs) {
      TensorList given = BELAY_TRY(tensors_given(parameter, operands_.inputs));
      TensorList& known = tensors_[parameter.name];
      if (!known.empty() && !known[0]->is_given() && !given.empty()) {
        return error("{} is an earlier operator's output, so it cannot also be given as an input", parameter.name);
      }
      if (known.empty()) known = std::move(given);
      if (known.empty() && parameter.presence != Presence::kOptional) {
        const Option input{"input", parameter.name, fmt::format("DTYPE:SHAPE or {}=FILE.npy", parameter.name)};
        return refuse(error("{} needs {}; its inputs are: {}", bound_.op->type, input, input_names()));
      }
      bound_.inputs.push_back(known);
      constrain(parameter, known);
    }
    return {};
  }

  // Outputs that the caller leaves out get a tensor whose type is still open.
  Status bind_outputs() {
    for (const Parameter& parameter : signature_.outputs) {
      TensorList tensors = BELAY_TRY(tensors_given(parameter, operands_.outputs));
      const auto shared = operands_.in_place.find(parameter.name);
      if (const TensorList* input = input_named(shared == operands_.in_place.end() ? parameter.name : shared->second)) {
        const auto same_type = [](const TensorPtr& a, const TensorPtr& b) { return a->type == b->type; };
        if (!tensors.empty() && !std::ranges::equal(tensors, *input, same_type))
          return error("{} is written in place, so the output must have the type of the input", parameter.name);
        tensors = *input;
      }
      constrain(parameter, tensors);
      for (size_t i = tensors.size(), count = tensors.empty() ? open_count(parameter) : 0; i < count; ++i) {
        tensors.push_back(std::make_shared<Tensor>(
            Tensor{.name = parameter.name,
                   .index = parameter.presence == Presence::kDynamic ? std::optional(i) : std::nullopt}));
        open_.push_back(tensors.back());
      }
      for (const TensorPtr& tensor : tensors) tensor->shape_is_computed = parameter.shape_is_computed;
      bound_.outputs.push_back(tensors_[parameter.name] = std::move(tensors));
    }
    return {};
  }

  // Both are false if a finding stops the case.
  Result<bool> choose_dtypes() {
    const auto combinations = BELAY_TRY(select_combinations(bound_.op->type, signature_, constraints_));
    BELAY_TRY(adopt(combinations[0]));
    const bool is_open = combinations.size() > 1 || std::ranges::any_of(signature_.outputs, &Parameter::any_dtype);
    if (open_.empty() || !is_open || !bound_.op->has_infer_dtype) return true;

    const auto inferred =
        BELAY_TRY(session_.call(InferDtypes{host_call(session_, bound_, false)}, "InferDataType", bound_.op->place));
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
      if (tensor->is_given()) BELAY_TRY(tensor->materialize());
    }
    const std::string subject = fmt::format("InferShape, which {} would make needless,", Option{"output"});
    const auto inferred =
        BELAY_TRY(session_.call(InferShapes{host_call(session_, bound_, true)}, subject, bound_.op->place));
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
  void constrain(const Parameter& parameter, const TensorList& tensors) {
    Constraint& constraint = constraints_.emplace_back();
    if (!tensors.empty()) constraint.dtype = static_cast<ge::DataType>(tensors[0]->type.dtype);
    if (operands_.formats.contains(parameter.name)) constraint.format = operands_.formats.at(parameter.name);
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

  // An optional output is there if it is wanted; a dynamic one is as long as the first dynamic input.
  size_t open_count(const Parameter& parameter) const {
    if (operands_.has_all_outputs) return 0;
    const size_t expected = std::ranges::count(operands_.wanted, parameter.name, &Operands::Wanted::name);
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
    const Option output{"output", tensor.name, fmt::format("{}:SHAPE", name_of(tensor.type.dtype))};
    return error("{} needs {}, because {}", bound_.op->type, output, reason);
  }

  Result<Shape> shape_without_inference(Tensor& tensor) const {
    const TensorList* followed =
        input_named(std::ranges::find(signature_.outputs, tensor.name, &Parameter::name)->shape_follows);
    if (followed != nullptr && tensor.index.value_or(0) < followed->size()) {
      tensor.shape_origin = ShapeOrigin::kFollow;
      return (*followed)[tensor.index.value_or(0)]->type.shape;
    }
    const auto wanted = std::ranges::find(operands_.wanted, tensor.name, &Operands::Wanted::name);
    if (!tensor.index && wanted != operands_.wanted.end() && wanted->shape) return *wanted->shape;
    return needs_output(tensor, "it has no InferShape");
  }

  Session& session_;
  const Operands& operands_;
  BoundOperator& bound_;
  const host::Signature& signature_;
  TensorTable& tensors_;
  std::vector<Constraint> constraints_;
  TensorList open_;
};

}  // namespace

std::string_view name_of(host::AttrType type) {
  constexpr std::string_view kNames[] = {"an integer",
                                         "a float",
                                         "true or false",
                                         "a string",
                                         "a list of integers, such as 1,1,0",
                                         "a list of floats",
                                         "a list of true and false",
                                         "a list of strings",
                                         "a list of lists, such as 1,2;3"};
  return kNames[static_cast<size_t>(type)];
}

TensorList BoundOperator::value_inputs() const {
  TensorList tensors;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (shows_values_of(i)) tensors.insert(tensors.end(), inputs[i].begin(), inputs[i].end());
  }
  return tensors;
}

bool BoundOperator::is_skipped_by_cann() const {
  const auto is_empty = [](const TensorList& list) {
    return std::ranges::all_of(list, [](const TensorPtr& tensor) { return tensor->type.elements() == 0; });
  };
  return !op->launches_on_empty_outputs && !outputs.empty() && std::ranges::all_of(outputs, is_empty);
}

TensorList tensors_of(std::span<const BoundOperator> operators) {
  TensorList all;
  std::set<const Tensor*> seen;
  const auto is_new = [&](const TensorPtr& tensor) { return seen.insert(tensor.get()).second; };
  const auto add = [&](const auto& rank) {
    for (const auto* lists : {&rank.inputs, &rank.outputs}) {
      for (const TensorList& list : *lists) std::ranges::copy_if(list, std::back_inserter(all), is_new);
    }
  };
  for (const BoundOperator& bound : operators) {
    add(bound);
    std::ranges::for_each(bound.other_ranks, add);
  }
  return all;
}

Result<bool> add_operator(Session& session, Graph& graph, const host::OperatorDescription& op, const arch::Soc& soc,
                          const Operands& operands) {
  BoundOperator bound{.op = &op, .signature = &select_signature(session, op, soc), .soc = &soc, .report = {op.type}};
  Binder binder(session, operands, bound, graph.tensors);
  BELAY_TRY(binder.bind_inputs());
  BELAY_TRY(binder.bind_attributes());
  BELAY_TRY(binder.bind_outputs());
  if (!BELAY_TRY(binder.choose_dtypes()) || !BELAY_TRY(binder.choose_shapes())) return false;
  graph.operators.push_back(std::move(bound));
  return true;
}

}  // namespace belay::engine
