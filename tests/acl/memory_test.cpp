// A program's device memory: what it starts with, what is defined, and who may reach it.
#include <fcntl.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <numeric>

#include "acl/scenario.h"
#include "check/loud_pattern.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::Not;

constexpr auto kLoud = static_cast<int32_t>(check::kLoudWord);

GlobalTensor<int32_t> tensor_at(int32_t* memory) {
  GlobalTensor<int32_t> tensor;
  tensor.SetGlobalBuffer(memory);
  return tensor;
}

// Runs body(64 elements of UB) as a kernel, and waits.
template <typename Body>
bool run(Body body, int64_t blocks = 1) {
  kernel([=] { body(LocalTensor<int32_t>(TPosition::VECCALC, 0, 64)); });
  program::start({}, blocks);
  return aclrtSynchronizeDevice() == ACL_SUCCESS;
}

bool copy_on_core(int32_t* to, int32_t* from, uint32_t count) {
  return run([=](const LocalTensor<int32_t>& ub) {
    DataCopy(ub, tensor_at(from), count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(tensor_at(to), ub, count);
  });
}

bool add_four_ones(int32_t* sums, uint32_t count) {
  return run(
      [=](const LocalTensor<int32_t>& ub) {
        Duplicate(ub, 1, 64);
        PipeBarrier<PIPE_ALL>();
        SetAtomicAdd<int32_t>();
        DataCopy(tensor_at(sums), ub, count);
        SetAtomicNone();
      },
      4);
}

std::vector<int32_t> fetch_all(const int32_t* device, size_t count) {
  std::vector<int32_t> values(count);
  aclrtMemcpy(values.data(), 4 * count, device, 4 * count, ACL_MEMCPY_DEVICE_TO_HOST);
  return values;
}

TEST(AclMemory, StartsLoudAndCopyingThatBackIsAWarning) {
  expect_exit(0, AllOf(HasSubstr("warning: aclrtMemcpy copies bytes 8 to 16 of"), HasSubstr("nothing has written")),
              [] {
                int32_t* numbers = allocate_uncleared(4);
                aclrtMemset(numbers, 16, 0, 8);
                return fetch_all(numbers, 4) == std::vector{0, 0, kLoud, kLoud};
              });
  expect_clean([] { return *static_cast<int32_t*>(GmAlloc(4)) == kLoud; });
}

TEST(AclMemory, ALargeAllocationTakesOnlyWhatIsUsed) {
  expect_exit(0, HasSubstr("nothing has written"), [] {
    constexpr size_t kCount = size_t{1} << 29;
    rusage before{};
    rusage after{};
    getrusage(RUSAGE_SELF, &before);
    int32_t* numbers = allocate_uncleared(kCount);
    const bool works = run([=](auto) { numbers[kCount / 2] = numbers[kCount / 3] == kLoud ? 7 : 0; }) &&
                       fetch(numbers + kCount / 2) == 7 && fetch(numbers + kCount - 1) == kLoud;
    getrusage(RUSAGE_SELF, &after);
    return works && after.ru_maxrss - before.ru_maxrss < 64 << 10;
  });
}

TEST(AclMemory, AnAtomicOntoUnclearedMemoryIsAnError) {
  for (const size_t cleared_bytes : {0, 128}) {
    const std::string place = fmt::format("error: DataCopy accumulates atomically onto bytes {} to 256", cleared_bytes);
    expect_exit(1, AllOf(HasSubstr(place), Not(HasSubstr("warning"))), [&] {
      int32_t* sums = allocate_uncleared(64);
      aclrtMemset(sums, 256, 0, cleared_bytes);
      return add_four_ones(sums, 64) && fetch_all(sums, 64).back() == kLoud + 4;
    });
  }
}

TEST(AclMemory, AnUnclearedSumThatIsStoredAgainIsStillAnError) {
  expect_exit(1, HasSubstr("which nothing has cleared"), [] {
    int32_t* sums = allocate_uncleared(8);
    return run([=](const LocalTensor<int32_t>& ub) {
      Duplicate(ub, 1, 8);
      PipeBarrier<PIPE_ALL>();
      SetAtomicAdd<int32_t>();
      DataCopy(tensor_at(sums), ub, 8);
      SetAtomicNone();
      PipeBarrier<PIPE_ALL>();
      DataCopy(ub, tensor_at(sums), 8);
      PipeBarrier<PIPE_ALL>();
      DataCopy(tensor_at(sums), ub, 8);
    });
  });
}

TEST(AclMemory, EveryWayToClearMemoryCounts) {
  static const std::vector<int32_t> kZeros(64);
  const std::function<void(int32_t*)> ways[] = {
      [](int32_t* sums) { aclrtMemsetAsync(sums, 256, 0, 256, nullptr); },
      [](int32_t* sums) { aclrtMemcpy(sums, 256, kZeros.data(), 256, ACL_MEMCPY_HOST_TO_DEVICE); },
      [](int32_t* sums) { aclrtMemcpy2dAsync(sums, 32, kZeros.data(), 32, 32, 8, ACL_MEMCPY_HOST_TO_DEVICE, nullptr); },
      [](int32_t* sums) { aclrtMemcpy(sums, 256, allocate(64), 256, ACL_MEMCPY_DEVICE_TO_DEVICE); },
      [](int32_t* sums) { copy_on_core(sums, allocate(64), 64); },
      [](int32_t* sums) { run([=](auto) { std::fill_n(sums, 64, 0); }); },
  };
  for (const auto& clear : ways) {
    expect_clean([&] {
      int32_t* sums = allocate_uncleared(64);
      clear(sums);
      return add_four_ones(sums, 64) && fetch_all(sums, 64) == std::vector(64, 4);
    });
  }
  expect_clean([] {
    auto* sums = static_cast<int32_t*>(std::memset(GmAlloc(256), 0, 256));
    return add_four_ones(sums, 64) && sums[63] == 4;
  });
}

TEST(AclMemory, TheSpareEndOfAnAtomicBlockNeedNotBeCleared) {
  for (const size_t count : {1, 8}) {
    const testing::Matcher<const std::string&> warns = HasSubstr("warning: aclrtMemcpy copies bytes 4 to 32");
    expect_exit(0, count == 1 ? testing::IsEmpty() : warns, [&] {
      int32_t* sums = allocate_uncleared(8);
      aclrtMemset(sums, 32, 0, 4);
      return add_four_ones(sums, 8) && fetch_all(sums, count)[0] == 4;
    });
  }
}

TEST(AclMemory, UndefinedValuesAreFollowedThroughLaunchesAndCopies) {
  const auto relay = [](bool is_faulty) {
    int32_t* source = allocate_uncleared(16);
    int32_t* stages[] = {allocate(16), allocate(16), allocate(16)};
    aclrtMemset(source, 64, 1, is_faulty ? 40 : 64);
    copy_on_core(stages[0], source, 16);
    aclrtFree(source);
    aclrtMemcpy(stages[1], 64, stages[0] + 1, 60, ACL_MEMCPY_DEVICE_TO_DEVICE);
    copy_on_core(stages[2], stages[1], 16);
    return fetch_all(stages[2], 16)[0] == 0x01010101;
  };
  expect_clean([&] { return relay(false); });
  expect_exit(0,
              AllOf(HasSubstr("warning: aclrtMemcpy copies bytes 36 to 60"),
                    HasSubstr("it begins here: DataCopy reads bytes 40 to 64 of the memory allocated at")),
              [&] { return relay(true); });
}

TEST(AclMemory, ARawPointerMendsStoredGarbage) {
  for (const bool mends : {true, false}) {
    const testing::Matcher<const std::string&> warns = HasSubstr("they are undefined");
    expect_exit(0, mends ? testing::IsEmpty() : warns, [&] {
      int32_t* numbers = allocate(8);
      run([=](const LocalTensor<int32_t>& ub) { DataCopy(tensor_at(numbers), ub, 8); });
      if (mends) run([=](auto) { std::iota(numbers, numbers + 8, 0); });
      return (fetch_all(numbers, 8)[7] == 7) == mends;
    });
  }
}

TEST(AclMemory, DataThatResemblesThePatternIsDefined) {
  expect_clean([] {
    auto* bytes = static_cast<uint8_t*>(GmAlloc(9));
    for (size_t i = 0; i < 9; ++i) bytes[i] = i % 4 == 2 ? 0 : check::loud_byte_at(i);
    int32_t* uploaded = allocate_uncleared(1);
    aclrtMemcpy(uploaded, 4, &kLoud, 4, ACL_MEMCPY_HOST_TO_DEVICE);
    uint8_t last = 0;
    return aclrtMemcpy(&last, 1, bytes + 8, 1, ACL_MEMCPY_DEVICE_TO_HOST) == ACL_SUCCESS && fetch(uploaded) == kLoud;
  });
}

TEST(AclMemory, TheHostCannotFollowADevicePointerUnlessTheChipSharesItsMemory) {
  constexpr size_t kBytes = 1 << 16;  // more than a file's buffer, so that the system is given the pointer
  static const auto scratch = [] { return fmt::format("/proc/self/fd/{}", fileno(std::tmpfile())); };
  const std::function<bool(char*)> uses[] = {
      [](char* device) { return ++*device == 1; },
      [](char* device) { return std::vector(device, device + kBytes).back() == 0; },
      [](char* device) { return read(open("/dev/zero", O_RDONLY), device, kBytes) == kBytes; },
      [](char* device) { return pread(open("/dev/zero", O_RDONLY), device, kBytes, 0) == kBytes; },
      [](char* device) { return write(fileno(std::tmpfile()), device, kBytes) == kBytes; },
      [](char* device) { return pwrite(fileno(std::tmpfile()), device, kBytes, 0) == kBytes; },
      [](char* device) { return std::fread(device, 1, kBytes, std::fopen("/dev/zero", "rb")) == kBytes; },
      [](char* device) { return std::fwrite(device, 1, kBytes, std::tmpfile()) == kBytes; },
      [](char* device) { return std::ifstream("/dev/zero").read(device, kBytes).good(); },
      [](char* device) { return std::ofstream(scratch()).write(device, kBytes).good(); },
  };
  for (const auto& use : uses) {
    const auto uses_new_memory = [&] {
      int32_t* memory = allocate(kBytes / 4);
      return run([](auto) {}) && use(reinterpret_cast<char*>(memory));
    };
    expect_exit(1, AllOf(HasSubstr("follows a device pointer"), HasSubstr("allocated at scenario.h:")),
                uses_new_memory);
    expect_clean([&] { return belay_acl_use_soc("Ascend310B1") != 0 && uses_new_memory(); });
  }
}

TEST(AclMemory, OtherFaultsOfTheHostStayItsOwn) {
  expect_exit(4, testing::IsEmpty(), [] {
    std::signal(SIGSEGV, [](int) { _exit(4); });
    return allocate(1) != nullptr && raise(SIGSEGV) == 0;
  });
}

TEST(AclMemory, AHostPointerGivenToALaunchIsNamed) {
  const auto launch_with_host_pointer = [](auto use) {
    static int32_t on_host[8];
    int32_t* x = on_host;
    program::enter<0, program::Side::kHostAndVector>(
        {"probe", "Ascend910B1", isa::KernelType::kVectorOnly, false, true, {"probe.asc", 7}}, [x, use] { use(x); },
        {program::named("x", x)});
    program::start({"probe.asc", 9}, 1);
    aclrtSynchronizeDevice();
    return true;
  };
  expect_exit(1, HasSubstr("error: GetValue reads host memory: the launch gives a host pointer for x"),
              [&] { return launch_with_host_pointer([](int32_t* x) { tensor_at(x).GetValue(3); }); });
  expect_exit(0, HasSubstr("probe.asc:9: warning: the launch of probe gives a host pointer for x"),
              [&] { return launch_with_host_pointer([](int32_t*) {}); });
  // As when the pointer is a member of a struct.
  expect_exit(1, HasSubstr("error: DataCopy writes host memory"), [] {
    std::vector<int32_t> on_host(8);
    return !copy_on_core(on_host.data(), allocate(8), 8);
  });
}

TEST(AclMemory, OnThe310BAKernelReachesMemoryFromMallocHost) {
  expect_clean([] {
    belay_acl_use_soc("Ascend310B1");
    void* memory = nullptr;
    aclrtMallocHost(&memory, 256);
    auto* sums = static_cast<int32_t*>(memory);
    return add_four_ones(sums, 64) && sums[5] == 4 && aclrtFreeHost(memory) == ACL_SUCCESS;
  });
}

TEST(AclMemory, MemoryThatThisMachineRefusesIsNotTheProgramsFault) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "ASan needs memory of its own to record each allocation";
#endif
  expect_exit(2, HasSubstr("belay: Belay itself has failed: cannot allocate 4 bytes"), [] {
    const rlimit nothing_more{0, 0};
    aclrtFree(allocate(1));
    std::vector<char>(1 << 16).clear();  // leaves room on the heap for the message
    return setrlimit(RLIMIT_AS, &nothing_more) == 0 && allocate(1) != nullptr;
  });
}

}  // namespace
}  // namespace belay::test
