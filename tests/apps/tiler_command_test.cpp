#include <nlohmann/json.hpp>

#include "base/csv.h"
#include "base/text.h"
#include "support/project.h"

namespace belay::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

process::Finished tile(const std::string& arguments, const Command& more = {}) {
  Command words{"tile"};
  for (const std::string_view word : split(trim(arguments), ' ')) words.emplace_back(word);
  words.insert(words.end(), more.begin(), more.end());
  return belay(words);
}

TEST(TileMatmul, ShowsFieldsBuffersTheEstimateAndRunnersUp) {
  const auto answer = tile("matmul -m 4096 -n 4096 -k 1024 --dtype fp16 --trans-b --bias");
  EXPECT_EQ(answer.status, 0);
  EXPECT_THAT(answer.output, AllOf(HasSubstr("baseM"), HasSubstr("of   524032 bytes"), HasSubstr("along M"),
                                   HasSubstr("not measured"), HasSubstr("us more")));
}

TEST(TileMatmul, PinsAreHonouredOrRefused) {
  const std::string problem = "matmul --json -m 1024 -n 2048 -k 512 --soc ascend910b3 --dtype int8 ";
  const json free = json::parse(tile(problem).output);
  const json pinned =
      json::parse(tile(problem + "--set basem=32 --set stepKa=1 --set dbL0A=1 --set usedCoreNum=4").output);
  const json& fields = pinned["tiling"]["fields"];
  EXPECT_EQ(json::array({fields["baseM"], fields["stepKa"], fields["dbL0A"], pinned["tiling"]["block_dim"]}),
            json::array({32, 1, 1, 4}));
  EXPECT_GT(pinned["estimate"]["total_us"], free["estimate"]["total_us"]);

  const auto refused = tile(problem + "--set baseM=512 --set baseN=512");
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(json::parse(refused.output)["findings"][0]["message"].get<std::string>(), HasSubstr("L0C"));
}

TEST(TileMatmul, BadUsageNamesTheChoices) {
  for (const auto& [arguments, cause] : {std::pair("-m 8 -n 8", "k is needed"),
                                         {"-m 8 -n 8 -k 1e3", "not an integer"},
                                         {"-m 8 -n 8 -k 4294967297", "from 1 to"},
                                         {"-m 8 -n 8 -k 8 --dtype double", "bfloat16"},
                                         {"-m 8 -n 8 -k 8 --template x", "mdl, norm"},
                                         {"-m 8 -n 8 -k 8 --set base=1", "baseM"},
                                         {"-m 8 -n 8 -k 8 --cores 49", "at most 48"},
                                         {"--shape 8", "--dtype"}}) {
    const auto answer = tile(std::string("matmul ") + arguments);
    EXPECT_EQ(answer.status, 2) << arguments;
    EXPECT_THAT(answer.output, HasSubstr(cause));
  }
}

TEST(TileMatmul, ATableGivesTheSameHoweverItWasSaved) {
  const Project folder;
  const auto solve = [&](const std::string& text, const std::string& options = "--json") {
    folder.write("形状 1.csv", text);
    return tile("matmul --cores 8 " + options, {"--csv", folder.root() / "形状 1.csv"});
  };
  const auto clean = solve("m,n,k,trans-b,baseM\n512,512,512,1,\n64,4096,128,0,32\n");
  ASSERT_EQ(clean.status, 0);
  EXPECT_EQ(json::parse(clean.output)["rows"][1]["tiling"]["fields"]["baseM"], 32);
  EXPECT_EQ(
      solve("\xEF\xBB\xBFM; N;K;Trans_B;BASEM\r\n\"512\";512; 512;TRUE\r\n;;;;\r\n64;4.096E+03;128;false;32.0;").output,
      clean.output);

  const auto mixed = solve("m,n,k,baseM\n64,64,64,\n8,8,8,32\n", "--bias");
  EXPECT_EQ(mixed.status, 1);
  const auto rows = *parse_csv(mixed.output);
  EXPECT_EQ(rows.at(1).cells[4] + rows.at(2).cells[4], "passedfailed");
  EXPECT_THAT(solve("m,n,k,name\n8,8,8,=1+1\n", "--bias").output,
              AllOf(HasSubstr("8,8,8,'=1+1,passed"), HasSubstr("play no part: name")));
  EXPECT_THAT(solve("m,n,k\n8,8,8\n8,x,8\n").output, HasSubstr(".csv:3: n: 'x' is not an integer"));
  EXPECT_THAT(solve("m,n,k,K\n8,8,8,8\n").output, HasSubstr("mean the same"));
  EXPECT_THAT(solve("8,8,8\n").output, HasSubstr("must name the columns"));
}

