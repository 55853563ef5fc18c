// Small programs on the acl runtime. An error fails the exit status of the whole process, so each has its own.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <functional>

#include "acl/acl.h"
#include "basic_api/program_kernel.h"
#include "tikicpulib.h"

namespace belay::test {

using testing::AllOf;
using testing::HasSubstr;

// The scenario's own verdict becomes status 3.
inline void expect_exit_without_device(int status, const testing::Matcher<const std::string&>& errors,
                                       const std::function<bool()>& scenario) {
  // The tests' kernels are built without hooks, and the first launch says so.
  const auto without_note = [](std::string text) {
    const size_t note = text.find("belay: note: this program was built with a sanitizer");
    return note == std::string::npos ? text : text.erase(note, text.find('\n', note) + 1 - note);
  };
  EXPECT_EXIT(std::exit(scenario() ? 0 : 3), testing::ExitedWithCode(status), testing::ResultOf(without_note, errors));
}

inline void expect_exit(int status, const testing::Matcher<const std::string&>& errors,
                        const std::function<bool()>& scenario) {
  expect_exit_without_device(status, errors, [&] { return aclrtSetDevice(0) == ACL_SUCCESS && scenario(); });
}

inline void expect_clean(const std::function<bool()>& scenario) { expect_exit(0, testing::IsEmpty(), scenario); }

inline int32_t* allocate_uncleared(size_t count) {
  void* memory = nullptr;
  aclrtMalloc(&memory, count * sizeof(int32_t), ACL_MEM_MALLOC_HUGE_FIRST);
  return static_cast<int32_t*>(memory);
}

inline int32_t* allocate(size_t count) {
  int32_t* memory = allocate_uncleared(count);
  aclrtMemset(memory, count * sizeof(int32_t), 0, count * sizeof(int32_t));
  return memory;
}

inline aclrtStream new_stream() {
  aclrtStream stream = nullptr;
  aclrtCreateStream(&stream);
  return stream;
}

inline int32_t fetch(const int32_t* device) {
  int32_t value = -1;
  aclrtMemcpy(&value, sizeof(value), device, sizeof(value), ACL_MEMCPY_DEVICE_TO_HOST);
  return value;
}

// What `belay c++` makes of a __global__ function's body.
template <typename Body>
void kernel(Body body) {
  program::enter<0, program::Side::kHostAndVector>(
      {"probe", "Ascend910B1", isa::KernelType::kVectorOnly, false, true, {"probe.asc", 7}}, body);
}

}  // namespace belay::test
