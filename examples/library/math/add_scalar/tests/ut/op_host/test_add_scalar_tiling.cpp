#include <gtest/gtest.h>

#include "tiling_case.h"

TEST(AddScalarTiling, UsesEachCoreOfTheTestsPlatform) { EXPECT_EQ(BlocksFor("AddScalar", 8192), 4U); }

TEST(AddScalarTiling, RefusesAnEmptyTensor) { EXPECT_EQ(BlocksFor("AddScalar", 0), 0U); }
