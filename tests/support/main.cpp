#include <gmock/gmock.h>

#include <cstdlib>

int main(int argc, char** argv) {
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  setenv("BELAY_CACHE_DIR", BELAY_BUILD_DIR "/test-cache", 1);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
