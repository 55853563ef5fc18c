// The reader that holds one core's instructions to the chip's rules.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "arch/soc.h"
#include "base/finding.h"
#include "isa/instruction.h"

namespace belay::check {

enum class Level : uint8_t {
  kOff,  // only what keeps the run inside its memories
  kOn,
  kStrict,  // also what the chip tolerates
};

// aclrtMalloc rounds a size up to a block and adds one more.
constexpr uint64_t allocated_bytes(uint64_t bytes) {
  return (bytes + 2 * uint64_t{arch::kBlockBytes} - 1) / arch::kBlockBytes * arch::kBlockBytes;
}

// Passes on the first finding of each rule on each line, and formats no message for the others.
class Reporter {
 public:
  explicit Reporter(FindingSink sink) : sink_(std::move(sink)) {}

  template <typename... Args>
  void report(SourceLocation where, std::string_view rule, Severity severity, fmt::format_string<Args...> format,
              Args&&... args) {
    if (is_first({where.file, where.line, rule, severity})) {
      sink_(Finding::at(where, rule, severity, fmt::format(format, std::forward<Args>(args)...)));
    }
  }

 private:
  using Site = std::tuple<const char*, int, std::string_view, Severity>;
  bool is_first(const Site& site);

  FindingSink sink_;
  std::vector<Site> seen_;
};

class Checker {
 public:
  Checker(const arch::Soc& soc, Level level, Reporter& reporter) : soc_(soc), level_(level), reporter_(reporter) {}

  // False if the instruction cannot be executed, so that going on is meaningless.
  bool read(const isa::Instruction& instruction);

  void note_ub_overcommitted() { is_ub_overcommitted_ = true; }

  // The core has returned from the kernel.
  void finish();

 private:
  struct Flag {
    int64_t sets_minus_waits = 0;
    SourceLocation last_wait;
  };

  bool check_operand(const isa::Instruction& instruction, const isa::Operand& operand, const char* verb);
  bool check_local(const isa::Instruction& instruction, const isa::Operand& operand, const char* verb);
  bool check_global(const isa::Instruction& instruction, const isa::Operand& operand, const char* verb);
  void check_flag(const isa::Instruction& instruction);

  const arch::Soc& soc_;
  Level level_;
  Reporter& reporter_;
  bool is_ub_overcommitted_ = false;
  std::map<std::tuple<isa::Pipe, isa::Pipe, int64_t>, Flag> flags_;
};

}  // namespace belay::check
