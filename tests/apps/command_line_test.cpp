// What the command prints, and what it makes of bad input.
#include <future>

#include "support/project.h"

namespace belay::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kScaleAdd = BELAY_SOURCE_DIR "/examples/scale_add";

TEST(CommandLine, ShowsTheTilingFieldByFieldAndAVerdict) {
  const auto passed = belay({"run", kScaleAdd, "--input", "x=float32:3,33337", "--input", "y=float32:3,33337", "--attr",
                             "alpha=0.5", "--expect", "z=x*alpha+y", "--verbose"});
  EXPECT_EQ(passed.status, 0);
  EXPECT_THAT(passed.output, AllOf(HasSubstr("key 1, 48 blocks"), HasSubstr("totalLength  100011\n"),
                                   HasSubstr("alpha        0.5\n"), testing::EndsWith("PASSED\n")));

  const auto failed =
      belay({"run", kScaleAdd, "--input", "x=float32:9", "--input", "y=float32:9", "--expect", "z=x + y"});
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.output, AllOf(HasSubstr("z differs in 9 of 9 elements"), HasSubstr("--expect 'z=x + y'\n"),
                                   HasSubstr("FAILED"), testing::Not(HasSubstr("totalLength"))));
}

TEST(CommandLine, TileNeedsNoMemoryAndNoKernel) {
  const Project project("scale_add");
  fs::remove_all(project.root() / "op_kernel");
  const Answer answer =
      project.tile("--input x=float32:1000000,1000000 --input y=float32:1000000,1000000 --soc Ascend910A");
  EXPECT_EQ(answer.status, 0);
  EXPECT_EQ(answer.at("/tiling/fields/totalLength"), "1000000000000");
  EXPECT_EQ(answer.at("/tiling/block_dim"), "32");
  EXPECT_EQ(answer.at("/format") + answer.at("/status"), "1\"passed\"");
  EXPECT_THAT(answer.rules(), ElementsAre("beyond-cann?"));
}

TEST(CommandLine, BadInputGivesTheCauseAndTheChoices) {
  const Project project("scale_add");
  project.write("short.bin", "1234");
  project.write("text.npy", "hello");
  const std::string root = project.root();
  const std::string good = "--input x=float32:8 --input y=float32:8 ";
  const std::pair<std::string, std::string> cases[] = {
      {good + "--inptu z", "unknown argument --inptu; choose from: --help, DIR, --op"},
      {good + "--op Scale", "unknown operator 'Scale'; choose from: ScaleAdd"},
      {good + "--soc Ascend999", "unknown SoC 'Ascend999'; choose a family such as ascend910b, or one of Ascend310B1"},
      {good + "--soc Ascend910ProA",
       "Ascend910ProA is a first-generation Atlas training part, which has no GET_TILING_DATA"},
      {good + "--attr beta=1", "unknown attribute 'beta'; choose from: alpha"},
      {good + "--attr alpha=half", "alpha is a float, and 'half' is not"},
      {good + "--attr alpha=1 --attr alpha=2", "given twice"},
      {good + "--attr alpha", "NAME=VALUE"},
      {good + "--input w=float32:8", "unknown input 'w'; choose from: x, y"},
      {good + "--input x=float32:8", "only a DYNAMIC parameter"},
      {"--input x=float32:8", "needs --input y="},
      {"--input x=float16:8 --input y=float16:8",
       "does not take x=float16, y=float16; its OpDef has:\n  x=float32, y=float32, z=float32"},
      {"--input x=float33:8", "unknown dtype 'float33'; choose from float16"},
      {"--input x=float32:8x8", "write a shape as 8,2048"},
      {"--input x=float32:-8", "negative"},
      {"--input x=float32:4294967296,4294967296", "limit of 2^56"},
      {"--input x=float32:100000,100000 --input y=float32:100000,100000", "past the limit"},
      {"--input x=float32:8:" + root + "/short.bin", "too short: it has 4 bytes, and float32[8] takes 32"},
      {"--input x=" + root + "/text.npy", "not a usable .npy file"},
      {"--input x=" + root + "/absent.npy", "No such file"},
      {good + "--range x=2..1", "LOW at most HIGH"},
      {good + "--range x=0..1e39", "does not fit x"},
      {good + "--expect w=x", "unknown tensor in --expect 'w'; choose from: z"},
      {good + "--expect z=q+1", "name 'q' is not defined"},
      {good + "--output z=float32:8 --expect z=x[:4]", "its expected values are float32[4]"},
      {good + "--expect z=" + root + "/short.bin", "too short"},
      {good + "--save " + root + "/short.bin", "cannot create the folder"},
      {good + "--jobs 0", "not a number from 1 to 1024"},
      {good + "--rtol nan", "not a number from 0"},
      {good + "--timeout -1", "--timeout"},
  };
  for (const auto& [arguments, message] : cases) {
    const Answer answer = project.run(arguments);
    EXPECT_EQ(answer.status, 2) << arguments;
    EXPECT_THAT(answer.error, HasSubstr(message));
    EXPECT_THAT(answer.standard_error, HasSubstr(message));
  }
  EXPECT_THAT(belay({"run", BELAY_SOURCE_DIR "/examples"}).output,
              testing::AllOf(HasSubstr("no op_host folder; these have: "), HasSubstr(kScaleAdd)));
  EXPECT_EQ(belay({}).status, 2);
  EXPECT_EQ(belay({"sweeep"}).status, 2);
}

