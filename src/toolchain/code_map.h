// The blocks of a library that is built for coverage, each with the author's lines that it holds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/debug_file.h"
#include "process/child.h"

namespace belay::toolchain {

// For the compiler and for the linker. They also keep the optimiser from moving code between branches.
process::Command coverage_flags();
process::Command coverage_link_flags(const process::Command& other_link_flags);

class CodeMap {
 public:
  struct Position {
    uint32_t file = 0;  // among `files`
    int line = 0;
    int column = 0;
    auto operator<=>(const Position&) const = default;
  };

  struct Block {
    uint64_t begin = 0;
    uint64_t function = 0;        // where that begins
    std::vector<Position> lines;  // without columns
  };

  explicit CodeMap(const fs::path& library);

  // Both take the return address of a hook, as an offset.
  size_t block_at(uint64_t offset) const;
  std::optional<Position> position_at(uint64_t offset) const;  // nothing in a header of Belay's or the system's

  std::vector<std::string> files;  // relative, if they lie below the directory of the library's recipe
  std::vector<Block> blocks;

 private:
  struct Stretch {
    uint64_t begin;
    uint64_t end;
    Position position;
  };

  void find_blocks(const fs::path& library);
  void add_to_blocks(const Stretch& stretch);

  std::vector<Stretch> own_stretches_;  // in order; without code that is inlined from elsewhere
  std::vector<std::pair<uint64_t, uint64_t>> functions_;
};

}  // namespace belay::toolchain
