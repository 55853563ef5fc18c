#include "engine/worker/loaded_kernel.h"

#include <dlfcn.h>

#include "base/text.h"
#include "belay/abi/kernel/kernel_entry.h"
#include "belay/abi/kernel/threads.h"
#include "belay/abi/program/program.h"
#include "kernel/declarations.h"
#include "machine/constants.h"
#include "toolchain/program/direct_library.h"

namespace belay::engine {
namespace {

struct LoadedKernel {
  const kernel::Entry* vector_entry = nullptr;
  const kernel::Entry* cube_entry = nullptr;
  kernel::Declarations declared;
  std::vector<std::span<const uint8_t>> constants;
};

// A library declares itself only when it is first loaded, so the cube side adds to what the vector side has said.
Result<const LoadedKernel*> load_kernel(const LoadKernel& sides) {
  static std::map<std::pair<std::string, std::string>, LoadedKernel> all;
  if (const auto known = all.find({sides.vector_side, sides.cube_side}); known != all.end()) return &known->second;
  const bool adds_cube = !sides.cube_side.empty();
  LoadedKernel loaded = adds_cube ? *BELAY_TRY(load_kernel({sides.vector_side})) : LoadedKernel();
  kernel::exchange_declarations(loaded.declared);
  void* handle = dlopen((adds_cube ? sides.cube_side : sides.vector_side).c_str(), RTLD_NOW | RTLD_LOCAL);
  loaded.declared = kernel::exchange_declarations({});
  loaded.cube_entry =
      static_cast<const kernel::Entry*>(handle == nullptr ? nullptr : dlsym(handle, "belay_kernel_entry"));
  if (loaded.cube_entry == nullptr) return error("cannot load the kernel: {}", dlerror());
  if (!adds_cube) loaded.vector_entry = loaded.cube_entry;
  std::ranges::copy(machine::constants_beside(loaded.cube_entry), std::back_inserter(loaded.constants));
  return &(all[{sides.vector_side, sides.cube_side}] = std::move(loaded));
}

// Calling such a kernel on the host only prepares its launch.
Result<program::Prepared> prepare_direct(const LoadKernel& sides, std::span<uint8_t* const> pointers,
                                         std::span<const uint8_t> values) {
  static std::map<std::string, void*> handles;
  void*& handle = handles[sides.vector_side];
  if (handle == nullptr) handle = dlopen(sides.vector_side.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* call = handle == nullptr ? nullptr : dlsym(handle, toolchain::kDirectCall);
  if (call == nullptr) return error("cannot load the kernel: {}", dlerror());
  reinterpret_cast<void (*)(uint8_t* const*, const void*)>(call)(pointers.data(), values.data());
  program::Prepared prepared = program::take_prepared();
  if (sides.direct->threads != 0)
    std::tie(prepared.kernel.type, prepared.kernel.declares_type) = std::pair(isa::KernelType::kVectorOnly, true);
  return prepared;
}

Status attach_direct(const LoadKernel& sides, std::vector<uint8_t*> given, std::span<const uint8_t> values,
                     machine::Launch& launch) {
  const DirectCall& call = *sides.direct;
  if (values.size() != call.value_bytes)
    return error("the kernel's arguments take {} bytes, not {}", call.value_bytes, values.size());
  if (launch.ranks > 1) return error("a kernel that is launched directly has no HCCL groups, and so runs on one rank");
  if (call.takes_system_workspace) given.end()[-2] -= launch.soc->core().system_workspace_bytes;
  const auto [kernel, cube_body, arguments, argument_bytes] =
      BELAY_TRY(prepare_direct(sides, mapped(call.arguments, [&](size_t index) { return given[index]; }), values));
  if (kernel.code == nullptr || (cube_body == nullptr && machine::core_mix(kernel.type, *launch.soc).cube != 0))
    return error("{} was not built for all its cores; declare it __vector__, __cube__ or __mix__", kernel.name);
  std::tie(launch.type, launch.declares_type, launch.not_inline, launch.switches) =
      std::tie(kernel.type, kernel.declares_type, kernel.not_inline, kernel.switches);
  launch.constants = machine::constants_beside(reinterpret_cast<const void*>(kernel.code->body));
  launch.constants.emplace_back(static_cast<const uint8_t*>(arguments), argument_bytes);
  if (call.threads != 0) launch.grid = {launch.block_dim, 1, 1};
  launch.kernel = [kernel = kernel, cube_body = cube_body, arguments = arguments,
                   threads = call.threads](machine::CoreKind kind) {
    if (threads != 0)
      return kernel::simt::run_threads({"the launch", kernel.where}, {threads, 1, 1}, kernel.code->body, arguments);
    (kind == machine::CoreKind::kCube ? cube_body : kernel.code->body)(arguments);
  };
  return {};
}

}  // namespace

Result<KernelTraits> traits_of(const LoadKernel& sides) {
  if (const auto& call = sides.direct) {
    const program::Kernel kernel = BELAY_TRY(prepare_direct(sides, std::vector<uint8_t*>(call->arguments.size()),
                                                            std::vector<uint8_t>(call->value_bytes)))
                                       .kernel;
    return KernelTraits{kernel.type, kernel.declares_type};
  }
  const LoadedKernel& loaded = *BELAY_TRY(load_kernel(sides));
  const kernel::Declarations& declared = loaded.declared;
  return KernelTraits{declared.type(),
                      declared.default_type || declared.type_for_key,
                      declared.tiling_keys,
                      declared.untyped_keys(),
                      loaded.vector_entry->parameter_count,
                      (*loaded.cube_entry->unchecked != '\0' ? loaded.cube_entry : loaded.vector_entry)->unchecked};
}

Status attach_kernel(const LoadKernel& sides, std::vector<std::vector<uint8_t*>>& pointers,
                     std::span<const uint8_t> tiling_data, machine::Launch& launch) {
  if (sides.direct) return attach_direct(sides, pointers[0], tiling_data, launch);
  const LoadedKernel& loaded = *BELAY_TRY(load_kernel(sides));
  const KernelTraits traits = BELAY_TRY(traits_of(sides));
  for (std::vector<uint8_t*>& own : pointers) {
    if (traits.parameter_count + 1 == own.size()) own.erase(own.end() - 2);  // it takes no workspace
  }
  std::tie(launch.type, launch.declares_type, launch.constants) =
      std::tie(traits.type, traits.declares_type, loaded.constants);
  std::tie(launch.not_inline, launch.switches) =
      std::tie(loaded.vector_entry->not_inline, loaded.vector_entry->switches);
  launch.kernel = [&loaded, &pointers](machine::CoreKind kind) {
    (kind == machine::CoreKind::kCube ? loaded.cube_entry : loaded.vector_entry)
        ->call(pointers[machine::current_rank()].data());
  };
  return {};
}

}  // namespace belay::engine
