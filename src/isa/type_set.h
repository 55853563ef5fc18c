// Sets of element types, as the API pages list them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/data_type.h"

namespace belay::isa {

// A bit for each member of a small enumeration.
using TypeSet = uint64_t;

template <typename... Members>
constexpr uint64_t set_of(Members... members) {
  return ((uint64_t{1} << static_cast<int>(members)) | ...);
}

constexpr TypeSet kFloats = set_of(DataType::kFloat16, DataType::kFloat32);
constexpr TypeSet kBrain = set_of(DataType::kBfloat16);
constexpr TypeSet kBytes = set_of(DataType::kInt8, DataType::kUint8);
constexpr TypeSet kWords = set_of(DataType::kInt16, DataType::kUint16);
constexpr TypeSet kIntegers = kWords | set_of(DataType::kInt32, DataType::kUint32);
constexpr TypeSet kLongs = set_of(DataType::kInt64, DataType::kUint64);
constexpr TypeSet kSigned = kFloats | set_of(DataType::kInt16, DataType::kInt32);
constexpr TypeSet kAllIntegers = kBytes | kIntegers | kLongs;
constexpr TypeSet kFloats8 = set_of(DataType::kFloat8E4M3, DataType::kFloat8E5M2, DataType::kHifloat8);
constexpr TypeSet kFloats4 = set_of(DataType::kFloat4E2M1, DataType::kFloat4E1M2);
constexpr TypeSet kNarrowFloats = kFloats8 | kFloats4 | set_of(DataType::kFloat8E8M0);
constexpr TypeSet kNumbers = kAllIntegers | kFloats | kBrain;

// "for int8; it takes float32, float16", or nothing if `type` is in the set.
std::optional<std::string> why_not_in(TypeSet types, DataType type);

}  // namespace belay::isa
