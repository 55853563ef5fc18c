#include "tiling/chip.h"

#include <utility>

#include "tiling/reason.h"

namespace belay::tiling {

Chip chip_of(const arch::Soc& soc) {
  const arch::Core& core = soc.core();
  return {.name = soc.name.data(),
          .architecture = static_cast<int32_t>(core.arch),
          .cube_cores = static_cast<int32_t>(soc.cube_cores),
          .max_blocks = static_cast<int32_t>(soc.vector_cores()),
          .capacity = {soc.usable_l1_bytes(), core.l0a_bytes, core.l0b_bytes, core.l0c_bytes, core.bias_table_bytes,
                       soc.usable_ub_bytes()},
          .cube_mhz = static_cast<int32_t>(soc.cube_mhz),
          .hbm_bytes_per_cycle = static_cast<int32_t>(soc.hbm_bytes_per_cycle),
          .l2_bytes = static_cast<int64_t>(soc.l2_bytes)};
}

std::optional<Reason> fault_of_architecture(const Chip& chip) {
  if (std::in_range<uint16_t>(chip.architecture) && arch::is_known(static_cast<arch::Arch>(chip.architecture)))
    return {};
  return because("the chip has the unknown architecture {}; take it from find_chip", chip.architecture);
}

Answer<Chip> find_chip(std::string_view name) {
  const auto soc = arch::find_soc(name);
  if (!soc) return because("unknown SoC '{}'; `belay socs` lists them", name);
  return chip_of(**soc);
}

std::optional<Reason> check_chip(const Chip& chip) {
  if (chip.cube_cores > 0 && chip.cube_mhz > 0 && chip.hbm_bytes_per_cycle > 0) return fault_of_architecture(chip);
  return because("the chip has {} cube cores at {} MHz and {} bytes a cycle; each must be positive", chip.cube_cores,
                 chip.cube_mhz, chip.hbm_bytes_per_cycle);
}

}  // namespace belay::tiling
