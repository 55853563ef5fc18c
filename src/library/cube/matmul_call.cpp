// Iterate, GetTensorC and IterateAll.
#include "library/cube/matmul_call.h"

#include "kernel/cross_core.h"
#include "library/cube/matmul_rules.h"

namespace belay::library {

using isa::Pipe;
using isa::Space;

MatmulCall::MatmulCall(const kernel::Call& call, kernel::MatmulSettings& settings)
    : unit(Core::current(), call),
      matmul(settings),
      engine(engine_for<MatmulEngine>(unit.core, settings.engine)),
      is_message(unit.core.kind == CoreKind::kVector &&
                 (!unit.core.soc().core().separate_vector_cores || matmul.kind->driver == kernel::Driver::kClient)),
      computes(is_message || !unit.core.leaves_to_cube(call)),
      was_serving_(unit.core.cube.is_serving) {
  Core& core = unit.core;
  const bool needs_server = is_message && core.soc().core().separate_vector_cores;
  if (needs_server && core.chip.mix.cube == 0)
    unit.fail(rule::kCrossCoreDeadlock, "{} waits for a cube core, and the kernel's type launches none", call.api);
  if (needs_server && !core.cube.has_server) {
    unit.fail(rule::kCrossCoreDeadlock, "{} waits for a cube core that is not serving; REGIST_MATMUL_OBJ is missing",
              call.api);
  }
  core.cube.is_serving = was_serving_ || is_message;
}

MatmulCall::~MatmulCall() {
  unit.core.cube.is_serving = was_serving_;
  reply();
}

void MatmulCall::reply() const {
  if (std::exchange(has_requested_, false)) unit.announce(CubeUnit::Work::kReply);
}

void MatmulCall::enter(const kernel::View& output) const {
  if (!is_message) return;
  const auto in_ub = [](const kernel::View& view) { return view.space == Space::kUnified; };
  if (in_ub(output) || in_ub(matmul.a.view) || in_ub(matmul.b.view) || in_ub(matmul.bias) ||
      in_ub(matmul.a_scales.view) || in_ub(matmul.b_scales.view)) {
    unit.order(Pipe::kVector, Pipe::kMte3);
    unit.order(Pipe::kMte2, Pipe::kMte3);
  }
  // The message goes out behind the caller's stores.
  unit.order(Pipe::kScalar, Pipe::kMte3);
  if (unit.core.chip.mix.cube != 0 && !was_serving_ && !std::exchange(has_requested_, true))
    unit.announce(CubeUnit::Work::kRequest);
  unit.order(Pipe::kMte3, Pipe::kMte2);
  unit.order(Pipe::kMte2, Pipe::kMte1);
  unit.order(Pipe::kMte2, Pipe::kFixpipe);
}

void MatmulCall::wait() const {
  if (!is_message) return;
  reply();
  unit.order(Pipe::kCube, Pipe::kFixpipe);
  unit.order(Pipe::kFixpipe, Pipe::kScalar);
}

void MatmulCall::continue_or_restart() const {
  if (!std::exchange(matmul.restarts, false)) return;
  const MatmulProduct product = product_of(unit, matmul);
  check_object(unit, matmul, product);
  engine.begin(unit, matmul, product);
}

}  // namespace belay::library

