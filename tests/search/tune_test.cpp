// `belay tune`, and its search.
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "search/tune/search.h"
#include "support/project.h"

namespace belay::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

const std::string kSum = "--input x=float32:96000 --input y=float32:96000";

TEST(Tune, KeepsWhatPassesAndRanksIt) {
  const Answer answer = Project("scale_add").tune(kSum + " --vary tileLength=0,128,512,30000 --timeout 1");
  ASSERT_EQ(answer.status, 0) << answer.json;
  const json report = json::parse(answer.json);
  ASSERT_EQ(report["candidates"].size(), 2);
  EXPECT_EQ(report["candidates"][0]["values"]["tileLength"], 512);
  EXPECT_LT(report["candidates"][0]["estimate"]["total_us"], report["candidates"][1]["estimate"]["total_us"]);
  EXPECT_THAT(report["candidates"][0]["command"].get<std::string>(), HasSubstr("--set tileLength=512"));
  EXPECT_EQ(report["rejected"][1]["finding"]["rule"], "ub-capacity");
}

TEST(Tune, AQuickerCandidateWithAnotherOutputIsRejected) {
  const Project project("scale_add");
  project.replace(kScaleAddKernel, "    AscendC::Add(", "    if (tileLength_ != 1024) AscendC::Add(");
  const Answer answer = project.tune(kSum + " --vary tileLength=512,1024");
  EXPECT_EQ(answer.at("/rejected/0/values/tileLength"), "1024");
  EXPECT_EQ(answer.at("/rejected/0/finding/rule"), "\"output-mismatch\"");
}

TEST(Tune, FieldsCanFollowTheBlockCount) {
  const Project project("scale_add");
  const Answer alone = project.tune(kSum + " --vary block_dim=4,8");
  EXPECT_EQ(alone.status, 1);
  EXPECT_EQ(alone.at("/candidates"), "[]");

  const Answer answer = project.tune(kSum + " --vary block_dim=1,8 --derive coreLength=totalLength/block_dim");
  EXPECT_EQ(answer.at("/candidates/0/values"), R"({"block_dim":8,"coreLength":12000})");
  const Answer repeated = project.profile(kSum + " --block-dim 8 --set coreLength=12000");
  EXPECT_EQ(repeated.at("/estimate/total_us"), answer.at("/candidates/0/estimate/total_us"));
}

TEST(Tune, BadRequestsNameTheirCause) {
  const Project project("scale_add");
  for (const auto& [options, cause] : {std::pair("", "nothing is varied"),
                                       {" --vary tile=1..4", "no field 'tile'"},
                                       {" --vary alpha=1..4", "no whole number"},
                                       {" --vary tileLength=9..4", "LOW at most HIGH"},
                                       {" --vary tileLength=8 --vary TileLength=16", "given twice"},
                                       {" --vary tileLength=8 --derive coreLength=n/2", "cannot work out"},
                                       {" --vary tileLength=8 --no-check", "--no-check"}}) {
    const Answer answer = project.tune(kSum + options);
    EXPECT_EQ(answer.status, 2) << options;
    EXPECT_THAT(answer.error, HasSubstr(cause));
  }
  const Answer wrong = project.tune(kSum + " --vary tileLength=8 --expect z=x");
  EXPECT_EQ(wrong.status, 1);
  EXPECT_EQ(wrong.at("/rejected"), "[]");
}

TEST(Tune, ALargeSpaceOfMostlyIllegalPointsIsSearchedWithinItsBudget) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    std::set<search::Point> tried;
    double least = INFINITY;
    const search::Search search{
        {{"tile", 1, 100000}, {"blocks", 1, 48}}, {64, 1}, 200, seed, [&](const search::Point& point) {
          EXPECT_TRUE(tried.insert(point).second);
          const double distance = std::abs(std::log(static_cast<double>(point[0]) / 5632)) +
                                  std::abs(std::log(static_cast<double>(point[1]) / 19));
          const double cost = point[0] % 64 == 0 ? distance : INFINITY;
          least = std::min(least, cost);
          return std::optional(cost);
        }};
    search.run();
    EXPECT_LE(tried.size(), 200);
    EXPECT_LT(least, 0.05) << seed;
  }
}

}  // namespace
}  // namespace belay::test
