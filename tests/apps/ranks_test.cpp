// Several ranks, and the Hccl object.
#include "support/project.h"

namespace belay::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

const std::string kKernel = "op_kernel/all_reduce_add.cpp";
const std::string kInputs = "--input x=float32:3,5001 --input y=float32:3,5001 --attr group=all ";
const std::string kSum = "--expect z=sum(x)+sum(y) ";

TEST(Ranks, EachGetsTheSumOfAll) {
  const Project project("all_reduce_add");
  for (const char* more : {"--ranks 1", "--ranks 3 --jobs 1", "--ranks 8 --soc ascend910_93"}) {
    const Answer answer = project.run(kInputs + kSum + more);
    EXPECT_EQ(answer.status, 0) << answer.json;
    EXPECT_THAT(answer.rules(), IsEmpty());
  }
  const Answer own_only = project.run(kInputs + "--ranks 2 --expect z=2*(x[rank]+y[rank])");
  EXPECT_THAT(own_only.rules(), testing::Contains("output-mismatch")) << "the ranks must have different values";
  EXPECT_THAT(project.run(kInputs).json, HasSubstr("--ranks N"));
}

TEST(Ranks, FilesAreGivenOnceOrForEachRank) {
  const Project project("all_reduce_add");
  const auto file = [&](const char* name, float value) {
    return project.save(fmt::format("{}.npy", value), {DataType::kFloat32, {2}}, std::vector{value, -value})
        .insert(0, name);
  };
  const Command inputs{"--input", file("x=", 1),  "--input",  file("x=", 2),
                       "--input", file("y=", 10), "--expect", file("z=", 23)};
  const Answer answer = project.run("--attr group=all --ranks 2 --save " + project.scratch("saved"), inputs);
  EXPECT_EQ(answer.status, 0) << answer.json;
  EXPECT_TRUE(fs::exists(project.scratch("saved/z.1.npy")));
  EXPECT_THAT(project.run("--attr group=all --ranks 3", inputs).json, HasSubstr("once for each of the 3 ranks"));
  EXPECT_THAT(project.profile(kInputs + "--ranks 2").json, HasSubstr("cannot estimate"));
}

TEST(Ranks, EachMistakeIsNamedAtItsLine) {
  struct Mistake {
    const char *right, *wrong, *rule, *line, *words;
  };
  for (const auto& [right, wrong, rule, line, words] : {
           Mistake{"  SyncAll();  // every core", "  // every core", "gm-core-race", "hccl.AllReduce",
                   "call Commit only after"},
           {"hccl.Commit(task);", "if (hccl.GetRankId() != 2) hccl.Commit(task);", "cross-core-deadlock", "hccl.Wait",
            "rank 2 has committed 0 of the 1"},
           {"  hccl.Finalize();", "", "cross-core-deadlock", "hccl.InitV2", "without Finalize"},
           {"  SyncAll();  // no core", "  // no core", "cross-core-deadlock?", "hccl.Wait",
            "after another core's Finalize"},
           {"count = t.length;", "count = t.length - hccl.GetRankId();", "collective-mismatch", "hccl.AllReduce",
            "which expects"},
           {"count = t.length;", "count = t.length + 4096;", "workspace-out-of-bounds", "hccl.AllReduce", "of rank 0"},
           {"AddTiles(x, y, sums, t.length);", "AddTiles(x, y, sums, t.length - (hccl.GetRankId() == 1 ? 8 : 0));",
            "uninitialized-use", "hccl.AllReduce", "the workspace of rank 1"},
           {"hccl.Wait(task);", "hccl.Wait(task), hccl.Wait(task);", "library-contract", "hccl.Wait", "more often"},
           {"offsetof(AllReduceAddTilingData, task)", "0", "tiling-result-invalid", "hccl.SetCc", "no Mc2CcTiling"},
       }) {
    const Project project("all_reduce_add");
    project.replace(kKernel, right, wrong);
    const Answer answer = project.run(kInputs + "--ranks 3");
    ASSERT_FALSE(answer.findings.empty()) << wrong << answer.json;
    EXPECT_EQ(answer.rules()[0], rule) << answer.json;
    EXPECT_EQ(answer.findings[0].line, project.line_of(kKernel, line)) << answer.json;
    EXPECT_THAT(answer.json, HasSubstr(words));
  }
}

