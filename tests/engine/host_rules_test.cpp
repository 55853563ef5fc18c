// Faults of the tiling function, each beside what is legal. One operator holds them all, so that it is compiled once.
#include "base/text.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Snippet {
  std::string code;     // on one line
  std::string finding;  // its rule, with a ? for a warning; empty if the code is legal
  std::string words;
  std::string shape = "64";
};

const std::string kTile =
    "tiler.SetShape(512, 512, 512); tiler.SetOrgShape(512, 512, 512); tiler.GetTiling(data.cube);";
const std::string kFail =
    "tiler.SetShape(512, 512, 512); tiler.SetFixSplit(1024, 1024, -1); tiler.GetTiling(data.cube);";
const std::string kEdit =
    "data.cube.set_baseM(128); data.cube.set_baseN(256); data.cube.set_baseK(64); data.cube.set_dbL0C(1);";

const std::vector<Snippet> kSnippets = {
    {"data.set_small(n * 4);", "tiling-narrowing",
     "set_small is given 256, and the field is uint8_t, which holds 0 to 255"},
    {"data.set_small(n * 4 - 1);"},
    {"data.set_count(n);", "tiling-narrowing", "4294967296", "65536,65536"},
    {"data.set_count(n - 66);", "tiling-narrowing", "is given -2"},
    {"data.set_count(-1); data.set_small(-1); data.set_count(SIZE_MAX); data.set_ratio(0.1); data.set_ratio(n);"},
    {"data.set_count({}); data.set_count(ge::DT_INT8); data.set_count(true); data.set_count(std::ceil(n / 5.0));"},
    {"data.set_count(n / 5.0);", "tiling-narrowing?", "drops the fraction"},
    {"data.set_count(1e10);", "tiling-narrowing", "10000000000"},
    {"uint32_t total = n; data.set_count(total);", "tiling-narrowing", "5000000000 elements cut to 32 bits",
     "5000000000"},
    {"data.set_count(n / 3);", "", "", "6442450944"},
    {"data.set_count(n % 8192);", "", "", "4294972297"},
    {"int32_t bytes = n; bytes *= 4; data.set_count(1);", "tiling-narrowing", "600000000 * 4 overflows int32_t",
     "600000000"},
    {"int64_t bytes = n; bytes *= 4; data.set_count(1);", "", "", "600000000"},
    {"std::vector<int> v{70000, 70000}; std::accumulate(v.begin(), v.end(), 1, std::multiplies<int>());",
     "tiling-narrowing", "70000 * 70000"},
    {"int32_t two[2] = {}; data.set_starts(two);", "tiling-result-invalid?",
     "all 4 elements of the field from an array of 2"},
    {"int32_t five[5] = {}; data.set_starts(five); data.set_starts(&five[1]); int32_t some[n]; data.set_starts(some);"},
    {kTile},
    {kTile + kEdit + "data.cube.set_depthA1(16); data.cube.set_depthB1(8); data.cube.set_usedCoreNum(48);"},
    {kTile + kEdit + "data.cube.set_depthA1(17); data.cube.set_depthB1(8);", "cube-tiling-invalid", "L1 needs 540672"},
    {kEdit + "data.cube.set_dbL0C(2);", "cube-tiling-invalid", "L0C needs 262144"},
    {kEdit + "data.cube.set_baseM(120);", "cube-tiling-invalid", "baseM is 120"},
    {kTile + "data.cube.set_usedCoreNum(49);", "cube-tiling-invalid", "usedCoreNum is 49"},
    {kFail, "cube-tiling-invalid", "GetTiling returns -1"},
    {kFail + "tiler.SetFixSplit(-1, -1, -1); tiler.GetTiling(data.cube);"},
    {"tiler.EnableL1BankConflictOptimise();" + kTile, "cube-tiling-invalid", "before GetTiling"},
    {kTile + "tiler.EnableL1BankConflictOptimise();"},
};

