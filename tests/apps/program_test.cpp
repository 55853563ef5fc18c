// Programs that launch kernels themselves, built by `belay c++` and by CMake.
#include "support/project.h"

namespace belay::test {
namespace {

using process::Finished;
using testing::AllOf;
using testing::HasSubstr;

const std::string kCann = BELAY_BUILD_DIR "/lib/belay/cann";

Finished run(const Command& command) { return *process::run_program(command); }

Finished build_and_run(const Project& folder, Command arguments) {
  arguments.insert(arguments.begin(), {"c++", "-o", folder.scratch("program")});
  const Finished built = belay(arguments);
  return built.status != 0 ? built : run({folder.scratch("program")});
}

Finished cmake_and_run(const Project& folder, const std::string& program, Command settings) {
  settings.insert(settings.begin(), {BELAY_CMAKE, "-S", folder.root(), "-B", folder.scratch("build")});
  if (Finished configured = run(settings); configured.status != 0) return configured;
  const Finished built = run({BELAY_CMAKE, "--build", folder.scratch("build")});
  return built.status != 0 ? built : run({folder.scratch("build/" + program)});
}

TEST(Program, TheExampleBuildsWithFindPackageAsc) {
  const Finished finished =
      cmake_and_run(Project("direct_launch", "a folder"), "scale",
                    {"-DCMAKE_PREFIX_PATH=" BELAY_BUILD_DIR, "-DCMAKE_ASC_ARCHITECTURES=dav-3002"});
  EXPECT_EQ(finished.output, "0 of 256 values are wrong\n");
  EXPECT_EQ(finished.status, 0);
}

TEST(Program, TheCApiIsNotCoveredByAutoSync) {
  const Project folder("c_api");
  EXPECT_EQ(build_and_run(folder, {folder.root() / "square.asc"}).output, "0 of 16384 squares are wrong\n");
  folder.replace("square.asc", "  asc_mul(tile, tile, tile, TILE);",
                 "  asc_mul(tile, tile, tile, TILE);\n  asc_abs(tile, tile, TILE);");
  EXPECT_THAT(build_and_run(folder, {folder.root() / "square.asc"}).output,
              AllOf(HasSubstr("asc_abs reads"), HasSubstr("while asc_mul on pipe V"), HasSubstr("[pipe-race]")));
}

TEST(Program, TheCApiHasRegistersOnThe950) {
  const Project folder("c_api");
  folder.replace("square.asc", "__global__", R"(__simd_vf__ inline void Square(__ubuf__ float* tile, uint32_t left) {
      vector_float values;
      for (uint16_t i = 0; i < TILE / 64; ++i) {
        vector_bool mask = asc_update_mask_b32(left);
        asc_loadalign(values, tile + 64 * i);
        asc_mul(values, values, values, mask);
        asc_storealign(tile + 64 * i, values, mask);
      }
    }
    __global__)");
  folder.replace("square.asc", "asc_mul(tile, tile, tile, TILE)", "Square(tile, TILE)");
  EXPECT_EQ(build_and_run(folder, {"--npu-arch=dav-3510", folder.root() / "square.asc"}).output,
            "0 of 16384 squares are wrong\n");
}

TEST(Program, AFindingHasItsLineAndFailsTheExitStatus) {
  const Project folder("direct_launch", "算子");
  folder.replace("scale.asc", "DataCopy(from, input, tiling.per_core)", "DataCopy(from, input, 2 * tiling.per_core)");
  const int line = folder.line_of("scale.asc", "DataCopy(from");
  std::string saved_on_windows = "\xEF\xBB\xBF";
  for (const char c : folder.read("scale.asc")) saved_on_windows += c == '\n' ? "\r\n" : std::string(1, c);
  folder.write("scale.asc", saved_on_windows);
  const Finished finished = build_and_run(folder, {folder.root() / "scale.asc"});
  EXPECT_THAT(finished.output, AllOf(HasSubstr(fmt::format("算子/scale.asc:{}: error: DataCopy reads", line)),
                                     HasSubstr("[gm-out-of-bounds]"), HasSubstr("values are wrong")));
  EXPECT_EQ(finished.status, 1);
}

TEST(Program, EachKindOfCoreRunsItsOwnBuild) {
  const Project folder;
  folder.write("kernels.h", R"(#include "kernel_operator.h"
__aicore__ char elsewhere();
struct Label { char text; };
template <typename T> __aicore__ inline char side() { return g_coreType == AscendC::AIC ? 'c' : 'v'; }
template <int N, typename T> __global__ __mix__(1, 2) void mixed(T label, __gm__ int*) {
  label.text += N;
  AscendC::printf("%c%c%c%d ", label.text, side<T>(), elsewhere(), AscendC::GetBlockIdx());
}
#define LAUNCH(n, ...) mixed<n><<<1, nullptr, \
                                  nullptr>>>(__VA_ARGS__)
)");
  folder.write("main.asc", R"(#include "acl/acl.h"
#include "kernels.h"
struct Once { Once() { printf("once "); } } once;
static __global__ __aicore__ void untyped() {
#ifdef __DAV_CUBE__
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
#endif
  AscendC::printf("%s:%c ", __func__, side<Label>());
}
int main() {
  aclrtSetDevice(0);
  LAUNCH(1, Label{'a'}, 0);
  if (true) LAUNCH(2, Label{'x'}, NULL); else return 1;
  untyped<<<2>>>();
  printf("%*s ", 5, "host");
  return aclrtSynchronizeDevice();
}
)");
  folder.write("other.asc", R"(#include "kernels.h"
__aicore__ char elsewhere() { return side<Label>() - 32; })");
  for (const std::string name : {"main", "other"}) {
    const Finished built =
        belay({"c++", "-dc", "-Wall", "-Werror", folder.root() / (name + ".asc"), "-o", folder.scratch(name + ".o")});
    ASSERT_EQ(built.status, 0) << built.output;
  }
  EXPECT_EQ(build_and_run(folder, {folder.scratch("main.o"), folder.scratch("other.o")}).output,
            "once  host bcC0 bvV0 bvV1 zcC0 zvV0 zvV1 untyped:c untyped:c ");
}

TEST(Program, FaultsThatEndItHaveTheirLines) {
  const Project folder("", "算子 $HOME");
  folder.write("a.asc", R"(#include <vector>
#include "acl/acl.h"
#include "kernel_operator.h"
template <typename... More> __global__ __vector__ void k(char fault, void (*)(), __gm__ int* x, More... more) {
  while (fault == 'h') AscendC::PipeBarrier<PIPE_ALL>();
  *x = 1;
}
int main(int, char** argv) {
  const char fault = argv[1][0];
  int *x, on_host = 0;
  aclrtSetDevice(0);
  aclrtMalloc((void**)&x, 400, ACL_MEM_MALLOC_HUGE_FIRST);
  k<<<1>>>(fault, nullptr, fault == 'p' ? &on_host : x, 1, x);
  aclrtSynchronizeDevice();
  if (fault == 'v') return std::vector<int>(x, x + 100)[fault % 100];
})");
  const std::string program = folder.scratch("it's a program");
  ASSERT_EQ(belay({"c++", folder.root() / "a.asc", "-o", program}).output, "");
  EXPECT_EQ(run({program, "none"}).output, "");
  for (const auto& [fault, text] : {std::pair{"hang", "5: error: k is still running"},
                                    {"pointer", "6: error: raw pointer writes host memory"},
                                    {"vector", "15: error: the host follows a device pointer"}}) {
    const Finished finished = run({"env", "BELAY_TIMEOUT=0.2", program, fault});
    EXPECT_THAT(finished.output, HasSubstr(fmt::format("算子 $HOME/a.asc:{}", text)));
    EXPECT_EQ(finished.status, 1);
  }
}

// The host's code goes through the hooks too, and must not notice.
TEST(Program, RawAccessesAreCheckedUnlessASanitizerTakesTheHooks) {
  const Project folder;
  folder.write("a.asc", R"(#include <atomic>
#include <memory>
#include <thread>
#include "acl/acl.h"
#include "kernel_operator.h"
__global__ __vector__ void k(__gm__ half* x, int stride) {
  std::swap(x[32 * AscendC::GetBlockIdx()], x[32 * AscendC::GetBlockIdx() + 1]);  // belay: ignore device-compiler
  x[stride * AscendC::GetBlockIdx()] += 1;  // belay: ignore device-compiler
}
int main(int count, char**) {
  const auto total = std::make_shared<std::atomic<int>>(1);
  std::thread([total] { int one = 1; total->compare_exchange_strong(one, 4); *total += 2; }).join();
  half* x;
  aclrtSetDevice(0);
  aclrtMalloc((void**)&x, 128, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(x, 128, 0, 128);
  k<<<2>>>(x, count == 1 ? 32 : 8);
  aclrtSynchronizeDevice();
  aclrtFree(x);
  return *total - 6;
})");
  const Finished clean = build_and_run(folder, {folder.root() / "a.asc"});
  EXPECT_EQ(clean.output, "");
  EXPECT_EQ(clean.status, 0);
  EXPECT_THAT(run({folder.scratch("program"), "faulty"}).output,
              AllOf(HasSubstr("a.asc:8: error: raw pointer"), HasSubstr("[gm-scalar-cacheline]")));

#ifndef __SANITIZE_THREAD__  // one process cannot hold both sanitizers
  const Finished sanitized = build_and_run(folder, {folder.root() / "a.asc", "-fsanitize=address"});
  EXPECT_THAT(sanitized.output, HasSubstr("built with a sanitizer, so Belay's hooks stay out"));
  EXPECT_EQ(sanitized.status, 0) << sanitized.output;
#endif
}

TEST(Program, ReadingAnUnsetMemberIsAWarning) {
  const Project folder;
  folder.write("a.asc", R"(#include "acl/acl.h"
#include "kernel_operator.h"
struct Summer {
  __aicore__ inline Summer(bool clears) { if (clears) sum = 0; }
  __aicore__ inline void Add(float value) { sum += value; }
  AscendC::TPipe pipe;
  float sum;
};
__global__ __vector__ void k(bool clears) { Summer summer(clears); summer.Add(1); }
int main(int count, char**) {
  aclrtSetDevice(0);
  k<<<1>>>(count == 1);
  return aclrtSynchronizeDevice();
})");
  EXPECT_EQ(build_and_run(folder, {folder.root() / "a.asc"}).output, "");
  EXPECT_THAT(run({folder.scratch("program"), "faulty"}).output,
              HasSubstr("a.asc:5: warning: the kernel reads a variable that nothing has set"));
}

TEST(Program, AnErrorInAKernelIsShownOnceAtItsLine) {
  const Project folder;
  folder.write("a.asc", "__global__ __cube__ void k(\n    int x) {\n  Reg::MaskReg mask;\n}\n");
  const Finished built = belay({"c++", "-c", folder.root() / "a.asc", "-o", folder.scratch("a.o")});
  EXPECT_EQ(built.status, 2);
  EXPECT_THAT(built.output, AllOf(HasSubstr("a.asc:3:"), HasSubstr("Reg (the register-level API) needs the 950")));
  EXPECT_EQ(built.output.find("error:"), built.output.rfind("error:"));
}

// As CANN's samples lay such a project out: one source for the CPU mode and for the chip.
class KernelLaunchProject : public testing::Test {
 protected:
  KernelLaunchProject() {
    folder.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
project(launch CXX)
if(RUN_MODE STREQUAL cpu)
  set(CMAKE_PREFIX_PATH ${CANN}/tools/tikicpulib/lib/cmake)
  find_package(tikicpulib REQUIRED)
  add_library(kernels SHARED kernel.cpp)
  target_link_libraries(kernels PUBLIC tikicpulib::${SOC_VERSION})
else()
  include(${CANN}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
  ascendc_library(kernels STATIC kernel.cpp)
endif()
add_executable(main main.cpp)
target_link_libraries(main PRIVATE kernels ascendcl)
)");
    folder.write("kernel.cpp", R"(#include "kernel_operator.h"
struct Tiling { int value; };
extern "C" __global__ __aicore__ void show(GM_ADDR x, uint32_t count, Tiling tiling) {
#ifdef ASCENDC_CPU_DEBUG
  if (!TILING_KEY_IS(7)) return;
#endif
  AscendC::printf("%d:%d:%d:%d ", g_coreType, x[0], count, tiling.value);
})");
    folder.write("main.cpp", R"(struct Tiling { int value; } tiling{3};
#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void show(GM_ADDR x, uint32_t count, Tiling tiling);
int main() {
  auto* x = static_cast<uint8_t*>(AscendC::GmAlloc(32));
  x[0] = 1;
  ICPU_SET_TILING_KEY(7);
  ICPU_RUN_KF(show, 1, x, 2, tiling);
  AscendC::SetKernelMode(KernelMode::AIC_MODE);
  ICPU_RUN_KF(show, 1, x, 2, tiling);
}
#else
#include "acl/acl.h"
#include "aclrtlaunch_show.h"
int main() {
  void* x;
  aclrtSetDevice(0);
  aclrtMalloc(&x, 32, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(x, 32, 1, 32);
  return ACLRT_LAUNCH_KERNEL(show)(1, nullptr, x, 2, &tiling) + aclrtSynchronizeDevice();
}
#endif
)");
  }

  std::string output_in(const std::string& mode, const std::string& generator) const {
    return cmake_and_run(folder, "main",
                         {"-G" + generator, "-DRUN_MODE=" + mode, "-DSOC_VERSION=Ascend910B3", "-DCANN=" + kCann})
        .output;
  }

  Project folder;
};

TEST_F(KernelLaunchProject, RunsInTheCpuMode) { EXPECT_EQ(output_in("cpu", "Ninja"), "2:1:2:3 1:1:2:3 "); }
TEST_F(KernelLaunchProject, RunsInTheChipsMode) { EXPECT_EQ(output_in("npu", "Ninja"), "2:1:2:3 "); }

TEST_F(KernelLaunchProject, BuildsInOneCommand) {
  EXPECT_EQ(build_and_run(folder, {folder.root() / "main.cpp", folder.root() / "kernel.cpp"}).output, "2:1:2:3 ");
}

TEST(Program, AKernelThatOnlyNamesUbRunsOnCubeCoresAlone) {
  const Project folder;
  folder.write("main.asc", R"(#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __aicore__ void kernel() {
  const LocalTensor<half> unused(TPosition::VECCALC, 0, 16), a(TPosition::A2, 0, 256), b(TPosition::B2, 0, 256);
  if ASCEND_IS_AIC Mmad(LocalTensor<float>(TPosition::CO1, 0, 256), a, b, MmadParams(16, 16, 16, 0, false, true));
}
int main() {
  aclrtSetDevice(0);
  kernel<<<48, nullptr, nullptr>>>();
  return aclrtSynchronizeDevice();
})");
  const Finished finished = build_and_run(folder, {folder.root() / "main.asc"});
  EXPECT_EQ(finished.status, 0) << finished.output;
}

// Builds `source` against what `belay aclnn` wrote in `home`, as caller.scratch("program").
Finished build_aclnn_caller(const Project& caller, const std::string& home, const std::string& source) {
  caller.write("main.cpp", source);
  const std::string package = home + "/opp/vendors/customize/op_api";
  return run({"c++", "-std=c++11", caller.root() / "main.cpp", "-o", caller.scratch("program"),
              "-I" + home + "/runtime/include", "-I" + package + "/include", "-L" + home + "/lib64",
              "-L" + package + "/lib", "-lcust_opapi", "-lnnopbase", "-lascendcl"});
}

Finished run_aclnn_caller(const Project& caller, const std::string& home, const std::string& argument = "") {
  return run({"bash", "-c", R"(source "$0/bin/setenv.bash" && "$1" $2)", home, caller.scratch("program"), argument});
}

TEST(Aclnn, AnOperatorWithoutOutputsChangesTheTensorsOfAList) {
  const Project project;
  Probe{.op_def = R"(Input("xs").ParamType(DYNAMIC).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});)",
        .kernel = R"(extern "C" __global__ __aicore__ void probe(GM_ADDR xs, GM_ADDR, GM_ADDR) {
  ListTensorDesc list(xs);
  *list.GetDataPtr<int32_t>(2) += *list.GetDataPtr<int32_t>(0);
})"}
      .write_to(project);
  project.write("op_host/aclnn_probe.cpp", "#include \"opdev/op_executor.h\"\n");
  const std::string home = project.scratch("home");
  ASSERT_EQ(belay({"aclnn", project.root(), "-o", home}).status, 0);
  const Finished built = build_aclnn_caller(project, home, R"(#include <cstdio>
#include "acl/acl.h"
#include "aclnn_probe.h"
int main() {
  const int64_t one = 1;
  void* memory;
  aclTensor* tensors[3];
  int32_t value = 10;
  aclrtSetDevice(0);
  for (aclTensor*& tensor : tensors) {
    aclrtMalloc(&memory, 4, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(memory, 4, &++value, 4, ACL_MEMCPY_HOST_TO_DEVICE);
    tensor = aclCreateTensor(&one, 1, ACL_INT32, nullptr, 0, ACL_FORMAT_ND, &one, 1, memory);
  }
  uint64_t bytes;
  aclOpExecutor* executor;
  aclnnProbeGetWorkspaceSize(aclCreateTensorList(tensors, 3), &bytes, &executor);
  aclnnProbe(nullptr, 0, executor, nullptr);
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(&value, 4, memory, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%d", value);
})");
  ASSERT_EQ(built.status, 0) << built.output;
  EXPECT_THAT(built.output, HasSubstr("does not build the hand-written op_host/aclnn_probe.cpp"));
  EXPECT_THAT(run_aclnn_caller(project, home).output, testing::EndsWith("\n24"));  // after a warning
}

TEST(Aclnn, FollowsWhatTheOpDefSaysOfItsArguments) {
  const Project project;
  Probe{.op_def = R"(Input("x").DataType({ge::DT_INT32}).IgnoreContiguous();
                     Output("y").DataType({ge::DT_INT32}); Output("spare").DataType({ge::DT_INT32});
                     Attr("more").AttrType(OPTIONAL).Version(1).Int(0);)",
        .tiling = "data.set_count(*context->GetAttrs()->GetInt(0) + 100 * context->GetDeterministic());",
        .kernel =
            R"(extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR spare, GM_ADDR, GM_ADDR t) {
  GET_TILING_DATA(data, t);
  *(int32_t*)y = spare == nullptr ? ((int32_t*)x)[3] + data.count : -1;
})"}
      .write_to(project);
  project.replace("op_host/probe.cpp", "OP_ADD(Probe);", "OP_ADD(Probe); IMPL_OP(Probe).NullableOutputs({1});");
  const std::string home = project.scratch("home");
  const Finished written = belay({"aclnn", project.root(), "-o", home});
  ASSERT_EQ(written.status, 0) << written.output;
  const Finished built = build_aclnn_caller(project, home, R"(#include <cstdio>
#include "acl/acl.h"
#include "aclnn_probe.h"
int main() {
  const int64_t none = 0, one = 1, two = 2, stride = 3;
  int32_t values[] = {1, 2, 3, 4};
  void *x, *y;
  aclrtSetDevice(0);
  aclrtMalloc(&x, 16, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc(&y, 4, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(x, 16, values, 16, ACL_MEMCPY_HOST_TO_DEVICE);
  aclTensor* in = aclCreateTensor(&two, 1, ACL_INT32, &stride, 0, ACL_FORMAT_NCHW, &two, 1, x);
  uint64_t bytes;
  aclOpExecutor* executor;
  for (int call = 0; call < 3; ++call) {
    aclTensor* out = aclCreateTensor(call < 2 ? &one : &none, 1, ACL_INT32, nullptr, 0, ACL_FORMAT_ND, &one, 1, y);
    if (call == 1) aclnnProbeV1GetWorkspaceSize(in, 20, out, nullptr, &bytes, &executor);
    if (call != 1) aclnnProbeGetWorkspaceSize(in, out, nullptr, &bytes, &executor);
    (call == 1 ? aclnnProbeV1 : aclnnProbe)(nullptr, 0, executor, nullptr);
    aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(values, 4, y, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%d ", values[0]);
    aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, 1);
  }
})");
  ASSERT_EQ(built.status, 0) << built.output;
  const Finished ran = run_aclnn_caller(project, home);
  EXPECT_THAT(ran.output, testing::EndsWith("4 124 124 "));  // an empty output launches nothing
  EXPECT_EQ(ran.status, 0);
}

TEST(Aclnn, AnAbsentOptionalInputKeepsItsIndex) {
  const Project project;
  Probe{.op_def = R"(Input("x").DataType({ge::DT_INT32});
                     for (const char* name : {"first", "second"}) Input(name).ParamType(OPTIONAL).DataType({ge::DT_INT32});
                     Input("state").DataType({ge::DT_INT32}); Input("last").ParamType(OPTIONAL).DataType({ge::DT_INT32});
                     Output("y").DataType({ge::DT_INT32});)",
        .tiling = R"(const auto length = [](const gert::StorageShape* shape) {
                       return shape == nullptr ? 0L : shape->GetStorageShape().GetDim(0);
                     };
                     std::printf("%zu:", context->GetComputeNodeInputNum());
                     for (int i = 0; i < 5; ++i) {
                       std::printf(" %ld%c%ld", length(context->GetInputShape(i)), context->GetInputDesc(i) ? '+' : '-',
                                   length(context->GetOptionalInputShape(i)));
                     }
                     std::puts("");
                     data.set_count(0);)",
        .kernel = R"(extern "C" __global__ __aicore__ void probe(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR y,
                                                                 GM_ADDR, GM_ADDR) { *(int32_t*)y = 0; })"}
      .write_to(project);
  const std::string home = project.scratch("home");
  ASSERT_EQ(belay({"aclnn", project.root(), "-o", home}).status, 0);
  const Finished built = build_aclnn_caller(project, home, R"(#include "acl/acl.h"
#include "aclnn_probe.h"
aclTensor* tensor(int64_t length) {
  void* memory;
  aclrtMalloc(&memory, 4 * length, ACL_MEM_MALLOC_HUGE_FIRST);
  return aclCreateTensor(&length, 1, ACL_INT32, nullptr, 0, ACL_FORMAT_ND, &length, 1, memory);
}
int main() {
  uint64_t bytes;
  aclOpExecutor* executor;
  aclrtSetDevice(0);
  aclnnProbeGetWorkspaceSize(tensor(1), nullptr, nullptr, tensor(4), nullptr, tensor(1), &bytes, &executor);
  aclnnProbeGetWorkspaceSize(tensor(1), nullptr, tensor(3), tensor(4), tensor(5), tensor(1), &bytes, &executor);
})");
  ASSERT_EQ(built.status, 0) << built.output;
  EXPECT_EQ(run_aclnn_caller(project, home).output, "4: 1+1 0-0 0-0 4+4 0-0\n5: 1+1 0-0 3+3 4+4 5+5\n");
  // Other runs count as a graph does.
  EXPECT_THAT(
      belay({"tile", project.root(), "--input", "x=int32:1", "--input", "state=int32:4", "--output", "y=int32:1"})
          .output,
      HasSubstr("2: 1+1 4+0 0-0 0-4 0-0\n"));
}

