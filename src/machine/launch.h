// Runs a kernel on a simulated chip.
#pragma once

#include <pthread.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "arch/soc.h"
#include "check/bounds.h"
#include "findings/finding.h"
#include "isa/accuracy.h"
#include "machine/collectives.h"
#include "machine/device_buffer.h"

namespace belay::check {
class Contents;
}

namespace belay::timing {
class Recording;
}

namespace belay::machine {

struct Binding {
  const DeviceBuffer* buffer;
  isa::Role role;
  check::Contents* contents = nullptr;  // of a program's own memory, if it is checked
  uint32_t rank = 0;
};

enum class CoreKind : uint8_t { kVector, kCube };

// The store that last wrote a byte of a buffer, with its API's name as the message. No value if nothing wrote it, or if
// checks are off.
using LastStore = std::function<std::optional<Note>(const DeviceBuffer&, uint64_t offset_bytes)>;

// An infinity or NaN that a call makes of other values.
struct SpecialValue {
  bool is_nan;
  bool is_given;  // as a scalar argument
  const char* api;
  SourceLocation where;
};

struct Launch {
  const arch::Soc* soc = nullptr;
  isa::KernelType type = isa::KernelType::kVectorOnly;
  uint32_t block_dim = 1;
  std::array<uint32_t, 3> grid{};            // of a SIMT kernel, whose blocks `block_dim` counts
  std::optional<uint64_t> dynamic_ub_bytes;  // if the launch gives it
  std::function<void(CoreKind)> kernel;      // called once on each core's thread
  std::vector<Binding> buffers;
  // Each rank is a chip that runs the kernel on buffers of its own. They all take turns in one order.
  uint32_t ranks = 1;
  bool names_ranks = false;
  std::vector<std::vector<GroupMemory>> groups;  // of HCCL, each by rank
  std::function<void(size_t group)> server;      // called on the thread of one more core for each group
  // The constants_beside() each library that holds the kernel's code. Its `const __gm__` tables lie there. Without
  // them each core needs a new thread, since the kernel may have __BLOCK_LOCAL__ variables.
  std::vector<std::span<const uint8_t>> constants;
  // For an address that is neither of those: what a finding is to call it if it is a program's host memory, else null.
  std::function<const char*(uint64_t address)> name_host_memory;

  // Whether raw pointers may reach all of the host's memory, as in CANN's CPU mode.
  bool shares_host_memory = false;
  // False if the kernel was built so that its raw accesses go unseen.
  bool has_hooks = true;

  unsigned jobs = 1;
  check::Level checks = check::Level::kOn;
  bool fast_path = true;        // false takes no short cut; the bits and the findings are the same
  bool auto_sync = true;        // the compiler's --cce-auto-sync
  bool deterministic = false;   // whether the caller has asked for the same result in every run
  bool batch_scheduled = true;  // false if the tiling function did not call SetScheduleMode(1)
  bool declares_type = false;   // whether the author chose `type`, rather than leaving it to the compiler
  const SourceFunction* not_inline = nullptr;  // the list of the functions that auto-sync does not cover
  uint8_t switches = 0;                        // of BuildSwitch; `soc` already has the UB that they free
  bool allows_gaps = false;                    // in outputs, since the caller finds out whether anything reads them
  bool works_in_place = false;                 // some input is an output too
  // The outputs, or the workspace, that hold values before the launch: in-place tensors, and those that are pre-filled.
  std::vector<const DeviceBuffer*> prefilled;

  // What to put in undefined bits that the scalar unit reads on this line. Called on any core's thread.
  std::function<std::optional<uint8_t>(SourceLocation)> undefined_scalar_byte;
  // Whether this line's results are to be others that the chip might give; for an estimate, the exact ones. Likewise.
  std::function<bool(isa::Accuracy, SourceLocation)> varies_approximation;
  // Whether the infinities and NaN that this line makes are to be 1 or -1. Likewise.
  std::function<bool(SourceLocation)> mends_special_values;
  bool starts_saturated = false;  // as a chip might whose pages do not say what overflows give

  // Takes the cores' streams for timing. If it skips work, it may end the run, as a finding does, for lack of a value.
  timing::Recording* recording = nullptr;

  // Called one at a time, in an order that does not depend on `jobs`.
  FindingSink on_finding;
  std::function<void(std::string_view)> on_print;
  // The scalar unit reads undefined bits: the error that this is if the result depends on them.
  FindingSink on_undefined_scalar;
  // A core's first call on this line whose results are not exactly known, or are estimates.
  std::function<void(isa::Accuracy, const char* api, SourceLocation)> on_approximation;
  // A core's first on this line.
  std::function<void(const SpecialValue&)> on_special_value;
  // The kernel reads from its stack what the compiler fills unset variables with.
  std::function<void()> on_pattern_read;
  // A finding has ended the run. If this returns, the cores are unwound by an exception.
  std::function<void()> on_stop;
  // All cores have ended normally. The function that it is given is valid only during the call.
  std::function<void(const LastStore&)> on_end;
  // Called several times a second while the cores run, with their processor time and the thread that has the turn. If
  // it gives false, each core stops at its next instruction.
  std::function<bool(double processor_seconds, pthread_t with_turn)> on_progress;
  // A core has crashed, at `address` if the signal is SIGSEGV. Called on its thread, in its turn, from the handler. If
  // this returns, the signal goes on to the handler that was installed before the launch.
  std::function<void(int signal, const void* address)> on_crash;

  // A launch uses one host thread for this long, since waking others would cost a short one more than it saves.
  std::chrono::microseconds run_ahead_after{1000};
};

struct LaunchTotals {
  double seconds = 0;
  uint64_t instructions = 0;
};

struct Seat;

// Makes one core, on the calling thread, and runs it. False if it has to start again.
using CoreMain = bool (*)(const Seat& seat);

// It borrows the fault signals, and passes on those that are not its own. Launches may run at the same time if they
// share no buffer.
// An error is Belay's own failure.
Result<LaunchTotals> run(const Launch& launch, CoreMain core_main);

// How many cores of each kind one block takes.
struct CoreMix {
  uint32_t cube = 0;
  uint32_t vector = 0;
};

CoreMix core_mix(isa::KernelType type, const arch::Soc& soc);

// How many blocks can be live together.
uint32_t resident_blocks(isa::KernelType type, const arch::Soc& soc);

// Of the core that calls it.
uint32_t current_rank();

// Such as "vector core 3"; empty on a thread that is no core. Safe in a signal handler.
const char* current_core_name();

}  // namespace belay::machine