// The cases after the snippets.
const std::string kOthers = R"(
  case 100: data.set_small(300); return ge::GRAPH_FAILED;
  case 101: data.set_count(n / data.cube.get_baseM()); break;
  case 102: data.set_small(300);  // belay: ignore pipe-race, tiling-narrowing since only the low byte matters
    break;
  case 103: data.SetDataPtr(context->GetRawTilingData()->GetData());
    context->GetRawTilingData()->SetDataSize(data.GetDataSize());
    data.set_count(7);
    return ge::GRAPH_SUCCESS;
  case 104: context->SetBlockDim(0); break;
  case 105: context->GetWorkspaceSizes(0); break;
  case 106: { Other other; other.SaveToBuffer(context->GetRawTilingData()->GetData(), 999);
    context->GetRawTilingData()->SetDataSize(999); return ge::GRAPH_SUCCESS; }
  case 107: data.set_count(n - sizeof(float)); break;
)";

const std::string kKernel =
    R"(extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  GlobalTensor<float> out;
  out.SetGlobalBuffer((__gm__ float*)y);
  if (GetBlockIdx() == GetBlockNum() - 1) out.SetValue(0, data.count + 1000 * GetBlockNum());
})";

std::string cases_of(const std::vector<Snippet>& snippets) {
  std::string cases;
  for (size_t i = 0; i < snippets.size(); ++i) cases += fmt::format("case {}: {{ {} }} break;\n", i, snippets[i].code);
  return cases;
}

void expect_snippets(const Project& project, const std::vector<Snippet>& snippets) {
  for (size_t i = 0; i < snippets.size(); ++i) {
    const Snippet& snippet = snippets[i];
    const Answer answer = project.tile(fmt::format("--input x=float32:{} --attr which={}", snippet.shape, i));
    EXPECT_EQ(fmt::to_string(fmt::join(answer.rules(), " ")) + answer.error, snippet.finding)
        << snippet.code << answer.json;
    if (answer.findings.empty()) continue;
    EXPECT_THAT(answer.findings[0].message, HasSubstr(snippet.words));
    EXPECT_EQ(answer.findings[0].file, "op_host/probe.cpp");
    EXPECT_EQ(answer.findings[0].line, project.line_of("op_host/probe.cpp", fmt::format("case {}:", i)))
        << snippet.code;
  }
}

class HostRules : public testing::Test {
 protected:
  HostRules() {
    Probe{.op_def = Probe().op_def + R"(Attr("which").Int();)",
          .fields =
              "TILING_DATA_FIELD_DEF(uint32_t, count); TILING_DATA_FIELD_DEF(uint8_t, small); "
              "TILING_DATA_FIELD_DEF(float, ratio);"
              "TILING_DATA_FIELD_DEF_ARR(int32_t, 4, starts); TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);",
          .tiling = R"(using namespace matmul_tiling;
            const int64_t n = context->GetInputTensor(0)->GetShapeSize(), which = *context->GetAttrs()->GetInt(0);
            data.set_count(0);
            MatmulApiTiling tiler;
            tiler.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
            tiler.SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
            if (which == 101) {)" +
                    kFail + "}\nswitch (which) {\n" + cases_of(kSnippets) + kOthers + "}",
          .host_extras =
              "#include <numeric>\n#include \"tiling/tiling_api.h\"\n"
              "BEGIN_TILING_DATA_DEF(Other) TILING_DATA_FIELD_DEF(float, scale); END_TILING_DATA_DEF",
          .kernel = kKernel}
        .write_to(project_);
  }

  Answer run(size_t which, const std::string& more = "") const {
    return project_.run(fmt::format("--input x=float32:1 --attr which={}{}", which, more));
  }

  void expect_causes_first() const;
  void expect_turning_off() const;
  void expect_replay() const;
  void expect_hand_over() const;

  const Project project_;
};

