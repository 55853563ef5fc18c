#include "engine/kernel_library.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "belay/abi/kernel/kernel_entry.h"
#include "engine/computed_shapes.h"
#include "engine/rules/hand_over.h"
#include "kernel/launch.h"
#include "machine/constants.h"
#include "project/kernel_build.h"
#include "project/tokens.h"
#include "toolchain/libraries.h"

namespace belay::runner {
namespace {

using isa::Role;
using machine::DeviceBuffer;

Result<const kernel::Entry*> load_entry(const fs::path& library) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  const void* entry = handle == nullptr ? nullptr : dlsym(handle, "belay_kernel_entry");
  if (entry == nullptr) return error("cannot load the kernel: {}", dlerror());
  return static_cast<const kernel::Entry*>(entry);
}

// A kernel's arguments, and the buffers behind them.
class Arguments {
 public:
  void add(const DeviceBuffer& buffer, Role role, uint64_t offset_bytes = 0) {
    bind(buffer, role);
    pointers.push_back(buffer.device() + offset_bytes);
  }

  Status add_bytes(std::string name, Role role, std::span<const std::byte> bytes) {
    owned_.push_back(BELAY_TRY(DeviceBuffer::allocate(std::move(name), bytes.size())));
    std::ranges::copy(bytes, std::as_writable_bytes(owned_.back()->host()).begin());
    add(*owned_.back(), role);
    return {};
  }

  Status add_parameter(const host::Parameter& parameter, const TensorList& tensors, Role role) {
    if (tensors.empty()) {
      pointers.push_back(nullptr);
    } else if (parameter.presence != host::Presence::kDynamic) {
      add(*tensors[0]->buffer, role);
    } else {
      for (const TensorPtr& tensor : tensors) bind(*tensor->buffer, role);
      const std::vector<uint64_t> words = list_descriptor(tensors);
      return add_bytes("the tensor list " + parameter.name, Role::kInput, std::as_bytes(std::span(words)));
    }
    return {};
  }

  std::vector<uint8_t*> pointers;
  std::vector<machine::Binding> bindings;

 private:
  // An in-place tensor comes twice, and counts as the output that it is the second time.
  void bind(const DeviceBuffer& buffer, Role role) {
    std::erase_if(bindings, [&](const machine::Binding& binding) { return binding.buffer == &buffer; });
    bindings.push_back({&buffer, role});
  }

  // In the form that ListTensorDesc reads.
  static std::vector<uint64_t> list_descriptor(const TensorList& tensors) {
    std::vector<uint64_t> words{0};
    for (size_t i = 0; i < tensors.size(); ++i) {
      const Shape& shape = tensors[i]->type.shape;
      words.push_back(uint64_t{i} << 32 | shape.size());
      words.insert(words.end(), shape.begin(), shape.end());
      if (shape.empty()) words.push_back(UINT32_MAX);
    }
    words[0] = words.size() * sizeof(uint64_t);
    for (const TensorPtr& tensor : tensors) words.push_back(reinterpret_cast<uint64_t>(tensor->buffer->device()));
    return words;
  }

