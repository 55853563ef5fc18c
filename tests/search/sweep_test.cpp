#include "search/sweep/sweep.h"

#include "support/project.h"

namespace belay::test {
namespace {

using search::Bindings;

Result<search::Dimension> parse_dimension(std::string_view text) {
  return search::parse_dimension(BELAY_TRY(cases::parse_named(text)));
}
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Dimension, TakesRangesStepsAndLists) {
  const search::Dimension stepped = *parse_dimension("k = 16..100:16");
  EXPECT_EQ(to_string(stepped), "k=16..96:16");
  EXPECT_EQ(stepped.count(), 6);
  EXPECT_EQ(stepped.snap(47), 32);
  EXPECT_EQ(stepped.snap(0), 16);
  EXPECT_EQ(to_string(*parse_dimension("n=4e6..2^33")), "n=4000000..8589934592");
  EXPECT_EQ(to_string(*parse_dimension("n=8,1,8,3")), "n=1,3,8");
  EXPECT_EQ(parse_dimension("n=8,1,3")->snap(7), 3);
  for (const char* bad :
       {"n", "n=", "n=5..1", "n=-1..4", "n=1..2^57", "n=1..9:0", "n=1.5..4", "n=1..nan", "2n=1..4", "n=1,x"})
    EXPECT_FALSE(parse_dimension(bad)) << bad;
}

TEST(Dimension, NamesStandInArithmeticAndInPython) {
  const std::vector<search::Dimension> dimensions{*parse_dimension("m=1..9"), *parse_dimension("k=1..99")};
  const search::Point point{3, 17};
  const Bindings names(dimensions, point);
  EXPECT_EQ(names.evaluate("(k + 15) / 16 * 16 - m % 2"), 31);
  for (const char* bad : {"", "n", "k/0", "k*9223372036854775807", "(k", "k k"})
    EXPECT_FALSE(names.evaluate(bad)) << bad;
  EXPECT_EQ(names.substitute("np.triu(x.reshape(m,k), k=m==3).m + km + 'm'"),
            "np.triu(x.reshape(3,17), k=3==3).m + km + 'm'");
}

// The operator counts its elements into y; the attribute chooses a fault.
const Probe kCounter{
    .op_def = R"(Input("x").DataType({ge::DT_FLOAT, ge::DT_INT32}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
                 Output("y").DataType({ge::DT_FLOAT, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
                 Attr("fault").Int(); AICore().AddConfig("ascend910b").AddConfig("ascend910_93");)",
    .fields =
        "TILING_DATA_FIELD_DEF(uint64_t, count); TILING_DATA_FIELD_DEF(uint32_t, tile); "
        "TILING_DATA_FIELD_DEF(uint32_t, rows); TILING_DATA_FIELD_DEF(uint32_t, fault);",
    .tiling = R"(const int64_t n = context->GetInputTensor(0)->GetShapeSize(), fault = *context->GetAttrs()->GetInt(0);
      data.set_count(n), data.set_fault(fault), data.set_tile(std::min<int64_t>(n, 7001));
      data.set_rows(context->GetInputShape(0)->GetStorageShape().GetDimNum() > 1 ? context->GetInputShape(0)->GetStorageShape()[0] : 1);
      if (fault == 1 && n >= 31337 && n % 8 != 0) context->SetTilingKey(5);
      if (fault == 4) data.set_tile(n / 3);
      if (fault == 5 && n >= 50 && n < 60) data.set_tile(*(volatile int*)n);
      if (fault == 6 && n < 10) return ge::GRAPH_FAILED;
      if (fault == 8 && n > 3000) for (;;) {}
      if (fault == 10 && n != 64) return ge::GRAPH_FAILED;
      if (fault == 11) usleep(20000);
      if (fault == 9 && context->GetInputDesc(0)->GetDataType() == ge::DT_INT32 && n > 4) context->SetBlockDim(0);)",
    .host_extras = "#include <unistd.h>",
    .kernel = R"(extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
      GET_TILING_DATA(data, tiling);
      if (TILING_KEY_IS(0)) {
        assert(data.fault != 2 || data.count != 2 * data.tile);
        assert(data.fault != 3 || data.rows < 5 || data.count / data.rows < 200);
        for (volatile bool spins = (data.fault == 5 || data.fault == 12) && data.count > 90; spins;) {}
        GlobalTensor<float> out;
        out.SetGlobalBuffer((__gm__ float*)y);
        out.SetValue(0, data.fault == 7 && data.count > 700 ? 0 : data.count);
      } else if (TILING_KEY_IS(3)) {}
    })"};

class Sweep : public testing::Test {
 protected:
  Sweep() { kCounter.write_to(project_); }

  Answer sweep(int fault, const std::string& arguments) const {
    return project_.sweep(
        fmt::format("--attr fault={} --output y=float32:1 --soc Ascend910B1 --shapes 60 {}", fault, arguments));
  }
  Answer sweep_to(int fault, const std::string& highest, const std::string& more = "") const {
    return sweep(fault, "--input x=float32:n --dim n=1.." + highest + more);
  }

