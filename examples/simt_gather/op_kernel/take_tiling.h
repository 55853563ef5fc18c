#pragma once

#include <cstdint>

constexpr uint32_t THREADS = 1024;

struct TakeTiling {
  uint32_t count;
};
