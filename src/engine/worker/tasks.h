// All that a worker can be asked to do with the author's code, and what it may tell on the way.
#pragma once

#include <variant>

#include "engine/settings.h"
#include "engine/worker/channel.h"
#include "engine/worker/filling.h"
#include "engine/worker/shared_buffer.h"
#include "host/call.h"
#include "kernel/launch.h"
#include "machine/code_coverage.h"
#include "timing/pictures.h"
#include "timing/recording.h"

namespace belay::engine {

struct Describe {
  using Answer = host::LibraryDescription;
  std::string library;
};

// What a host function is called with.
struct HostCall {
  std::string library;
  std::string soc;
  host::Case problem;
  std::vector<std::optional<BufferPlace>> values;  // for each input tensor in order, if the function may read it
  bool keeps_state = false;
  Filling filling;
};

// Both answer for each output tensor in order, and with an empty list if the function returns a failure.
struct InferShapes {
  using Answer = std::vector<Shape>;
  HostCall call;
};

struct InferDtypes {
  using Answer = std::vector<ge::DataType>;
  HostCall call;
};

struct Tile {
  using Answer = std::optional<host::Tiling>;  // nothing if the library lacks the function
  HostCall call;
  bool is_on_device = false;
  bool is_silent = false;  // what the function prints is dropped
  bool is_covered = false;
};

// What a kernel says of itself as it loads.
struct KernelTraits {
  isa::KernelType type = isa::KernelType::kVectorOnly;
  bool declares_type = false;
  std::set<uint64_t> tiling_keys;
  std::set<uint64_t> untyped_keys;
  size_t parameter_count = 0;
  std::string unchecked;  // what its build had to give up
};

// How to call a kernel that a program would launch. Its library holds both sides.
struct DirectCall {
  std::vector<size_t> arguments;  // for each parameter, which tensor argument it takes; after those comes the workspace
  uint64_t value_bytes = 0;
  bool takes_system_workspace = false;
  uint32_t threads = 0;
};

struct LoadKernel {
  using Answer = KernelTraits;
  std::string vector_side;
  std::string cube_side;  // empty unless the kernel type has cube cores
  std::optional<DirectCall> direct;
};

struct KernelArgument {
  struct Member {
    std::string label;
    TensorType type;
    BufferPlace place;
  };

  std::string list_name;  // empty unless it is a dynamic parameter
  std::vector<Member> tensors;
  bool is_output = false;
  bool is_prefilled = false;  // the kernel need not write it in full
  bool is_drawn = false;      // in the pictures
};

// A line whose results are estimates, or are not exactly known.
struct Approximation {
  isa::Accuracy accuracy = isa::Accuracy::kExact;
  std::string api;
  host::Place place;
};

// A line that makes an infinity or NaN of other values.
struct SpecialLine {
  bool makes_nan = false;
  bool is_given = false;  // the value is a scalar argument
  std::string api;
  host::Place place;
};

struct Launched {
  machine::LaunchTotals totals;
  std::optional<timing::Profile> profile;
  std::optional<timing::Pictures> pictures;
  std::optional<timing::Places> wanted;  // a timing-only run has ended early, and must start afresh with these computed
  std::vector<timing::Reach> reaches;
  std::vector<std::optional<Note>> last_stores;  // for the bytes that KernelEnd's answer names
};

struct LaunchKernel {
  using Answer = Launched;
  LoadKernel kernel;
  std::string soc;
  std::vector<KernelArgument> arguments;
  uint64_t workspace_bytes = 0;
  std::vector<uint8_t> tiling_data;
  uint32_t block_dim = 1;
  bool batch_scheduled = false;
  bool auto_sync = true;
  bool deterministic = false;
  check::Level checks = check::Level::kOn;
  bool fast_path = true;
  unsigned jobs = 1;
  std::optional<Timing> timing;
  bool traces_stores = false;
  bool is_silent = false;
  std::optional<Filling> filling;           // for a kernel that is built to take one
  std::vector<host::Place> varied_scalars;  // undefined bits that the scalar unit reads on these lines are replaced
  uint8_t varied_scalar_byte = 0;
  std::vector<Approximation> varied_approximations;
  bool starts_saturated = false;
  bool allows_gaps = false;
  std::vector<std::vector<KernelArgument>> other_ranks;
  std::optional<size_t> hccl_groups;  // if the case has ranks
  bool is_covered = false;
  bool tells_special_values = false;
  std::vector<host::Place> mended_lines;  // their infinities and NaN become finite
};

using Task = std::variant<Describe, InferShapes, InferDtypes, Tile, LoadKernel, LaunchKernel>;

struct Sighting {
  Finding finding;
  std::vector<Frame> frames;  // if its line may be a library's, such as one inside std::accumulate
};

// A finding only if the function then crashes.
struct Suspicion {
  Finding finding;
};

// A tensor's data was asked for, and was null.
struct NullData {
  host::Place place;
};

// An error only if the result depends on the value.
struct UndefinedScalar {
  Finding finding;
};

// The kernel has read from its stack what looks like an unset variable.
struct PatternRead {};

// A host function has changed static variables that are to be kept.
struct StateChanged {};

struct CodeCovered {
  bool is_kernel = false;
  machine::CodeCoverage code;
};

// Asks which bytes' last stores are wanted.
struct KernelEnd {
  struct Byte {
    uint64_t buffer_offset_bytes;  // in the shared file
    uint64_t offset_bytes;
  };
  using Answer = std::vector<Byte>;
};

using Event = std::variant<Sighting, Suspicion, NullData, UndefinedScalar, Approximation, PatternRead, StateChanged,
                           KernelEnd, SpecialLine, CodeCovered>;

// The worker's Perform: a Task and its Answer as bytes.
Result<std::string> perform_task(std::string_view task, Channel& channel);

Result<Describe::Answer> perform(const Describe& task, Channel& channel);
Result<InferShapes::Answer> perform(const InferShapes& task, Channel& channel);
Result<InferDtypes::Answer> perform(const InferDtypes& task, Channel& channel);
Result<Tile::Answer> perform(const Tile& task, Channel& channel);
Result<LoadKernel::Answer> perform(const LoadKernel& task, Channel& channel);
Result<LaunchKernel::Answer> perform(const LaunchKernel& task, Channel& channel);

// For the tasks themselves.
void tell(const Channel& channel, const Event& event);
// Ends the recording, if there is one.
void tell_coverage(const Channel& channel, bool is_kernel);

// Spoils the worker if the variables of a loaded library change while this lives, or only tells if it `keeps_state`.
class StateWatch {
 public:
  StateWatch(std::string library, Channel& channel, bool keeps_state = false);
  StateWatch(const StateWatch&) = delete;
  ~StateWatch();

 private:
  std::string library_;
  Channel& channel_;
  bool keeps_state_;
  size_t digest_;
};

}  // namespace belay::engine
