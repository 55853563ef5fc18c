// `belay profile` on whole projects, with its files.
#include <nlohmann/json.hpp>

#include <ranges>

#include "base/text.h"
#include "support/project.h"

namespace belay::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

const std::string kSum = "--input x=float32:300000 --input y=float32:300000";

std::string product_case(int m, int n, int k) {
  return fmt::format("--input a=float16:{0},{2} --input b=float16:{2},{1} --input bias=float32:{1}", m, n, k);
}

double total_us(const Answer& answer) {
  EXPECT_EQ(answer.status, 0) << answer.json;
  return std::stod(answer.at("/estimate/total_us"));
}

// The page as its script has left it, without the scripts.
std::string drawn(const Project& project, const std::string& file) {
  const auto browser = process::run_program(
      {"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
       "--user-data-dir=" + project.scratch("browser"), "--dump-dom", "file://" + file});
  EXPECT_TRUE(browser) << browser.failure().message;
  EXPECT_THAT(browser->output, Not(HasSubstr("Uncaught")));
  const size_t start = browser->output.find("<h1>", browser->output.rfind("</script>"));
  return start == std::string::npos ? "" : browser->output.substr(start);
}

TEST(Profile, ReportsTheEstimateBesideTheChecks) {
  const Project project("scale_add");
  const Answer answer = project.profile(kSum + " --expect z=x*alpha+y");
  const json estimate = json::parse(answer.at("/estimate"));
  EXPECT_LT(estimate["low_us"], total_us(answer));
  EXPECT_GT(estimate["high_us"], total_us(answer));
  EXPECT_EQ(estimate["cores"].size(), 48);
  EXPECT_EQ(estimate["global_bytes"], 3 * 300000 * 4);
  EXPECT_EQ(estimate["lines"][0]["file"], kScaleAddKernel);
  EXPECT_EQ(estimate["lines"][0]["api"], "DataCopyPad");
  EXPECT_EQ(answer.at("/outputs/0/mismatches"), "0");
  EXPECT_EQ(project.profile(kSum + " --jobs 1").at("/estimate"), answer.at("/estimate"));
  EXPECT_EQ(project.profile(kSum + " --timing-only").at("/estimate"), answer.at("/estimate"));
  EXPECT_EQ(project.run(kSum).at("/estimate"), "");
  EXPECT_THAT(project.profile(kSum + " --timing-only --expect z=x").error, HasSubstr("computes no outputs"));

  const Answer faulty = project.profile(kSum + " --set tileLength=30000");
  EXPECT_EQ(faulty.status, 1);
  EXPECT_THAT(faulty.rules(), testing::Contains("ub-capacity"));
  EXPECT_THAT(project.profile(kSum + " --set tile=1").error, HasSubstr("totalLength, coreLength"));
  EXPECT_THAT(project.profile(kSum + " --set TILELENGTH=-1").error, HasSubstr("cannot hold -1"));
}

// The loop's length comes from a computed value, by each way that a kernel can look at one.
TEST(Profile, TimingOnlyComputesWhatTheKernelsCourseDependsOn) {
  const Project project;
  Probe{.kernel = R"(
  extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR) {
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer((__gm__ float*)x);
    out.SetGlobalBuffer((__gm__ float*)y);
    LocalTensor<float> first(TPosition::VECCALC, 0, 64), second(TPosition::VECCALC, 8192, 64), big(TPosition::VECCALC, 65536, 8192);
    DataCopy(first, in, 64);
    PipeBarrier<PIPE_ALL>();
    Muls(second, first, 10.0f, 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, second, 64);
    PipeBarrier<PIPE_ALL>();
    const int way = (int)in.GetValue(0);
    const float count = way == 1 ? second.GetValue(1) : way == 2 ? ((float*)second.GetPhyAddr())[1] : way == 3 ? out.GetValue(1) : ((__gm__ float*)y)[1];
    for (int i = 0; i < (int)count; ++i) Duplicate(big, 1.0f, 8192);
  })"}
      .write_to(project);
  for (const char* values : {"x=1..1", "x=2..2", "x=3..3", "x=4..4"}) {
    const Answer whole = project.profile("--input x=float32:64 --range", {values});
    EXPECT_EQ(whole.at("/estimate/lines/0/executions"), fmt::format("{}0", values[2])) << whole.json;
    EXPECT_EQ(project.profile("--input x=float32:64 --timing-only --range", {values}).at("/estimate"),
              whole.at("/estimate"))
        << values;
  }
}