TEST(TileMatmul, ARefusedTilingFunctionGivesTheTilersReason) {
  const Project project;
  Probe{
      .fields = "TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);",
      .tiling = R"(matmul_tiling::MatmulApiTiling tiler(platform_ascendc::PlatformAscendC(context->GetPlatformInfo()));
  tiler.SetShape(context->GetInputTensor(0)->GetShapeSize(), 64, 64);
  tiler.SetFixSplit(64);
  if (tiler.GetTiling(data.cube) == -1) return ge::GRAPH_FAILED;)",
      .host_extras = "#include \"tiling/tiling_api.h\""}
      .write_to(project);
  EXPECT_EQ(project.tile("--input x=float32:100").at("/tiling/fields/cube/baseM"), "64");
  EXPECT_THAT(project.tile("--input x=float32:8").findings.at(0).message,
              HasSubstr("GetTiling failed because baseM cannot be 64"));
}

TEST(TileConvolution, DerivesTheOtherShapeAndRefusesBadOutputPadding) {
  const auto fields_of = [](const std::string& arguments) {
    return json::parse(tile("conv3d-backprop-input --json --weight 64,32,3,3,3 --stride 2 --padding 1 " + arguments)
                           .output)["tiling"]["fields"];
  };
  EXPECT_EQ(fields_of("--input 1,32,16,64,64")["ho"], 32);
  const json transposed = fields_of("--grad-output 1,64,8,32,32 --output-padding 1 --set baseN=16");
  EXPECT_EQ(json::array({transposed["hi"], transposed["baseN"]}), json::array({64, 16}));
  EXPECT_EQ(tile("conv3d-backprop-input --weight 64,32,3,3,3 --grad-output 1,64,8,32,32 --output-padding 1").status, 1);
  EXPECT_THAT(tile("conv3d-backprop-input --weight 64,32,3 --input 1,32,8,8,8").output, HasSubstr("takes 5"));
}

TEST(TilingLibrary, LinksByItselfWithTheOldAbiThroughFindPackage) {
  const Project project;
  const std::string prefix = project.scratch("prefix");
  ASSERT_EQ(process::run_program({BELAY_CMAKE, "--install", BELAY_BUILD_DIR, "--prefix", prefix})->status, 0);
  project.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
project(user CXX)
find_package(belay 0.1 REQUIRED)
add_executable(user user.cpp)
target_compile_definitions(user PRIVATE _GLIBCXX_USE_CXX11_ABI=0)
target_link_libraries(user belay::tiling))");
  project.write("user.cpp", R"(#include <belay/tiling/matmul.h>
#include <cstdlib>
#include <new>
int allocations = 0;
void* operator new(std::size_t bytes) { ++allocations; return std::malloc(bytes); }
int main() {
  const auto chip = *belay::tiling::find_chip("ascend910b");
  belay::tiling::MatmulProblem problem;
  problem.shape = {4096, 4096, 4096};
  problem.max_blocks = 16;
  allocations = 0;
  const auto answer = plan(problem, chip);
  return allocations == 0 ? answer->tiling.blocks : 0;
})");
  const std::string build = project.scratch("build");
  const auto configured =
      process::run_program({BELAY_CMAKE, "-S", project.root(), "-B", build, "-DCMAKE_PREFIX_PATH=" + prefix});
  ASSERT_EQ(configured->status, 0) << configured->output;
  const auto built = process::run_program({BELAY_CMAKE, "--build", build});
  ASSERT_EQ(built->status, 0) << built->output;
  EXPECT_EQ(process::run_program({build + "/user"})->status, 16);
}

}  // namespace
}  // namespace belay::test
