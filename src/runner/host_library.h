// The author's host functions, each call in a child process of its own.
#pragma once

#include "host/call.h"
#include "runner/session.h"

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

  const host::LibraryDescription& description() const { return description_; }

  // For each output tensor in order; an empty list if the function returns a failure.
  Step<std::vector<Shape>> infer_shapes(const host::OperatorDescription& op, const host::Case& problem) const;
  Step<std::vector<ge::DataType>> infer_dtypes(const host::OperatorDescription& op, const host::Case& problem) const;

  // A tiling that was refused, or that the function crashed on, is a finding and no value.
  Step<host::Tiling> tile(const host::OperatorDescription& op, const host::Case& problem, Phase phase) const;

 private:
  HostLibrary(Session& session, fs::path path, host::LibraryDescription description)
      : session_(&session), path_(std::move(path)), description_(std::move(description)) {}

  host::Field layout_of(const host::Tiling& tiling, const std::string& op_type, const fs::path& library) const;

  Session* session_;
  fs::path path_;
  host::LibraryDescription description_;
};

}  // namespace belay::runner
