// Which operators, which SoC and which of the OpDef's type combinations a request means.
#pragma once

#include <vector>

#include "arch/soc.h"
#include "engine/session.h"
#include "host/description.h"
#include "toolchain/kernel_unit.h"

namespace belay::runner {

Result<std::vector<const host::OperatorDescription*>> select_operators(const host::LibraryDescription& library,
                                                                       const Request& request);

// The request's; else the first that the operator registers and that has GET_TILING_DATA.
Result<const arch::Soc*> select_soc(const host::OperatorDescription& op, const Request& request);

// Null if the operator is not registered for the SoC.
const host::Signature* find_signature(const host::OperatorDescription& op, const arch::Soc& soc);

// Warns if the operator is not registered for the SoC.
const host::Signature& select_signature(Session& session, const host::OperatorDescription& op, const arch::Soc& soc);

// A copy with every name spelt as the OpDefs spell it, and each stand-in dtype resolved. A name that none of them has
// is an error.
Result<Request> with_declared_names(const Request& request,
                                    const std::vector<const host::OperatorDescription*>& operators);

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

}  // namespace belay::runner