TEST(Profile, TimingOnlyHoldsNoLargeTensor) {
  const Project project("scale_add");
  const auto profile = [&](const char* elements, const char* more) {
    return project.profile(fmt::format("--input x=float32:{0} --input y=float32:{0} {1}", elements, more));
  };
  EXPECT_EQ(profile("17000001", "--timing-only").at("/estimate"), profile("17000001", "").at("/estimate"));
  const Answer huge = profile("1500000000", "--timing-only");  // 18 GB
  EXPECT_EQ(huge.at("/estimate/bottleneck"), R"("hbm")") << huge.json;
  EXPECT_EQ(std::stod(huge.at("/estimate/global_bytes")), 18e9);
  const double early_us =
      total_us(profile("50000000", "--timing-only")) - total_us(profile("30000000", "--timing-only"));
  EXPECT_LT(total_us(huge) / 1500, 0.9 * early_us / 20) << "a long stream of writes is cheaper than its start";
  EXPECT_THAT(profile("1500000000", "").error, HasSubstr("past the limit"));
  EXPECT_THAT(profile("100000000000", "--timing-only").error, HasSubstr("which no chip has"));
}

// The kernel counts what it finds in range all along its input, and what it has stored 16 MiB apart.
TEST(Profile, ALargeTensorThatIsLookedAtHasItsValues) {
  const Project project;
  Probe{.kernel = R"(
  extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR) {
    __gm__ float *in = (__gm__ float*)x, *out = (__gm__ float*)y;
    int right = in[30000000] >= 2 && in[30000000] <= 3;
    for (int i = 0; i < 30000000; i += 100) right += in[i] >= 2 && in[i] <= 3;
    for (int i = 1; i < 7; ++i) out[i << 22] = i;
    for (int i = 1; i < 7; ++i) right += ((volatile __gm__ float*)out)[i << 22] == i;
    for (int i = 0; i < right; ++i) Duplicate(LocalTensor<float>(TPosition::VECCALC, 0, 8192), 1.0f, 8192);
  })"}
      .write_to(project);
  const Answer answer = project.profile("--input x=float32:30000001 --range x=2..3 --timing-only");
  EXPECT_THAT(answer.at("/estimate/lines"), HasSubstr("300007")) << answer.json;
}

TEST(Profile, PricesTheKernelsOwnArithmetic) {
  const Project project;
  Probe{.kernel = R"(
  extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR) {
    float value = *(__gm__ float*)x;
    for (int i = 0, steps = (int)value; i < steps; ++i) value = value * 0.5f + 1;
    Duplicate(LocalTensor<float>(TPosition::VECCALC, 0, 8), value, 8);
  })"}
      .write_to(project);
  const auto profile = [&](const char* steps) {
    return project.profile("--input x=float32:8 --timing-only --range", {steps});
  };
  const Answer longer = profile("x=2000000..2000000");
  EXPECT_NEAR(total_us(longer) / total_us(profile("x=1000000..1000000")), 2, 0.01);
  EXPECT_EQ(longer.at("/estimate/lines/0/api"), R"("scalar arithmetic")");
  EXPECT_GT(std::stod(longer.at("/estimate/high_us")), 1.4 * total_us(longer)) << "such kernels have a wide band";
}

TEST(Profile, WaitingNamesTheLineAndBothPipes) {
  const Project project("scale_add");
  project.replace(kScaleAddKernel, "BUFFERS_PER_QUEUE = 2", "BUFFERS_PER_QUEUE = 1");
  project.replace(kScaleAddKernel, "AscendC::Muls", "for (int i = 0; i < 8; ++i) AscendC::Muls");
  const Answer answer = project.profile(kSum + " --block-dim 1 --set coreLength=300000 --set tileLength=4096");
  ASSERT_EQ(answer.at("/estimate/bottleneck"), R"("waiting")") << answer.json;
  EXPECT_EQ(answer.at("/estimate/stalls/0/message"), R"("pipe mte2 waits in AllocTensor for pipe vector")");
  EXPECT_EQ(answer.at("/estimate/stalls/0/file"), '"' + kScaleAddKernel + '"');
  EXPECT_EQ(std::stoi(answer.at("/estimate/stalls/0/line")), project.line_of(kScaleAddKernel, "xQueue_.AllocTensor"));
}