  std::vector<std::shared_ptr<DeviceBuffer>> owned_;
};

// The outputs that the kernel need not write in full.
std::vector<const DeviceBuffer*> prefilled_outputs(const BoundOperator& bound, const host::Tiling& tiling,
                                                   const Request& request) {
  std::vector<const DeviceBuffer*> buffers;
  for (size_t i = 0; i < bound.outputs.size(); ++i) {
    const host::Parameter& output = bound.signature->outputs[i];
    const bool is_filled = tiling.needs_atomic && !output.initial_values.empty();
    const bool is_in_place = std::ranges::count(bound.inputs, bound.outputs[i]) != 0;
    const bool is_partial = output.shape_is_computed || std::ranges::count(request.partial_outputs, output.name) != 0;
    if (!is_in_place && !is_filled && !is_partial) continue;
    for (const TensorPtr& tensor : bound.outputs[i]) buffers.push_back(tensor->buffer.get());
  }
  return buffers;
}

// A raw pointer that ran into a buffer's guard zone.
std::optional<Finding> blame_overrun(const Session& session, const Outcome& outcome, const Arguments& arguments,
                                     const host::Place& entry) {
  for (const auto& [buffer, role, contents] : arguments.bindings) {
    if (outcome.end != Outcome::End::kCrashed || !buffer->is_near(outcome.fault_address)) continue;
    Finding finding = session.blame(
        outcome, "", role == Role::kWorkspace ? rule::kWorkspaceOutOfBounds : rule::kGmOutOfBounds, entry);
    finding.message =
        fmt::format("a raw pointer touches byte {} of {}, which has {}",
                    static_cast<int64_t>(outcome.fault_address - reinterpret_cast<uint64_t>(buffer->device())),
                    buffer->name(), buffer->host().size());
    return finding;
  }
  return std::nullopt;
}

// What the sides that are built so far say together.
Step<KernelTraits> load_traits(Session& session, const BuiltKernel& built) {
  Outcome outcome = BELAY_TRY(session.isolate(Side::kKernel, [&](const Channel&) -> Result<std::string> {
    kernel::take_declarations();  // those of any kernel loaded before
    const size_t parameter_count = BELAY_TRY(load_entry(built.vector_side))->parameter_count;
    if (!built.cube_side.empty()) BELAY_TRY(load_entry(built.cube_side));
    const kernel::Declarations declared = kernel::take_declarations();
    return encode(KernelTraits{declared.type(), declared.default_type || declared.type_for_key, declared.tiling_keys,
                               parameter_count});
  }));
  return session.accept<KernelTraits>(std::move(outcome), "the kernel library, as it loads,", rule::kCrash,
                                      built.entry);
}

// Under `if ASCEND_IS_AIC`, the vector side's build sees nothing of the cube.
bool names_the_cube(const project::Project& project, const project::KernelChoice& kernel) {
  return std::ranges::any_of(project.kernel_files, [&](const project::SourceFile& file) {
    return (&file == kernel.file || file.is_header()) &&
           std::ranges::any_of(project::tokenize(file.text), [](const project::Token& token) {
             return token.text == "Mmad" || token.text == "MatmulImpl" || token.text == "Conv3DBackpropInput";
           });
  });
}

Step<BuiltKernel> build(Session& session, const BoundOperator& bound, const host::Tiling& tiling,
                        const HostLibrary& host) {
  const project::Project& project = session.project;
  const project::KernelBuild settings = BELAY_TRY(project::kernel_build(project, bound.op->type, *bound.soc));
  const auto choice = BELAY_TRY(project::find_kernel(project, bound.op->type, settings.source,
                                                     bound.signature->kernel_file, bound.signature->kernel_entry));
  const toolchain::KernelVariant variant{bound.op->type,
                                         bound.combination.binary_parameters,
                                         tiling.key,
                                         host.description().structs,
                                         session.request.isolation == Isolation::kNone,
                                         tiling.selection};
  BuiltKernel built;
  built.entry = {choice.file->path.string(), choice.entry.line};
  built.auto_sync = settings.auto_sync;
  built.vector_side = BELAY_TRY(toolchain::build_kernel_library(project, choice, variant, *bound.soc, false));

  auto traits = BELAY_TRY(load_traits(session, built));
  if (!traits) return {};
  const bool may_hide_cube =
      !traits->declares_type && bound.soc->core().separate_vector_cores && names_the_cube(project, choice);
  if (may_hide_cube || machine::core_mix(traits->type, *bound.soc).cube != 0) {
    built.cube_side = BELAY_TRY(toolchain::build_kernel_library(project, choice, variant, *bound.soc, true));
    traits = BELAY_TRY(load_traits(session, built));
    if (!traits) return {};
  }
  built.traits = *traits;
  for (const auto& finding : {find_misordered_arguments(choice, *bound.signature),
                              find_wrong_struct(project, host, bound.op->type, tiling)}) {
    if (finding) built.findings.push_back(*finding);
  }
  return std::optional(std::move(built));
}

}  // namespace

Step<KernelLibrary> KernelLibrary::open(Session& session, const BoundOperator& bound, const host::Tiling& tiling,
                                        const HostLibrary& host) {
  std::string variant = fmt::format("{} {} {} {} {}", bound.op->type, bound.soc->name, tiling.key,
                                    tiling.layout.struct_name, tiling.selection.is_deterministic);
  for (const toolchain::KernelParameter& parameter : bound.combination.binary_parameters)
    variant += fmt::format(" {}/{}", static_cast<int>(parameter.dtype), static_cast<int>(parameter.format));
  auto& kernels = session.workbench.kernels;
  if (!kernels.contains(variant)) {
    const Stopwatch stopwatch(session.workbench.compile_seconds);
    auto built = build(session, bound, tiling, host);
    if (built && !*built) return {};
    kernels.emplace(variant, built ? Result<BuiltKernel>(std::move(**built)) : built.failure());
  }
  const Result<BuiltKernel>& built = kernels.at(variant);
  if (!built) return built.failure();
  session.kernel_keys = built->traits.tiling_keys;
  for (const Finding& finding : built->findings) session.add(finding);
  const KernelLibrary library(session, *built);
  return library.fits(bound, tiling) ? std::optional(library) : std::nullopt;
}