TEST(CommandLine, CompileErrorsPointAtTheAuthorsLineAndNameWhatIsUnsupported) {
  const Project project("scale_add");
  project.replace(kScaleAddKernel, "AscendC::PipeBarrier<PIPE_V>();", "AscendC::MatrixOffset(zLocal);");
  Answer answer = project.run(kScaleAddCase);
  EXPECT_EQ(answer.status, 2);
  EXPECT_THAT(answer.error,
              AllOf(HasSubstr(fmt::format("{}:{}:", kScaleAddKernel, project.line_of(kScaleAddKernel, "MatrixOffset"))),
                    HasSubstr("Belay does not support MatrixOffset")));

  project.replace(kScaleAddHost, "return ge::GRAPH_FAILED;", "return oops;");
  answer = project.run(kScaleAddCase);
  EXPECT_THAT(answer.error, HasSubstr(fmt::format("{}:{}:", kScaleAddHost, project.line_of(kScaleAddHost, "oops"))));
}

TEST(CommandLine, FilesAsPeopleSaveThemGiveTheSameResultAndStayUntouched) {
  const Project project("scale_add", "我的 算子 $(a) #1 'b' \"c\"");
  for (const std::string& file : {kScaleAddHost, kScaleAddKernel}) {
    std::string text = "\xEF\xBB\xBF// \xCB\xE3\xD7\xD3\n" + project.read(file);  // a byte order mark, then GBK
    for (size_t at = 0; (at = text.find('\n', at)) != std::string::npos; at += 2) text.insert(at, "\r");
    project.write(file, text);
  }
  project.write("op_host/._scale_add.cpp", std::string(4, '\0'));
  project.replace(kScaleAddKernel, "op.Process();", "op.Process(); AscendC::Trap();");
  const auto listing = [&] { return std::distance(fs::recursive_directory_iterator(project.root()), {}); };
  const auto files_before = listing();

  const Answer trapped =
      project.run("--input X=FLOAT32:[3,7] --input y=fp32:3,7 --attr Alpha=+0.5 --op scaleadd --soc ASCEND910B2");
  ASSERT_THAT(trapped.rules(), ElementsAre("kernel-assert")) << trapped.json;
  EXPECT_EQ(trapped.findings[0].file, kScaleAddKernel);
  EXPECT_EQ(trapped.findings[0].line, project.line_of(kScaleAddKernel, "Trap"));
  EXPECT_EQ(trapped.at("/tiling/fields/alpha"), "0.5");
  EXPECT_EQ(listing(), files_before);
}

TEST(CommandLine, JsonStaysAloneOnStandardOutput) {
  const Project project("scale_add");
  project.replace(kScaleAddKernel, "op.Process();",
                  "op.Process(); AscendC::printf(\"core %d\\n\", AscendC::GetBlockIdx());");
  project.replace(kScaleAddHost, "context->SetTilingKey(1);",
                  "context->SetTilingKey(1); std::cout << \"tiling \" << strlen(\"four\") << '\\n';");
  const Answer answer = project.run(kScaleAddCase);
  EXPECT_THAT(answer.rules(), IsEmpty());
  EXPECT_EQ(answer.standard_error, "tiling 4\ncore 0\ncore 1\ncore 2\n");
}

TEST(CommandLine, ConcurrentFirstRunsShareOneCache) {
  const Project project("scale_add");
  std::vector<std::future<process::Finished>> runs(3);
  for (auto& run : runs)
    run = std::async(
        std::launch::async, belay,
        Command{"run", project.root(), "--input", "x=float32:9", "--input", "y=float32:9", "--expect", "z=2*x+y"});
  for (auto& run : runs) EXPECT_THAT(run.get().output, HasSubstr("PASSED"));
}

TEST(CommandLine, ListsTheSocs) {
  const std::string listing = belay({"socs"}).output;
  EXPECT_EQ(std::ranges::count(listing, '\n'), 64);
  EXPECT_EQ(Answer{.json = belay({"socs", "--json"}).output}.at("/socs/12/vector_cores"), "48");
}

TEST(CommandLine, AnInstalledCopyUsesOnlyItsOwnFiles) {
  const Project folder;
  ASSERT_EQ(
      process::run_program({BELAY_CMAKE, "--install", BELAY_BUILD_DIR, "--prefix", folder.scratch("first")})->status,
      0);
  const std::string prefix = folder.scratch("moved 安装");
  fs::rename(folder.scratch("first"), prefix);
  const Command run{prefix + "/bin/belay",
                    "run",
                    prefix + "/share/belay/examples/scale_add",
                    "--input",
                    "x=float32:9",
                    "--input",
                    "y=float32:9",
                    "--expect",
                    "z=np.add(2*x,y)"};
  EXPECT_THAT(process::run_program(run)->output, HasSubstr("PASSED"));
  fs::remove(prefix + "/include/ascendc/kernel_operator.h");
  EXPECT_THAT(process::run_program(run)->output, HasSubstr("kernel_operator.h: No such file"));
}

}  // namespace
}  // namespace belay::test
