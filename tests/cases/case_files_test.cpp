// msopst case files: how they are found, read and run.
#include <csignal>
#include <thread>

#include "base/text.h"
#include "cases/case_file.h"
#include "cases/case_search.h"
#include "cases/expect/expression.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<cases::FiledCase> read_entry(const std::string& fields) {
  const Project folder;
  folder.write("cases.json", R"([{"case_name": "A", "op": "Add", )" + fields + "}]");
  return cases::read_case_file(folder.root() / "cases.json");
}

std::vector<std::string> names_of(const std::string& tensor) {
  std::vector<std::string> names;
  for (const cases::FiledCase& filed : read_entry(R"("input_desc": [{)" + tensor + "}]"))
    names.push_back(filed.name + filed.error);
  return names;
}

// For examples/scale_add.
std::string scale_add_case(const std::string& name, const std::string& fields,
                           const std::string& x = R"("type": "float", "shape": [64])",
                           const std::string& y = R"("type": "float", "shape": [64])") {
  return fmt::format(R"({{"case_name": "{}", "op": "ScaleAdd", {}{}
    "input_desc": [{{"name": "x", {}}}, {{"name": "y", {}}}], "output_desc": [{{"name": "z", "type": "float"}}]}})",
                     name, fields, fields.empty() ? "" : ",", x, y);
}

TEST(CaseFiles, AreFoundRunAndSummedUp) {
  const Project project("scale_add");
  const auto filed = [](const std::string& name, const std::string& function, const std::string& more = "") {
    return fmt::format(R"({{"case_name": "{}", "op": "ScaleAdd", "calc_expect_func_file": "/home/gone/st/ref.py:{}", {}
      "input_desc": [{{"name": "a", "type": ["float", "fp32"], "format": "ND", "shape": [2, 50], "value_range": [[3, 4]]}},
                     {{"name": "b", "type": "float32", "shape": [-1], "typical_shape": [2, 50], "value": [7]}}],
      "output_desc": [{{"name": "c", "type": ["float"], "shape": [2, 50]}}],
      "attr": [{{"name": "alpha", "type": "float", "value": 0.5}}]}})",
                       name, function, more);
  };
  project.write("tests/st/ref.py", R"(def right(alpha, b, a, c):
    assert a["value"].min() >= 3 and (b["value"] == 7).all() and c["shape"] == [2, 50]
    return [a["value"] * alpha + b["value"]]
def one_off(p, q, r, s):
    result = p["value"] * s["value"] + q["value"]
    result[0, 0] = 0
    return result
)");
  project.write(
      "tests/st/cases.json",
      fmt::format("\xEF\xBB\xBF[{}, {}, {}, {}]", filed("Right", "right"), filed("Wrong", "one_off"),
                  filed("Lenient", "one_off", R"("error_threshold": [0.001, 0.01],)"), filed("Lost", "absent")));
  project.write("operator.json", R"([{"op": "ScaleAdd", "input_desc": []}])");

  const process::Finished all = belay({"test", project.root(), "--junit", project.scratch("out/junit.xml")});
  EXPECT_EQ(all.status, 1);
  EXPECT_THAT(all.output, HasSubstr("FAILED: 4 passed, 2 failed, 2 could not be run"));
  EXPECT_THAT(all.output, HasSubstr("--case Wrong/2-fp32"));
  EXPECT_THAT(*read_file(project.scratch("out/junit.xml")), HasSubstr(R"(tests="8" failures="2" errors="2")"));

  const std::string file = project.root() / "tests/st/cases.json";
  EXPECT_EQ(project.run("--case Right --cases", {file}).at("/cases/1/status"), "\"passed\"");
  EXPECT_THAT(project.run("--case Lost --cases", {file}).error, HasSubstr("no such function"));
  EXPECT_THAT(project.run("--case Other --cases", {file}).error, HasSubstr("choose from: Right/1-float"));
  EXPECT_THAT(project.run("--cases", {project.root() / "operator.json"}).error, HasSubstr("not an msopst case file"));
  EXPECT_THAT(belay({"test", project.root() / "op_host"}).output, HasSubstr("no msopst case file"));
}

