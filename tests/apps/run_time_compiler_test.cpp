// A program that compiles its kernels with aclrtc.
#include "support/project.h"

namespace belay::test {
namespace {

using testing::HasSubstr;

constexpr char kProgram[] = R"program(#include <cstdio>
#include <string>
#include <vector>
#include "acl/acl.h"
#include "acl/acl_rt_compile.h"
const char* source = R"(#include "kernel_operator.h"
#include "own/step.h"
namespace own { template <typename T> __global__ __vector__ void put(__gm__ T* x, T value, int index) {
  x[index] = value + STEP + MORE;
  AscendC::GlobalTensor<T> all; all.SetGlobalBuffer(x);
  AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::ENTIRE_DATA_CACHE>(all); } }
extern "C" __global__ __mix__(1, 2) void greet() { if ASCEND_IS_AIC AscendC::printf("hello\n"); })";
int main(int argc, char** argv) {
  const char *header = "#define STEP 2", *header_name = "own/step.h", *outside = "../step.h", *name = nullptr;
  const char* options[] = {"--npu-arch=dav-2201", "-DMORE=30"};
  aclrtcProg program;
  printf("%d ", aclrtcCreateProg(&program, source, "my kernels", 1, &header, &outside));
  aclrtcCreateProg(&program, source, "my kernels", 1, &header, &header_name);
  aclrtcAddNameExpr(program, "own::put<int>");
  printf("%d ", aclrtcGetLoweredName(program, "own::put<int>", &name));
  size_t size = 0;
  if (const aclError code = aclrtcCompileProg(program, argv[1][0] == 'm' ? 1 : 2, options)) {
    aclrtcGetCompileLogSize(program, &size);
    std::vector<char> log(size);
    aclrtcGetCompileLog(program, log.data());
    return printf("%d %s", code, log.data()), 0;
  }
  printf("%d ", aclrtcAddNameExpr(program, "greet"));
  aclrtcGetLoweredName(program, "own::put<int>", &name);
  aclrtcGetBinDataSize(program, &size);
  std::vector<char> bytes(size);
  aclrtcGetBinData(program, bytes.data());

  aclInit(nullptr), aclrtSetDevice(0);
  aclrtBinHandle binary;
  aclrtFuncHandle put, greet;
  aclrtBinaryLoadFromData(bytes.data(), size, nullptr, &binary);
  aclrtBinaryGetFunction(binary, name, &put), aclrtBinaryGetFunction(binary, "greet", &greet);
  int *x = nullptr, value = 100, index = std::stoi(argv[1]), result = 0;
  aclrtMalloc(reinterpret_cast<void**>(&x), 64, ACL_MEM_MALLOC_HUGE_FIRST);
  void* arguments[] = {&x, &value, &index};
  aclrtLaunchKernelWithArgsArray(put, 1, nullptr, nullptr, arguments);
  aclrtLaunchKernelWithArgsArray(greet, 1, nullptr, nullptr, nullptr);
  aclrtSynchronizeDevice();
  aclrtMemcpy(&result, 4, x + 3, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  printf("%d %d ", result, aclrtcDestroyProg(&program));
  printf("%d\n", aclrtcDestroyProg(&program));
  aclrtBinaryUnLoad(binary), aclrtFree(x), aclrtResetDevice(0), aclFinalize();
})program";

TEST(RunTimeCompiler, ItsKernelsRunAndAreChecked) {
  const Project folder;
  folder.write("main.cpp", kProgram);
  const std::string program = folder.scratch("program");
  ASSERT_EQ(belay({"c++", folder.root() / "main.cpp", "-lacl_rtc", "-o", program}).output, "");
  const auto run = [&](const char* argument) { return *process::run_program({program, argument}); };
  EXPECT_EQ(run("3").output, "176001 176006 176005 hello\n132 0 176000\n");
  const process::Finished beyond = run("1000");
  EXPECT_NE(beyond.status, 0);
  EXPECT_THAT(beyond.output, testing::AllOf(HasSubstr("my kernels:4"), HasSubstr("[gm-out-of-bounds]")));
  EXPECT_THAT(run("misspelt").output,
              testing::AllOf(HasSubstr("176003"), HasSubstr("my kernels:4"), HasSubstr("MORE")));
}

}  // namespace
}  // namespace belay::test
