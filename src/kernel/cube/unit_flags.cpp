#include "kernel/cube/unit_flags.h"

#include "base/arithmetic.h"
#include "kernel/cube/limits.h"

namespace belay::kernel {
namespace {

constexpr uint8_t kKeeps = 2;
constexpr uint8_t kChanges = 3;
constexpr uint64_t kUnitBytes = 512;
constexpr uint64_t kRowsPerUnit = kUnitBytes / isa::kResultRowBytes;

// False if the flags cannot be followed. Matmul issues its products without them, whatever its enUnitFlag says.
bool is_followed(Core& core, const Call& call, uint8_t unit_flag) {
  if (unit_flag == 0) return false;
  require_form(core, call, limit::kUnitFlags);
  if (unit_flag == kKeeps || unit_flag == kChanges) return core.cube.engines.empty();
  core.report(call, rule::kParamRange, Severity::kError, "unitFlag of {} is {}, and must be 0, 2 or 3", call.api,
              unit_flag);
  return false;
}

bool is_set(const Core& core, uint64_t address) {
  return address / kUnitBytes < core.cube.full_units.size() && core.cube.full_units[address / kUnitBytes];
}

// The first address at which the flag is not `awaited`. Kernels often multiply a few more rows than they move out, so
// only the start of each fractal counts.
std::optional<uint64_t> pass_units(Core& core, const Results& results, uint64_t rows, uint64_t columns, bool awaited,
                                   bool changes) {
  std::optional<uint64_t> blocked;
  for (uint64_t group = 0; group < divide_up(columns, isa::kResultColumns); ++group) {
    for (uint64_t row = 0; row < rows; row += kRowsPerUnit) {
      const uint64_t address = results.view.address + (group * results.pitch_rows + row) * isa::kResultRowBytes;
      if (address / kUnitBytes >= core.cube.full_units.size()) return blocked;  // the checker reports that
      if (!blocked && row % isa::kFractalRows == 0 && is_set(core, address) != awaited) blocked = address;
      if (changes) core.cube.full_units[address / kUnitBytes] = !awaited;
    }
  }
  return blocked;
}

// The pages say only that the chip may stop if the two calls differ in size.
Severity severity_at(uint64_t address, const Results& results) {
  return address == results.view.address ? Severity::kError : Severity::kWarning;
}

}  // namespace

void fill_units(Core& core, const Call& call, uint8_t unit_flag, const Results& results, uint64_t rows,
                uint64_t columns) {
  if (!is_followed(core, call, unit_flag)) return;
  if (const auto blocked = pass_units(core, results, rows, columns, false, unit_flag == kChanges)) {
    core.report(call, rule::kFlagUnpaired, severity_at(*blocked, results),
                "{} with a unitFlag waits for L0C offset {}, which an earlier Mmad with a unitFlag of 3 filled and no "
                "Fixpipe with 3 has emptied; give 2 to each Mmad of a sum but the last, and move out the whole result",
                call.api, *blocked);
  }
}

void drain_units(Core& core, const Call& call, uint8_t unit_flag, const Results& results, uint64_t rows,
                 uint64_t columns) {
  if (unit_flag == 0 && is_set(core, results.view.address)) {
    core.report(call, rule::kFlagUnpaired, Severity::kWarning,
                "{} has no unitFlag, and the Mmad of its source had 3; the flags of L0C stay set", call.api);
  }
  if (!is_followed(core, call, unit_flag)) return;
  if (const auto blocked = pass_units(core, results, rows, columns, true, unit_flag == kChanges)) {
    core.report(call, rule::kFlagUnpaired, severity_at(*blocked, results),
                "{} with a unitFlag waits for L0C offset {}, which no Mmad with a unitFlag of 3 has filled; give 3 to "
                "the last Mmad of a sum, and 2 to each Fixpipe of the same rows but the last",
                call.api, *blocked);
  }
}

void clear_unit_flags() { Core::current().cube.full_units.reset(); }

}  // namespace belay::kernel
