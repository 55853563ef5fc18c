#include "cases/expect/expectation.h"

#include <algorithm>
#include "cases/inputs.h"

#include "base/text.h"

namespace belay::cases {
namespace {

using engine::BoundOperator, engine::ShapeOrigin;

bool is_partial(const Tensor& tensor, const engine::Settings& settings) {
  return std::ranges::count(settings.partial_outputs, tensor.name) != 0;
}

// A raw file has neither a shape nor a dtype, so a wrong length may be its own fault as well as InferShape's.
Result<Array> read_raw(const fs::path& file, const Tensor& tensor, bool is_partial) {
  TensorType type = tensor.type;
  const uint64_t elements = 8 * BELAY_TRY(file_bytes(file)) / size_bits(type.dtype);
  if ((tensor.shape_is_computed || is_partial) && elements < type.elements())
    type.shape = {static_cast<int64_t>(elements)};
  if (const Status sized = check_raw_size(file, type); !sized) {
    if (tensor.shape_origin != ShapeOrigin::kInferShape) return sized.failure();
    return error("{}; that shape is InferShape's, and {} wins", sized.failure().message, Option{"output"});
  }
  BELAY_TRY(engine::check_memory(type.bytes(), file.string()));
  Array array{type, std::vector<uint8_t>(type.bytes())};
  BELAY_TRY(read_file_part(file, 0, array.bytes));
  return array;
}

Scope scope_of(const std::vector<BoundOperator>& operators, const TensorTable& tensors, const Tensor& result,
               uint32_t ranks) {
  Scope scope;
  if (ranks != 0) {
    scope.attributes["rank"].ints = {static_cast<int64_t>(result.index.value_or(0))};
    scope.attributes["ranks"].ints = {ranks};
  }
  scope.output_name = result.name;
  scope.member = ranks != 0 ? 0 : result.index.value_or(0);
  bool is_past_result = false;
  for (const TensorList& list : operators.back().outputs) {
    for (const TensorPtr& output : list)
      scope.output_position += (is_past_result |= output->label() == result.label()) ? 0 : 1;
  }
  for (const BoundOperator& bound : operators) {
    for (const host::Parameter& input : bound.signature->inputs) add_once(scope.input_names, input.name);
    for (size_t i = 0; i < bound.attributes.size(); ++i)
      scope.attributes[bound.op->attributes[i].name] = bound.attributes[i];
  }
  for (const auto& [name, list] : tensors) {
    if (!list.empty() && list[0]->is_given()) scope.tensors[name] = list;
  }
  return scope;
}

bool names_raw_file(const std::string& text, const Scope& scope) {
  std::error_code ignored;
  return lower_case(fs::path(text).extension().string()) == ".bin" ||
         (!scope.tensors.contains(text) && fs::is_regular_file(text, ignored));
}

Result<Array> evaluate(const Expected& expected, const Scope& scope, const Request& request) {
  if (auto plain = expected.function.empty() ? evaluate_arithmetic(expected.text, scope) : std::nullopt)
    return std::move(*plain);
  return evaluate_with_numpy(expected, scope, request.seconds_for_references());
}

// The outputs, other than its own, that an expression uses.
std::vector<std::string> outputs_in(const Expected& expected, const TensorTable& tensors) {
  std::vector<std::string> names;
  std::error_code ignored;
  if (parse_script_call(expected.text) || fs::is_regular_file(expected.text, ignored)) return names;
  for (const auto& [name, list] : tensors) {
    if (name != expected.name && !list.empty() && !list[0]->is_given() && uses_name(expected.text, name))
      names.push_back(name);
  }
  return names;
}

const Expected* expected_for(const std::string& name, const Request& request) {
  const auto found = std::ranges::find(request.expectations, name, &Expected::name);
  return found == request.expectations.end() ? nullptr : &*found;
}

// Whether it needs what the kernel has written. `depth` counts the expectations that have led to this one.
Result<bool> needs_results(const Expected& expected, const TensorTable& tensors, const Request& request,
                           size_t depth = 0) {
  if (depth > request.expectations.size())
    return error("the expected values of {} depend on themselves, through another output", expected.name);
  bool needs = false;
  for (const std::string& name : outputs_in(expected, tensors)) {
    const Expected* other = expected_for(name, request);
    needs |=
        other == nullptr || tensors.at(name)[0]->index || BELAY_TRY(needs_results(*other, tensors, request, depth + 1));
  }
  return needs;
}

// Another output stands for its own expected values, or else for what the kernel has written.
Result<Array> values_with_outputs(const Expected& expected, const Tensor& tensor,
                                  const std::vector<BoundOperator>& operators, const TensorTable& tensors,
                                  const Request& request) {
  Scope scope = scope_of(operators, tensors, tensor, request.ranks);
  for (const std::string& name : outputs_in(expected, tensors)) {
    TensorList& list = scope.tensors[name] = tensors.at(name);
    const Expected* other = expected_for(name, request);
    if (other == nullptr || list[0]->index) continue;
    Array values = BELAY_TRY(values_with_outputs(*other, *list[0], operators, tensors, request));
    if (values.type.elements() == list[0]->type.elements()) values.type.shape = list[0]->type.shape;
    list[0] = BELAY_TRY(tensor_with(name, values));
  }
  return expected_values(expected, &tensor, scope, request);
}

Result<Expectation> expectation_of(const Expected& expected, const TensorPtr& tensor,
                                   const std::vector<BoundOperator>& operators, const TensorTable& inputs,
                                   const Request& request, const Array* known) {
  Expectation expectation{tensor};
  expectation.needs_results = BELAY_TRY(needs_results(expected, inputs, request));
  if (!expectation.needs_results)
    expectation.values =
        known != nullptr ? *known : BELAY_TRY(values_with_outputs(expected, *tensor, operators, inputs, request));
  if (expected.text.empty() || has_npy_extension(expected.text) ||
      names_raw_file(expected.text, scope_of(operators, inputs, *tensor, request.ranks)))
    return expectation;
  expectation.evaluate = [&, tensor](const TensorTable& others) {
    return values_with_outputs(expected, *tensor, operators, others, request);
  };
  return expectation;
}

bool mentions_rank(std::string_view text) {
  for (size_t at = text.find("rank"); at != std::string_view::npos; at = text.find("rank", at + 1)) {
    if (!text.substr(at).starts_with("ranks")) return true;
  }
  return false;
}

Shape without_ones(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

// Shapes may differ in axes of length 1, or one may be flat. A single value stands for all, unless the shape is only
// InferShape's word, which a reduction often gets wrong.
bool fits(const Array& values, const Tensor& tensor) {
  const Shape expected = without_ones(values.type.shape);
  const Shape actual = without_ones(tensor.type.shape);
  const bool same_size = values.type.elements() == tensor.type.elements() &&
                         (expected == actual || expected.size() == 1 || actual.size() == 1 || values.bytes.empty());
  return same_size || tensor.shape_is_computed ||
         (values.type.shape.empty() && tensor.shape_origin != ShapeOrigin::kInferShape);
}

Finding wrong_shape(const Session& session, const host::OperatorDescription& op, const Expectation& expectation) {
  const Tensor& tensor = *expectation.tensor;
  const Shape& wanted = expectation.values.type.shape;
  const bool has_function = tensor.shape_origin == ShapeOrigin::kInferShape;
  const engine::Frame function{session.workbench.host->library.string(), op.infer_shape_offset};
  const host::Place place = has_function ? session.innermost_line({function}).value_or(op.place) : op.place;
  Finding finding = Finding::at(place.location(), rule::kInferShapeMismatch, Severity::kError,
                                fmt::format("{} gives {} the shape [{}], and its expected values have [{}]",
                                            has_function ? "InferShape" : "Follow in the OpDef", tensor.label(),
                                            fmt::join(tensor.type.shape, ","), fmt::join(wanted, ",")));
  finding.hint = fmt::format(
      "correct that shape, which is often a leftover copy of input 0; {} lets the kernel run meanwhile, but a graph "
      "would still allocate the wrong size",
      Option{"output", tensor.name, spec_text({tensor.type.dtype, wanted})});
  finding.tensor = "output " + tensor.label();
  return finding;
}

// Where the operator's own shape is at fault, the reference's takes its place, in case the finding is turned off.
Status reconcile(Session& session, const std::vector<BoundOperator>& operators, Expectation& expectation) {
  Tensor& tensor = *expectation.tensor;
  const TensorType& expected = expectation.values.type;
  if (part_count(tensor.type.dtype, 1) != part_count(expected.dtype, 1))
    return error("{} is {}, and its expected values are {}", tensor.label(), name_of(tensor.type.dtype),
                 name_of(expected.dtype));
  expectation.covers_start = is_partial(tensor, session.settings) && !tensor.shape_is_computed &&
                             !expected.shape.empty() && expected.elements() < tensor.type.elements();
  if (expectation.covers_start || fits(expectation.values, tensor)) return {};
  if (tensor.shape_origin == ShapeOrigin::kGiven)
    return error("{} is {}, and its expected values are {}", tensor.label(), to_string(tensor.type),
                 to_string(expected));
  const auto maker = std::ranges::find_if(operators, [&](const BoundOperator& bound) {
    return std::ranges::count(engine::tensors_of({&bound, 1}), expectation.tensor) != 0;
  });
  session.add(wrong_shape(session, *maker->op, expectation));
  tensor.type.shape = expected.shape;
  return {};
}

}  // namespace

Result<Array> expected_values(const Expected& expected, const Tensor* tensor, const Scope& scope,
                              const Request& request) {
  if (const auto& given = expected.values) return Array{given->type, {given->bytes.begin(), given->bytes.end()}};
  if (has_npy_extension(expected.text)) return read_array(expected.text);
  if (!names_raw_file(expected.text, scope)) return evaluate(expected, scope, request);
  if (tensor != nullptr) return read_raw(expected.text, *tensor, is_partial(*tensor, request));
  return error("{} has no dtype or shape, so it needs {}", expected.text,
               Option{"output", expected.name, "DTYPE:SHAPE"});
}

Result<TensorPtr> tensor_with(const std::string& name, const Array& values) {
  const auto tensor = std::make_shared<Tensor>(Tensor{name, values.type});
  BELAY_TRY(tensor->materialize());
  std::ranges::copy(values.bytes, tensor->bytes().begin());
  return tensor;
}

Status complete_expectations(std::vector<Expectation>& expectations, const TensorTable& tensors,
                             const Request& request) {
  for (Expectation& expectation : expectations) {
    if (!expectation.needs_results) continue;
    expectation.values = BELAY_TRY(expectation.evaluate(BELAY_TRY(with_new_inputs(tensors, request))));
    const Tensor& tensor = *expectation.tensor;
    if (!fits(expectation.values, tensor) ||
        part_count(tensor.type.dtype, 1) != part_count(expectation.values.type.dtype, 1))
      return error("{} is {}, and its expected values are {}", tensor.label(), to_string(tensor.type),
                   to_string(expectation.values.type));
    expectation.needs_results = false;
  }
  return {};
}

Result<TensorTable> with_new_inputs(TensorTable tensors, const Request& request) {
  for (auto& [name, list] : tensors) {
    for (TensorPtr& tensor : list) {
      if (!tensor->is_given()) continue;
      tensor = std::make_shared<Tensor>(*tensor);
      tensor->buffer = nullptr;
      tensor->fill = [&](const Tensor& input) { return fill_input(input, spec_of(input, request), request); };
      BELAY_TRY(tensor->materialize());
    }
  }
  return tensors;
}

TensorTable reference_tensors(const engine::Graph& graph) {
  TensorTable tensors = graph.tensors;
  for (const BoundOperator& bound : graph.operators) {
    for (size_t i = 0; i < bound.inputs.size(); ++i) {
      if (bound.inputs[i].empty() || !bound.inputs[i][0]->is_given()) continue;
      TensorList& list = tensors[bound.inputs[i][0]->name] = bound.inputs[i];
      for (const engine::RankTensors& rank : bound.other_ranks) list.push_back(rank.inputs[i][0]);
    }
  }
  return tensors;
}

engine::Step<std::vector<Expectation>> prepare_expectations(Session& session, const Request& request,
                                                            const engine::Graph& graph) {
  const TensorTable inputs = reference_tensors(graph);
  std::vector<Expectation> expectations;
  std::map<std::string, size_t> used;
  for (const Expected& expected : request.expectations) {
    const TensorList& list = graph.tensors.at(expected.name);
    size_t& index = used[expected.name];
    if (index == list.size())
      return error("{} names {} more often than the case has such tensors ({})", Option{"expect"}, expected.name,
                   index);
    const auto count = std::ranges::count(request.expectations, expected.name, &Expected::name);
    if (request.ranks != 0 && count != 1 && count != request.ranks)
      return error("{} names {} {} times; name it once, or once for each of the {} ranks", Option{"expect"},
                   expected.name, count, request.ranks);
    // One that is given once is for every rank, and need be worked out only once unless it asks which.
    const bool is_same_for_all = expected.function.empty() && !mentions_rank(expected.text);
    for (uint32_t copy = 0; copy < (count == 1 ? std::max(request.ranks, 1U) : 1); ++copy) {
      const Array* known = copy != 0 && is_same_for_all ? &expectations.back().values : nullptr;
      expectations.push_back(
          BELAY_TRY(expectation_of(expected, list[index++], graph.operators, inputs, request, known)));
    }
  }
  if (request.reference && request.ranks != 0)
    return error("a case file's reference function is for one rank, so it cannot go with {}", Option{"ranks"});
  if (request.reference) {
    const auto call = [&request](const TensorTable& tensors) {
      return call_reference(*request.reference, tensors, request.seconds_for_references());
    };
    size_t index = 0;
    for (auto& [tensor, values] : BELAY_TRY(call(inputs))) {
      const auto evaluate = [call, own = index++](const TensorTable& others) -> Result<Array> {
        return std::move(BELAY_TRY(call(others))[own].second);
      };
      expectations.push_back({tensor, std::move(values), evaluate});
    }
  }
  const size_t errors_before = session.log.error_count;
  for (Expectation& expectation : expectations) {
    if (!expectation.needs_results) BELAY_TRY(reconcile(session, graph.operators, expectation));
  }
  if (session.log.error_count != errors_before) return {};
  return std::optional(std::move(expectations));
}

}  // namespace belay::cases
