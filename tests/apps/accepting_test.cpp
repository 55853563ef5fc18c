// Suppression files and rule levels, through each command and through programs.
#include "base/text.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string kAccepted = "belay.suppressions";
const std::string kSmall = "--input x=float32:8";

// It leaves z unused. From 64 elements on it leaks a buffer, and at 128 it waits for ever.
void write_lax_operator(const Project& project) {
  Probe{.op_def = Probe().op_def + R"(Output("z").Follow("x");)",
        .kernel = R"(extern "C" __global__ __aicore__ void probe(GM_ADDR in, GM_ADDR out, GM_ADDR, GM_ADDR, GM_ADDR t) {
          GET_TILING_DATA(data, t);
          TPipe pipe;
          TQue<TPosition::VECOUT, 1> queue;
          pipe.InitBuffer(queue, 2, 1024);
          if (data.count >= 64) {
            queue.AllocTensor<float>();
          }
          if (data.count == 128) {
            for (int i = 0; i < 2; ++i) queue.AllocTensor<half>();
          }
          for (uint32_t i = 0; i < data.count; ++i) ((__gm__ float*)out)[i] = ((__gm__ float*)in)[i];
        })"}
      .write_to(project);
}

std::string case_of(int length, const std::string& more = "") {
  return fmt::format(
      R"({{"case_name": "n{0}", "op": "Probe", {1}"input_desc": [{{"type": "float", "shape": [{0}]}}]}})", length,
      more);
}

TEST(Accepting, ASweepWritesAFileThatEveryCommandReads) {
  const Project project("", "算子 a");
  write_lax_operator(project);
  const std::string sweep = "--dim n=8,64,72 --input x=float32:n --strict";
  const Answer first = project.sweep(sweep, {"--write-suppressions", project.root() / kAccepted, "--reason", "known"});
  EXPECT_THAT(first.rules(), ElementsAre("output-unwritten", "queue-leak")) << first.json;
  EXPECT_THAT(first.json, HasSubstr("accept that with --allow-unwritten z or in a suppression file"));
  EXPECT_THAT(first.standard_error, HasSubstr("added 2 entries"));

  const Answer second = project.sweep(sweep);
  EXPECT_EQ(second.status, 0) << second.json;
  EXPECT_EQ(second.at("/turned_off"), "2");
  EXPECT_EQ(second.at("/suppressed/0/suppression/reason"), "\"known\"");
  EXPECT_EQ(second.at("/unused_suppressions"), "");

  const Answer small = project.run(kSmall);
  EXPECT_EQ(small.at("/suppressed/0/tensor"), "\"output z\"");
  EXPECT_EQ(small.at("/unused_suppressions/0/rule"), "\"queue-leak\"");
  EXPECT_EQ(project.tile(kSmall).at("/unused_suppressions"), "");
  EXPECT_EQ(project.profile(kSmall).at("/turned_off"), "1");
  EXPECT_EQ(project.tune(kSmall + " --vary block_dim=1,1").status, 0);
  EXPECT_THAT(project.run(kSmall + " --no-suppressions").rules(), ElementsAre("output-unwritten"));

  project.write(kAccepted, project.read(kAccepted) + "rule: hang\nfile: op_kernel/old.cpp\nreason: r\n");
  project.write("cases.json", fmt::format("[{},{}]", case_of(8), case_of(64)));
  const process::Finished suite = belay({"test", project.root(), "--strict"});
  EXPECT_EQ(suite.status, 0) << suite.output;
  EXPECT_THAT(suite.output,
              AllOf(HasSubstr("findings turned off: 2 (2 by "), HasSubstr("there is no op_kernel/old.cpp"),
                    Not(testing::ContainsRegex("unused.*unused"))));

  const std::string before = project.read(kAccepted);
  EXPECT_THAT(project.run(kSmall, {"--sarif", project.root() / kAccepted}).error, HasSubstr("a suppression file"));
  EXPECT_EQ(project.read(kAccepted), before);
  project.write(kAccepted, "rule: hang\noops\n");
  EXPECT_THAT(project.run(kSmall).error, HasSubstr("belay.suppressions:2: this line is not"));
}

TEST(Accepting, LevelsComeFromOptionsAndCasesAndCannotPassARunThatEndsEarly) {
  const Project project("", "算子 a");
  write_lax_operator(project);
  const Answer swapped = project.run("--input x=float32:64 --warn output-unwritten --error queue-leak");
  EXPECT_THAT(swapped.rules(), testing::UnorderedElementsAre("output-unwritten?", "queue-leak"));
  for (const char* option : {"--warn", "--ignore"}) {
    const Answer stuck = project.run("--input x=float32:128", {option, "queue-exhausted"});
    EXPECT_EQ(stuck.status, 1);
    EXPECT_THAT(stuck.json, HasSubstr("the run cannot go on past it"));
  }

  project.write("cases.json", fmt::format("[{},{}]", case_of(8, R"("warn": "output-unwritten", )"),
                                          case_of(64, R"("allow_unwritten": ["z"], "error": ["queue-leak"], )")));
  project.write("none", "");
  const Answer suite =
      project.run("--warn hang --cases", {project.root() / "cases.json", "--suppressions", project.root() / "none"});
  EXPECT_THAT(suite.rules(), ElementsAre("output-unwritten?", "queue-leak"));
  EXPECT_THAT(suite.at("/cases/1/command"), AllOf(HasSubstr("--warn hang"), HasSubstr("--suppressions ")));

  project.write("op_host/unused.h", "// belay: ignore queue-leek\n");
  const Answer misspelt = project.tile(kSmall);
  ASSERT_THAT(misspelt.rules(), ElementsAre("unknown-rule?"));
  EXPECT_EQ(misspelt.findings[0].file, "op_host/unused.h");
}

