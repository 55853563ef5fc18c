// The recorded answers of the vendor's libraries, which lie outside the project.
#pragma once

#include <gtest/gtest.h>

#include "base/text.h"
#include "support/table.h"

#define BELAY_ROWS_OR_SKIP(rows, name)                                                        \
  const auto rows = ::belay::test::read_table(BELAY_SOURCE_DIR "/../shared/reference/" name); \
  if ((rows).empty()) GTEST_SKIP() << "../shared/reference/" name " is absent"