void HostRules::expect_causes_first() const {
  EXPECT_THAT(run(100).rules(), ElementsAre("tiling-refused"));
  EXPECT_THAT(run(100).at("/findings/0/notes/0/message"), HasSubstr("set_small is given 300"));
  EXPECT_THAT(run(107).at("/findings/0/hint"), HasSubstr("an unsigned difference below 0"));
  EXPECT_THAT(run(101).rules(), ElementsAre("cube-tiling-invalid", "tiling-result-invalid"));
  // This kernel never looks at the empty cube tiling.
  EXPECT_EQ(run(std::ranges::find(kSnippets, kFail, &Snippet::code) - kSnippets.begin()).status, 0);
}

void HostRules::expect_turning_off() const {
  const Answer commented = run(102, " --expect y=1000+0*x");
  EXPECT_EQ(commented.at("/outputs/0/mismatches"), "0") << commented.json;
  EXPECT_EQ(commented.at("/turned_off"), "1");
  EXPECT_EQ(run(3).status, 1);
  EXPECT_EQ(run(3, " --ignore hang,tiling-narrowing").status, 0);
  EXPECT_THAT(run(104, " --ignore tiling-result-invalid").json, HasSubstr("the run cannot go on past it"));
  EXPECT_THAT(run(3, " --ignore narrowing").error, HasSubstr("unknown rule 'narrowing'"));

  const std::string two_elements = "--input x=float32:2 --attr which=1";
  EXPECT_THAT(project_.run(two_elements).rules(), ElementsAre("output-unwritten"));
  EXPECT_EQ(project_.run(two_elements + " --allow-unwritten y").status, 0);
  EXPECT_THAT(project_.run(two_elements + " --allow-unwritten x").error, HasSubstr("unknown output 'x'"));
}

void HostRules::expect_replay() const {
  std::string bytes(232, '\0');
  bytes[0] = 42;
  const std::string file = project_.scratch("tiling.bin");
  ASSERT_TRUE(write_file(file, {bytes}));
  const std::string replay = " --tiling-data " + file;
  EXPECT_EQ(run(3, replay + " --expect y=1042+0*x").status, 0);
  EXPECT_EQ(run(1, " --block-dim 2 --expect y=2000+0*x").status, 0);
  EXPECT_THAT(run(100, replay).error, testing::ContainsRegex("needs --block-dim.*refuses this case"));
  const Answer refused = run(100, replay + " --block-dim 3 --workspace-bytes 64 --expect y=3042+0*x");
  EXPECT_EQ(refused.status, 0) << refused.json;
  EXPECT_EQ(refused.at("/tiling/workspace_bytes"), "64");
  EXPECT_EQ(refused.at("/tiling/fields/count"), "42");
  ASSERT_TRUE(write_file(file, {bytes, "12345678"}));
  EXPECT_THAT(run(1, replay).error, HasSubstr("too long: it has 240 bytes, and ProbeData takes 232"));
}

void HostRules::expect_hand_over() const {
  EXPECT_EQ(run(103).at("/tiling/fields/count"), "7");
  EXPECT_THAT(run(105).rules(), ElementsAre());
  EXPECT_THAT(run(106).json, HasSubstr("GET_TILING_DATA reads the default struct, ProbeData"));
  project_.replace("op_kernel/probe.cpp", "GM_ADDR x, GM_ADDR y", "GM_ADDR y, GM_ADDR x");
  EXPECT_THAT(run(1).json, HasSubstr("the kernel takes y, x, and is given x, y"));
}

// One test, because each would compile the operator anew.
TEST_F(HostRules, FindFaultsAndSpareWhatIsLegal) {
  expect_snippets(project_, kSnippets);
  expect_causes_first();
  expect_turning_off();
  expect_replay();
  expect_hand_over();
}

