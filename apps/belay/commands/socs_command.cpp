#include "commands/socs_command.h"

#include "arch/soc.h"
#include "exit_status.h"

namespace belay::app {

int list_socs(bool as_json) {
  std::vector<std::string> rows;
  for (const arch::Soc& soc : arch::all_socs()) {
    const char* kernels = soc.has(arch::kTilingData) ? "run" : "refused";
    const auto row = [&](auto format) {
      return fmt::format(fmt::runtime(format), soc.name, soc.family.name, static_cast<int>(soc.arch()), soc.cube_cores,
                         soc.vector_cores(), soc.usable_ub_bytes(), soc.usable_l1_bytes(), kernels);
    };
    rows.push_back(
        as_json
            ? row(R"({{"name": "{}", "family": "{}", "arch": {}, "cube_cores": {}, "vector_cores": {}, "ub_bytes": {}, "l1_bytes": {}, "kernels": "{}"}})")
            : row("{:18} {:13} {:4} {:4} {:6} {:8} {:8}  {}"));
  }
  if (as_json) {
    fmt::print("{{\"format\": 1, \"status\": \"passed\", \"findings\": [], \"socs\": [\n  {}\n]}}\n",
               fmt::join(rows, ",\n  "));
  } else {
    fmt::print("SoC                family        arch cube vector UB bytes L1 bytes  kernels\n{}\n",
               fmt::join(rows, "\n"));
  }
  return kExitPassed;
}

}  // namespace belay::app