bool KernelLibrary::fits(const BoundOperator& bound, const host::Tiling& tiling) const {
  const size_t errors_before = session_->error_count;
  if (!traits().tiling_keys.empty() && !traits().tiling_keys.contains(tiling.key)) {
    Finding finding =
        Finding::at(tiling.key_place.location(), rule::kTilingKeyUnhandled, Severity::kError,
                    fmt::format("the tiling key is {}, and the kernel has a TILING_KEY_IS branch only for {}",
                                tiling.key, fmt::join(traits().tiling_keys, ", ")));
    if (const auto branch = find_in_kernel(session_->project, "TILING_KEY_IS"))
      finding.notes.push_back(Note::at(branch->location(), "the kernel's branches begin here"));
    finding.hint = fmt::format("add a branch for TILING_KEY_IS({}); a closing else does not count", tiling.key);
    session_->add(std::move(finding));
  }
  const size_t tensors = tensor_argument_count(bound);
  const bool takes_arguments = traits().parameter_count == tensors + 1 || traits().parameter_count == tensors + 2;
  if (!takes_arguments) {
    session_->add(
        entry(), rule::kTilingResultInvalid, Severity::kError,
        "the kernel takes {} arguments, and the OpDef gives it {} inputs and {} outputs, then {}the workspace "
        "and the tiling data",
        traits().parameter_count, bound.inputs.size(), bound.outputs.size(),
        reports_shapes(bound) ? "the output shapes, " : "");
  }
  const machine::CoreMix mix = machine::core_mix(traits().type, *bound.soc);
  if (mix.cube != 0 && mix.vector != 0 && tiling.block_dim > bound.soc->cube_cores) {
    session_->add(tiling.block_dim_place, rule::kTilingResultInvalid, Severity::kError,
                  "a mixed kernel has {} blocks, and {} has {} groups of cube and vector cores", tiling.block_dim,
                  bound.soc->name, bound.soc->cube_cores);
  }
  return takes_arguments && session_->error_count == errors_before;
}

Step<Launched> KernelLibrary::launch(const BoundOperator& bound, const host::Tiling& tiling,
                                     const DeviceBuffer& workspace) const {
  Arguments arguments;
  for (size_t i = 0; i < bound.inputs.size(); ++i)
    BELAY_TRY(arguments.add_parameter(bound.signature->inputs[i], bound.inputs[i], Role::kInput));
  for (size_t i = 0; i < bound.outputs.size(); ++i)
    BELAY_TRY(arguments.add_parameter(bound.signature->outputs[i], bound.outputs[i], Role::kOutput));
  auto prefilled = prefilled_outputs(bound, tiling, session_->request);
  const auto shape_report = reports_shapes(bound) ? BELAY_TRY(allocate_shape_report(bound)) : nullptr;
  if (shape_report != nullptr) {
    arguments.add(*shape_report, Role::kOutput);
    prefilled.push_back(shape_report.get());
  }
  arguments.add(workspace, Role::kWorkspace, bound.soc->core().system_workspace_bytes);
  if (traits().parameter_count == arguments.pointers.size())
    arguments.pointers.pop_back();  // the form without a workspace
  BELAY_TRY(arguments.add_bytes("the tiling data", Role::kTiling, std::as_bytes(std::span(tiling.data))));

  Outcome outcome = BELAY_TRY(session_->isolate(Side::kKernel, [&](const Channel& channel) -> Result<std::string> {
    const kernel::Entry& vector_entry = *BELAY_TRY(load_entry(built_->vector_side));
    const kernel::Entry& cube_entry =
        built_->cube_side.empty() ? vector_entry : *BELAY_TRY(load_entry(built_->cube_side));
    for (const auto& [buffer, role, contents] : arguments.bindings) {
      // This is for the sake of kernel_seconds. A sweep reports none, and plain reads fault pages in faster.
      const bool is_timed = session_->request.isolation != Isolation::kKernels;
      if (role == Role::kOutput || (is_timed && role != Role::kWorkspace)) buffer->prefault();
    }
    auto constants = machine::constants_beside(&vector_entry);
    if (&cube_entry != &vector_entry)
      std::ranges::copy(machine::constants_beside(&cube_entry), std::back_inserter(constants));
    const machine::Launch launch{
        .soc = bound.soc,
        .type = traits().type,
        .block_dim = tiling.block_dim,
        .kernel =
            [&](machine::CoreKind kind) {
              (kind == machine::CoreKind::kCube ? cube_entry : vector_entry).call(arguments.pointers.data());
            },
        .buffers = arguments.bindings,
        .constants = constants,
        .jobs = session_->request.jobs,
        .checks = session_->request.checks,
        .auto_sync = session_->request.auto_sync.value_or(built_->auto_sync),
        .batch_scheduled = tiling.schedule_mode == 1,
        .declares_type = traits().declares_type,
        .prefilled = prefilled,
        .on_finding = [&](const Finding& finding) { channel.send_finding(finding); },
        .on_print = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); },
        .on_stop = [&] { channel.give_up(); },
    };
    return encode(BELAY_TRY(launch_and_time(launch, *session_, bound)));
  }));
  if (auto overrun = blame_overrun(*session_, outcome, arguments, entry())) {
    outcome.findings.push_back(std::move(*overrun));
    outcome.end = Outcome::End::kReplied;
  }
  for (Finding& finding : outcome.findings) {
    if (finding.file.empty()) std::tie(finding.file, finding.line) = std::tie(entry().file, entry().line);
  }
  auto launched = BELAY_TRY(session_->accept<Launched>(std::move(outcome), "the kernel", rule::kCrash, entry()));
  if (launched && shape_report != nullptr && !session_->request.is_timing_only())
    adopt_reported_shapes(*session_, bound, *shape_report, entry());
  return launched;
}

}  // namespace belay::runner
