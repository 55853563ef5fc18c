#include <gmock/gmock.h>

#include <cstring>
#include <functional>

#include "arch/soc.h"
#include "support/recorded_matmul.h"
#include "support/reference.h"

namespace belay::test {
namespace {

using namespace matmul_tiling;
using Cube = AscendC::tiling::TCubeTiling;
using Tiler = MultiCoreMatmulTiling;
using enum matmul_tiling::DataType;
using testing::ElementsAre;
using testing::HasSubstr;

class CannMatmul : public testing::Test {
 protected:
  Tiler ready() const {
    Tiler tiler(platform);
    tiler.SetAType(TPosition::GM, CubeFormat::ND, DT_FLOAT16);
    tiler.SetBType(TPosition::GM, CubeFormat::ND, DT_FLOAT16);
    tiler.SetCType(TPosition::GM, CubeFormat::ND, DT_FLOAT);
    tiler.SetShape(1024, 1024, 1024);
    return tiler;
  }

  fe::PlatFormInfos info{**arch::find_soc("Ascend910B1")};
  platform_ascendc::PlatformAscendC platform{&info};
  Cube cube;
};

TEST_F(CannMatmul, AFixedShareMayExceedTheMatrixOrOutnumberTheCores) {
  struct Case {
    std::array<int32_t, 3> single;
    bool splits_k;
    std::array<int32_t, 4> cores_and_share;
  };
  for (const auto& [single, splits_k, expected] :
       {Case{{2048, 4096, 8192}, false, {1, 1024, 1024, 1024}}, Case{{2048, 128, -1}, false, {8, 1024, 128, 1024}},
        Case{{208, 208, -1}, false, {24, 208, 208, 1024}}, Case{{16, -1, -1}, false, {24, 16, 1024, 1024}},
        Case{{512, 512, 256}, false, {4, 512, 512, 1024}}, Case{{512, 512, 256}, true, {16, 512, 512, 256}},
        Case{{512, 512, 64}, true, {24, 512, 512, 64}}}) {
    Tiler tiler = ready();
    tiler.SetSingleShape(single[0], single[1], single[2]);
    tiler.EnableMultiCoreSplitK(splits_k);
    ASSERT_EQ(tiler.GetTiling(cube), 0) << tiler.GetFailureReason();
    EXPECT_EQ((std::array{cube.usedCoreNum, cube.singleCoreM, cube.singleCoreN, cube.singleCoreK}), expected);
    EXPECT_THAT((std::array{cube.M, cube.N, cube.Ka}), testing::Each(1024));
    int32_t dim = 0, m_dim = 0, n_dim = 0;
    ASSERT_EQ(tiler.GetCoreNum(dim, m_dim, n_dim), 0);
    EXPECT_EQ(dim, m_dim * n_dim);
    EXPECT_EQ(dim, splits_k ? 4 : cube.usedCoreNum);
  }
}

TEST_F(CannMatmul, TheBoundsOfTheBaseBlockAreAligned) {
  Tiler tiler = ready();
  tiler.SetSplitRange(100, 8, 70, 100, -1, 65);
  ASSERT_EQ(tiler.GetTiling(cube), 0) << tiler.GetFailureReason();
  EXPECT_THAT((std::array{cube.baseM, cube.baseN, cube.baseK}), ElementsAre(112, 16, 80));
  tiler.SetShape(20, 1024, 1024);
  tiler.SetSplitRange(-1, 100, -1, 128);
  ASSERT_EQ(tiler.GetTiling(cube), 0) << tiler.GetFailureReason();
  EXPECT_TRUE(cube.baseM == 32 && cube.baseN <= 96) << cube.baseM << " x " << cube.baseN;
}

TEST_F(CannMatmul, ARefusedSplitFixesNothing) {
  Tiler tiler = ready();
  EXPECT_EQ(tiler.SetFixSplit(32, 1), -1);
  ASSERT_EQ(tiler.GetTiling(cube), 0) << tiler.GetFailureReason();
  EXPECT_GT(cube.baseM, 32);
}

TEST_F(CannMatmul, AShareOfOneBaseBlockKeepsItsSize) {
  Tiler tiler = ready();
  tiler.SetDim(4);
  tiler.SetSingleShape(128, 256, -1);
  tiler.SetFixSplit(128, 256, -1);
  ASSERT_EQ(tiler.GetTiling(cube), 0) << tiler.GetFailureReason();
  EXPECT_THAT((std::array{cube.usedCoreNum, cube.M, cube.N, cube.singleCoreM, cube.singleCoreN}),
              ElementsAre(4, 1024, 1024, 128, 256));
  tiler.SetShape(100, 300, 64);
  ASSERT_EQ(tiler.GetTiling(cube), 0) << tiler.GetFailureReason();
  EXPECT_THAT((std::array{cube.usedCoreNum, cube.M, cube.N, cube.singleCoreM, cube.singleCoreN}),
              ElementsAre(2, 100, 300, 128, 256));
}

TEST_F(CannMatmul, AWindowMayBeLargerThanTheMatrices) {
  Tiler tiler = ready();
  tiler.SetDim(1);
  tiler.SetOrgShape(3, 5, 7);
  tiler.SetShape(3, 64, 43);
  ASSERT_EQ(tiler.GetTiling(cube), 0) << tiler.GetFailureReason();
  EXPECT_THAT((std::array{cube.M, cube.N, cube.Ka, cube.Kb, cube.singleCoreN, cube.singleCoreK}),
              ElementsAre(3, 5, 7, 7, 64, 43));
}

TEST_F(CannMatmul, AMatrixOnTheChipGetsRegularShares) {
  Tiler tiler = ready();
  tiler.SetDim(48);
  tiler.SetShape(640, 1024, 512);
  tiler.SetCType(TPosition::VECIN, CubeFormat::ND, DT_FLOAT);
  ASSERT_EQ(tiler.GetTiling(cube), 0);
  EXPECT_EQ(640 % cube.singleCoreM + 1024 % cube.singleCoreN, 0);
  tiler.SetAType(TPosition::TSCM, CubeFormat::NZ, DT_FLOAT16);
  tiler.SetShape(64, 64, 64);
  ASSERT_EQ(tiler.GetTiling(cube), 0);
  EXPECT_EQ(cube.singleCoreM, 64);
}

// 1024 cubed in half precision, with the fault that a case of stress.csv names.
template <typename AnyTiler>
void expect_tiling_or_reason(AnyTiler&& tiler, const std::string& soc, const std::string& name) {
  std::map<std::string, int32_t> v{{"m", 1024}, {"n", 1024}, {"k", 1024},   {"dim", 24}, {"l1", -1},
                                   {"l0c", -1}, {"ub", -1},  {"fix_m", -1}, {"fix", -1}, {"batch", 2}};
  if (const auto sides = split(name, '='); sides.size() == 2) {
    const int32_t value = sides[1] == "1e6"        ? 1000000
                          : sides[1] == "int32max" ? INT32_MAX
                                                   : *parse_number<int32_t>(sides[1]);
    if (sides[0] == "all") v["m"] = v["n"] = v["k"] = value;
    if (sides[0] != "all") v.at(std::string(sides[0])) = value;
  }
  if (name == "l1 above hardware") v["l1"] = INT32_MAX;
  if (name == "NZ unaligned") v["m"] = v["k"] = 1001;
  if (name != "no type setters") {
    const CubeFormat format = name == "NZ unaligned" ? CubeFormat::NZ : CubeFormat::ND;
    tiler.SetAType(TPosition::GM, format,
                   name == "dtype double"  ? DT_DOUBLE
                   : name == "int8 x fp32" ? DT_INT8
                                           : DT_FLOAT16);
    tiler.SetBType(TPosition::GM, format, name == "int8 x fp32" ? DT_FLOAT : DT_FLOAT16);
    tiler.SetCType(TPosition::GM, CubeFormat::ND, DT_FLOAT);
  }
  const int32_t shrink = name == "org smaller than shape" ? 2 : 1;
  if (name != "no SetShape" && name != "no shapes") tiler.SetShape(v["m"], v["n"], v["k"]);
  if (name != "no SetOrgShape" && name != "no shapes")
    tiler.SetOrgShape(v["m"] / shrink, v["n"] / shrink, v["k"] / shrink);
  if (name == "single shape too small for dim") tiler.SetSingleShape(16, 16, -1);
  tiler.SetFixSplit(v["fix"] != -1 ? v["fix"] : v["fix_m"], v["fix"], v["fix"]);
  tiler.SetBufferSpace(v["l1"], v["l0c"], v["ub"]);
  tiling::MatmulProblem problem{.shape = {v["m"], v["n"], v["k"]}};
  if (name == "no type setters") problem.a = problem.b = problem.c;
  if constexpr (requires { tiler.SetDim(1); }) {
    if (name != "no SetDim") tiler.SetDim(v["dim"]);
    problem.max_blocks = name == "no SetDim" ? INT32_MAX : v["dim"];
  } else if constexpr (std::is_same_v<AnyTiler, BatchMatmulTiling>) {
    tiler.SetBatchInfoForNormal(name == "batch 3 vs 2" ? 3 : v["batch"], v["batch"], v["m"], v["n"], v["k"]);
    tiler.SetBatchNum(v["batch"]);
  }
  Cube cube;
  if (tiler.GetTiling(cube) != 0) {
    EXPECT_STRNE(tiler.GetFailureReason(), "");
    EXPECT_EQ(tiler.GetBaseM(), -1);
    return;
  }
  if (name == "single shape too small for dim" && requires { tiler.SetDim(1); }) {
    EXPECT_EQ(std::exchange(cube.usedCoreNum, 1), v["dim"]);
    problem.shape = {16, 16, v["k"]};
  }
  const auto violations = validate(tiling::read_matmul_tiling(cube), problem, *tiling::find_chip(soc));
  EXPECT_TRUE(violations.empty()) << violations[0].reason.text;
}

TEST_F(CannMatmul, EachStressCaseGivesALegalTilingOrAReason) {
  BELAY_ROWS_OR_SKIP(rows, "stress.csv");
  for (const Row& row : rows) {
    const std::string& soc = row.at("soc");
    const std::string& name = row.at("case");
    SCOPED_TRACE(fmt::format("{} on {}: {}", row.at("api"), soc, name));
    fe::PlatFormInfos chip{**arch::find_soc(soc)};
    const platform_ascendc::PlatformAscendC on_chip(&chip);
    if (row.at("api") == "matmul_single") expect_tiling_or_reason(MatmulApiTiling(on_chip), soc, name);
    if (row.at("api") == "matmul_multi") expect_tiling_or_reason(MultiCoreMatmulTiling(on_chip), soc, name);
    if (row.at("api") == "matmul_batch") expect_tiling_or_reason(BatchMatmulTiling(on_chip), soc, name);
  }
}

TEST_F(CannMatmul, GettersAnswerOnlyAfterSuccess) {
  Tiler tiler = ready();
  std::array<int32_t, 3> got{};
  const auto has_answers = [&] {
    return std::array{tiler.GetBaseM() > 0, tiler.GetCoreNum(got[0], got[1], got[2]) == 0,
                      tiler.GetSingleShape(got[0], got[1], got[2]) == 0, tiler.EnableL1BankConflictOptimise()};
  };
  EXPECT_THAT(has_answers(), testing::Each(false));
  tiler.SetBufferSpace(200000);
  ASSERT_EQ(tiler.GetTiling(cube), 0);
  EXPECT_THAT(has_answers(), testing::Each(true));
  EXPECT_THAT(got, ElementsAre(cube.singleCoreM, cube.singleCoreN, 1024));
  EXPECT_THAT((std::array{tiler.GetBaseM(), tiler.GetBaseN(), tiler.GetBaseK()}),
              ElementsAre(cube.baseM, cube.baseN, cube.baseK));
  EXPECT_STREQ(tiler.GetFailureReason(), "");
  SysTilingTempBufSize sizes;
  ASSERT_EQ(MultiCoreMatmulGetTmpBufSizeV2(cube, sizes), 0);
  EXPECT_EQ(sizes.l1Size, 2 * cube.baseK * (cube.baseM * cube.depthA1 + cube.baseN * cube.depthB1));

  const Cube before = cube;
  tiler.SetBufferSpace(32);
  EXPECT_EQ(tiler.GetTiling(cube), -1);
  EXPECT_EQ(std::memcmp(&before, &cube, sizeof(cube)), 0);
  EXPECT_THAT(has_answers(), testing::Each(false));
}

TEST_F(CannMatmul, BadInputIsRefusedWithItsCause) {
  const std::pair<std::function<void(Tiler&)>, const char*> faults[] = {
      {[](Tiler& t) { t.SetShape(0, 8, 8); }, "must be positive"},
      {[](Tiler& t) { t.SetShape(8, 8, -5); }, "must be positive"},
      {[](Tiler& t) { t.SetShape(8, 8, -1); }, "SetOrgShape"},
      {[](Tiler& t) { t.SetOrgShape(0, 1024, 1024); }, "must be positive"},
      {[](Tiler& t) { t.SetBufferSpace(0); }, "of L1, and there are 0"},
      {[](Tiler& t) { t.SetBufferSpace(-1, 512); }, "of L0C"},
      {[](Tiler& t) { t.SetFixSplit(-16); }, "-16"},
      {[](Tiler& t) { t.SetFixSplit(65536, 65536, 65536); }, "baseM cannot be 65536"},
      {[](Tiler& t) { EXPECT_EQ(t.SetAType(TPosition::GM, CubeFormat::ND, DT_DOUBLE), -1); }, "DataType 11"},
      {[](Tiler& t) { t.SetAType(TPosition::GM, CubeFormat::NZ, DT_FLOAT16), t.SetShape(1001, 64, 64); }, "A is NZ"},
      {[](Tiler& t) { t.SetDim(0); }, "at least one core"},
      {[](Tiler& t) { t.SetSingleRange(16, 16); }, "the limit is 24"},
      {[](Tiler& t) { t.SetSingleShape(0, 16); }, "singleCoreM"},
      {[](Tiler& t) { t.SetSplitRange(32, -1, -1, 64); }, "baseM"},
      {[](Tiler& t) { t.SetBatchNum(-1); }, "-1 matrices"},
      {[](Tiler& t) { t.SetBatchInfoForNormal(3, 2, 8, 8, 8); }, "one must divide"},
      {[](Tiler& t) { t.SetMatmulConfigParams(2); }, "mmConfigType"},
      {[](Tiler& t) { t.SetMatmulConfigParams(1, false, ScheduleType::N_BUFFER_33), t.SetShape(65536, 64, 65536); },
       "3 x 3 base blocks"},
      {[](Tiler& t) { t.SetMadType(MatrixMadType::MXMODE); }, "float8 or float4"},
  };
  for (const auto& [fault, cause] : faults) {
    Tiler tiler = ready();
    fault(tiler);
    EXPECT_EQ(tiler.GetTiling(cube), -1) << cause;
    EXPECT_THAT(tiler.GetFailureReason(), HasSubstr(cause));
  }
}

TEST_F(CannMatmul, ExtremeInputStaysWithinTheChip) {
  Tiler tiler = ready();
  tiler.SetDim(1000000);
  tiler.SetShape(INT32_MAX, INT32_MAX, INT32_MAX);
  EXPECT_EQ(tiler.SetBufferSpace(INT32_MAX), -1);
  ASSERT_EQ(tiler.GetTiling(cube), 0);
  EXPECT_EQ(cube.usedCoreNum, 48);
  EXPECT_LE(cube.shareL1Size, 524032);
}

TEST_F(CannMatmul, SettersReachTheTiling) {
  Tiler tiler = ready();
  tiler.SetShape(-1, 1000, -1);
  tiler.SetOrgShape(3000, 1024, 512, 640);
  tiler.SetAlignSplit(384, 0, -1);
  tiler.SetSingleRange(-1, 300, -1, -1, 200);
  tiler.SetSplitRange(64, -1, -1, -1, -1, 96);
  tiler.SetTraverse(MatrixTraverse::FIRSTN);
  tiler.SetBias(true);
  ASSERT_EQ(tiler.GetTiling(cube), 0) << tiler.GetFailureReason();
  EXPECT_THAT((std::array{cube.M, cube.N, cube.Ka, cube.Kb, cube.singleCoreK, cube.singleCoreM % 384, cube.iterateOrder,
                          cube.isBias}),
              ElementsAre(3000, 1024, 512, 640, 512, 0, 1, 1));
  EXPECT_TRUE(cube.singleCoreN >= 200 && cube.singleCoreN <= 300 && cube.baseM <= 64 && cube.baseK >= 96);
}

TEST_F(CannMatmul, OurOwnPlanGoesIntoEitherStructAndBack) {
  const tiling::MatmulProblem problem{.shape = {1024, 1024, 1024}, .max_blocks = 24};
  const tiling::Chip chip = *tiling::find_chip("Ascend910B1");
  optiling::TCubeTiling with_setters;
  write_to(*plan(problem, chip), problem, with_setters);
  Cube saved;
  with_setters.SaveToBuffer(&saved, sizeof(saved));
  ASSERT_EQ(ready().GetTiling(cube), 0);
  EXPECT_EQ(std::memcmp(&saved, &cube, sizeof(cube)), 0);
  EXPECT_TRUE(validate(tiling::read_matmul_tiling(with_setters), problem, chip).empty());
  cube.baseM += 1;
  EXPECT_STREQ(validate(tiling::read_matmul_tiling(cube), problem, chip)[0].constraint, "base-alignment");
}

TEST_F(CannMatmul, APlatformInfoGivesItsOwnSizes) {
  MatmulApiTiling tiler(PlatformInfo{platform_ascendc::SocVersion::ASCEND310P, 65536, 16384, 262144, 8192, 8192});
  tiler.SetOrgShape(512, 512, 512);
  ASSERT_EQ(tiler.GetTiling(cube), 0);
  EXPECT_TRUE(cube.shareL1Size <= 65536 && cube.shareL0CSize <= 16384 &&
              cube.baseM * cube.baseK * 4 * cube.dbL0A <= 8192);
  EXPECT_GT(cube.transLength, 0);
}

TEST(RecordedMatmul, BothOverloadsAgreeAndRestateTheProblemAsTheVendorDoes) {
  BELAY_ROWS_OR_SKIP(rows, "matmul.csv");
  for (const Row& row : rows) {
    SCOPED_TRACE(row.at("id"));
    fe::PlatFormInfos info(**arch::find_soc(row.at("soc")));
    const platform_ascendc::PlatformAscendC platform(&info);
    Cube plain;
    optiling::TCubeTiling serialised;
    const int64_t status = RecordedCalls(row).get_tiling(platform, plain);
    ASSERT_EQ(RecordedCalls(row).get_tiling(platform, serialised), status);
    ASSERT_EQ(status == 0, static_cast<bool>(plan(problem_of(row), *tiling::find_chip(row.at("soc")))));
    Cube saved;
    serialised.SaveToBuffer(&saved, sizeof(saved));
    ASSERT_EQ(std::memcmp(&saved, &plain, sizeof(plain)), 0);
    if (status != 0 || row.at("ret") != "0") continue;
    std::map<std::string, int32_t> fields;
#define BELAY_KEEP(Type, name) fields[#name] = plain.name;
    BELAY_FIELDS_TCubeTiling(BELAY_KEEP, , );
#undef BELAY_KEEP
    for (const auto& [name, value] : fields) {
      const bool restates = name.size() <= 2 || name == "isBias" || name.find("atch") != std::string::npos ||
                            name.find("Layout") != std::string::npos;
      ASSERT_TRUE(!restates || value == number(row, "t_" + name)) << name;
    }
  }
}

}  // namespace
}  // namespace belay::test