// `body` has x, z, the Hccl object and its rank, on each of two blocks.
Answer run_collective(const char* command, const std::string& body, const std::string& arguments,
                      const char* setting = "") {
  const Project project("all_reduce_add");
  project.replace("op_host/all_reduce_add.cpp", "ALLREDUCE", command);
  project.replace("op_host/all_reduce_add.cpp", "  if (config.GetTiling",
                  setting + std::string("  if (config.GetTiling"));
  project.replace("op_host/all_reduce_add.cpp", R"(HcclGroup("group"))", R"(HcclGroup({"group", "other"}))");
  const std::string source = project.read(kKernel);
  project.write(kKernel, source.substr(0, source.find("  GM_ADDR sums =")) +
                             "const uint32_t rank = hccl.GetRankId();\n" + body + "\nSyncAll(); hccl.Finalize(); }");
  return project.run("--ranks 3 --input x=float32:3,2,1000 --input y=float32:3,2,1000 --attr group=all " + arguments);
}

void expect_right(const Answer& answer) {
  EXPECT_EQ(answer.status, 0) << answer.json;
  EXPECT_THAT(answer.rules(), IsEmpty());
}

TEST(Collectives, MoveTheirPartsRoundByRound) {
  const std::string twice = "; hccl.Wait(task); hccl.Wait(task);";
  expect_right(run_collective("ALLGATHER",
                              "auto task = hccl.AllGather<true>(x, z, 1000, HCCL_DATA_TYPE_FP32, 2000, 2)" + twice,
                              "--expect z=np.stack(x)[:,0]"));
  expect_right(run_collective(
      "REDUCE_SCATTER",
      "auto task = hccl.ReduceScatter<true>(x, z, 1000, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_MAX, 2000, 2)" + twice,
      "--output z=float32:2,1000 --expect z=np.max(x,axis=0)[rank]"));
  expect_right(run_collective(
      "ALLTOALL", "auto task = hccl.AlltoAll<true>(x, z, 2000, HCCL_DATA_TYPE_FP32); while (hccl.Query(task) == 0) {}",
      "--expect z=np.stack(x)[:,rank]"));
  // Each rank sends its last part to rank 0, and so on.
  expect_right(run_collective(
      "ALLTOALLV",
      "uint64_t counts[] = {2000, 2000, 2000}, from[] = {4000, 2000, 0}, to[] = {0, 2000, 4000};"
      "hccl.Wait(hccl.AlltoAllV<true>(x, counts, from, HCCL_DATA_TYPE_FP32, z, counts, to, HCCL_DATA_TYPE_FP32));",
      "--soc ascend910_93 --expect z=np.stack(x)[:,2-rank]"));
}

TEST(Collectives, TheOwnPartMayBeLeftOut) {
  const Answer answer =
      run_collective("ALLGATHER", "hccl.Wait(hccl.AllGather<true>(x, z, 2000, HCCL_DATA_TYPE_FP32, 0));", "",
                     "config.SetSkipLocalRankCopy(1);");
  EXPECT_THAT(answer.rules(), testing::Each("output-unwritten")) << answer.json;
  EXPECT_THAT(answer.json, HasSubstr("z[0]"));
}

TEST(Collectives, ASecondGroupCanWaitForTheFirst) {
  const auto run = [](const char* order) {
    return run_collective("ALLREDUCE",
                          fmt::format(R"(Hccl second;
        second.InitV2(GetHcclContext<1>(), &t);
        second.SetCcTilingV2(offsetof(AllReduceAddTilingData, task));
        auto first = hccl.AllReduce<true>(x, z, 6000, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM);
        {}
        second.Wait(second.AllReduce<true>(z, z, 6000, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM));
        SyncAll(); second.Finalize();)",
                                      order),
                          "--soc ascend910_93 --expect z=3*sum(x)");
  };
  expect_right(run("second.InterHcclGroupSync(0, first);"));
  EXPECT_THAT(run("").rules(), testing::Contains("gm-core-race"));
}

TEST(Collectives, WindowsAreCheckedAcrossRanks) {
  const auto run = [](const char* meeting) {
    return run_collective("ALLREDUCE",
                          fmt::format(R"(
        if (GetBlockIdx() == 0) AddTiles(x, y, hccl.GetWindowsInAddr((rank + 1) % 3), 4096);
        SyncAll();
        {}
        if (GetBlockIdx() == 0) AddTiles(hccl.GetWindowsInAddr(rank), x, z, 4096);)",
                                      meeting),
                          "--output z=float32:4096 --expect z=(x[rank-1]+y[rank-1]+x[rank]).ravel()[:4096]");
  };
  expect_right(
      run("hccl.Wait(hccl.AllReduce<true>(x, GetUserWorkspace(workspace), 1, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM));"));
  const Answer racing = run("");
  EXPECT_THAT(racing.rules(), testing::Contains("gm-core-race"));
  EXPECT_THAT(racing.json, HasSubstr("the input window of group 0 of rank"));
}

}  // namespace
}  // namespace belay::test
