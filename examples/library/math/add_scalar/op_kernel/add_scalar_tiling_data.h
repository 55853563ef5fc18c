#pragma once

#include <cstdint>

struct AddScalarTilingData {
  uint64_t totalLength;
  uint64_t shareLength;
  uint32_t tileLength;
  float value;
};
