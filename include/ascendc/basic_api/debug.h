// Printing and assertions. What cores print comes out in one order, however many host threads run them.
#pragma once

#include "basic_api/tensor.h"
#include "belay/abi/kernel/assertions.h"
#include "belay/abi/program/program.h"

namespace AscendC {

template <typename... Args>
int printf(const char* fmt, Args... args) {
  // Host code that includes this header finds this function before the C library's.
  if (!belay::program::is_on_core()) return belay::program::print_on_host(fmt, args...);
  const belay::kernel::PrintArgument arguments[] = {belay::kernel::print_argument(args)..., {}};
  return belay::kernel::print(fmt, arguments, sizeof...(Args));
}

template <typename... Args>
int PRINTF(const char* fmt, Args... args) {
  return AscendC::printf<Args...>(fmt, args...);
}

template <typename T, template <typename> class Tensor>
void DumpTensor(const Tensor<T>& tensor, uint32_t desc, uint32_t dumpSize, const ShapeInfo& shapeInfo = {},
                BELAY_CALLER) {
  const uint32_t row = shapeInfo.shapeDim > 1 ? shapeInfo.shape[shapeInfo.shapeDim - 1] : 0;
  belay::kernel::dump({"DumpTensor", where}, tensor.view(), desc, dumpSize, row,
                      shapeInfo.shapeDim == 0 ? 0 : static_cast<uint32_t>(GetShapeSize(shapeInfo)));
}

template <typename T, template <typename> class Tensor>
void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t index, uint32_t countOff, uint32_t dumpSize, BELAY_CALLER) {
  belay::kernel::dump({"DumpAccChkPoint", where}, tensor.view(countOff), index, dumpSize);
}

inline void Trap(BELAY_CALLER) { belay::kernel::check({"Trap", where}, "", false); }

}  // namespace AscendC

using AscendC::printf;
using AscendC::PRINTF;

inline void trap(BELAY_CALLER) { AscendC::Trap(where); }

#define BELAY_CHECK(name, expression, ...)                          \
  ::belay::kernel::check({name, {__FILE__, __LINE__}}, #expression, \
                         static_cast<bool>(expression) || !::belay::kernel::has_debug_calls(), ##__VA_ARGS__)

#define ascendc_assert(...) BELAY_CHECK("ascendc_assert", __VA_ARGS__)

// Kernels give this a format too. Host code beside them gets the C library's behaviour.
#if defined(BELAY_OPERATOR_KERNEL)
#undef assert
#define assert(...) BELAY_CHECK("assert", __VA_ARGS__)
#elif defined(BELAY_PROGRAM) && defined(NDEBUG)
#undef assert
#define assert(...) static_cast<void>(0)
#elif defined(BELAY_PROGRAM)
#undef assert
#define assert(expression, ...)                                                                      \
  ((expression) || !::belay::kernel::has_debug_calls() ? static_cast<void>(0)                        \
   : ::belay::program::is_on_core()                                                                  \
       ? ::belay::kernel::check({"assert", {__FILE__, __LINE__}}, #expression, false, ##__VA_ARGS__) \
       : ::belay::program::fail_on_host({__FILE__, __LINE__}, #expression))
#endif

#define ASSERT(...) BELAY_ASSERT("ASSERT", __VA_ARGS__, )
#define ASSERT_MSG(...) BELAY_ASSERT("ASSERT_MSG", __VA_ARGS__, )
#define ASCENDC_ASSERT(...) BELAY_ASSERT("ASCENDC_ASSERT", __VA_ARGS__, )
#define KERNEL_LOG(...)
enum KernelLogLevel { KERNEL_DEBUG, KERNEL_INFO, KERNEL_WARN, KERNEL_ERROR };
