// The examples, against references that are computed here from the same input files.
#include <cmath>
#include <numeric>
#include <random>

#include "belay/abi/float16.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum DataType;

template <typename T>
std::vector<T> random_values(size_t count, int lowest, int highest) {
  std::mt19937 random(count + lowest);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(lowest + static_cast<int>(random() % (highest - lowest + 1)));
  return values;
}

TEST(Examples, ScaleAddOnEveryFamilyWithItsOwnTables) {
  const Project project("scale_add");
  for (const auto& [soc, length] :
       {std::pair("Ascend910B1", 1), {"Ascend910B1", 100011}, {"Ascend910B4", 1000003}, {"Ascend310B1", 70001}}) {
    const auto x = random_values<float>(length, -1000, 1000);
    const auto y = random_values<float>(length, -999, 1000);
    const Answer answer = project.run(
        "--attr alpha=0.1", {"--soc", soc, "--input", "x=" + project.save("x.npy", {kFloat32, {length}}, x), "--input",
                             "y=" + project.save("y.npy", {kFloat32, {length}}, y), "--save", project.scratch("out")});
    ASSERT_EQ(answer.status, 0) << answer.json;
    std::vector<float> expected(length);
    for (int i = 0; i < length; ++i) expected[i] = x[i] * 0.1F + y[i];
    EXPECT_TRUE(load<float>(project.scratch("out/z.npy")) == expected) << soc << " " << length;
  }
}

template <typename T>
void check_masked_fill(const Project& project, DataType dtype, const Shape& shape) {
  const auto x = random_values<T>(shape[0] * shape[1], -50, 50);
  const auto mask = random_values<uint8_t>(x.size(), 0, 1);
  const Answer answer =
      project.run("--attr value=-77 --strict",
                  {"--input", "x=" + project.save("x.npy", {dtype, shape}, x), "--input",
                   "mask=" + project.save("mask.npy", {kBool, shape}, mask), "--save", project.scratch("out")});
  ASSERT_EQ(answer.status, 0) << answer.json;
  const auto y = load<T>(project.scratch("out/y.npy"));
  for (size_t i = 0; i < x.size(); ++i) ASSERT_EQ(y[i], mask[i] != 0 ? -77.0F : static_cast<float>(x[i])) << i;
}

TEST(Examples, Select) {
  const Project project("select");
  for (const Shape& shape : {Shape{1, 1}, {64, 128}, {1500, 1001}}) {
    check_masked_fill<fp::Half>(project, kFloat16, shape);
    check_masked_fill<float>(project, kFloat32, shape);
  }
}

TEST(Examples, RegisterSoftmax) {
  const Project project("reg_softmax");
  for (const Shape& shape : {Shape{1, 1}, {300, 100}, {3, 4096}}) {
    const auto x = random_values<float>(shape[0] * shape[1], -5, 5);
    const Answer answer = project.run(
        "--strict", {"--input", "x=" + project.save("x.npy", {kFloat32, shape}, x), "--save", project.scratch("out")});
    ASSERT_EQ(answer.status, 0) << answer.json;
    const auto y = load<float>(project.scratch("out/y.npy"));
    for (size_t first = 0; first < x.size(); first += shape[1]) {
      double sum = 0;
      for (int64_t i = 0; i < shape[1]; ++i) sum += std::exp(x[first + i]);
      for (int64_t i = 0; i < shape[1]; ++i) ASSERT_NEAR(y[first + i] * sum / std::exp(x[first + i]), 1, 1e-5);
    }
  }
}

// A table of this size is also fetched ahead.
TEST(Examples, SimtGather) {
  const Project project("simt_gather");
  const auto x = random_values<float>(300000, -1000, 1000);
  const auto index = random_values<int32_t>(100001, 0, 299999);
  const Answer answer = project.run(
      "--strict", {"--input", "x=" + project.save("x.npy", {kFloat32, {300000}}, x), "--input",
                   "index=" + project.save("index.npy", {kInt32, {100001}}, index), "--save", project.scratch("out")});
  ASSERT_EQ(answer.status, 0) << answer.json;
  const auto y = load<float>(project.scratch("out/y.npy"));
  for (size_t i = 0; i < index.size(); ++i) ASSERT_EQ(y[i], x[index[i]]) << i;
}

TEST(Examples, TilingSinkTilesFromWhatAnEarlierKernelWrote) {
  const Project project("tiling_sink");
  const auto scores = random_values<float>(30000, -2, 1);
  const auto x = random_values<float>(60000, -9, 9);
  const auto length = std::ranges::count(scores, 1.0F);
  const Command files{"--input", "scores=" + project.save("scores.npy", {kFloat32, {30000}}, scores),
                      "--input", "x=" + project.save("x.npy", {kFloat32, {60000}}, x),
                      "--save",  project.scratch("out")};
  for (const bool sinks : {true, false}) {
    const Answer answer =
        project.run(std::string("--op CountPositive --op HeadSum --strict") + (sinks ? " --sink" : ""), files);
    ASSERT_EQ(answer.status, 0) << answer.json;
    EXPECT_EQ(answer.at("/compile_time_tiling/fields/length"), sinks ? "60000" : "");
    EXPECT_EQ(answer.at("/compile_time_tiling/block_dim"), sinks ? "24" : "");
    EXPECT_EQ(answer.at("/tiling/fields/length"), std::to_string(length));
    EXPECT_EQ(answer.at("/tiling/block_dim"), "4");
    EXPECT_EQ(answer.at("/earlier_operators/0/op"), "\"CountPositive\"");
    EXPECT_THAT(load<float>(project.scratch("out/total.npy")),
                ElementsAre(std::accumulate(x.begin(), x.begin() + length, 0.0F)));
  }
  Command words{"run", project.root(), "--op", "CountPositive", "--op", "HeadSum", "--sink"};
  words.insert(words.end(), files.begin(), files.end());
  EXPECT_THAT(belay(words).output, testing::AllOf(HasSubstr("tiling at graph compile time"),
                                                  HasSubstr("tiling at run time, on the device")));
}

}  // namespace
}  // namespace belay::test
