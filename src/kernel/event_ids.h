// Who holds which event ids on one core: the kernel by AllocEventID, or a queue for one of its tensors.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "belay/abi/source_location.h"
#include "isa/pipe.h"

namespace belay::kernel {

struct EventIds {
  // One bit for each id.
  struct Ids {
    uint8_t reserved = 0;
    uint8_t queued = 0;
    uint8_t orphaned = 0;  // still reserved when the last TPipe ended: free again, but the kernel may yet release it
  };

  Ids& of(isa::Pipe from, isa::Pipe to) { return ids[isa::index_of(from)][isa::index_of(to)]; }

  std::array<std::array<Ids, isa::kPipes.size()>, isa::kPipes.size()> ids{};

  // The hardware SyncAll has cross-core flags of its own.
  bool has_synced_all = false;
  std::optional<SourceLocation> sync_all_flag_used_at;
};

}  // namespace belay::kernel