namespace belay::kernel {
namespace {

using library::MatmulCall;
using library::MatmulEngine;
using UseKind = library::MatmulUse::Kind;

constexpr uint32_t kMaxMatmulObjects = 4;
constexpr uint8_t kAmongVectorCores = 1;
constexpr uint8_t kBetweenCubeAndVector = 2;

// Each object has two cross-core flags.
uint32_t start_flag(const MatmulSettings& matmul) { return 2 * matmul.order; }
uint32_t end_flag(const MatmulSettings& matmul) { return 2 * matmul.order + 1; }

bool keeps_step(const MatmulCall& current) {
  const machine::CoreMix mix = current.unit.core.chip.mix;
  return current.matmul.kind->driver == Driver::kDualMaster && mix.cube != 0 && mix.vector != 0;
}

// With both operands shared, a group's two vector cores ask for one product together.
bool is_joint(const MatmulCall& current) {
  return current.is_message && current.matmul.kind->a.is_shared && current.matmul.kind->b.is_shared &&
         current.matmul.kind->policy < PolicyKind::kSplitsRows && current.unit.core.identity.sub_block_count > 1;
}

void meet(const CubeUnit& unit, uint32_t flag) {
  send_flag(unit.core, unit.call, kAmongVectorCores, flag);
  await_flag(unit.core, unit.call, flag);
}

// Steps `index` past the blocks that a policy skips. False at the end.
bool find_block(const MatmulEngine& engine, uint64_t& index) {
  while (index < engine.block_count() && engine.skips(engine.block_at(index))) ++index;
  return index < engine.block_count();
}

void compute_into_workspace(const MatmulCall& current) {
  MatmulEngine& engine = current.engine;
  View place = current.matmul.workspace;
  if (place.space == Space::kNone) {
    current.unit.fail(rule::kParamRange,
                      "an asynchronous Iterate keeps its results for UB in a workspace; call SetWorkspace first");
  }
  for (uint64_t index = 0; find_block(engine, index); ++index) {
    engine.compute(current.unit, engine.block_at(index));
    engine.store(current.unit, {.view = place, .is_sequential = true});
    place = skipping(place, engine.elements_of(engine.block_at(index)));
  }
  engine.progress.is_in_workspace = true;
}

MatmulEngine::Block next_asynchronous_block(const MatmulCall& current) {
  MatmulEngine::Progress& progress = current.engine.progress;
  if (!find_block(current.engine, progress.fetched)) {
    current.unit.fail(rule::kCrossCoreDeadlock, "{} waits for a block of C, and all {} have been fetched",
                      current.unit.call.api, current.engine.block_count());
  }
  return current.engine.block_at(progress.fetched++);
}

// No page says what an M or N of 0 does. Published operators pass it, ignore what Iterate answers and fetch a whole
// block.
void iterate_despite_zero_shape(const MatmulCall& current) {
  MatmulSettings& matmul = current.matmul;
  if (matmul.restarts || matmul.single_k == 0 || (matmul.single_m != 0 && matmul.single_n != 0)) return;
  const Call& call = current.unit.call;
  current.unit.core.explain(call.where, rule::kBeyondCann, Severity::kWarning, [&](Finding& finding) {
    finding.message =
        fmt::format("{} fetches a block although singleCore{} was set to 0; Belay takes the tiling's value", call.api,
                    matmul.single_m == 0 ? 'M' : 'N');
    finding.hint = "give SetSingleShape the block's real size, or -1 to keep the tiling's";
  });
  if (matmul.single_m == 0) matmul.single_m = -1;
  if (matmul.single_n == 0) matmul.single_n = -1;
  matmul.restarts = true;
  matmul_iterate(call, matmul, false, true, {});
}

[[noreturn]] void refuse_fetch(const MatmulCall& current) {
  const Call& call = current.unit.call;
  const library::MatmulProduct product = library::product_of(current.unit, current.matmul);
  if (product.m() != 0 && product.n() != 0 && product.k() != 0)
    current.unit.fail(rule::kParamRange, "{} comes before an Iterate that returned true", call.api);
  Finding finding = Finding::at(
      call.where, rule::kParamRange, Severity::kError,
      fmt::format("{} has no block of C to fetch, since singleCoreM, singleCoreN and singleCoreK are {}, {} and {}",
                  call.api, product.m(), product.n(), product.k()));
  finding.hint = "SetSingleShape and SetTail take 0 for an empty product; -1 keeps the tiling's value";
  current.unit.core.fail(std::move(finding));
}

// Where the block lies, and its elements.
std::pair<View, uint64_t> next_in_workspace(const MatmulCall& current) {
  const uint64_t elements = current.engine.elements_of(next_asynchronous_block(current));
  const uint64_t offset =
      std::exchange(current.engine.progress.fetched_elements, current.engine.progress.fetched_elements + elements);
  current.wait();
  return {skipping(current.matmul.workspace, offset), elements};
}

}  // namespace

bool register_matmuls(const Call& call, Driver driver, uint32_t count) {
  Core& core = Core::current();
  if (count > kMaxMatmulObjects)
    core.report(call, rule::kParamRange, Severity::kError, "{} is given {} objects, and takes {}", call.api, count,
                kMaxMatmulObjects);
  const machine::CoreMix mix = core.chip.mix;
  if (driver == Driver::kDirect || mix.vector == 0 || !core.soc().core().separate_vector_cores) return false;
  core.cube.matmul_objects = count;
  if (driver == Driver::kDualMaster) return false;
  if (core.kind == CoreKind::kCube) return true;
  core.cube.has_server = true;
  const machine::Binding* workspace = core.chip.buffer_with_role(isa::Role::kWorkspace, core.rank);
  const uint64_t system_bytes = core.soc().core().system_workspace_bytes;
  if (workspace != nullptr && workspace->buffer->host().size() < system_bytes) {
    core.report(call, rule::kWorkspaceOutOfBounds, Severity::kError,
                "Matmul passes its messages through the system's {} bytes of workspace, and the tiling function "
                "reserved {}; add GetLibApiWorkSpaceSize()",
                system_bytes, workspace->buffer->host().size());
  }
  return false;
}

void report_removed(const Call& call, Driver driver, const char* parameter) {
  Core::current().report(call, rule::kParamRange, driver == Driver::kClient ? Severity::kError : Severity::kWarning,
                         "{} is called, although {} of the MatmulConfig leaves its code out", call.api, parameter);
}

void report_unanswered(const Call& call, const char* parameter) {
  Core& core = Core::current();
  if (!core.cube.has_server) return;
  core.report(call, rule::kParamRange, Severity::kWarning,
              "{} waits for an answer of the cube core, and no call has asked for one by setting {}", call.api,
              parameter);
}

bool matmul_iterate(const Call& call, MatmulSettings& matmul, bool accumulates, bool waits, const View& into) {
  const MatmulCall current(call, matmul);
  if (!current.computes) return false;
  MatmulEngine& engine = current.engine;
  current.continue_or_restart();
  MatmulEngine::Progress& progress = engine.progress;
  const bool is_first = progress.iterated == 0;
  if (!find_block(engine, progress.iterated)) return false;
  const MatmulEngine::Block block = engine.block_at(progress.iterated++);
  if (is_first)
    library::check_use(current.unit, matmul, engine.product(),
                       {UseKind::kIterate, {.waits = waits}, into, accumulates});
  if (accumulates && engine.block_count() > 1) {
    current.unit.core.report(call, rule::kParamRange, Severity::kError,
                             "enPartialSum needs C to be one base block, and it is {} x {}, which is {}",
                             engine.product().m(), engine.product().n(), engine.block_count());
  }
  current.enter({});
  if (!waits && current.is_message && !accumulates) {
    progress.is_asynchronous = true;
    if (is_first && matmul.kind->c.space == Space::kUnified) compute_into_workspace(current);
    return true;
  }
  engine.compute(current.unit, block, accumulates, into);
  progress.has_result = true;
  progress.is_partial_sum = accumulates;
  if (waits && current.is_message) current.unit.order(Pipe::kCube, Pipe::kScalar);
  return true;
}

void matmul_fetch(const Call& call, MatmulSettings& matmul, const MatmulOutput& output, const View& copy) {
  const MatmulCall current(call, matmul);
  if (!current.computes) return;
  MatmulEngine& engine = current.engine;
  const MatmulEngine::Progress& progress = engine.progress;
  const CubeUnit& unit = current.unit;
  if (progress.is_in_workspace) {
    if (output.view.space != Space::kUnified)
      unsupported(call, "an asynchronous Iterate whose C is in VECIN can be fetched only into UB");
    const auto [place, elements] = next_in_workspace(current);
    unit.scatter_rows({output.view}, arch::kBlockBytes, {place}, 1, size_bytes(place.type, elements));
    if (output.waits) unit.order(Pipe::kMte2, Pipe::kScalar);
    return;
  }
  if (!progress.is_asynchronous && !progress.has_result) iterate_despite_zero_shape(current);
  if (!progress.is_asynchronous && !progress.has_result) refuse_fetch(current);
  library::check_use(unit, matmul, engine.product(), {UseKind::kFetch, output, copy});
  current.enter(copy.space != Space::kNone ? copy : output.view);
  if (progress.is_asynchronous) {
    engine.compute(unit, next_asynchronous_block(current));
  } else if (current.is_message && unit.core.cube.last_engine != &engine && !progress.is_partial_sum) {
    // Another object has used L0C since. The chip would have kept this one's result in the workspace.
    engine.compute(unit, engine.block_at(progress.iterated - 1));
  }
  engine.store(unit, library::target_of(unit, matmul, engine.product(), output));
  if (copy.space != Space::kNone)
    engine.store(unit, library::target_of(unit, matmul, engine.product(), {copy, 0, output.is_sequential}));
  current.wait();
}

uint64_t matmul_fetch_in_place(const Call& call, MatmulSettings& matmul) {
  const MatmulCall current(call, matmul);
  if (!current.computes) return 0;
  if (!current.engine.progress.is_in_workspace)
    current.unit.fail(rule::kParamRange, "{} without a tensor needs an asynchronous Iterate whose C is in VECIN",
                      call.api);
  return next_in_workspace(current).first.address;
}

void matmul_all(const Call& call, MatmulSettings& matmul, const MatmulOutput& output, bool is_fake) {
  const MatmulCall current(call, matmul);
  const CubeUnit& unit = current.unit;
  if (!current.computes) {
    if (keeps_step(current)) send_flag(current.unit.core, call, kBetweenCubeAndVector, start_flag(matmul));
    if (keeps_step(current) && output.waits) await_flag(current.unit.core, call, end_flag(matmul));
    return;
  }
  if (keeps_step(current)) await_flag(current.unit.core, call, start_flag(matmul));
  if (is_fake) library::check_use(unit, matmul, {}, {.kind = UseKind::kAll, .output = output, .is_fake = true});
  if (is_joint(current)) meet(current.unit, start_flag(matmul));
  if (!is_fake && (!is_joint(current) || unit.core.identity.sub_block == 0)) {
    matmul.restarts = true;
    current.continue_or_restart();
    library::check_use(unit, matmul, current.engine.product(), {UseKind::kAll, output});
    current.enter(output.view);
    current.engine.compute_and_store_all(unit, library::target_of(unit, matmul, current.engine.product(), output));
    matmul.restarts = true;
    // End can only follow the wait, and other objects compute meanwhile.
    if (!output.waits) matmul_end(matmul);
  }
  if (output.waits || is_joint(current)) current.wait();
  if (is_joint(current)) meet(current.unit, end_flag(matmul));
  if (keeps_step(current)) {
    unit.order(Pipe::kFixpipe, Pipe::kScalar);
    send_flag(current.unit.core, call, kBetweenCubeAndVector, end_flag(matmul));
  }
}

void matmul_end(const MatmulSettings& matmul) {
  auto& last = Core::current().cube.last_matmul;
  if (last.engine == matmul.engine) last.awaits_end = false;
}

void matmul_wait(const Call& call, MatmulSettings& matmul, bool for_copy) {
  const MatmulCall current(call, matmul);
  if (keeps_step(current) && !current.computes && !for_copy) await_flag(current.unit.core, call, end_flag(matmul));
  current.wait();
  if (for_copy && current.is_message) current.unit.order(Pipe::kMte2, Pipe::kVector);
}

}  // namespace belay::kernel
