#include "machine/core.h"

#include "check/checker.h"
#include "machine/not_inline.h"
#include "timing/recorder.h"

namespace belay::machine {

// This model is the quickest. With it, dlopen has room for only about 1 KiB of thread-local variables in the whole
// library, so large ones lie on the heap.
[[gnu::tls_model("initial-exec")]] constinit thread_local Core* Core::this_threads_core = nullptr;

Core::Core(const Seat& seat)
    : chip(seat.chip),
      index(seat.core),
      is_server(index >= chip.first_server()),
      rank(is_server ? 0 : static_cast<uint32_t>(index / chip.cores_per_rank())),
      place(index % chip.cores_per_rank()),
      kind(!is_server && index % (chip.mix.cube + chip.mix.vector) < chip.mix.cube ? CoreKind::kCube
                                                                                   : CoreKind::kVector),
      name(chip.core_name(index)),
      turn(seat, [this] { scalar.settle(); }),
      reporter([this](Finding finding) { record(std::move(finding)); }),
      registers(executor_.registers),
      executor_(chip.launch, turn, approximations) {
  const Launch& launch = chip.launch;
  const check::LocalValues values{unified(), registers.data(), &executor_.cube(),
                                  std::bind_front(&Core::meet_undefined_scalar, this),
                                  launch.on_undefined_scalar || launch.undefined_scalar_byte};
  // The compiler adds nothing to a cube core's code.
  const bool auto_sync = launch.auto_sync && kind != CoreKind::kCube;
  check::Checker::Setting setting{soc(),  launch.checks, auto_sync, launch.fast_path, launch.has_hooks, index,
                                  values, chip.history,  turn};
  setting.deterministic = launch.deterministic && !is_server;
  setting.is_server = is_server;
  if (auto_sync && launch.not_inline != nullptr && launch.not_inline->name != nullptr)
    setting.not_inline_function = std::bind_front(function_around, launch.not_inline);
  checker_ = std::make_unique<check::Checker>(setting, reporter);
  if (launch.recording != nullptr)
    recorder_ = std::make_unique<timing::Recorder>(*launch.recording, index, auto_sync, freeway.code_blocks);
  readers_ = {checker_.get(), recorder_.get(), &executor_};
  std::erase(readers_, nullptr);
  this_threads_core = this;
}

std::pair<const void*, const void*> Core::undefined_bits_for_debugger() const {
  return static_cast<const check::Checker&>(*checker_).undefined_bits().for_debugger();
}

Core::~Core() {
  RawAccesses::end();
  this_threads_core = nullptr;
}

bool Core::run(const std::function<void()>& program) {
  if (chip.may_restart_cores) {
    if (sigsetjmp(turn.restart_point, /*savemask=*/1) != 0) return false;
  }
  try {
    turn.poll();
    if (setjmp(after_kernel_) == 0) {
      raw.begin(__builtin_frame_address(0));
      program();
      announce(isa::event::Returned{});
    }
  } catch (const Stopped&) {
    // Whoever stopped the run has reported why.
  }
  turn.take_quietly();
  announce_quietly(isa::event::Ended{});
  if (!chip.scheduler.is_stopping()) chip.instructions += instruction_count_;
  return true;
}

void Core::record(Finding finding) {
  // An operator that declares no output can only mean to work in place. An optimiser declares only one of those that it
  // updates.
  if (finding.rule == rule::kInputWritten &&
      (chip.launch.works_in_place || chip.buffer_with_role(isa::Role::kOutput) == nullptr))
    finding.severity = Severity::kWarning;
  finding.core = name;
  finding.core_count = 1;
  turn.report(std::move(finding));
}

void Core::issue(const isa::Instruction& instruction) {
  scalar.settle();
  turn.poll();
  show(instruction);
  if (!instruction.inputs.empty() && instruction.inputs[0].space == isa::Space::kGlobal) turn.count_look();
}

void Core::issue(isa::RegisterAccess& access) {
  scalar.settle();
  turn.poll();
  ++instruction_count_;
  if (checker_->read(access) == isa::Course::kStop || (recorder_ && recorder_->read(access) == isa::Course::kStop))
    turn.stop();
}

void Core::watch_ub(size_t number, const kernel::UbWatch& watch, SourceLocation where) {
  scalar.settle();
  if (!watches_) watches_ = std::make_unique<UbWatches>();
  watches_->set(number, watch, where);
}

void Core::show(const isa::Instruction& instruction) {
  instruction_count_ += instruction.accesses;
  if (watches_) {
    if (std::optional<Finding> exception = watches_->exception_for(instruction)) fail(std::move(*exception));
  }
  isa::Course course = checker_->read(instruction);
  if (course == isa::Course::kGoOn && recorder_ != nullptr) course = recorder_->read(instruction);
  if (course == isa::Course::kStop) turn.stop();
  if (course == isa::Course::kGoOn && !instruction.outputs.empty()) executor_.read(instruction);
}

isa::Need Core::need_of(const isa::Instruction& accesses) {
  if (watches_) return isa::Need::kEach;
  isa::Need need = isa::Need::kCount;
  for (isa::Reader* reader : readers_) need = std::max(need, reader->need_of(accesses));
  return need;
}

bool Core::announce_quietly(const isa::Event& event) {
  bool goes_on = true;
  try {
    if (!chip.scheduler.is_stopping()) scalar.settle();
  } catch (const Stopped&) {
    goes_on = false;
  }
  for (isa::Reader* reader : readers_) goes_on = reader->observe(event) && goes_on;
  return goes_on;
}

}  // namespace belay::machine
