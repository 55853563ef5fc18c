// What decides an instruction's arithmetic beside its opcode: the chip, and the modes that the kernel has set.
#pragma once

#include <cstdint>

#include "arch/features.h"
#include "isa/arithmetic.h"
#include "isa/type_set.h"

namespace belay::exec {

class NumberRules {
 public:
  explicit NumberRules(arch::Arch arch)
      : arch_(arch),
        estimated_(has(arch::kEstimates) ? isa::set_of(isa::Opcode::kRsqrt, isa::Opcode::kReciprocal) : 0),
        approximated_(estimated_ | (has(arch::kFlushesSubnormals) ? kIterative : 0)),
        unusual_(approximated_) {}

  bool has(const arch::Feature& feature) const { return feature[arch_]; }
  arch::Arch arch() const { return arch_; }
  const isa::Saturation& saturation() const { return saturation_; }
  void set(const isa::Saturation& saturation) {
    saturation_ = saturation;
    unusual_ = saturation == isa::Saturation() ? approximated_ : UINT64_MAX;
  }

  // Whether results of this type stop at its largest value.
  bool saturates(DataType type) const {
    return is_floating(type) ? saturation_.of_halves && size_bits(type) == 16 : saturation_.of_integers;
  }
  // These three take lane-wise opcodes.
  bool flushes(isa::Opcode opcode) const { return has(arch::kFlushesSubnormals) && is_in(kIterative, opcode); }
  bool estimates(isa::Opcode opcode) const { return !makes_estimates_exact && is_in(estimated_, opcode); }
  // Whether the row's operations are all that there is to know.
  bool is_plain(isa::Opcode opcode) const { return !is_in(unusual_, opcode); }

  bool makes_estimates_exact = false;  // to learn what they cost

 private:
  static constexpr uint64_t kIterative = isa::set_of(isa::Opcode::kDiv, isa::Opcode::kExp, isa::Opcode::kLn,
                                                     isa::Opcode::kSqrt, isa::Opcode::kRsqrt, isa::Opcode::kReciprocal);

  static bool is_in(uint64_t set, isa::Opcode opcode) { return (set & isa::set_of(opcode)) != 0; }

  arch::Arch arch_;
  isa::Saturation saturation_;
  uint64_t estimated_;
  uint64_t approximated_;  // estimated or flushed
  uint64_t unusual_;
};

}  // namespace belay::exec
