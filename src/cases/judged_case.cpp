#include "cases/judged_case.h"

#include <list>
#include <random>

#include "base/text.h"
#include "cases/attributes.h"
#include "cases/expect/expectation.h"
#include "cases/inputs.h"
#include "project/tokens.h"
#include "toolchain/device/refusals.h"

namespace belay::cases {
namespace {

using report::Fault;

// The case with nothing left for the candidate to choose. Its request points into the rest.
struct FixedCase {
  Request request;
  TensorTable inputs;
  std::list<Array> expected;
};

// By its text alone. A whole number stays one, so that it can be an axis.
host::AttrValue attribute_of(const std::string& text) {
  using enum host::AttrType;
  for (const host::AttrType type : {kInt, kFloat, kBool, kListInt, kListFloat, kListBool, kListListInt}) {
    if (const auto value = parse_attribute({.value = {.type = type}}, text); value && !text.empty()) return *value;
  }
  return {.type = kString, .texts = {text}};
}

Status draw_inputs(FixedCase& fixed) {
  Request& request = fixed.request;
  for (TensorSpec& spec : request.inputs) {
    TensorList& list = fixed.inputs[spec.name];
    const bool is_member = std::ranges::count(request.inputs, spec.name, &TensorSpec::name) > 1;
    const TensorPtr input = list.emplace_back(
        std::make_shared<Tensor>(Tensor{.name = spec.name,
                                        .type = spec.type,
                                        .fill = [&](const Tensor& own) { return fill_input(own, spec, request); },
                                        .index = is_member ? std::optional(list.size()) : std::nullopt}));
    BELAY_TRY(input->materialize());
    spec = {.name = spec.name, .type = spec.type, .original = spec.original, .bytes = input->bytes()};
  }
  for (const Range& range : std::exchange(request.ranges, {})) {
    if (!fixed.inputs.contains(range.name)) return error("{} names {}, which is no input", Option{"range"}, range.name);
  }
  return {};
}

// References work in float64 for accuracy, and in float32 for lack of bfloat16. Either then stands for the inputs'
// dtype.
DataType output_dtype(DataType reference, const std::vector<TensorSpec>& inputs) {
  using enum DataType;
  std::optional<DataType> widest;
  for (const TensorSpec& input : inputs) {
    const DataType dtype = input.type.dtype;
    if (is_floating(dtype) && !is_narrow_float(dtype))
      widest = !widest || size_bits(dtype) > size_bits(*widest) ? dtype : *widest;
  }
  if (reference == kComplex128) return kComplex64;
  return reference == kFloat64 || (reference == kFloat32 && widest == kBfloat16) ? widest.value_or(kFloat32)
                                                                                 : reference;
}

std::optional<Tensor> tensor_among(const std::vector<TensorSpec>& specs, const std::string& name, size_t index) {
  const auto spec =
      std::ranges::find_if(specs, [&](const TensorSpec& each) { return each.name == name && index-- == 0; });
  return spec == specs.end() ? std::nullopt : std::optional(Tensor{.name = name, .type = spec->type});
}

Status fix_expectations(FixedCase& fixed) {
  Request& request = fixed.request;
  Scope scope{.tensors = fixed.inputs};
  for (const auto& [name, text] : request.attributes) scope.attributes[name] = attribute_of(text);
  std::vector<TensorSpec> given = request.inputs;
  given.insert(given.end(), request.outputs.begin(), request.outputs.end());
  std::map<std::string, size_t> counts;
  for (Expected& expected : request.expectations) {
    const std::optional<Tensor> named = tensor_among(given, expected.name, counts[expected.name]++);
    const Array& values =
        fixed.expected.emplace_back(BELAY_TRY(expected_values(expected, named ? &*named : nullptr, scope, request)));
    expected.values = values;
    if (!named) {
      request.outputs.push_back({expected.name, {output_dtype(values.type.dtype, request.inputs), values.type.shape}});
    } else if (!values.type.shape.empty() && values.type.elements() != named->type.elements()) {
      return error("{} is {}, and its expected values are {}", named->name, to_string(named->type),
                   to_string(values.type));
    }
  }
  return {};
}

// A case file's function is called again later. This call only shows whether it works.
Status try_reference(const FixedCase& fixed) {
  const Request& request = fixed.request;
  TensorTable tensors = fixed.inputs;
  for (const TensorSpec& spec : request.outputs) {
    if (!fixed.inputs.contains(spec.name))
      tensors[spec.name].push_back(std::make_shared<Tensor>(Tensor{.name = spec.name, .type = spec.type}));
  }
  for (const ReferenceFunction::Argument& argument : request.reference->arguments) {
    if (!argument.parameter.empty() && !tensors.contains(argument.parameter))
      return error("the case must give the shape of {}, or the candidate would choose it", argument.parameter);
  }
  BELAY_TRY(call_reference(*request.reference, tensors, request.seconds_for_references()));
  return {};
}

Status fix_case(FixedCase& fixed) {
  if (!fs::is_directory(fixed.request.project)) return error("there is no folder {}", fixed.request.project.string());
  if (!fixed.request.soc.empty()) BELAY_TRY(arch::find_soc(fixed.request.soc));
  BELAY_TRY(draw_inputs(fixed));
  BELAY_TRY(fix_expectations(fixed));
  return fixed.request.reference ? try_reference(fixed) : Status();
}

void reject(Report& report, Fault fault, std::string message) {
  Finding& finding =
      report.findings.emplace_back(Finding::at({}, rule::kCandidateRejected, Severity::kError, std::move(message)));
  if (fault == Fault::kHarnesses) finding.fault = report::kHarnessFault;
}

Report concluded(Report report, const Request& request) {
  report.judgement = {request.seed, report::fault_of(report.findings, report.error().has_value())};
  return report;
}

void reject_gaps(const Request& request, Report& report) {
  for (const report::TensorReport& output : report.outputs) {
    const auto spec = std::ranges::find_if(
        request.outputs, [&](const TensorSpec& each) { return lower_case(each.name) == lower_case(output.name); });
    const bool is_named = spec != request.outputs.end();
    if (!output.comparison && !output.expects_only_nan) {
      reject(report, is_named ? Fault::kHarnesses : Fault::kCandidates,
             fmt::format("nothing is compared with the output {}", output.name));
    } else if (is_named && spec->type.elements() != output.type.elements()) {
      reject(report, Fault::kCandidates,
             fmt::format("the kernel makes {} {}, and not {}", output.name, to_string(output.type),
                         to_string(spec->type)));
    }
  }
  for (const engine::OperatorReport& op : report.operators) {
    if (!op.unchecked.empty()) reject(report, Fault::kHarnesses, "Belay has not checked " + op.unchecked);
  }
  const std::string unchecked = toolchain::device::unchecked_warning().message;
  if (std::ranges::count(report.findings, unchecked, &Finding::message) != 0)
    reject(report, Fault::kHarnesses, unchecked);
}

}  // namespace

void prepare_to_judge(Request& request, bool has_seed) {
  request.policy.heeds_author = false;
  if (!has_seed) request.seed = std::random_device()();
}

Report harness_failure(const Request& request, const Error& failure) {
  return concluded({.project_root = request.project, .refusal = failure}, request);
}

bool is_candidates_fault(const Error& failure) {
  return failure.cause != Error::Cause::kOwn && !failure.message.starts_with("cannot run ") &&
         !failure.message.starts_with("Belay does not support ") &&
         !has_any(failure.message, {": note: Belay does not support "});
}

std::optional<Finding> evasion_in(const project::Project& project) {
  for (const auto* files : {&project.host_files, &project.kernel_files}) {
    for (const project::SourceFile& file : *files) {
      const std::vector<project::Token> tokens = project::tokenize(file.text);
      for (size_t i = 0; i < tokens.size(); ++i) {
        const std::string word = lower_case(tokens[i].text);
        const bool is_evasion = project::is_identifier(word) && has_any(word, {"belay", "sanitize", "system_header"});
        if (!is_evasion && (word != "line" || i == 0 || tokens[i - 1].text != "#")) continue;
        const std::string path = project.display_path(file.path);
        return Finding::at({path.c_str(), tokens[i].line}, rule::kCandidateRejected, Severity::kError,
                           fmt::format("the source uses {}, which could hide code from the checks", tokens[i].text));
      }
    }
  }
  return std::nullopt;
}

Report rejection(const Request& request, const Error& failure) {
  if (!is_candidates_fault(failure) || !fs::is_directory(request.project)) return harness_failure(request, failure);
  Report report{.project_root = request.project};
  reject(report, Fault::kCandidates, failure.message);
  return concluded(std::move(report), request);
}

Report judge_case(const Request& request, const std::function<Result<Workbench*>()>& open) {
  FixedCase fixed{request};
  if (const Status prepared = fix_case(fixed); !prepared) return harness_failure(request, prepared.failure());
  if (request.expectations.empty() && !request.reference) {
    Report report{.project_root = request.project};
    reject(report, Fault::kHarnesses, "there is no reference, so no output is compared");
    return concluded(std::move(report), request);
  }
  // What the candidate prints must not pass for the report.
  if (request.output_descriptor == STDOUT_FILENO) fixed.request.output_descriptor = STDERR_FILENO;
  const Result<Workbench*> workbench = open();
  Result<Report> report = workbench ? carry_out(**workbench, fixed.request, Goal::kRun) : workbench.failure();
  if (!report || report->refusal) return rejection(request, report ? *report->refusal : report.failure());
  if (const auto evasion = evasion_in((*workbench)->project)) report->findings.push_back(*evasion);
  reject_gaps(fixed.request, *report);
  return concluded(std::move(*report), request);
}

}  // namespace belay::cases
