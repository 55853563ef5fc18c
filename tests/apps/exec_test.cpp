// `belay exec`, without PyTorch.
#include "base/text.h"
#include "support/project.h"

namespace belay::test {
namespace {

using process::Finished;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// The script runs in the folder, which is its $0.
Finished exec_in(const Project& folder, Command options, const std::string& script) {
  options.insert(options.begin(), "exec");
  options.insert(options.end(), {"--", "sh", "-c", "cd \"$0\" && " + script, folder.root()});
  return belay(options);
}

TEST(Exec, GivesTheCommandsStatusAndPrintsNothingOfItsOwn) {
  const Project folder;
  const Finished finished =
      exec_in(folder, {}, "test -d \"$ASCEND_HOME_PATH/include/acl\" && echo $SOC_VERSION; exit 7");
  EXPECT_EQ(finished.status, 7);
  EXPECT_THAT(finished.output, testing::MatchesRegex("ascend910b[0-9]\n"));
  EXPECT_EQ(exec_in(folder, {"--seed", "0"}, "echo $BELAY_SEED").output, "0\n");
  EXPECT_EQ(exec_in(folder, {}, "kill -9 $$").status, 137);
}

TEST(Exec, RefusesBadInputBeforeTheCommandRuns) {
  const Project folder;
  for (const auto& [options, cause] :
       std::vector<std::pair<Command, std::string>>{{{"--soc", "Ascend1"}, "Ascend1"},
                                                    {{"--ops", folder.root()}, "holds no operator"},
                                                    {{"--ops", folder.scratch("absent")}, "absent"},
                                                    {{"--judge", "--ops", folder.scratch("absent")}, "absent"},
                                                    {{"--judge", "--no-check"}, "excludes"}}) {
    const Finished finished = exec_in(folder, options, "touch ran");
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.output, HasSubstr(cause));
  }
  EXPECT_FALSE(fs::exists(folder.root() / "ran"));
  EXPECT_THAT(belay({"exec", "--", "no-such-program"}).output, HasSubstr("cannot run no-such-program"));
}

TEST(Exec, AnErrorFailsItThoughTheScriptHidesIt) {
  const Project folder("direct_launch", "算子 folder");
  const Finished right = exec_in(folder, {"--soc", "Ascend910B4"}, "cmake -B b . >log && make -C b >log && b/scale");
  EXPECT_EQ(right.output, "0 of 10240 values are wrong\n");
  EXPECT_EQ(right.status, 0);

  folder.replace("scale.asc", "DataCopy(output, to, tiling.per_core)", "DataCopy(output[128], to, tiling.per_core)");
  const std::string place = fmt::format("scale.asc:{}: error", folder.line_of("scale.asc", "output[128]"));
  const std::string hiding = "./a.out >log 2>&1; true";
  const Finished faulty = exec_in(folder, {"--junit", folder.scratch("junit.xml")}, "bisheng scale.asc; " + hiding);
  EXPECT_EQ(faulty.status, 1);
  EXPECT_THAT(faulty.output,
              AllOf(HasSubstr(place), HasSubstr("[gm-out-of-bounds]"), HasSubstr("DataCopy(output[128]")));
  EXPECT_THAT(*read_file(folder.scratch("junit.xml")), HasSubstr("<failure"));
  EXPECT_EQ(exec_in(folder, {"--ignore", "gm-out-of-bounds"}, hiding).status, 0);

  // Neither the script's variables nor a comment count with a judge.
  const std::string unchecked = "BELAY_CHECKS=off BELAY_IGNORE=gm-out-of-bounds " + hiding;
  EXPECT_THAT(exec_in(folder, {}, "BELAY_IGNORE=gm-out-of-bounds " + hiding).output, Not(HasSubstr(place)));
  const Finished judged = exec_in(folder, {"--judge"}, unchecked);
  EXPECT_EQ(judged.status, 1);
  EXPECT_THAT(judged.output, AllOf(HasSubstr(place), HasSubstr("the candidate is at fault")));
}

TEST(Exec, FindsASourceThatWasCompiledInAnotherFolder) {
  const Project folder("direct_launch");
  folder.replace("scale.asc", "DataCopy(output, to,", "DataCopy(output[128], to,");
  const Finished finished =
      exec_in(folder, {}, "mkdir -p ../a/b && bisheng scale.asc -o ../a/b/scale && cd .. && a/b/scale");
  EXPECT_THAT(finished.output, AllOf(HasSubstr("| DataCopy(output[128]"), HasSubstr("/project/scale.asc:")));
  EXPECT_THAT(exec_in(folder, {"--ignore", "gm-out-of-bounds", "--json"}, "cd .. && a/b/scale >log 2>&1").output,
              HasSubstr("/project/scale.asc"));
}

TEST(Exec, InstallsOperatorsWhereDlopenFindsThem) {
  const Project project("scale_add");
  project.write("find.c", R"(#include <dlfcn.h>
    int main() {
      return !dlsym(dlopen("libcust_opapi.so", RTLD_NOW), "aclnnScaleAddGetWorkspaceSize") +
             2 * !dlsym(dlopen("libopapi.so", RTLD_NOW), "aclCreateTensor");
    })");
  const Finished finished = exec_in(project, {"--ops", project.root()}, "cc find.c -ldl && ./a.out");
  EXPECT_EQ(finished.status, 0) << finished.output;
  EXPECT_EQ(exec_in(project, {}, "./a.out").status, 1);
}

TEST(Exec, AnAcceptedWriteToAnInputReachesTheCaller) {
  const Project project;
  Probe{.kernel = R"(extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR) {
          *(__gm__ float*)y = *(__gm__ float*)x = 7; })"}
      .write_to(project);
  project.write("main.cpp", R"(#include "acl/acl.h"
    #include "aclnn_probe.h"
    int main() {
      const int64_t one = 1;
      void* memory[2];
      aclTensor* tensors[2];
      aclrtSetDevice(0);
      for (int i = 0; i < 2; ++i) {
        aclrtMalloc(&memory[i], 4, ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemset(memory[i], 4, 0, 4);
        tensors[i] = aclCreateTensor(&one, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &one, 1, memory[i]);
      }
      uint64_t bytes;
      aclOpExecutor* executor;
      aclnnProbeGetWorkspaceSize(tensors[0], tensors[1], &bytes, &executor);
      aclnnProbe(nullptr, 0, executor, nullptr);
      aclrtSynchronizeStream(nullptr);
      float x = 0;
      aclrtMemcpy(&x, 4, memory[0], 4, ACL_MEMCPY_DEVICE_TO_HOST);
      return x;
    })");
  const std::string script = R"(api=$ASCEND_OPP_PATH/vendors/customize/op_api
    c++ main.cpp -I$ASCEND_HOME_PATH/include -I$api/include -L$ASCEND_HOME_PATH/lib64 -L$api/lib -lcust_opapi \
      -lnnopbase -lascendcl && ./a.out)";
  EXPECT_THAT(exec_in(project, {"--ops", project.root()}, script).output, HasSubstr("[input-written]"));
  EXPECT_EQ(exec_in(project, {"--ops", project.root(), "--ignore", "input-written"}, "./a.out").status, 7);
}

TEST(Exec, AJudgeRejectsWhatLaunchesNothingOrDoesNotBuild) {
  const Project project("scale_add");
  const auto rejects = [&](const std::string& cause) {
    const Finished finished = exec_in(project, {"--judge", "--json", "--ops", project.root()}, "true");
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(finished.output, AllOf(HasSubstr(cause), HasSubstr(R"("fault": "candidate")")));
  };
  rejects("launched no kernel");
  project.replace(kScaleAddKernel, "constexpr", "#ifdef BELAY_VERSION\n#endif\nconstexpr");
  rejects("uses BELAY_VERSION");
  project.replace(kScaleAddHost, "OP_ADD(ScaleAdd);", "");
  rejects("registers no operator");
}

}  // namespace
}  // namespace belay::test
