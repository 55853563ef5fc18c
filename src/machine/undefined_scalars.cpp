// What a core does when its scalar unit is about to read undefined bits.
#include "machine/core.h"

namespace belay::machine {

void Core::meet_undefined_scalar(const check::UndefinedScalar& read) {
  const Launch& launch = chip.launch;
  const isa::Instruction& instruction = read.instruction;
  const check::Breach* breach = read.origin.breach.get();  // of this very read
  if (launch.on_undefined_scalar) {
    const Rule rule = breach != nullptr ? breach->finding.rule : rule::kUninitializedUse;
    scalar_reads_.explain(instruction.where, rule, Severity::kError, [&](Finding& finding) {
      if (breach != nullptr) {
        finding = breach->finding;
        finding.severity = Severity::kError;
      } else {
        finding.message = fmt::format("{} gives the scalar unit an undefined value", instruction.api);
        check::add_story(finding, read.origin);
      }
      std::tie(finding.core, finding.core_count) = std::pair(name, 1);
    });
  }
  const std::optional<uint8_t> byte =
      launch.undefined_scalar_byte ? launch.undefined_scalar_byte(instruction.where) : std::nullopt;
  if (!byte) return;

  const isa::Operand& src = instruction.inputs[0];
  uint8_t* value = nullptr;
  if (src.space == isa::Space::kGlobal) {
    const DeviceBuffer& buffer = *chip.buffer_near(src.address)->buffer;
    value = buffer.reach(src.address - reinterpret_cast<uint64_t>(buffer.device()), src.reach_bytes());
  } else {
    value = (src.space == isa::Space::kRegister ? executor_.registers.data() : expose(src.space)) + src.address;
  }
  if (breach != nullptr && instruction.mode == 0) {
    for (uint64_t i = read.bits.begin / 8; 8 * i < read.bits.end; ++i) varied_bytes_.emplace_back(&value[i], value[i]);
  }
  for (uint64_t bit = read.bits.begin; bit < read.bits.end; ++bit)
    value[bit / 8] ^= (value[bit / 8] ^ *byte) & (1U << bit % 8);
}

uint8_t Core::meet_division_by_zero(SourceLocation where) {
  const Launch& launch = chip.launch;
  const auto describe = [&](Finding& finding) {
    finding.message = "the kernel divides an integer by zero, or the quotient overflows; that gives an undefined value";
    std::tie(finding.core, finding.core_count) = std::pair(name, 1);
  };
  // Only an operator can be run again, to see whether the value matters.
  if (launch.on_undefined_scalar) {
    scalar_reads_.explain(where, rule::kCrash, Severity::kError, describe);
  } else {
    reporter.explain(where, rule::kCrash, Severity::kWarning, describe);
  }
  return launch.undefined_scalar_byte ? launch.undefined_scalar_byte(where).value_or(0) : 0;
}

void Core::restore_varied_bytes() {
  for (const auto& [byte, value] : varied_bytes_) *byte = value;
  varied_bytes_.clear();
}

}  // namespace belay::machine
