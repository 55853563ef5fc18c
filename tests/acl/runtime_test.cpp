// The acl runtime: contexts, streams, launches and the exit status.
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <thread>

#include "acl/scenario.h"
#include "base/file.h"

namespace belay::test {
namespace {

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
      [] {
        int32_t* numbers = allocate(8);
        return aclrtMemset(numbers, 400, 0, 400) != ACL_SUCCESS;
      });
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

TEST(AclRuntime, TheResultsThatAStoppedKernelLeavesOutAreNoSecondFault) {
  expect_exit(1, AllOf(HasSubstr("[kernel-assert]"), testing::Not(HasSubstr("[uninitialized-use]"))), [] {
    const int32_t* result = allocate_uncleared(1);
    kernel([] { ascendc_assert(AscendC::GetBlockIdx() != 0, "at once"); });
    program::start({}, 1);
    aclrtSynchronizeStream(nullptr);
    return fetch(result) != 0;
  });
}

TEST(AclRuntime, AProgramThatFailsIsToldOfItsEstimates) {
  const auto invert = [] {
    kernel([] {
      AscendC::TPipe pipe;
      AscendC::TBuf<> buffer;
      pipe.InitBuffer(buffer, 32);
      AscendC::Duplicate(buffer.Get<float>(), 3, 8);
      AscendC::Reciprocal(buffer.Get<float>(), buffer.Get<float>(), 8);
    });
    program::start({}, 2);
    return aclrtSynchronizeStream(nullptr) == ACL_SUCCESS;
  };
  expect_clean(invert);
  expect_exit(3, HasSubstr("note: Reciprocal is an estimate of 8 bits"), [&] { return !invert(); });
}

TEST(AclRuntime, WorkThatNobodyWaitsForIsStillChecked) {
  expect_exit(1, HasSubstr("error: a raw pointer in probe touches byte 40000 of"), [] {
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
    return fetch(number) == 6;
  });
}

TEST(AclRuntime, CallsNeedAContextOnTheirOwnThread) {
  static const auto tries_malloc = [] {
    void* memory = nullptr;
    return aclrtMalloc(&memory, 4, ACL_MEM_MALLOC_HUGE_FIRST);
  };
  expect_exit_without_device(0, HasSubstr("warning: aclrtMalloc fails, since this thread has no context"), [] {
    aclrtStream stream = nullptr;
    int32_t device = 0;
    aclrtContext context = nullptr;
    std::vector codes{tries_malloc(), aclrtCreateStream(&stream), aclrtSynchronizeStream(nullptr),
                      aclrtGetDevice(&device), aclrtGetCurrentContext(&context)};
    aclrtCreateContext(&context, 0);
    bool works = false;
    std::thread([&] {
      codes.push_back(tries_malloc());
      works = aclrtSetCurrentContext(context) == ACL_SUCCESS && tries_malloc() == ACL_SUCCESS;
    }).join();
    aclrtDestroyContext(context);
    codes.push_back(tries_malloc());
    return works && codes == std::vector(7, ACL_ERROR_RT_CONTEXT_NULL);
  });
  expect_exit(0, HasSubstr("no context"), [] {
    aclrtSetDevice(0);
    aclrtResetDevice(0);
    const bool is_still_set = tries_malloc() == ACL_SUCCESS;
    aclrtResetDevice(0);
    return is_still_set && tries_malloc() == ACL_ERROR_RT_CONTEXT_NULL && aclrtResetDevice(0) != ACL_SUCCESS;
  });
  expect_exit_without_device(1, HasSubstr("probe.asc:9: error: the launch fails, since this thread has no"), [] {
    append_digit(nullptr, 1, nullptr);
    return true;
  });
}

TEST(AclRuntime, ADefaultDeviceAndTheCpuModeNeedNoSetDevice) {
  const auto folder = ScratchDirectory::create(fs::temp_directory_path());
  const fs::path config = folder->path() / "acl.json";
  ASSERT_TRUE(write_file(config, {"{\"defaultDevice\": {\r\n  \"default_device\" : \"3\"\r\n}}"}));
  expect_exit_without_device(0, testing::IsEmpty(), [&] {
    int32_t device = 0;
    return aclInit(config.c_str()) == ACL_SUCCESS && fetch(allocate(1)) == 0 &&
           aclrtGetDevice(&device) == ACL_SUCCESS && device == 3;
  });
  expect_exit_without_device(0, testing::IsEmpty(), [] {
    auto* number = static_cast<int32_t*>(AscendC::GmAlloc(4));
    *number = 1;
    append_digit(number, 2, nullptr);
    return aclrtSynchronizeDevice() == ACL_SUCCESS && *number == 12;
  });
}

TEST(AclRuntime, AnErrorSurvivesEveryWayToExit) {
  void (*const ways[])(int) = {_exit, std::_Exit, std::quick_exit, std::exit};
  for (const auto leave : ways) {
    for (const auto& [is_faulty, asked, status] :
         {std::tuple{true, 0, 1}, {true, 256, 1}, {true, 5, 5}, {false, 0, 0}}) {
      expect_exit(status, testing::_, [&, bytes = is_faulty ? 400 : 4, asked = asked] {
        aclrtMemset(allocate(1), bytes, 0, bytes);
        leave(asked);
        return false;
      });
    }
  }
  expect_exit(1, HasSubstr("[gm-out-of-bounds]"), [] {
    aclrtMemset(allocate(1), 400, 0, 400);
    if (fork() == 0) _exit(0);
    int child_status = -1;
    return wait(&child_status) > 0 && child_status == 0;
  });
}

TEST(AclRuntime, AKernelsCoresReadItsInputOnSeveralThreads) {
  const auto overlap = [](const char* jobs) {
    setenv("BELAY_JOBS", jobs, 1);
    aclrtSetDevice(0);
    static int32_t* const input = allocate(8);
    static std::atomic<int> reads = 0;
    // Neither core can end before the other has read.
    const auto body = [](const void* /*arguments*/) {
      AscendC::GlobalTensor<int32_t> tensor;
      tensor.SetGlobalBuffer(input, 8);
      AscendC::DataCopy(AscendC::LocalTensor<int32_t>(AscendC::TPosition::VECIN, 0, 8), tensor, 8);
      for (++reads; reads < 2;) std::this_thread::yield();
    };
    // It makes no raw access, so it may pass for one that was built with hooks.
    static const program::Instance code{body};
    program::prepare({"probe",
                      "Ascend910B1",
                      isa::KernelType::kVectorOnly,
                      false,
                      true,
                      {"probe.asc", 7},
                      nullptr,
                      0,
                      "",
                      0,
                      "",
                      &code},
                     &body, sizeof(body), {});
    program::start({}, 2);
    return aclrtSynchronizeDevice() == ACL_SUCCESS && reads == 2;
  };
  expect_exit_without_device(0, testing::IsEmpty(), [&] { return overlap("2"); });
  expect_exit_without_device(2, HasSubstr("BELAY_JOBS is '0'"), [&] { return overlap("0"); });
}

TEST(AclRuntime, OnlyProcessorTimeMakesAHang) {
  const auto finishes = [](const char* limit, auto body) {
    setenv("BELAY_TIMEOUT", limit, 1);
    aclrtSetDevice(0);
    kernel(body);
    program::start({}, 2);
    return aclrtSynchronizeDevice() == ACL_SUCCESS;
  };
  const auto spins = [] {
    for (volatile bool is_stuck = AscendC::GetBlockIdx() == 1; is_stuck;) {
    }
  };
  expect_exit_without_device(1,
                             AllOf(HasSubstr("after 0.05 s of processor time [hang]"), HasSubstr("on vector core 1")),
                             [&] { return finishes("0.05", spins); });
  expect_exit_without_device(0, testing::IsEmpty(), [&] { return finishes("0.2", [] { usleep(200'000); }); });
  expect_exit_without_device(2, HasSubstr("BELAY_TIMEOUT is 'soon'"), [&] { return finishes("soon", spins); });
}

}  // namespace
}  // namespace belay::test
