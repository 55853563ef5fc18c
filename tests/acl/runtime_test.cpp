// The acl runtime. An error fails the exit status of the whole process, so each scenario has a process of its own.
#include <gmock/gmock.h>

#include <array>
#include <cstdlib>
#include <functional>

#include "acl/acl.h"
#include "belay/detail/program_kernel.h"
#include "tikicpulib.h"

namespace belay::test {
namespace {

using testing::AllOf;
using testing::ExitedWithCode;
using testing::HasSubstr;

// The scenario's own verdict becomes status 3.
void expect_exit(int status, const testing::Matcher<const std::string&>& errors,
                 const std::function<bool()>& scenario) {
  EXPECT_EXIT(std::exit(scenario() ? 0 : 3), ExitedWithCode(status), errors);
}

void expect_clean(const std::function<bool()>& scenario) { expect_exit(0, testing::IsEmpty(), scenario); }

int32_t* allocate(size_t count) {
  void* memory = nullptr;
  aclrtMalloc(&memory, count * sizeof(int32_t), ACL_MEM_MALLOC_HUGE_FIRST);
  return static_cast<int32_t*>(memory);
}

aclrtStream new_stream() {
  aclrtStream stream = nullptr;
  aclrtCreateStream(&stream);
  return stream;
}

int32_t fetch(const int32_t* device) {
  int32_t value = -1;
  aclrtMemcpy(&value, sizeof(value), device, sizeof(value), ACL_MEMCPY_DEVICE_TO_HOST);
  return value;
}

// What `belay c++` makes of a __global__ function's body.
template <typename Body>
void kernel(Body body) {
  program::enter<0>({"probe", "Ascend910B1", isa::KernelType::kVectorOnly, false, true, {"probe.asc", 7}}, body);
}

void append_digit(int32_t* number, int32_t digit, aclrtStream stream, int64_t blocks = 1) {
  kernel([=] { *number = *number * 10 + digit; });
  program::start({"probe.asc", 9}, blocks, 0, stream);
}

TEST(AclRuntime, AStreamKeepsItsOrderAndAnEventOrdersTwo) {
  expect_clean([] {
    int32_t* number = allocate(1);
    aclrtStream first = new_stream();
    aclrtStream second = new_stream();
    aclrtEvent event = nullptr;
    aclrtCreateEvent(&event);
    append_digit(number, 1, first);
    append_digit(number, 2, first);
    aclrtRecordEvent(event, first);
    aclrtStreamWaitEvent(second, event);
    append_digit(number, 3, second);
    return aclrtSynchronizeStream(second) == ACL_SUCCESS && fetch(number) == 123;
  });
}

TEST(AclRuntime, AGraphRunsOnlyWhenExecutedAndEveryTime) {
  expect_clean([] {
    int32_t* number = allocate(1);
    aclrtStream stream = new_stream();
    aclmdlRI graph = nullptr;
    aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    append_digit(number, 4, stream);
    aclmdlRICaptureEnd(stream, &graph);
    aclmdlRIExecuteAsync(graph, stream);
    aclmdlRIExecuteAsync(graph, stream);
    return aclrtSynchronizeDevice() == ACL_SUCCESS && fetch(number) == 44;
  });
}

TEST(AclRuntime, ReadingAResultWithoutWaitingIsAWarning) {
  expect_exit(0, AllOf(HasSubstr("warning: aclrtMemcpy touches memory that probe"), HasSubstr("probe.asc:9")), [] {
    int32_t* number = allocate(1);
    append_digit(number, 5, new_stream());
    return fetch(number) == 5;
  });
}

TEST(AclRuntime, CopiesRowsAndFills) {
  expect_clean([] {
    const std::array<int32_t, 4> source{1, 2, 3, 4};
    std::array<int32_t, 3> result{};
    int32_t* device = allocate(3);
    aclrtMemset(device, 12, 0xFF, 12);
    aclrtMemcpy2d(device, 4, source.data(), 8, 4, 2, ACL_MEMCPY_HOST_TO_DEVICE);
    aclrtMemcpyAsync(result.data(), 12, device, 12, ACL_MEMCPY_DEVICE_TO_HOST, nullptr);
    return result == std::array{1, 3, -1};
  });
}

TEST(AclRuntime, ACopyPastAnAllocationOrFromAFreedOneIsAnError) {
  expect_exit(
      1,
      AllOf(HasSubstr("runtime_test.cpp:"), HasSubstr("aclrtMemset writes bytes 0 to 400 of the memory allocated at")),
      [] { return aclrtMemset(allocate(8), 400, 0, 400) != ACL_SUCCESS; });
  expect_exit(1, HasSubstr("has been freed [gm-out-of-bounds]"), [] {
    int32_t* number = allocate(1);
    return aclrtFree(number) == ACL_SUCCESS && fetch(number) == -1;
  });
}

TEST(AclRuntime, ARefusedCallGivesItsCodeAndAWarning) {
  expect_exit(0, AllOf(HasSubstr("aclrtSynchronizeStream is given a stream that"), HasSubstr("[runtime-misuse]")), [] {
    aclrtStream stream = new_stream();
    aclrtDestroyStream(stream);
    void* memory = nullptr;
    return aclrtSynchronizeStream(stream) == ACL_ERROR_INVALID_PARAM && aclGetRecentErrMsg() != nullptr &&
           aclrtMalloc(&memory, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_ERROR_RT_MEMORY_ALLOCATION &&
           aclrtGetLastError(ACL_RT_THREAD_LEVEL) != ACL_SUCCESS &&
           aclrtGetLastError(ACL_RT_THREAD_LEVEL) == ACL_SUCCESS;
  });
}

TEST(AclRuntime, AFailedKernelFailsTheWaitAndTheExitStatus) {
  expect_exit(1, HasSubstr("fails: at 3 [kernel-assert]"), [] {
    kernel([] { ascendc_assert(AscendC::GetBlockIdx() != 3, "at %d", AscendC::GetBlockIdx()); });
    program::start({}, 8);
    return aclrtSynchronizeStream(nullptr) == ACL_ERROR_RT_AICORE_EXCEPTION &&
           aclrtSynchronizeStream(nullptr) == ACL_SUCCESS;
  });
}

TEST(AclRuntime, WorkThatNobodyWaitsForIsStillChecked) {
  expect_exit(1, HasSubstr("probe.asc:7: error: a raw pointer in probe touches byte 40000 of"), [] {
    append_digit(allocate(1) + 10000, 1, nullptr);
    return true;
  });
}

TEST(AclRuntime, RefusesLaunchesThatTheChipWould) {
  expect_exit(1, HasSubstr("probe.asc:9: error: the launch of probe has 0 blocks"), [] {
    append_digit(allocate(1), 1, nullptr, 0);
    return true;
  });
  expect_exit(1, HasSubstr("was called without <<<>>>"), [] {
    kernel([] {});
    return true;
  });
}

TEST(AclRuntime, TheSystemWorkspaceIsWhereTheKernelSaysItIs) {
  expect_clean([] {
    auto* workspace = static_cast<uint8_t*>(AscendC::GmAlloc((16 << 20) + 32));
    int32_t* agrees = allocate(2);
    kernel([=, user = program::user_part(workspace, "Ascend910B1")] {
      agrees[0] = GetSysWorkSpacePtr() == workspace && user == workspace + (16 << 20) &&
                  AscendC::GetUserWorkspace(user) == user;
    });
    program::start({}, 1);
    kernel([=] {
      AscendC::SetSysWorkspace(workspace);
      agrees[1] = GetSysWorkSpacePtr() == workspace && AscendC::GetUserWorkspace(workspace) == workspace + (16 << 20);
    });
    program::start({}, 1);
    return aclrtSynchronizeDevice() == ACL_SUCCESS && fetch(agrees) == 1 && fetch(agrees + 1) == 1;
  });
}

TEST(AclRuntime, TheCpuModeLetsAKernelReadHostMemoryWithAWarning) {
  expect_exit(0, HasSubstr("a pointer that is not from GmAlloc"), [] {
    int32_t on_stack = 6;
    int32_t* number = allocate(1);
    const auto copy = [](int32_t* from, int32_t* to) {
      kernel([=] {
        AscendC::GlobalTensor<int32_t> source;
        source.SetGlobalBuffer(from);
        *to = source.GetValue(0);
      });
    };
    ICPU_RUN_KF(copy, 1, &on_stack, number);
    return *number == 6;
  });
}

}  // namespace
}  // namespace belay::test
