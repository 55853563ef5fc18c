// What a core does when its scalar unit is about to read undefined bits.
#include "machine/core.h"

namespace belay::machine {

void Core::meet_undefined_scalar(const check::UndefinedScalar& read) {
  const Launch& launch = chip.launch;
  const isa::Instruction& instruction = read.instruction;
  if (launch.on_undefined_scalar) {
    scalar_reads_.explain(instruction.where, rule::kUninitializedUse, Severity::kError, [&](Finding& finding) {
      finding.message = fmt::format("{} gives the scalar unit an undefined value", instruction.api);
      std::tie(finding.core, finding.core_count) = std::pair(name, 1);
      check::add_story(finding, read.origin);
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
  for (uint64_t bit = read.bits.begin; bit < read.bits.end; ++bit)
    value[bit / 8] ^= (value[bit / 8] ^ *byte) & (1U << bit % 8);
}

}  // namespace belay::machine