TEST(ConvolutionTilings, AreCheckedAfterEdits) {
  const std::string tile = "tiler.GetTiling(data.conv);";
  const std::vector<Snippet> snippets = {
      {tile},
      {tile + "fields.set_baseM(16);"},
      {tile + "fields.set_baseM(24);", "cube-tiling-invalid", "baseM is 24"},
      {tile + "fields.set_baseM(16); fields.set_baseN(128); fields.set_baseK(16 * 27);",
       "cube-tiling-invalid cube-tiling-invalid", "L0B needs"},
      {"tiler.SetStride(0, 0, 0);" + tile, "cube-tiling-invalid", "GetTiling returns -1"},
      {"fields.set_batch(1); fields.set_baseM(24);"},  // the operator's own use of the struct
  };
  const Project project;
  Probe{.op_def = Probe().op_def + R"(Attr("which").Int();)",
        .fields = "TILING_DATA_FIELD_DEF_STRUCT(Conv3DBackpropInputTilingData, conv);",
        .tiling = R"(auto& fields = data.conv.conv3DDxTiling;
          ConvBackpropApi::Conv3DBpInputTiling tiler;
          tiler.SetWeightShape(256, 128, 3, 3, 3);
          tiler.SetGradOutputShape(1, 256, 4, 32, 32);
          switch (*context->GetAttrs()->GetInt(0)) {
          )" + cases_of(snippets) +
                  "}",
        .host_extras = "#include \"tiling/tiling_api.h\""}
      .write_to(project);
  expect_snippets(project, snippets);
}

TEST(PlainStructs, AreCheckedForNarrowingToo) {
  const std::vector<Snippet> snippets = {
      {"plain->count = n;", "tiling-narrowing", "plain->count is given 4294967296, and the field is uint32_t",
       "65536,65536"},
      {"plain->count = uint32_t(n);", "tiling-narrowing", "5000000000 elements cut to 32 bits", "5000000000"},
      {"int i = 0; if (n > 0) plain->parts[i++].rows = std::max(n, n * n * n);", "tiling-narrowing", "262144"},
      {"[&](own::Plain& other) { other.count = n / 5.0; }(*plain);", "tiling-narrowing?", "drops the fraction"},
      {"plain->count = n; plain->count = -1; plain->count = ge::DT_INT8; plain->ratio = 0.1; plain->flags = n / 64;"},
      {"plain->parts[0] = {1}; plain->parts[1] = plain->parts[0]; plain->name = 0; plain->name = \"a;\"; plain->name = "
       "nullptr;"},
      {"plain->count = plain->flags, n = 1; plain->count = plain->flags = Limits::kTile; plain->count == 1;"},
      {"struct { uint8_t count; } unrelated; unrelated.count = n * 4;"},
  };
  const Project project("", "算 子");
  Probe{.op_def = Probe().op_def + R"(Attr("which").Int();)",
        .tiling = R"(auto* plain = context->GetTilingData<own::Plain>();
          int64_t n = context->GetInputTensor(0)->GetShapeSize();
          switch (*context->GetAttrs()->GetInt(0)) {
          )" + cases_of(snippets) +
                  "} return ge::GRAPH_SUCCESS;",
        .host_extras = "#include \"plain.h\""}
      .write_to(project);
  project.write("op_host/plain.h", R"(struct Limits { static const int kTile = 3; };
    namespace own { struct Plain {
      uint32_t count, flags : 4; float ratio; const char* name; struct { uint16_t rows; } parts[2];
    }; })");
  project.write("op_host/probe.cpp", "\xEF\xBB\xBF" + project.read("op_host/probe.cpp"));
  expect_snippets(project, snippets);
}

TEST(StructNames, MustBeUniqueEvenWhereTheLinkerMergesThem) {
  const Project project;
  Probe().write_to(project);
  project.write("op_host/second.cpp", R"(#include "register/tilingdata_base.h"
    namespace optiling {
    BEGIN_TILING_DATA_DEF(ProbeData) TILING_DATA_FIELD_DEF(float, scale); END_TILING_DATA_DEF;
    REGISTER_TILING_DATA_CLASS(Second, ProbeData)
    })");
  const Answer answer = project.tile("--input x=float32:1");
  EXPECT_THAT(answer.rules(), ElementsAre("tiling-result-invalid"));
  EXPECT_EQ(answer.at("/findings/0/notes/0/file"), "\"op_host/second.cpp\"");
}

}  // namespace
}  // namespace belay::test