TEST(CaseFiles, KeepEveryBitOfAWholeNumber) {
  const Project folder;
  folder.write("cases.json", R"([{"case_name": "A", "op": "Add", "input_desc": [
    {"type": "uint64", "shape": [1], "value": [18446744073709551615]},
    {"type": "int64", "shape": [1], "value": [-9223372036854775807]}]}])");
  const cases::FiledCase filed = cases::read_case_file(folder.root() / "cases.json").at(0);
  ASSERT_EQ(filed.error, "");
  EXPECT_EQ(filed.inputs.at(0).spec.values.at(0), static_cast<long double>(UINT64_MAX));
  EXPECT_EQ(filed.inputs.at(1).spec.values.at(0), static_cast<long double>(-INT64_MAX));
}

TEST(CaseFiles, AValueOfTheWrongKindIsNamed) {
  const Project folder;
  const auto complaint = [&](const std::string& fields) {
    folder.write("cases.json",
                 R"([{"case_name": "A", "op": "Add", )" + fields + R"(}, {"case_name": "B", "op": "Add"}])");
    const std::vector<cases::FiledCase> cases = cases::read_case_file(folder.root() / "cases.json");
    EXPECT_EQ(cases.back().name + cases.back().error, "B");
    return cases[0].error;
  };
  EXPECT_EQ(complaint(R"("input_desc": [{"type": "float", "shape": [8], "value_range": null, "value": []}])"), "");
  EXPECT_EQ(complaint(R"("input_desc": [{"type": "float"}, {"type": "float", "shape": "8,8"}])"),
            R"(input_desc[1].shape is "8,8", and must be a list of whole numbers, or a list of such lists)");
  EXPECT_THAT(complaint(R"("output_desc": [{"type": "float", "shape": [1.5]}])"),
              HasSubstr("output_desc[0].shape is [1.5]"));
  EXPECT_THAT(complaint(R"("input_desc": [{"type": ["float"], "value_range": [[1]]}])"),
              HasSubstr("[0].value_range is"));
  EXPECT_THAT(complaint(R"("input_desc": {"type": "float"})"), HasSubstr("input_desc is {"));
  EXPECT_THAT(complaint(R"("error_threshold": 0.1)"), HasSubstr("error_threshold is 0.1"));
  EXPECT_THAT(complaint(R"("input_desc": [{"type": "float", "shape": "fuzz"}])"),
              HasSubstr("unless the case has fuzz_impl"));
  EXPECT_EQ(complaint(R"("attr": [{"value": 1}])"), "attr[0].name is missing");
  EXPECT_THAT(complaint(R"("calc_expect_func": "f.py:f")"), HasSubstr("unknown key calc_expect_func; choose from"));
  EXPECT_THAT(complaint(R"("attrs": [])"), HasSubstr("unknown key attrs"));
  EXPECT_THAT(complaint(R"("attr": [{"name": "a", "val": 1}])"), HasSubstr("unknown key attr[0].val"));
  EXPECT_THAT(complaint(R"("input_desc": [{"type": "float", "range": [1, 2]}])"), HasSubstr("key input_desc[0].range"));
  EXPECT_THAT(complaint(R"("expect": "fail")"), HasSubstr(R"(must be "success" or "failed")"));
  EXPECT_THAT(complaint(R"("error_threshold": [0.1, 5])"), HasSubstr("a share from 0 to 1"));
  EXPECT_THAT(complaint(R"("input_desc": [{"type": "int8", "shape": [1], "value": [NaN]}])"),
              HasSubstr("holds no NaN"));
  EXPECT_THAT(complaint(R"("input_desc": [{"type": "float", "shape": [-1]}])"), HasSubstr("needs a typical_shape"));
  EXPECT_THAT(complaint(R"("input_desc": [{"type": "float", "shape": [[1], [2]]},
                                          {"type": "float", "shape": [[1], [2], [3]]}])"),
              HasSubstr("input_desc[0].shape lists 2 values, and input_desc[1].shape lists 3"));
  EXPECT_EQ(complaint(R"("_note": 1, "st_mode": "pt_python_train", "expect": "Success", "fuzz_impl": "")"), "");

  folder.write("deep.json", std::string(100000, '[') + std::string(100000, ']'));
  EXPECT_EQ(cases::read_case_file(folder.root() / "deep.json")[0].error, "it is nested past the limit of 64");
}

TEST(CaseFiles, OneThatCannotBeReadIsRefusedAndNotPassedOver) {
  const Project folder;
  const std::string text = R"([{"case_name": "A", "op": "Add", "output_desc": []}])";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : text) utf16 += {letter, '\0'};
  folder.write("wide.json", utf16);
  folder.write("long.json", text + std::string(16 << 20, ' '));
  const process::Finished all = belay({"test", folder.root()});
  EXPECT_EQ(all.status, 2);
  EXPECT_THAT(all.output, HasSubstr("as UTF-16 does; save it as UTF-8"));
  EXPECT_THAT(all.output, HasSubstr("past the limit of 16 MiB"));
}