TEST(Accepting, AProgramTakesVariablesAndFindsTheFileBesideItsSource) {
  const Project folder("", "程序 a");
  folder.write("main.asc", R"(#include "kernel_operator.h"
    #include "tikicpulib.h"
    using namespace AscendC;
    __global__ __aicore__ void lax(GM_ADDR out, int waits) {
      TPipe pipe;  // belay: ignore queue-leek
      TQue<TPosition::VECOUT, 1> queue;
      pipe.InitBuffer(queue, 1, 1024);
      queue.AllocTensor<float>();
      if (waits) queue.AllocTensor<half>();
    }
    int main(int argc, char**) {
      SetKernelMode(KernelMode::AIV_MODE);
      ICPU_RUN_KF(lax, 1, (uint8_t*)GmAlloc(32), argc - 1);
    })");
  const std::string program = folder.scratch("program");
  const process::Finished built = belay({"c++", "-DASCENDC_CPU_DEBUG", folder.root() / "main.asc", "-o", program});
  ASSERT_EQ(built.status, 0) << built.output;
  EXPECT_THAT(built.output, HasSubstr("main.asc:5: warning: this comment names 'queue-leek'"));
  const auto run = [&](Command variables, const Command& arguments = {}) {
    variables.insert(variables.begin(), "env");
    variables.push_back(program);
    process::append(variables, arguments);
    return *process::run_program(variables);
  };
  const process::Finished plain = run({});
  EXPECT_EQ(plain.status, 0);
  EXPECT_THAT(plain.output, AllOf(HasSubstr("[queue-leak]"), HasSubstr("the nearest is queue-leak [unknown-rule]")));
  const std::string raise = "BELAY_ERROR=queue-leak";
  EXPECT_EQ(run({raise}).status, 1);
  EXPECT_EQ(run({"BELAY_WARN=queue-leek"}).status, 2);

  EXPECT_THAT(run({"BELAY_WRITE_SUPPRESSIONS=" + (folder.root() / kAccepted).string()}).output,
              HasSubstr("added 1 entry"));
  const process::Finished accepted = run({raise});
  EXPECT_EQ(accepted.status, 0);
  EXPECT_THAT(accepted.output, AllOf(HasSubstr("belay: findings turned off: 1"), Not(HasSubstr("unused"))));
  EXPECT_EQ(run({raise, "BELAY_SUPPRESSIONS=off"}).status, 1);
  fs::rename(folder.root() / kAccepted, folder.scratch("elsewhere"));
  EXPECT_EQ(run({raise, "BELAY_SUPPRESSIONS=" + folder.scratch("elsewhere")}).status, 0);

  const process::Finished stuck = run({"BELAY_IGNORE=queue-exhausted"}, {"waits"});
  EXPECT_EQ(stuck.status, 1);
  EXPECT_THAT(stuck.output, HasSubstr("the run cannot go on past it"));
}

TEST(Accepting, TheCompilerTakesTheSameOptionsAndFiles) {
  const Project folder;
  folder.write("extra.h", "// belay: ignore pipe-rase\n");
  folder.write("main.asc", R"(#include "kernel_operator.h"
    #include "extra.h"
    __global__ __aicore__ void convert(__gm__ float* out, unsigned count) { *out = static_cast<float>(count); })");
  const auto compile = [&](Command options) {
    options.insert(options.begin(), {"c++", "-c", folder.root() / "main.asc", "-o", folder.scratch("main.o")});
    return belay(options);
  };
  const process::Finished refused = compile({"--write-suppressions", folder.root() / kAccepted, "--reason=known"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.output, AllOf(HasSubstr("[device-compiler]"), HasSubstr("extra.h:1: warning")));
  EXPECT_THAT(folder.read(kAccepted), HasSubstr("reason: known"));
  const process::Finished accepted = compile({"--ignore", "unknown-rule"});
  EXPECT_EQ(accepted.status, 0);
  EXPECT_THAT(accepted.output, testing::StartsWith("belay: findings turned off: 2"));
  EXPECT_THAT(compile({"--no-suppressions", "--warn", "pipe"}).output, HasSubstr("unknown rule 'pipe'"));
}

}  // namespace
}  // namespace belay::test
