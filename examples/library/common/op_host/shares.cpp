#include "shares.h"

uint64_t common::ShareLength(uint64_t totalLength, uint64_t tileLength, uint64_t coreCount) {
  const uint64_t tileCount = (totalLength + tileLength - 1) / tileLength;
  return (tileCount + coreCount - 1) / coreCount * tileLength;
}