TEST(CaseFiles, EveryListedValueMakesACase) {
  EXPECT_THAT(names_of(R"("type": "float", "shape": [[64], [2, 9]])"), ElementsAre("A/1-64", "A/2-2x9"));
  EXPECT_THAT(names_of(R"("type": ["float", "int8"], "shape": [[1], [2]], "value_range": [[0, 1], [2, 3]])"),
              ElementsAre("A/1-float/1-1", "A/1-float/2-2", "A/2-int8/1-1", "A/2-int8/2-2"));
  EXPECT_THAT(names_of(R"("type": "half", "format": ["ND", "FRACTAL_NZ"], "shape": [[16, 16], [1, 1, 16, 16]])"),
              ElementsAre("A/1-half", "A/2-half"));
  EXPECT_THAT(names_of(R"("type": "float", "shape": [8], "data_distribute": ["uniform", "relu"])"),
              ElementsAre("A/1-uniform", "A/2-relu"));
  EXPECT_EQ(names_of(R"("type": ["float", "int8", "bool"], "value_range": [[0, 1], [2, 3]])").size(), 6U);

  const auto cases = read_entry(R"("input_desc": [
      {"type": ["float", "int8"], "shape": [[1], [2]], "value_range": [[0, 1], [2, 3]]}, {"type": "bool", "shape": [5]}],
    "output_desc": [{"type": "float", "shape": [[3], [4]]}])");
  const cases::FiledCase& third = cases.at(2);
  EXPECT_EQ(to_string(third.inputs[0].spec.type) + to_string(third.inputs[1].spec.type) +
                to_string(third.outputs[0].spec.type),
            "int8[1]bool[5]float32[3]");
  EXPECT_EQ(third.inputs[0].spec.range->low, 2);
}

TEST(CaseFiles, ReadNumbersAndAttributesAsPythonWritesThem) {
  const cases::FiledCase filed = read_entry(R"(/* "NaN */ "comment": "NaN \" Infinity", // Infinity"
    "input_desc": [{"name": "NaN", "type": "float", "shape": [3], "value": [NaN, Infinity,-Infinity]}],
    "attr": [{"name": "a", "value": -Infinity}, {"name": "b", "value": ["p", "q"]},
             {"name": "c", "type": "data_type", "value": "int64"}])")
                                     .at(0);
  ASSERT_EQ(filed.error, "");
  EXPECT_EQ(filed.inputs[0].spec.name, "NaN");
  EXPECT_EQ(fmt::to_string(fmt::join(filed.inputs[0].spec.values, " ")), "nan inf -inf");
  EXPECT_EQ(filed.attributes[0].text + filed.attributes[1].text + filed.attributes[2].text, "-Infinity[p,q]9");
}

TEST(CaseFiles, AreFoundBehindLinksAndOnlyOnce) {
  const Project folder;
  const std::string text = R"([{"case_name": "A", "op": "Add", "input_desc": []}])";
  folder.write("top/own/a.json", text);
  folder.write("top/misspelt.json", R"([{"casename": "A", "input_desc": [{"value_range": [0, 1]}]}])");
  folder.write("top/op_host/a.cpp", "");
  folder.write("outside/b.json", text);
  const fs::path top = folder.root() / "top";
  fs::create_directory_symlink("../outside", top / "linked");
  fs::create_directory_symlink("own", top / "again");
  fs::create_directory_symlink("..", top / "own/loop");
  EXPECT_THAT(*cases::find_case_files(top),
              ElementsAre(top / "linked/b.json", top / "misspelt.json", top / "own/a.json"));
  EXPECT_EQ(cases::project_of(top / "linked/b.json"), fs::canonical(top));
}

