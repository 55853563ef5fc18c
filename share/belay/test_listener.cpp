// `belay test` links this into an operator's gtest programs, beside the library's own main function.
#include <gtest/gtest.h>

#include "belay/abi/program/test_events.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

class Listener : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& test) override {
    belay::program::note_test_start(test.test_suite_name(), test.name());
  }
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) belay::program::note_test_failure(result.file_name(), result.line_number(), result.message());
  }
  void OnTestEnd(const testing::TestInfo& test) override { belay::program::note_test_end(test.result()->Skipped()); }
};

#ifdef BELAY_TESTS_SOC
const bool kHasSoc = belay::host::set_default_soc(BELAY_TESTS_SOC);
#endif
const bool kIsListening = (testing::UnitTest::GetInstance()->listeners().Append(new Listener), true);

}  // namespace

// Tests run scripts that make their data and compare their results, and seldom look at how those end.
int real_system(const char* command) __asm__("__real_system");
int watched_system(const char* command) __asm__("__wrap_system");

int watched_system(const char* command) {
  const int status = real_system(command);
  if (command != nullptr) belay::program::note_command(command, status);
  return status;
}