TEST(Profile, TuneReachesWhatAdvicePromises) {
  const Project project("scale_add");
  const std::string slow = kSum + " --block-dim 1 --set coreLength=300000 --set tileLength=4096";
  const Answer advised = project.profile(slow + " --timing-only");
  ASSERT_EQ(advised.at("/estimate/advice/0/kind"), R"("idle-cores")");
  const Answer tuned = project.tune(
      kSum + " --vary tileLength=4096 --vary block_dim=16,20,24 --derive coreLength=(totalLength/block_dim/128+1)*128");
  EXPECT_LE(std::stod(tuned.at("/candidates/0/estimate/total_us")),
            std::stod(advised.at("/estimate/advice/0/total_us")));
}

TEST(Profile, AgreesWithTheMatmulTiler) {
  const Project project("matmul");
  for (const auto& [m, n, k] :
       {std::tuple(64, 64, 64), {1000, 700, 300}, {1024, 1024, 1024}, {16, 4096, 4096}, {4096, 4096, 1024}}) {
    const auto tiled = belay({"tile", "matmul", "-m", std::to_string(m), "-n", std::to_string(n), "-k",
                              std::to_string(k), "--bias", "--json"});
    const double tiler_us = json::parse(tiled.output)["estimate"]["total_us"];
    EXPECT_NEAR(tiler_us / total_us(project.profile(product_case(m, n, k) + " --timing-only")), 1, 0.1) << m;
  }
}

TEST(Profile, TheL1BankOptionShowsItsEffect) {
  const Project project("matmul_l1_bank");
  const std::string product = product_case(1024, 1024, 4096) + " --timing-only --tiling-key";
  const Answer together = project.profile(product, {"1"});
  const Answer apart = project.profile(product, {"2"});
  EXPECT_LT(total_us(apart), total_us(together));
  EXPECT_LT(std::stod(apart.at("/estimate/bank_conflict_us")),
            0.5 * std::stod(together.at("/estimate/bank_conflict_us")));
}

TEST(Profile, TheTraceHasEachPipesSpansInOrder) {
  const Project project("scale_add");
  const std::string file = project.scratch("新 folder/trace.json");
  const Answer answer = project.profile(kSum + " --set tileLength=1024 --trace", {file});
  std::map<int, double> ends_us;
  int spans = 0;
  const json trace = json::parse(*read_file(file));
  for (const json& event : trace["traceEvents"]) {
    if (event["ph"] != "X") continue;
    EXPECT_GE(event["ts"].get<double>(), ends_us[event["tid"]] - 1e-9);
    ends_us[event["tid"]] = event["ts"].get<double>() + event["dur"].get<double>();
    ++spans;
  }
  EXPECT_EQ(ends_us.size(), 48 * 3);
  EXPECT_EQ(spans, (47 * 7 + 6) * 5);
  EXPECT_NEAR(std::ranges::max(ends_us | std::views::values), total_us(answer), 0.01);
}

TEST(Profile, ThePageDrawsEverythingAndKeepsUsersTextAsText) {
  const Project project("scale_add");
  project.replace(kScaleAddKernel, "xGm_[offset], inParams, padParams);",
                  "xGm_[offset], inParams, padParams);  // </script><img src=x onerror=alert(1)> \xC4\xE3");
  project.replace(kScaleAddKernel, "AscendC::PipeBarrier<PIPE_V>();", "AscendC::SetAtomicAdd<float>();");
  const std::string file = project.scratch("report.html");
  project.profile(kSum + " --html", {file});
  EXPECT_THAT(*read_file(file), Not(HasSubstr("<img")));
  const std::string page = drawn(project, file);
  for (const char* part :
       {"ScaleAdd on Ascend910B1", "Modelled, not measured", "id=\"timeline\"", "Busy share", " of 192 KiB",
        "class=\"split\"", "tileLength", "[mode-not-restored]", "&lt;/script&gt;&lt;img src=x"})
    EXPECT_THAT(page, HasSubstr(part));

  // A kernel that a finding has stopped has no timeline.
  EXPECT_EQ(project.profile(kSum + " --tiling-key 7 --html", {file}).status, 1);
  EXPECT_THAT(drawn(project, file), HasSubstr("[tiling-key-unhandled]"));
}

TEST(Profile, TheTilerDrawsItsTiling) {
  const Project project;
  const std::string file = project.scratch("tiling.html");
  EXPECT_EQ(belay({"tile", "matmul", "-m", "1024", "-n", "768", "-k", "512", "--html", file}).status, 0);
  const std::string page = drawn(project, file);
  for (const char* part : {"<svg", "a share, from row 0 and column 0", "singleCoreM", "l0c"})
    EXPECT_THAT(page, HasSubstr(part));
}

}  // namespace
}  // namespace belay::test