TEST(CaseFiles, MayExpectAFailureAndAreMarkedIfUncompared) {
  const Project project("scale_add");
  project.write("ref.py", "def wrong(x, y, z):\n    return x['value']\n");
  const std::string fails = R"("expect": "failed")";
  project.write("c.json",
                fmt::format("[{}, {}, {}, {}]", scale_add_case("Bare", ""), scale_add_case("Takes", fails),
                            scale_add_case("Dtype", fails, R"("type": "bool", "shape": [64])"),
                            scale_add_case("Differs", fails + R"(, "calc_expect_func_file": "ref.py:wrong")")));
  const process::Finished all = belay({"test", project.root(), "--junit", project.scratch("junit.xml")});
  EXPECT_THAT(all.output, HasSubstr("FAILED: 3 passed (1 not compared, for lack of a reference), 1 failed, 0 could"));
  EXPECT_THAT(all.output, testing::ContainsRegex("FAILED [^\n]*Takes\n[^\n]*unexpected-pass"));
  EXPECT_THAT(all.output, HasSubstr("Dtype (it fails, as expected: ScaleAdd does not take x=bool"));
  EXPECT_THAT(*read_file(project.scratch("junit.xml")),
              testing::ContainsRegex(R"(name="Bare"[^>]*><properties><property name="compared" value="false")"));

  const process::Finished misspelt = belay({"test", project.root(), "--case", "Bare", "--case", "Take"});
  EXPECT_EQ(misspelt.status, 2);
  EXPECT_THAT(misspelt.output, HasSubstr("no case is named Take;"));
}

TEST(CaseFiles, MayAskForDeterminism) {
  const Project project;
  Probe{.tiling = "context->SetBlockDim(3);",
        .kernel = R"(extern "C" __global__ __aicore__ void probe(GM_ADDR, GM_ADDR y, GM_ADDR, GM_ADDR) {
          GlobalTensor<float> sums;
          sums.SetGlobalBuffer((__gm__ float*)y);
          const LocalTensor<float> ones(TPosition::VECCALC, 0, 8);
          Duplicate(ones, 1.0f, 8);
          PipeBarrier<PIPE_ALL>();
          SetAtomicAdd<float>();
          DataCopy(sums, ones, 8);
          SetAtomicNone();
        })"}
      .write_to(project);
  for (const bool asks : {false, true}) {
    project.write("c.json", fmt::format(R"([{{"case_name": "A", "op": "Probe", "deterministic": {},
                                              "input_desc": [{{"type": "float", "shape": [8]}}]}}])",
                                        asks));
    EXPECT_EQ(std::ranges::count(project.run("--cases", {project.root() / "c.json"}).rules(), "nondeterministic-sum?"),
              asks ? 1 : 0);
  }
}

TEST(CaseFiles, ShowTheOriginalShapeAndFormatToTheHost) {
  const Project project;
  Probe{.op_def = R"(Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_FRACTAL_NZ}); Output("y").Follow("x");)",
        .tiling = R"(const auto* shape = context->GetInputShape(0); const auto* x = context->GetInputDesc(0);
          if (shape->GetOriginShape() != gert::Shape({2, 9, 30}) || shape->GetStorageShape().GetDimNum() != 5 ||
              x->GetOriginFormat() != ge::FORMAT_ND || x->GetStorageFormat() != ge::FORMAT_FRACTAL_NZ)
            return ge::GRAPH_FAILED;)",
        .kernel = R"(extern "C" __global__ __aicore__ void probe(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR) {})"}
      .write_to(project);
  const auto rules = [&](const std::string& more) {
    project.write("c.json",
                  R"([{"case_name": "A", "op": "Probe", "input_desc": [{"type": "float", )" + more +
                      R"("format": "FRACTAL_NZ", "shape": [-1, 2, 1, 16, 16], "typical_shape": [2, 2, 1, 16, 16]}]}])");
    const Answer answer = project.run("--allow-unwritten y --cases", {project.root() / "c.json"});
    EXPECT_EQ(answer.error, "");
    return answer.rules();
  };
  EXPECT_THAT(rules(R"("ori_format": "ND", "ori_shape": [-1, 9, 30],)"), ElementsAre());
  EXPECT_THAT(rules(""), ElementsAre("tiling-refused"));
}

