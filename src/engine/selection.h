// Which operators, which SoC and which of the OpDef's type combinations the settings mean.
#pragma once

#include <vector>

#include "arch/soc.h"
#include "engine/session.h"
#include "host/description.h"
#include "project/kernel_build.h"
#include "toolchain/kernel_unit.h"

namespace belay::engine {

// For a session whose project has been described.
Result<std::vector<const host::OperatorDescription*>> select_operators(const Session& session);

// The settings'; else the first that the operator registers and that has GET_TILING_DATA.
Result<const arch::Soc*> select_soc(const host::OperatorDescription& op, const Session& session);

// Null if the operator is not registered for the SoC.
const host::Signature* find_signature(const host::OperatorDescription& op, const arch::Soc& soc);

// Warns if the operator is not registered for the SoC.
const host::Signature& select_signature(Session& session, const host::OperatorDescription& op, const arch::Soc& soc);

// What is known of one input or output before a combination is chosen.
struct Constraint {
  std::optional<ge::DataType> dtype;
  std::optional<ge::Format> format;
};

struct Combination {
  size_t index = 0;
  std::vector<toolchain::KernelParameter> parameters;         // inputs, then outputs
  std::vector<toolchain::KernelParameter> binary_parameters;  // as the kernel is compiled for them
};

// All that meet the constraints, which run inputs, then outputs. If there is none, the error lists the choices.
Result<std::vector<Combination>> select_combinations(const std::string& op_type, const host::Signature& signature,
                                                     const std::vector<Constraint>& constraints);

// A kernel as it can be built without a case: for the first combination, and the first key that its source names.
struct FirstVariant {
  project::KernelChoice kernel;
  toolchain::KernelVariant variant;
  project::KernelBuild build;
};
Result<FirstVariant> first_variant(const project::Project& project, const host::LibraryDescription& library,
                                   const host::OperatorDescription& op, const host::Signature& signature,
                                   const arch::Soc& soc);

}  // namespace belay::engine
