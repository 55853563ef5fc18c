// Logging for a tiling function that may run on the AI CPU. Every level goes to standard error.
#pragma once

#include <cstdio>

#define BELAY_CPU_LOG(level, format, ...) \
  std::fprintf(stderr, "[" level "] %s:%d " format "\n", __FILE__, __LINE__, ##__VA_ARGS__)
#define ASC_CPU_LOG_ERROR(...) BELAY_CPU_LOG("ERROR", __VA_ARGS__)
#define ASC_CPU_LOG_WARNING(...) BELAY_CPU_LOG("WARNING", __VA_ARGS__)
#define ASC_CPU_LOG_INFO(...) BELAY_CPU_LOG("INFO", __VA_ARGS__)
#define ASC_CPU_LOG_DEBUG(...) BELAY_CPU_LOG("DEBUG", __VA_ARGS__)
