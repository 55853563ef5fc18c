// Which blocks of an author's library have run, and what its comparisons have met.
//
// Code that is built with -fsanitize-coverage calls a hook as each block starts, and before each comparison.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace belay::machine {

// An offset is that of the hook's return address in the library.
struct CodeCoverage {
  enum Relation : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kAll = 7 };

  struct Comparison {
    uint32_t offset = 0;
    uint8_t relations = 0;
    int64_t nearest = 0;                   // of left minus right, the one that is closest to 0; 0 for floats
    std::array<uint32_t, 2> successors{};  // the first two blocks that have come next
  };

  std::string library;
  std::vector<uint32_t> blocks;
  std::vector<Comparison> comparisons;
};

// Records while it lives, for loaded libraries whose code runs on one thread at a time.
class CoverageRecording {
 public:
  explicit CoverageRecording(const std::vector<std::string>& libraries);
  CoverageRecording(const CoverageRecording&) = delete;
  ~CoverageRecording() { finish(); }

  // Ends the recording early, and gives it.
  static std::vector<CodeCoverage> finish();
};

// For the hooks.
void note_block(uint64_t return_address);
extern bool is_recording_coverage;

}  // namespace belay::machine
