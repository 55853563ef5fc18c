// The numbers that options take, on the command line and from Python.
#pragma once

#include "arch/soc.h"
#include "base/text.h"
#include "engine/settings.h"

namespace belay::app {

template <typename T>
struct Bounds {
  T lowest;
  T highest;

  Result<T> read(std::string_view text) const {
    const auto value = parse_number<T>(text);
    if (value && *value >= lowest && *value <= highest) return *value;
    return error("'{}' is not a number from {} to {}", text, lowest, highest);
  }
};

constexpr Bounds<uint64_t> kSeeds{0, UINT64_MAX};
constexpr Bounds<uint32_t> kRanks{1, engine::kMaxRanks};
constexpr Bounds<uint32_t> kThreads{1, 2048};
constexpr Bounds<unsigned> kJobs{1, 1024};
constexpr Bounds<double> kSeconds{0.001, 1e6};
constexpr Bounds<uint32_t> kBlocks{1, arch::kMaxBlockDim};
constexpr Bounds<uint64_t> kTilingKeys{0, UINT64_MAX - 1};
constexpr Bounds<uint64_t> kCaseBytes{0, engine::kMaxCaseBytes};
constexpr Bounds<uint64_t> kShapes{1, 1000000};
constexpr Bounds<uint64_t> kCandidates{1, 100000};

}  // namespace belay::app
