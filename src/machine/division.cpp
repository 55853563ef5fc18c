#include "machine/division.h"

#include <dlfcn.h>
#include <ucontext.h>

#include "machine/code_lines.h"

namespace belay::machine {

#ifdef __x86_64__
namespace {

constexpr uint8_t kDividesBytes = 0xF6;  // the opcode with its lowest bit set divides wider numbers

bool is_belays(const void* code) {
  Dl_info found{};
  Dl_info own{};
  return dladdr(code, &found) != 0 && dladdr(&kDividesBytes, &own) != 0 && found.dli_fbase == own.dli_fbase;
}

// The bytes that say where an operand lies: ModRM, SIB and a displacement.
int operand_bytes(const uint8_t* operand) {
  const int mode = operand[0] >> 6;
  if (mode == 3) return 1;
  const bool has_index = (operand[0] & 7) == 4;
  const bool lacks_base = mode == 0 && (operand[has_index ? 1 : 0] & 7) == 5;
  return 1 + (has_index ? 1 : 0) + (mode == 1 ? 1 : mode == 2 || lacks_base ? 4 : 0);
}

}  // namespace

bool step_over_division(Core& core, const siginfo_t& info, void* context) {
  if (info.si_signo != SIGFPE || info.si_code != FPE_INTDIV || is_belays(info.si_addr)) return false;
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const auto* opcode = reinterpret_cast<const uint8_t*>(registers[REG_RIP]);
  while ((*opcode & ~1) != kDividesBytes) ++opcode;  // past the prefixes
  const uint8_t byte = core.meet_division_by_zero(authors_line_at(registers[REG_RIP]));
  // Compilers take the high half of a 32-bit result to be zero.
  const greg_t result = byte * greg_t{0x01010101};
  registers[REG_RAX] = result;
  if (*opcode != kDividesBytes) registers[REG_RDX] = result;
  registers[REG_RIP] = reinterpret_cast<greg_t>(opcode + 1 + operand_bytes(opcode + 1));
  return true;
}
#else
bool step_over_division(Core& /*core*/, const siginfo_t& /*info*/, void* /*context*/) { return false; }
#endif

}  // namespace belay::machine
