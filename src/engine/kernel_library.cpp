#include "engine/kernel_library.h"

#include <algorithm>

#include "base/termination.h"
#include "base/text.h"
#include "engine/computed_shapes.h"
#include "engine/direct_kernel.h"
#include "engine/rules/approximations.h"
#include "engine/rules/hand_over.h"
#include "engine/rules/kernel_type.h"
#include "engine/rules/special_values.h"
#include "engine/rules/unset_in_kernel.h"
#include "findings/folding.h"
#include "project/kernel_build.h"
#include "project/tokens.h"
#include "toolchain/libraries.h"
#include "toolchain/objects.h"

namespace belay::engine {
namespace {

// What the sides that are built so far say together.
Step<KernelTraits> load_traits(Session& session, const BuiltKernel& built) {
  return session.call(built.sides, "the kernel library, as it loads,", built.entry);
}

struct KernelSource {
  project::KernelBuild settings;
  project::KernelChoice choice;
  toolchain::KernelVariant variant;
};

// A binary of CANN's has macros for all inputs. Some kernels count on the other way of building, which has none for an
// optional input that is left out; they show that by asking whether one is missing.
std::vector<toolchain::KernelParameter> parameters_for(const BoundOperator& bound, const project::SourceFile& kernel) {
  std::vector<toolchain::KernelParameter> parameters = bound.combination.binary_parameters;
  for (size_t i = bound.inputs.size(); i-- > 0;) {
    const std::string question = fmt::format("!defined(ORIG_DTYPE_{})", upper_case(parameters[i].name));
    if (bound.inputs[i].empty() && has_any(kernel.text, {question}))
      parameters.erase(parameters.begin() + static_cast<ptrdiff_t>(i));
  }
  return parameters;
}

Result<KernelSource> source_of(const Session& session, const BoundOperator& bound) {
  const host::Tiling& tiling = *bound.report.tiling;
  const project::KernelBuild settings = BELAY_TRY(project::kernel_build(session.project, bound.op->type, *bound.soc));
  const auto choice = BELAY_TRY(project::find_kernel(session.project, bound.op->type, settings.source,
                                                     bound.signature->kernel_file, bound.signature->kernel_entry));
  return KernelSource{
      settings,
      choice,
      {bound.op->type, parameters_for(bound, *choice.file), tiling.key, session.workbench.host->description.structs,
       session.settings.debug, tiling.selection, session.settings.timing.has_value(), toolchain::UnsetVariables::kLoud,
       session.workbench.is_covered}};
}

// Of both sides together.
toolchain::CodeNotes notes_on(const LoadKernel& sides) {
  toolchain::CodeNotes notes = toolchain::notes_in(sides.vector_side).value_or(toolchain::CodeNotes{});
  if (sides.cube_side.empty()) return notes;
  const toolchain::CodeNotes cube = toolchain::notes_in(sides.cube_side).value_or(toolchain::CodeNotes{});
  notes.doubts = notes.doubts && cube.doubts ? std::optional(*notes.doubts + *cube.doubts) : std::nullopt;
  for (const Finding& refusal : cube.refusals) add_once(notes.refusals, refusal);
  return notes;
}

std::vector<NamedPlace> variables_in_doubt(std::string_view doubts) {
  std::set<std::string> lines;
  for (const std::string_view line : split(doubts, '\n')) lines.emplace(line);
  lines.erase("");
  return mapped(lines, [](const std::string& line) {
    const size_t space = line.find(' ');
    const size_t colon = line.rfind(':');
    return NamedPlace{
        line.substr(0, space),
        {line.substr(space + 1, colon - space - 1), parse_number<int>(line.substr(colon + 1)).value_or(0)}};
  });
}

Step<BuiltKernel> build_direct(Session& session, const BoundOperator& bound) {
  BuiltKernel built = BELAY_TRY(build_direct_kernel(session, bound, toolchain::UnsetVariables::kLoud));
  const auto traits = BELAY_TRY(load_traits(session, built));
  if (!traits) return {};
  built.traits = *traits;
  built.traits.parameter_count = tensor_argument_count(bound) + 2;
  return std::optional(std::move(built));
}

Step<BuiltKernel> build(Session& session, const BoundOperator& bound, const host::Tiling& tiling) {
  if (session.project.direct) return build_direct(session, bound);
  const host::LibraryDescription& host = session.workbench.host->description;
  const project::Project& project = session.project;
  const auto [settings, choice, variant] = BELAY_TRY(source_of(session, bound));
  BuiltKernel built;
  built.entry = {choice.file->path.string(), choice.entry.line};
  built.auto_sync = settings.auto_sync;
  built.sides.vector_side = BELAY_TRY(toolchain::build_kernel_library(project, choice, variant, *bound.soc, false));

  auto traits = BELAY_TRY(load_traits(session, built));
  if (!traits) return {};
  // Under `if ASCEND_IS_AIC`, the vector side's build sees nothing of the cube.
  const bool may_hide_cube =
      !traits->declares_type && bound.soc->core().separate_vector_cores && notes_on(built.sides).names_the_cube;
  if (may_hide_cube || machine::core_mix(traits->type, *bound.soc).cube != 0) {
    built.sides.cube_side = BELAY_TRY(toolchain::build_kernel_library(project, choice, variant, *bound.soc, true));
    traits = BELAY_TRY(load_traits(session, built));
    if (!traits) return {};
  }
  built.traits = *traits;
  toolchain::CodeNotes notes = notes_on(built.sides);
  if (notes.doubts) built.variables_in_doubt = variables_in_doubt(*notes.doubts);
  built.findings = std::move(notes.refusals);
  std::ranges::move(find_macro_faults(project, built.traits, *bound.soc), std::back_inserter(built.findings));
  for (const auto& finding : {find_misordered_arguments(choice, *bound.signature),
                              find_wrong_struct(project, host, bound.op->type, tiling)}) {
    if (finding) built.findings.push_back(*finding);
  }
  return std::optional(std::move(built));
}

bool fits(Session& session, const BoundOperator& bound, const host::Tiling& tiling, const BuiltKernel& kernel) {
  const size_t errors_before = session.log.error_count;
  if (!kernel.traits.tiling_keys.empty() && !kernel.traits.tiling_keys.contains(tiling.key)) {
    Finding finding =
        Finding::at(tiling.key_place.location(), rule::kTilingKeyUnhandled, Severity::kError,
                    fmt::format("the tiling key is {}, and the kernel has a TILING_KEY_IS branch only for {}",
                                tiling.key, fmt::join(kernel.traits.tiling_keys, ", ")));
    if (const auto branch = find_in_kernel(session.project, "TILING_KEY_IS"))
      finding.notes.push_back(Note::at(branch->location(), "the kernel's branches begin here"));
    finding.hint = fmt::format("add a branch for TILING_KEY_IS({}); a closing else does not count", tiling.key);
    session.add(std::move(finding));
  }
  const size_t tensors = tensor_argument_count(bound);
  const bool takes_arguments =
      kernel.traits.parameter_count == tensors + 1 || kernel.traits.parameter_count == tensors + 2;
  if (!takes_arguments) {
    session.add(kernel.entry, rule::kTilingResultInvalid, Severity::kError,
                "the kernel takes {} arguments, and the OpDef gives it {} inputs and {} outputs, then {}the workspace "
                "and the tiling data",
                kernel.traits.parameter_count, bound.inputs.size(), bound.outputs.size(),
                reports_shapes(bound) ? "the output shapes, " : "");
  }
  const machine::CoreMix mix = machine::core_mix(kernel.traits.type, *bound.soc);
  if (mix.cube != 0 && mix.vector != 0 && tiling.block_dim > bound.soc->cube_cores) {
    // The guide forbids it. Published operators do it all the same, and the further blocks wait for their turn.
    session.add(tiling.block_dim_place, rule::kTilingResultInvalid,
                session.project.direct ? Severity::kError : Severity::kWarning,
                "a mixed kernel has {} blocks, and {} has {} groups of cube and vector cores", tiling.block_dim,
                bound.soc->name, bound.soc->cube_cores);
  }
  const bool is_mixed_by_name =
      kernel.traits.type == isa::KernelType::kMixVector || kernel.traits.type == isa::KernelType::kMixCube;
  if (is_mixed_by_name && bound.soc->core().separate_vector_cores && tiling.workspace_bytes == 0 &&
      !session.project.direct) {
    session.add(kernel.entry, rule::kBeyondCann, Severity::kWarning,
                "a kernel of type MIX_AIV_1_0 or MIX_AIC_1_0 needs a workspace of more than 0 bytes");
  }
  return takes_arguments && session.log.error_count == errors_before;
}

KernelArgument argument_for(const host::Parameter& parameter, const TensorList& tensors, bool is_drawn) {
  KernelArgument argument{.list_name = parameter.presence == host::Presence::kDynamic ? parameter.name : "",
                          .is_drawn = is_drawn};
  for (const TensorPtr& tensor : tensors)
    argument.tensors.push_back({tensor->label(), tensor->type, tensor->buffer->place()});
  return argument;
}

std::vector<KernelArgument> tensor_arguments(const BoundOperator& bound, const RankTensors& rank,
                                             const Settings& settings) {
  std::vector<KernelArgument> arguments;
  arguments.reserve(tensor_argument_count(bound));
  for (size_t i = 0; i < bound.inputs.size(); ++i)
    arguments.push_back(argument_for(bound.signature->inputs[i], rank.inputs[i], bound.outputs.empty()));
  for (size_t i = 0; i < bound.outputs.size(); ++i) {
    const host::Parameter& output = bound.signature->outputs[i];
    const bool is_filled = bound.report.tiling->needs_atomic && !output.initial_values.empty();
    const bool is_in_place = std::ranges::count(bound.inputs, bound.outputs[i]) != 0;
    const bool is_partial = output.shape_is_computed || std::ranges::count(settings.partial_outputs, output.name) != 0;
    KernelArgument& argument = arguments.emplace_back(argument_for(output, rank.outputs[i], true));
    argument.is_output = true;
    argument.is_prefilled = is_in_place || is_filled || is_partial;
  }
  return arguments;
}

// `arguments` says which outputs hold values. An operator without outputs can only be meant to change its inputs.
void add_written(const RankTensors& rank, std::span<const KernelArgument> arguments,
                 std::vector<Reruns::Written>& written) {
  const std::vector<TensorList>& lists = rank.outputs.empty() ? rank.inputs : rank.outputs;
  for (size_t i = 0; i < lists.size(); ++i) {
    for (const TensorPtr& tensor : lists[i]) {
      const bool holds_values =
          tensor->is_given() || rank.outputs.empty() || arguments[rank.inputs.size() + i].is_prefilled;
      written.push_back({tensor->buffer->place().name, tensor->type.dtype, tensor->bytes(), holds_values});
    }
  }
}

KernelEnd::Answer choose_elements(Session& session, const BoundOperator& bound) {
  KernelEnd::Answer bytes;
  for (const TensorPtr& tensor : tensors_of({&bound, 1})) {
    const std::optional<uint64_t> index = session.choose_element(*tensor);
    if (!index) continue;
    session.traced.push_back({tensor.get(), *index});
    bytes.push_back({tensor->buffer->place().offset_bytes, *index * size_bits(tensor->type.dtype) / 8});
  }
  return bytes;
}

// With no size set, the fault is the tiling function's, whatever part of the workspace the kernel uses.
void blame_unset_workspace(const host::Tiling& tiling, Finding& use) {
  Finding finding =
      Finding::at(tiling.workspace_place.location(), rule::kWorkspaceSizeUnset, Severity::kError,
                  "the tiling function never sets the workspace's size, and the kernel uses the workspace");
  finding.notes = {{use.message, use.file, use.line, use.core}};
  finding.hint = "set context->GetWorkspaceSizes(1)[0] to GetLibApiWorkSpaceSize() plus the kernel's part";
  finding.fault = use.fault;
  finding.damage = {{.leaves_gaps = true}};
  use = std::move(finding);
}

template <typename... Lists>
void shorten_paths(const project::Project& project, Lists&... lists) {
  std::map<std::string, std::string> shortened{{"", ""}};
  const auto shorten = [&](auto& item) {
    const auto [known, is_new] = shortened.try_emplace(item.file);
    if (is_new) known->second = project.display_path(item.file);
    item.file = known->second;
  };
  (std::ranges::for_each(lists, shorten), ...);
}

}  // namespace

Result<const BuiltKernel*> load_kernel(Session& session, BoundOperator& bound) {
  const host::Tiling& tiling = *bound.report.tiling;
  std::string variant =
      fmt::format("{} {} {} {} {} {} {}", session.settings.threads, bound.op->type, bound.soc->name, tiling.key,
                  tiling.layout.struct_name, tiling.selection.is_deterministic, session.settings.timing.has_value());
  for (const toolchain::KernelParameter& parameter : bound.combination.binary_parameters)
    variant += fmt::format(" {}/{}", static_cast<int>(parameter.dtype), static_cast<int>(parameter.format));
  for (const TensorList& input : bound.inputs) variant += input.empty() ? '-' : '+';
  auto& kernels = session.workbench.kernels;
  if (!kernels.contains(variant)) {
    const Stopwatch stopwatch(session.workbench.compile_seconds);
    auto built = build(session, bound, tiling);
    if (built && !*built) return nullptr;
    kernels.emplace(variant, built ? Result<BuiltKernel>(std::move(**built)) : built.failure());
  }
  const Result<BuiltKernel>& built = kernels.at(variant);
  if (!built) return built.failure();
  bound.kernel_entry = built->entry;
  bound.report.kernel_keys = built->traits.tiling_keys;
  bound.report.unchecked = built->traits.unchecked;
  for (const Finding& finding : built->findings) session.add(finding);
  return fits(session, bound, tiling, *built) ? &*built : nullptr;
}

Step<LoadKernel> rebuild_kernel(Session& session, const BoundOperator& bound, const BuiltKernel& kernel,
                                toolchain::UnsetVariables unset) {
  auto& rebuilt = session.workbench.rebuilt_kernels;
  const std::pair key(kernel.sides.vector_side, unset);
  if (rebuilt.contains(key)) return rebuilt.at(key);
  const Stopwatch stopwatch(session.workbench.compile_seconds);
  if (session.project.direct) {
    const Result<BuiltKernel> built = build_direct_kernel(session, bound, unset);
    return rebuilt[key] = built ? std::optional(built->sides) : std::nullopt;
  }
  KernelSource source = BELAY_TRY(source_of(session, bound));
  source.variant.unset = unset;
  source.variant.is_timed = source.variant.is_covered = false;
  LoadKernel sides = kernel.sides;
  for (std::string* side : {&sides.vector_side, &sides.cube_side}) {
    if (side->empty()) continue;
    const auto library = toolchain::build_kernel_library(session.project, source.choice, source.variant, *bound.soc,
                                                         side == &sides.cube_side);
    if (!library && (was_interrupted() || library.failure().cause == Error::Cause::kOwn)) return library.failure();
    if (!library) return rebuilt[key];
    *side = *library;
  }
  return rebuilt[key] = sides;
}

Result<bool> launch_kernel(Session& session, BoundOperator& bound, const BuiltKernel& kernel,
                           uint64_t workspace_bytes) {
  const Settings& settings = session.settings;
  OperatorReport& report = bound.report;
  LaunchKernel task{.kernel = kernel.sides,
                    .soc = std::string(bound.soc->name),
                    .arguments = tensor_arguments(bound, {bound.inputs, bound.outputs}, settings),
                    .workspace_bytes = workspace_bytes,
                    .tiling_data = report.tiling->loud_data.empty() ? report.tiling->data : report.tiling->loud_data,
                    .block_dim = report.tiling->block_dim,
                    .batch_scheduled = report.tiling->schedule_mode == 1,
                    .auto_sync = settings.auto_sync.value_or(kernel.auto_sync),
                    .deterministic = settings.deterministic,
                    .checks = settings.checks,
                    .fast_path = settings.fast_path,
                    .jobs = settings.jobs,
                    .timing = settings.timing,
                    .traces_stores = session.choose_element != nullptr,
                    .allows_gaps = settings.allows_gaps,
                    .is_covered = session.workbench.is_covered};
  for (const RankTensors& rank : bound.other_ranks) task.other_ranks.push_back(tensor_arguments(bound, rank, settings));
  if (settings.ranks != 0) task.hccl_groups = bound.op->hccl_groups.size();
  const auto shape_report = reports_shapes(bound) ? BELAY_TRY(allocate_shape_report(bound)) : nullptr;
  if (shape_report != nullptr)
    task.arguments.push_back({.tensors = {{.place = shape_report->place()}}, .is_output = true, .is_prefilled = true});

  std::optional<Reruns> reruns;
  if (settings.checks != check::Level::kOff && !settings.debug) {
    std::vector<Reruns::Written> written;
    for (const RankTensors& rank : bound.all_ranks()) add_written(rank, task.arguments, written);
    if (shape_report != nullptr)
      written.push_back({"an output's shape", DataType::kUint64, shape_report->bytes(), true});
    reruns.emplace(session, task, std::move(written));
  }

  const size_t first_traced = session.traced.size();
  Outcome outcome =
      BELAY_TRY(session.ask(std::move(task), kernel.entry, [&] { return choose_elements(session, bound); }));
  auto causes =
      reruns ? BELAY_TRY(find_unset_values(session, bound, kernel, *reruns, outcome)) : std::vector<Finding>();
  if (reruns && causes.empty()) BELAY_TRY(weigh_approximations(session, bound, *reruns, outcome));
  if (reruns && causes.empty()) BELAY_TRY(trace_special_values(session, bound, *reruns, outcome));
  // Nothing has shown that these stray or racing reads do no harm.
  for (const Finding& read : outcome.undefined_scalars) {
    if (!reruns && read.rule != rule::kUninitializedUse) causes.push_back(read);
  }
  reruns.reset();
  outcome.findings.insert(outcome.findings.begin(), causes.begin(), causes.end());
  for (Finding& finding : outcome.findings) {
    if (finding.file.empty()) std::tie(finding.file, finding.line) = std::tie(kernel.entry.file, kernel.entry.line);
    if (finding.rule == rule::kWorkspaceOutOfBounds && workspace_bytes == 0 && !report.tiling->sets_workspace)
      blame_unset_workspace(*report.tiling, finding);
  }
  fold_repeats(outcome.findings);
  auto launched = BELAY_TRY(session.accept<Launched>(std::move(outcome), "the kernel", rule::kCrash, kernel.entry));
  if (!launched) return false;
  if (shape_report != nullptr && !settings.is_timing_only())
    adopt_reported_shapes(session, bound, *shape_report, kernel.entry);
  for (size_t i = 0; i < launched->last_stores.size(); ++i)
    session.traced.at(first_traced + i).store = launched->last_stores[i];
  report.launch = launched->totals;
  report.wanted_values = launched->wanted;
  report.reaches = std::move(launched->reaches);
  if (auto& profile = report.profile = std::move(launched->profile))
    shorten_paths(session.project, profile->lines, profile->stalls, profile->advice);
  if (auto& pictures = report.pictures = std::move(launched->pictures))
    shorten_paths(session.project, pictures->sites, pictures->buffers);
  return !report.wanted_values;
}

}  // namespace belay::engine