TEST(Aclnn, ATestProgramCallsTheOperatorAndGetsItsFindings) {
  const Project project("scale_add", "my \"op\"");
  const std::string home = project.scratch("cann home");
  const Finished written = belay({"aclnn", project.root(), "-o", home});
  ASSERT_EQ(written.status, 0) << written.output;

  const Project caller;
  const Finished built = build_aclnn_caller(caller, home, R"(#include <cstdio>
#include "acl/acl.h"
#include "aclnn_scale_add.h"
int main(int argc, char** argv) {
  const int64_t shape[] = {2, 2}, transposed[] = {1, 2};
  float values[] = {1, 2, 3, 4};
  void *x, *z, *workspace = nullptr;
  aclrtSetDevice(0);
  aclrtMalloc(&x, 16, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc(&z, 16, ACL_MEM_MALLOC_HUGE_FIRST);
  const char fault = argc > 1 ? argv[1][0] : 0;
  aclrtMemcpy(x, 16, values, fault == 'u' ? 12 : 16, ACL_MEMCPY_HOST_TO_DEVICE);
  aclTensor* in = aclCreateTensor(shape, 2, ACL_FLOAT, fault == 't' ? transposed : nullptr, 0, ACL_FORMAT_ND, shape, 2, x);
  aclTensor* out = aclCreateTensor(shape, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, shape, 2, z);
  uint64_t bytes;
  aclOpExecutor* executor;
  if (aclnnScaleAddGetWorkspaceSize(in, in, 0.5, out, &bytes, &executor) != ACL_SUCCESS) return 4;
  if (bytes != 0) aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclnnScaleAdd(workspace, bytes, executor, nullptr);
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(values, 16, z, 16, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%g %g", values[0], values[3]);
})");
  ASSERT_EQ(built.status, 0) << built.output;
  EXPECT_EQ(run_aclnn_caller(caller, home).output, "1.5 6");
  EXPECT_THAT(run_aclnn_caller(caller, home, "transposed").output, HasSubstr("x is not contiguous"));
  EXPECT_THAT(run_aclnn_caller(caller, home, "unwritten").output,
              HasSubstr("warning: aclnnScaleAdd takes its input x from bytes 12 to 16"));

  project.replace(kScaleAddKernel, "GET_TILING_DATA", "ascendc_assert(false); GET_TILING_DATA");
  const Finished faulty = run_aclnn_caller(caller, home);
  EXPECT_THAT(faulty.output, AllOf(HasSubstr("op_kernel/scale_add.cpp:"), HasSubstr("[kernel-assert]")));
  EXPECT_EQ(faulty.status, 1);

  project.replace(kScaleAddKernel, "ascendc_assert(false);", "return;");
  EXPECT_THAT(run_aclnn_caller(caller, home).output,
              AllOf(HasSubstr("[output-unwritten]"), HasSubstr("to the host, and nothing has written them"),
                    HasSubstr("1.1344e+36 1.1344e+36")));
}

}  // namespace
}  // namespace belay::test