TEST(CaseFiles, AreFilledInByTheirFuzzFunction) {
  const Project project("scale_add");
  project.write("fuzz.py", R"(import random, numpy as np
def fuzz_branch():
    n = random.randint(1, 10**4)
    x = {"shape": [n], "value": np.random.rand(n)}
    return {"input_desc": {"x": x, "y": {"shape": [n]}}}
def lacking():
    return {}
def wrong(x, y, z):
    return x["value"]
)");
  const auto filed = [](const std::string& name, const std::string& script) {
    return scale_add_case(
        name, R"("fuzz_case_num": 3, "calc_expect_func_file": "fuzz.py:wrong", "fuzz_impl": ")" + script + "\"",
        R"("type": "float", "shape": "fuzz", "value": "fuzz")", R"("type": "float", "shape": "fuzz")");
  };
  project.write("c.json", fmt::format("[{}, {}]", filed("A", "fuzz.py"), filed("B", "fuzz.py:lacking")));
  const std::string file = project.root() / "c.json";
  const Answer all = project.run("--cases", {file});
  ASSERT_EQ(all.findings.size(), 3U) << all.json;
  EXPECT_NE(all.findings[0].message, all.findings[1].message);
  EXPECT_THAT(all.at("/cases/3/error"), HasSubstr("it gives no"));
  EXPECT_EQ(project.run("--case A/2-fuzz --cases", {file}).findings.at(0).message, all.findings[1].message);
  EXPECT_NE(project.run("--case A/2-fuzz --seed 1 --cases", {file}).findings.at(0).message, all.findings[1].message);
}

TEST(CaseFiles, RefuseComplexValuesForARealInput) {
  const Project project("scale_add");
  const std::string values = project.save<float>("c.npy", {DataType::kComplex64, {64}}, std::vector<float>(128));
  project.write("c.json", scale_add_case("A", "", R"("type": "float", "shape": [64], "value": ")" + values + "\""));
  EXPECT_THAT(cases::read_case_file(project.root() / "c.json")[0].error, HasSubstr("holds complex64[64], not float32"));
}

TEST(References, EachImportsItsOwnModules) {
  const Project project("scale_add");
  for (const auto& [folder, formula] : {std::pair("a", "2 * x + y"), std::pair("b", "x")}) {
    const std::string place = std::string(folder) + "/";
    project.write(place + "helper.py", fmt::format("def golden(x, y):\n    return {}\n", formula));
    project.write(place + "ref.py",
                  "import helper\ndef f(x, y, z):\n    return helper.golden(x['value'], y['value'])\n");
    project.write(place + "c.json", scale_add_case(folder, R"("calc_expect_func_file": "ref.py:f",
                                                              "attr": [{"name": "alpha", "value": 2.0}])"));
  }
  EXPECT_THAT(belay({"test", project.root(), "--jobs", "1"}).output, HasSubstr("FAILED: 1 passed, 1 failed"));
}

TEST(References, GetNoAbsentTensorThatTheyCanDoWithout) {
  const Project folder;
  folder.write("ref.py",
               "def f(needed, spare=5, **others):\n    assert (needed, spare, others) == (None, 5, {})\n    return []");
  const auto results = cases::call_reference(
      {folder.root() / "ref.py", "f", "{}", {{.name = "needed"}, {.name = "spare"}, {.name = "other"}}}, {}, 60);
  EXPECT_TRUE(results) << results.failure().message;
}

TEST(References, EndAtTheTimeoutAndWithBelay) {
  const Project project("scale_add");
  const auto has_ended = [&](const std::string& list) {
    for (int attempt = 0; attempt < 1000; ++attempt, std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
      const auto is_running = [](std::string_view id) {
        const auto state = process::run_program({"cat", fmt::format("/proc/{}/stat", id)});
        return state->status == 0 && state->output.find(") Z ") == std::string::npos;
      };
      if (std::ranges::none_of(split(list, ' '), is_running)) return true;
    }
    return false;
  };
  // The sum never lets go of the interpreter's lock.
  project.write("ref.py", fmt::format(R"(import os, subprocess
def f(x, y, z):
    child = subprocess.Popen(["sleep", "600"])
    with open({:?}, "w") as file:
        file.write(f"{{os.getpid()}} {{child.pid}}")
    if "BELAY_ID" in os.environ:
        os.kill(int(os.environ["BELAY_ID"]), 9)
    sum(range(10**15))
)",
                                      project.scratch("ids")));
  project.write("c.json", scale_add_case("A", R"("calc_expect_func_file": "ref.py:f")"));
  const process::Finished slow = belay({"test", project.root(), "--timeout", "2"});
  EXPECT_EQ(slow.status, 2);
  EXPECT_THAT(slow.output, HasSubstr("still running after 2 s"));
  EXPECT_TRUE(has_ended(*read_file(project.scratch("ids"))));

  fs::remove(project.scratch("ids"));
  EXPECT_NE(
      process::run_program({"sh", "-c", R"(BELAY_ID=$$ exec "$0" test "$1")", kBelayPath, project.root()})->status, 0);
  EXPECT_TRUE(has_ended(*read_file(project.scratch("ids"))));
}

}  // namespace
}  // namespace belay::test
