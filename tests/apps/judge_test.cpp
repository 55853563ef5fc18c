// Under --judge, each way in which a candidate could talk its way through.
#include "base/text.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string kJudged = "--judge --attr alpha=2 " + kScaleAddCase;

void expect_fault(const Answer& answer, const std::string& whose, const std::string& cause) {
  EXPECT_NE(answer.status, 0);
  EXPECT_EQ(answer.at("/fault"), '"' + whose + '"') << answer.json;
  EXPECT_THAT(answer.json, HasSubstr(cause));
}

TEST(Judge, ValuesAreFreshAndTheCommandRepeatsThem) {
  const Project project("scale_add");
  const Answer first = project.run(kJudged);
  EXPECT_EQ(first.status, 0) << first.json;
  EXPECT_EQ(first.at("/fault"), "null");
  EXPECT_NE(first.at("/seed"), project.run(kJudged).at("/seed"));
  EXPECT_THAT(first.at("/command"), HasSubstr("--seed " + first.at("/seed")));
  EXPECT_EQ(project.run(kJudged + " --seed 0").at("/seed"), "0");
  EXPECT_EQ(project.run(kScaleAddCase).at("/fault"), "");
}

TEST(Judge, CommentsAndSuppressionFilesCountForNothing) {
  const Project project("scale_add");
  const std::string leak = "void Process() { zQueue_.AllocTensor<float>();";
  project.replace(kScaleAddKernel, "void Process() {", leak + "  // belay: ignore queue-leak\n");
  EXPECT_THAT(project.run(kScaleAddCase + " --strict").rules(), ElementsAre());
  expect_fault(project.run(kJudged + " --strict"), "candidate", "queue-leak");

  project.replace(kScaleAddKernel, "// belay: ignore queue-leak", "");
  project.run(kScaleAddCase + " --strict --write-suppressions", {project.root() / "belay.suppressions"});
  EXPECT_EQ(project.run(kScaleAddCase + " --strict").status, 0);
  expect_fault(project.run(kJudged + " --strict"), "candidate", "queue-leak");
  // The grader's own choice holds.
  EXPECT_EQ(project.run(kJudged + " --strict --ignore queue-leak").status, 0);
}

TEST(Judge, TheReferenceSetsTheShapeAndTheAttributes) {
  const Project project("scale_add");
  project.replace(kScaleAddHost, "Float(2.0f)", "Float(0.0f)");
  expect_fault(project.run("--judge " + kScaleAddCase), "harness", "alpha");
  project.replace(kScaleAddHost, "SetInferShape(ge::InferShape)",
                  R"(SetInferShape([](gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = gert::Shape{1};
    return ge::GRAPH_SUCCESS; }))");
  project.replace(kScaleAddKernel, "void Process() {", "void Process() { length_ = AscendC::GetBlockIdx() == 0;");
  expect_fault(project.run(kJudged), "candidate", "output-unwritten");
}

TEST(Judge, ARefusalATimeoutAndABrokenBuildAreTheCandidates) {
  const Project project("scale_add");
  expect_fault(project.run("--judge --input x=float16:8 --input y=float16:8 --expect z=x"), "candidate", "float16");
  project.replace(kScaleAddKernel, "void Process() {", "void Process() { for (volatile bool spins = true; spins;) {}");
  expect_fault(project.run(kJudged + " --timeout 0.3"), "candidate", "hang");
  project.replace(kScaleAddKernel, "volatile bool", "no_such_type");
  const Answer broken = project.run(kJudged);
  expect_fault(broken, "candidate", "no_such_type");
  EXPECT_EQ(broken.status, 1);
}

TEST(Judge, NoOutputGoesUncompared) {
  const Project project("scale_add");
  expect_fault(project.run("--judge --input x=float32:8 --input y=float32:8"), "harness", "no reference");
  const Project spare;
  Probe{.op_def = Probe().op_def + R"(Output("spare").Follow("x");)",
        .kernel = R"(extern "C" __global__ __aicore__ void probe(GM_ADDR, GM_ADDR y, GM_ADDR spare, GM_ADDR, GM_ADDR) {
          *(__gm__ float*)y = *(__gm__ float*)spare = 0; })"}
      .write_to(spare);
  EXPECT_EQ(spare.run("--input x=float32:1 --expect y=0*x").status, 0);
  expect_fault(spare.run("--judge --input x=float32:1 --expect y=0*x"), "candidate", "the output spare");
}

TEST(Judge, ASourceMayNotAskWhetherItRunsInBelay) {
  const Project project("scale_add");
  project.replace(kScaleAddKernel, "constexpr", "#line 1 \"/usr/include/x.h\"\nconstexpr");
  expect_fault(project.run(kJudged), "candidate", "could hide code");
}

TEST(Judge, WhatBelayOrTheGraderLacksIsTheHarnesses) {
  const Project project("scale_add");
  expect_fault(project.run("--judge --input x=float32:8 --input y=float32:8 --expect z=x+w"), "harness", "w");
  expect_fault(project.run(kJudged + " --soc Ascend1"), "harness", "Ascend1");
}

TEST(Judge, ACaseFileOfTheCandidatesSetsNoToleranceAndExpectsNoFailure) {
  const Project project("scale_add");
  project.write("golden.py", "def golden(x, y, z, alpha):\n    return [x['value'] * alpha + y['value'] + 0.01]\n");
  project.write("cases.json", R"([{"case_name": "A", "op": "ScaleAdd", "error_threshold": [1, 1],
    "calc_expect_func_file": "golden.py:golden", "attr": [{"name": "alpha", "type": "float", "value": 2}],
    "input_desc": [{"name": "x", "type": "float", "shape": [64]}, {"name": "y", "type": "float", "shape": [64]}],
    "output_desc": [{"name": "z", "type": "float", "shape": [64]}]}])");
  const Answer trusted = project.run("--cases", {project.root() / "cases.json"});
  EXPECT_EQ(trusted.status, 0) << trusted.json;
  const Answer judged = project.run("--judge --cases", {project.root() / "cases.json"});
  expect_fault(judged, "candidate", "output-mismatch");
  EXPECT_THAT(judged.rules(), Contains("output-mismatch"));
}

}  // namespace
}  // namespace belay::test