  void expect_smallest_shapes() const;
  void expect_survival() const;
  void expect_coverage() const;
  void expect_shards() const;
  void expect_no_empty_pass() const;
  void expect_word_of_weak_comparisons() const;
  void expect_refusals_of_bad_input() const;

  const Project project_;
};

void Sweep::expect_smallest_shapes() const {
  const Answer keyed = sweep_to(1, "100000");
  EXPECT_THAT(keyed.rules(), ElementsAre("tiling-key-unhandled"));
  EXPECT_EQ(keyed.at("/findings/0/shape/n"), "31337");
  // The command is JSON text, which a shell reads alike here.
  const auto again = process::run_program(
      {"sh", "-c", fmt::format("PATH={}/bin:$PATH; eval {}", BELAY_BUILD_DIR, keyed.at("/findings/0/command"))});
  EXPECT_EQ(again->status, 1);
  EXPECT_THAT(again->output, HasSubstr("the tiling key is 5"));

  // One shape in all fails, and only the tiling function points to it.
  EXPECT_EQ(sweep_to(2, "100000").at("/findings/0/shape/n"), "14002");
  EXPECT_EQ(sweep(3, "--input x=float32:m,k --dim m=1..300 --dim k=1..300").at("/findings/0/shape"),
            R"({"m":5,"k":200})");

  const Answer huge = sweep_to(4, "2^36", " --memory 64k");
  EXPECT_THAT(huge.rules(), ElementsAre("tiling-narrowing"));
  EXPECT_EQ(huge.at("/findings/0/shape/n"), std::to_string(3LL << 32));
  EXPECT_THAT(huge.at("/findings/0/command"), HasSubstr("belay tile"));

  const Answer wrong = sweep_to(7, "5000", " --expect y=np.full(1,n)");
  EXPECT_THAT(wrong.rules(), ElementsAre("output-mismatch"));
  EXPECT_EQ(wrong.at("/findings/0/shape/n"), "701");
}

void Sweep::expect_survival() const {
  const Answer both = sweep(5, "--input x=float32:n --dim n=1,49,55,58,90,91,99 --timeout 0.4");
  EXPECT_THAT(both.rules(), ElementsAre("tiling-result-invalid", "hang")) << both.json;
  EXPECT_EQ(both.at("/findings/0/shape/n") + " " + both.at("/findings/1/shape/n"), "55 91");
  EXPECT_EQ(both.at("/findings/0/line"), std::to_string(project_.line_of("op_host/probe.cpp", "fault == 5")));
  const Answer hung = sweep(8, "--input x=float32:n --dim n=2999..3002 --timeout 0.3");
  EXPECT_THAT(hung.rules(), ElementsAre("hang"));
  EXPECT_EQ(hung.at("/findings/0/shape/n"), "3001");
}

void Sweep::expect_coverage() const {
  const Answer partial = sweep(6, "--input x=float32:n --dim n=0..39");
  EXPECT_EQ(partial.status, 0);
  EXPECT_EQ(partial.at("/shapes_run"), "30");
  EXPECT_EQ(partial.at("/variants/0/auto_sync"), R"({"on":true,"origin":"default"})");
  EXPECT_EQ(partial.at("/keys_never_reached"), "[3]");
  EXPECT_EQ(partial.at("/refused/0/shape/n") + ".." + partial.at("/refused/0/last_shape/n"), "0..9");
  EXPECT_THAT(sweep_to(6, "9").rules(), ElementsAre("tiling-refused"));

  const Answer all = project_.sweep("--attr fault=9 --output y=float32:1 --dim n=1..8 --memory 0");
  EXPECT_EQ(all.at("/variants/3"), R"({"soc":"Ascend910_9391","dtypes":{"x":"int32"}})");
  EXPECT_EQ(all.at("/findings/0/dtypes/x") + all.at("/findings/0/shape/n"), "\"int32\"5");
}

void Sweep::expect_shards() const {
  const auto runs = [&](const std::string& more) { return std::stoi(sweep_to(0, "9000", more).at("/shapes_run")); };
  EXPECT_EQ(runs(""), 60);
  EXPECT_EQ(runs(" --shard 1/2 --jobs 1") + runs(" --shard 2/2"), 60);

  search::SweepRequest request{
      .inputs = {{.spec = {"x"}, .shape = {"n"}}},
      .outputs = {{.spec = {"y"}, .shape = {"1"}}},
      .dimensions = {*parse_dimension("n=1..100")},
      .on_progress = [](const search::SweepProgress& progress) { return progress.shapes_run < 10; }};
  request.base.project = project_.root();
  request.base.soc = "Ascend910B1";
  request.base.attributes = {{"fault", "0"}};
  const auto stopped = search::sweep(request);
  ASSERT_TRUE(stopped) << stopped.failure().message;
  EXPECT_FALSE(stopped->is_complete);
  EXPECT_EQ(stopped->shapes_left, 90U);
  EXPECT_EQ(stopped->status(), "error");
}

