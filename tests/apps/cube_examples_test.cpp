// The cube's examples as whole projects, and how a kernel's type is inferred.
#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const std::string kProduct = "c=a.astype(np.float64)@b.astype(np.float64)+bias";

std::string matmul_case(int m, int n, int k) {
  return fmt::format(
      "--input a=float16:{0},{2} --input b=float16:{2},{1} --input bias=float32:{1} --atol 1e-2 --expect {3}", m, n, k,
      kProduct);
}

TEST(CubeExamples, MatmulOfAnyShapeOnEachArchitecture) {
  const Project project("matmul");
  for (const auto& [soc, m, n, k] : {std::tuple("Ascend910B1", 1, 1, 1),
                                     {"Ascend910B1", 333, 1001, 77},
                                     {"Ascend910B1", 2, 3, 70001},
                                     {"Ascend310B1", 130, 257, 65},
                                     {"Ascend950PR_9599", 130, 257, 65}}) {
    const Answer answer = project.run(matmul_case(m, n, k), {"--soc", soc});
    EXPECT_EQ(answer.status, 0) << answer.json;
    EXPECT_THAT(answer.rules(), IsEmpty());
  }
}

TEST(CubeExamples, AMatmulThatVectorCoresDriveIsMixedWithoutSayingSo) {
  const Project project("matmul");
  project.replace("op_kernel/matmul_bias.cpp", "#define ASCENDC_CUBE_ONLY", "");
  project.replace("op_kernel/matmul_bias.cpp", "  const int64_t rowShares",
                  "  if (GetBlockIdx() >= cube.usedCoreNum) return;\n  const int64_t rowShares");
  project.replace("op_host/matmul_bias.cpp", "GetCoreNumAic", "GetCoreNumAiv");
  project.replace("op_host/matmul_bias.cpp", "tiling.cube.get_usedCoreNum()",
                  "(tiling.cube.get_usedCoreNum() + 1) / 2");
  const Answer answer = project.run(matmul_case(700, 900, 100));
  EXPECT_EQ(answer.status, 0) << answer.json;
  EXPECT_GT(std::stoi(answer.at("/tiling/fields/cube/usedCoreNum")), std::stoi(answer.at("/tiling/block_dim")));

  const Answer idle_blocks = project.run(matmul_case(700, 900, 100) + " --block-dim 48");
  EXPECT_EQ(idle_blocks.status, 0) << idle_blocks.json;
  EXPECT_THAT(idle_blocks.rules(), ElementsAre("tiling-result-invalid?"));
}

TEST(CubeExamples, TheBankOptionFollowsTheHostsAnswer) {
  const Project project("matmul_l1_bank");
  const Answer allowed = project.run(matmul_case(256, 256, 256));
  EXPECT_EQ(allowed.status, 0) << allowed.json;
  EXPECT_EQ(allowed.at("/tiling/key"), "2");

  project.replace("op_host/matmul_l1_bank.cpp", "ascend950", "ascend910b");
  const Answer refused = project.run(matmul_case(256, 256, 256));
  EXPECT_THAT(refused.rules(), ElementsAre("cube-tiling-invalid"));
  EXPECT_EQ(refused.findings.at(0).line, project.line_of("op_kernel/matmul_l1_bank.cpp", "IterateAll"));
}

// Each tap adds a spread-out, shifted product; the padding is cut off at the end.
const std::string kTransposed =
    "grad_input=sum(np.pad(np.kron(np.einsum('ndohwc,iocj->ndihwj',grad_output.astype(float),weight[d,:,h,w].astype("
    "float)),"
    "np.eye(1,8).reshape(1,2,1,2,2,1)),((0,0),(d,2-d),(0,0),(2*h,4-2*h),(w,2-w),(0,0)))"
    "for d in range(3) for h in range(3) for w in range(3))[:,1:7,:,1:19,1:23]";
const std::string kConvCase =
    "--input grad_output=float16:2,3,2,8,11,16 --input weight=float16:3,3,3,3,2,16,16 --attr strides=2,2,2 "
    "--attr dilations=1,2,1 --attr pads=1,1,1,1,1,1 --atol 2e-2";

TEST(CubeExamples, TheConvolutionsGradient) {
  const Answer answer = Project("conv3d_backprop_input")
                            .run(kConvCase + " --output grad_input=float16:2,6,3,18,22,16", {"--expect", kTransposed});
  EXPECT_EQ(answer.status, 0) << answer.json;
  EXPECT_THAT(answer.rules(), IsEmpty());
}

// The Python tests compare the values of these two.
const std::string kForwardCase =
    "--input input=bfloat16:1,3,2,20,20,16 --input weight=bfloat16:2,2,3,3,3,16,16 --input bias=float32:48";
const std::string kFilterCase =
    "--input input=bfloat16:1,3,2,20,20,16 --input grad_output=bfloat16:1,1,3,18,18,16 --attr dilations=2,1,1 "
    "--output grad_weight=float32:2,2,3,3,3,16,16";

TEST(CubeExamples, MistakesAroundAConvolutionAreNamedAtTheirLines) {
  struct Mistake {
    const char *example, *folder, *right, *wrong, *rule, *line;
  };
  for (const auto& [example, folder, right, wrong, rule, line] :
       {Mistake{"conv3d", "op_kernel", "  TPipe pipe;\n", "", "library-contract", "conv.Init"},
        {"conv3d", "op_kernel", "min(positions - position, sharePositions)", "sharePositions", "param-range",
         "IterateAll"},
        {"conv3d", "op_kernel", "    conv.End();",
         "    conv.IterateAll(TensorAt(output, slice * t.orgCo * positions + position * 16));  // again",
         "library-contract?", "// again"},
        {"conv3d", "op_host", "  tiling.set_batch", "  tiling.conv.set_mL0(4000);\n  tiling.set_batch",
         "cube-tiling-invalid", "set_mL0"},
        {"conv3d_backprop_filter", "op_kernel", "t.cout, columns,", "t.cout, 2 * columns,", "unsupported-api",
         "Iterate()"}}) {
    const Project project(example);
    const std::string& arguments = example == std::string("conv3d") ? kForwardCase : kFilterCase;
    EXPECT_THAT(project.run(arguments).rules(), IsEmpty());
    const std::string file = fmt::format("{}/{}.cpp", folder, example);
    project.replace(file, right, wrong);
    const Answer answer = project.run(arguments);
    ASSERT_THAT(answer.rules(), testing::Contains(rule)) << wrong;
    EXPECT_EQ(answer.findings.at(0).line, project.line_of(file, line)) << answer.json;
  }
}

TEST(CubeExamples, TransposedConvolutionDerivesItsShape) {
  const Answer answer =
      Project("conv3d_transpose").run(kConvCase + " --attr output_padding=1,1,1", {"--expect", kTransposed});
  EXPECT_EQ(answer.status, 0) << answer.json;
  EXPECT_THAT(answer.rules(), IsEmpty());
}

}  // namespace
}  // namespace belay::test
