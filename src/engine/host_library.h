// The author's host functions, each call isolated as the request asks.
#pragma once

#include "engine/session.h"
#include "host/call.h"

namespace belay::runner {

enum class Phase : uint8_t {
  kHost,          // an ordinary call, with the values that the operator depends on
  kGraphCompile,  // a sunk operator's first call, without them
  kDevice,        // its second, of the function that DEVICE_IMPL_OP_OPTILING registers
};

class HostLibrary {
 public:
  // Compiles and describes the project's host side.
  static Step<HostLibrary> open(Session& session);
  // For a session whose workbench has been through `open`.
  explicit HostLibrary(Session& session) : session_(&session), built_(&*session.workbench.host) {}

  const host::LibraryDescription& description() const { return built_->description; }

  // For each output tensor in order; an empty list if the function returns a failure.
  Step<std::vector<Shape>> infer_shapes(const host::OperatorDescription& op, const host::Case& problem) const;
  Step<std::vector<ge::DataType>> infer_dtypes(const host::OperatorDescription& op, const host::Case& problem) const;

  // A tiling that was refused, or that the function crashed on, is a finding and no value.
  Step<host::Tiling> tile(const host::OperatorDescription& op, const host::Case& problem, Phase phase) const;

  // The struct that is registered for the key, else for the operator; empty if there is neither.
  host::Field registered_layout(const std::string& op_type, uint64_t key) const;

 private:
  Result<fs::path> library_for(const std::string& op_type, Phase phase) const;
  void report_refusal(const host::OperatorDescription& op, const host::Tiling& tiling, const Outcome& outcome,
                      Phase phase) const;
  host::Field layout_of(const host::Tiling& tiling, const std::string& op_type, const fs::path& library) const;

  Session* session_;
  const BuiltHost* built_;
};

}  // namespace belay::runner