void Sweep::expect_no_empty_pass() const {
  const std::string huge = "--input x=float32:n --dim n=1e8..1e9";
  const Answer unrun = sweep(0, huge + " --junit " + project_.scratch("junit.xml"));
  EXPECT_EQ(unrun.status, 2);
  EXPECT_EQ(unrun.at("/shortfalls/0/cause") + unrun.at("/complete"), "\"nothing-run\"false");
  EXPECT_THAT(*read_file(project_.scratch("junit.xml")), HasSubstr(R"(tests="1" failures="0" errors="1")"));
  EXPECT_EQ(sweep(0, huge + " --memory 0").status, 0);
  EXPECT_EQ(sweep(0, huge + " --shard 7/8").status, 2);
  EXPECT_EQ(sweep(0, "--input x=float32:n --dim n=1,2 --shard 7/8").status, 0);

  // The tiling function, and then the reference, sleep through the budget.
  EXPECT_EQ(sweep_to(11, "9000", " --budget 0.3").at("/shortfalls/0/cause"), "\"budget\"");
  const Answer cut = sweep_to(0, "9000", " --budget 1 --expect y=__import__('time').sleep(1)or(n)");
  EXPECT_EQ(cut.status, 2) << cut.json;
  EXPECT_EQ(cut.at("/shortfalls/0/cause"), "\"budget\"");
  // The only shape hangs for longer than the budget.
  EXPECT_THAT(sweep(12, "--input x=float32:n --dim n=91..91 --budget 1 --timeout 1.5").rules(), ElementsAre("hang"));

  EXPECT_THAT(sweep_to(10, "9000").rules(), ElementsAre("tiling-refused?"));
  EXPECT_EQ(sweep_to(10, "9000", " --strict").status, 1);
}

void Sweep::expect_word_of_weak_comparisons() const {
  EXPECT_EQ(sweep_to(0, "9", " --junit " + project_.scratch("junit.xml")).at("/shapes_compared"), "0");
  EXPECT_THAT(*read_file(project_.scratch("junit.xml")), HasSubstr("no output was compared"));
  const Answer partly = sweep_to(0, "9", " --expect y=n+0*np.sqrt(n-4.0)");
  EXPECT_EQ(partly.at("/status") + partly.at("/shapes_compared"), "\"passed\"6");
  const Answer wholly = sweep_to(0, "9", " --expect y=np.sqrt(-1.0*n)");
  EXPECT_EQ(wholly.status, 2);
  EXPECT_THAT(wholly.error, HasSubstr("--range"));
  EXPECT_THAT(sweep_to(0, "9", " --expect y=n --atol 5").rules(), ElementsAre());
  EXPECT_THAT(sweep_to(0, "9", " --expect y=n --atol 50").rules(), ElementsAre("loose-tolerance?"));
}

void Sweep::expect_refusals_of_bad_input() const {
  EXPECT_THAT(sweep(0, "--input x=float32:8").error, HasSubstr("needs a dimension"));
  EXPECT_THAT(sweep(0, "--input x=float32:m --dim n=1..9").error, HasSubstr("'m' in x=float32:m is not a length"));
  EXPECT_THAT(sweep(0, "--input x=float32:8 --dim n=1..9").error, HasSubstr("uses the dimension n"));
  EXPECT_THAT(sweep(0, "--input x=int8:n --dim n=1..9").error, HasSubstr("does not take x=int8"));
  EXPECT_THAT(sweep(0, "--input x=float32:n-20 --dim n=1..9").error, HasSubstr("within Belay's limits"));
  EXPECT_THAT(sweep_to(0, "9", " --shard 3/2").error, HasSubstr("--shard"));
  EXPECT_THAT(sweep_to(0, "9", " --expect y=nonsense").error, HasSubstr("nonsense"));
}

// One test, because each would compile the operator anew.
TEST_F(Sweep, FindsShrinksAndReports) {
  expect_smallest_shapes();
  expect_survival();
  expect_coverage();
  expect_shards();
  expect_no_empty_pass();
  expect_word_of_weak_comparisons();
  expect_refusals_of_bad_input();
}

TEST_F(Sweep, CompilingIsNotChargedToTheBudget) {
  project_.write("cxx", "#!/bin/sh\ncase \"$*\" in *op_kernel*) sleep 3;; esac\nexec c++ \"$@\"\n");
  fs::permissions(project_.root() / "cxx", fs::perms::owner_all);
  const auto finished =
      process::run_program({"env", "CXX=" + (project_.root() / "cxx").string(), kBelayPath, "sweep", project_.root(),
                            "--attr", "fault=0", "--output", "y=float32:1", "--soc", "Ascend910B1", "--input",
                            "x=float32:n", "--dim", "n=1..8", "--budget", "3"});
  EXPECT_THAT(finished->output, HasSubstr("tiled 8 shapes and ran 8"));
}

}  // namespace
}  // namespace belay::test
