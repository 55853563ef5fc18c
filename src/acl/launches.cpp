// The host's side of <<<>>> and ICPU_RUN_KF.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <tuple>
#include <utility>

#include "acl/kernel_run.h"
#include "base/arithmetic.h"
#include "host/platform.h"
#include "isa/arithmetic.h"
#include "machine/launch.h"

namespace belay::program {
namespace {

using acl::ApiCall;
using acl::KernelRun;
using isa::KernelType;

std::optional<KernelType> debug_kernel_mode;
uint64_t debug_tiling_key = 0;

std::map<std::tuple<Side, uint64_t, std::string>, const Instance*>& device_sides() {
  static std::map<std::tuple<Side, uint64_t, std::string>, const Instance*> bodies;
  return bodies;
}

bool refuse(const ApiCall& call, Rule rule, std::string_view message) {
  call.fail(ACL_ERROR_INVALID_PARAM, rule, Severity::kError, message);
  return false;
}

// What this thread's calls of __global__ functions have left for a launch to start.
thread_local struct PreparedRuns {
  // NOLINTNEXTLINE(bugprone-exception-escape): a Result throws only if it is read without a test
  ~PreparedRuns() {
    for (const KernelRun& run : runs) {
      refuse(ApiCall(run.kernel.name, run.kernel.where), rule::kRuntimeMisuse,
             "is a __global__ function, and was called without <<<>>>");
    }
  }

  std::vector<KernelRun> runs;
  const void* workspace = nullptr;
} prepared;

KernelType type_by_calls(KernelType by_names, uint8_t of_vector_side, uint8_t of_cube_side) {
  if ((of_cube_side & Instance::kCubeWork) == 0) return by_names;
  if (by_names == KernelType::kMix1To2 && of_vector_side != 0) return by_names;
  // If the vector side has the cube's calls too, its copies are the cube's as well.
  const bool has_vector_work = (of_vector_side & Instance::kVectorWork) != 0 || of_vector_side == Instance::kMoves;
  return has_vector_work ? KernelType::kMix1To2 : KernelType::kCubeOnly;
}

// Null if that side was not built.
const Instance* code_of(Side side, const Kernel& kernel) {
  const auto found = device_sides().find({side, kernel.unit, kernel.instance});
  return found == device_sides().end() ? nullptr : found->second;
}

// Gives the kernel its vector side and its type, and returns its cube side.
const Instance* join_sides(Kernel& kernel, bool keeps_type) {
  if (kernel.code == nullptr) kernel.code = code_of(Side::kVector, kernel);
  const Instance* cube_side = code_of(Side::kCube, kernel);
  if (kernel.code != nullptr && cube_side != nullptr && !kernel.declares_type && !keeps_type)
    kernel.type = type_by_calls(kernel.type, kernel.code->calls, cube_side->calls);
  return cube_side;
}

bool complete(const ApiCall& call, KernelRun& run, int64_t blocks) {
  const char* name = run.kernel.name;
  if (blocks < 1 || blocks > arch::kMaxBlockDim) {
    return refuse(call, rule::kParamRange,
                  fmt::format("of {} has {} blocks, outside 1 to {}", name, blocks, arch::kMaxBlockDim));
  }
  run.blocks = static_cast<uint32_t>(blocks);
  if (const arch::Soc* installed = *host::machine_soc(); installed != nullptr && installed != run.soc) {
    return refuse(
        call, rule::kRuntimeMisuse,
        fmt::format("of {} fails: it was built for {}, and this machine has {}", name, run.soc->name, installed->name));
  }
  const Instance* cube_side = join_sides(run.kernel, run.is_cpu_mode && debug_kernel_mode);
  if (run.kernel.code == nullptr) {
    return refuse(call, rule::kRuntimeMisuse,
                  fmt::format("of {} is hidden from the device compiler, so this instance of the template was not "
                              "built; launch it outside any test of __NPU_ARCH__ or __CCE_AICORE__",
                              name));
  }
  const machine::CoreMix mix = machine::core_mix(run.kernel.type, *run.soc);
  if (mix.cube == 0) return true;
  if (mix.vector != 0 && run.blocks > run.soc->cube_cores) {
    return refuse(call, rule::kParamRange,
                  fmt::format("of the mixed kernel {} has {} blocks, and {} has {} groups of cube and vector cores",
                              name, blocks, run.soc->name, run.soc->cube_cores));
  }
  if (cube_side == nullptr) {
    return refuse(call, rule::kUnsupportedApi,
                  fmt::format("of {} needs cube cores, and the kernel was not built for them; declare it __cube__ or "
                              "__mix__, and launch it outside any test of the core's kind",
                              name));
  }
  run.cube_body = cube_side->body;
  return true;
}

aclError put_on_stream(const ApiCall& call, KernelRun run, int64_t blocks, acl::Queue& queue) {
  if (!complete(call, run, blocks)) return queue.failure = ACL_ERROR_INVALID_PARAM;
  run.is_deterministic = call.is_deterministic();
  run.launched_at = call.where.line != 0 ? call.where : run.kernel.where;
  acl::Work work{run.kernel.name, call.where, {}, [run, &runtime = *call] { return run_kernel(runtime, run); }};
  for (const uint64_t word : run.arguments) {
    const auto* pointer = reinterpret_cast<const void*>(word);
    // A small number, with stale padding beside it, can pass for a pointer into an allocation's wide guards.
    const acl::Memory memory = call->memory_near(pointer);
    if (memory == nullptr || memory->buffer().is_mapped(word) ||
        std::ranges::count(run.named, pointer, &Argument::pointer) != 0)
      work.memory.push_back(pointer);
  }
  call->enqueue(queue, std::move(work));
  return ACL_SUCCESS;
}

void withhold_host_memory(const ApiCall& call, KernelRun& run) {
  for (const Argument& argument : run.named) {
    if (!is_host_memory(*call, argument.pointer)) continue;
    const uint64_t skipped_bytes = argument.pointer == run.workspace ? run.soc->core().system_workspace_bytes : 0;
    run.withheld.withhold(argument, skipped_bytes, run.arguments);
  }
}

// In CANN's CPU mode a core is a copy of the process, and programs rely on its reading their stack and their heap.
void lend_host_memory(const ApiCall& call, KernelRun& run) {
  constexpr uint64_t kMaxLentBytes = uint64_t{1} << 20;
  constexpr uint64_t kLowestPointer = uint64_t{1} << 32;  // anything smaller is more likely a number
  const uint64_t page_bytes = getpagesize();
  for (const uint64_t word : run.arguments) {
    const auto* pointer = reinterpret_cast<const uint8_t*>(word);
    if (word < kLowestPointer || !is_host_memory(*call, pointer)) continue;
    uint64_t end = round_down(word, page_bytes);
    while (end < word + kMaxLentBytes && msync(reinterpret_cast<void*>(end), page_bytes, MS_ASYNC) == 0)
      end += page_bytes;
    if (end <= word) continue;
    run.host_memory.emplace_back(pointer, end - word);
    call.fail(ACL_SUCCESS, rule::kBeyondCann, Severity::kWarning,
              fmt::format("gives {} a pointer that is not from GmAlloc; on the chip, it could not read host memory",
                          run.kernel.name));
  }
}

bool has_prepared(const ApiCall& call) {
  return !prepared.runs.empty() || refuse(call, rule::kRuntimeMisuse, "is given a function that is not __global__");
}

aclError start_prepared(SourceLocation where, const Configuration& configuration, void* stream) {
  const ApiCall call("the launch", where);
  if (!has_prepared(call)) return ACL_ERROR_INVALID_PARAM;
  KernelRun run = std::move(prepared.runs.back());
  prepared.runs.pop_back();
  if (const aclError code = call.require_context(Severity::kError)) return code;
  const auto queue = call->queue(stream);
  if (queue == nullptr) {
    refuse(call, rule::kRuntimeMisuse, "is given a stream that was never created, or has been destroyed");
    return ACL_ERROR_INVALID_PARAM;
  }
  withhold_host_memory(call, run);
  run.configuration = configuration;
  if (configuration.is_simt)
    std::tie(run.kernel.type, run.kernel.declares_type) = std::pair(KernelType::kVectorOnly, true);
  const auto [across, down, deep] = configuration.blocks;
  const isa::Whole blocks = std::min<isa::Whole>(isa::Whole{across} * down * deep, INT64_MAX);
  return put_on_stream(call, std::move(run), static_cast<int64_t>(blocks), *queue);
}

}  // namespace

void prepare(const Kernel& kernel, const void* arguments, size_t argument_bytes,
             std::initializer_list<Argument> named) {
  KernelRun& run =
      prepared.runs.emplace_back(KernelRun{.kernel = kernel, .soc = host::soc_to_run(*arch::find_soc(kernel.soc))});
  run.arguments.resize(divide_up(argument_bytes, sizeof(uint64_t)));
  std::memcpy(run.arguments.data(), arguments, argument_bytes);
  run.named = named;
  run.workspace = std::exchange(prepared.workspace, nullptr);
}

int launch(SourceLocation where, const Configuration& configuration, void* stream) {
  const aclError code = start_prepared(where, configuration, stream);
  acl::deliver_findings();
  return code;
}

Prepared take_prepared() {
  static std::vector<uint64_t> arguments;
  KernelRun run = std::move(prepared.runs.at(0));
  prepared.runs.clear();
  arguments = std::move(run.arguments);
  const Instance* cube_side = join_sides(run.kernel, false);
  return {run.kernel, cube_side == nullptr ? nullptr : cube_side->body, arguments.data(),
          arguments.size() * sizeof(uint64_t)};
}

void launch_and_wait(SourceLocation where, int64_t blocks) {
  const ApiCall call("ICPU_RUN_KF", where);
  call->is_cpu_mode = true;
  if (!has_prepared(call)) return;
  for (KernelRun& run : std::exchange(prepared.runs, {})) {
    // MIX_MODE leaves the ratio to the kernel.
    const bool keeps_ratio = debug_kernel_mode == KernelType::kMix1To2 && run.kernel.type == KernelType::kMix1To1;
    if (debug_kernel_mode && !keeps_ratio) run.kernel.type = *debug_kernel_mode;
    lend_host_memory(call, run);
    run.is_cpu_mode = true;
    run.tiling_key = debug_tiling_key;
    put_on_stream(call, std::move(run), blocks, *call->default_queue);
  }
  call->wait(*call->default_queue);
}

void* take_workspace(const void* workspace, const char* soc) {
  auto* first = static_cast<uint8_t*>(const_cast<void*>(workspace));
  if (is_on_core() || first == nullptr) return first;
  prepared.workspace = workspace;
  return first + (*arch::find_soc(soc))->core().system_workspace_bytes;
}

void add_side(Side side, uint64_t unit, const char* instance, const Instance& code) {
  device_sides()[{side, unit, instance}] = &code;
}

void set_kernel_mode(KernelType type) { debug_kernel_mode = type; }
void set_tiling_key(uint64_t key) { debug_tiling_key = key; }

void* allocate_global(SourceLocation where, size_t bytes) {
  const ApiCall call("GmAlloc", where);
  call->is_cpu_mode = true;
  return allocate_on_device(call, bytes, acl::Allocation::Reach::kHostToo);
}

void free_global(SourceLocation where, void* pointer) { free_on_device(ApiCall("GmFree", where), pointer); }

bool write_on_host(const char* path, const char* bytes, size_t count) {
  return static_cast<bool>(write_file(path, {std::string_view(bytes, count)}));
}

int print_on_host(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const int length = std::vprintf(format, arguments);
  va_end(arguments);
  return length;
}

void fail_on_host(SourceLocation where, const char* expression) {
  fmt::print(stderr, "{}:{}: Assertion `{}' failed.\n", where.file, where.line, expression);
  std::abort();
}

}  // namespace belay::program
