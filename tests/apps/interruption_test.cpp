// A killed run or a full disk leaves nothing that passes for its result.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>

#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int kKilled = 128 + SIGKILL;

std::set<std::string> names_in(const fs::path& folder) {
  std::set<std::string> names;
  for (const fs::path& file : fs::directory_iterator(folder)) names.insert(file.filename());
  return names;
}

// It begins its output, and then does as `ending` says.
std::string broken_compiler(const Project& folder, const std::string& ending) {
  folder.write("cxx", "#!/bin/sh\nwhile [ $1 != -o ]; do shift; done\necho half >\"$2\"\n" + ending);
  fs::permissions(folder.root() / "cxx", fs::perms::owner_all);
  return folder.root() / "cxx";
}

TEST(WriteFile, LeavesTheOldFileAloneWhenThereIsNoRoom) {
  const Project folder;
  folder.write("z.npy", "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{1000, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const Status written = write_file(folder.root() / "z.npy", {std::string(1001, 'x')});
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);

  ASSERT_FALSE(written);
  EXPECT_THAT(written.failure().message, HasSubstr("z.npy: File too large"));
  EXPECT_EQ(folder.read("z.npy"), "old");
  EXPECT_THAT(names_in(folder.root()), ElementsAre("z.npy"));
}

TEST(WriteFile, ReplacesNeitherALinkNorAPipe) {
  const Project folder;
  fs::create_symlink("report.xml", folder.root() / "link");
  folder.write("link", "text");
  EXPECT_EQ(folder.read("report.xml"), "text");

  ASSERT_EQ(mkfifo(folder.scratch("pipe").c_str(), 0600), 0);
  const int reader = open(folder.scratch("pipe").c_str(), O_RDONLY | O_NONBLOCK);
  EXPECT_TRUE(write_file(folder.scratch("pipe"), {"text"}));
  char received[8] = {};
  EXPECT_EQ(read(reader, received, sizeof(received)), 4);
  close(reader);
}

TEST(Interruption, AKilledRunLeavesNoOldReportAndNoCacheEntry) {
  const Project project("scale_add");
  const Project folder;
  folder.write("out/junit.xml", "the last run's");
  folder.write("out/sarif.json", "the last run's");
  const auto killed =
      process::run_program({"env", "BELAY_CACHE_DIR=" + folder.scratch("cache"),
                            "CXX=" + broken_compiler(folder, "kill -9 $PPID"), kBelayPath, "run", project.root(),
                            "--junit", folder.root() / "out/junit.xml", "--sarif", folder.root() / "out/sarif.json"});
  ASSERT_EQ(killed->status, kKilled) << killed->output;
  EXPECT_THAT(names_in(folder.root() / "out"), ElementsAre());
  EXPECT_THAT(names_in(folder.scratch("cache")), ElementsAre(testing::StartsWith("belay-scratch-")));
}

struct Ending {
  std::string name;
  std::string command;  // belay's arguments, in the project's folder
  std::string signal;   // the arguments of kill, with $belay for its process
  int status;
  std::string when = "*";  // a pattern for the arguments of the compilation that never ends
};

void PrintTo(const Ending& ending, std::ostream* out) { *out << ending.name; }

const std::string kShapes = " . --input x=float32:8 --input y=float32:8";
const std::string kSweep = "sweep . --input x=float32:n --input y=float32:n --dim n=1..9";
const Ending kEndings[] = {
    {"RunAlone", "run" + kShapes, "-INT $belay", 128 + SIGINT},
    {"RunsGroup", "run" + kShapes, "-INT 0", 128 + SIGINT},
    {"ProfileTerminated", "profile" + kShapes, "-TERM $belay", 128 + SIGTERM},
    {"TuneHungUp", "tune --vary block_dim=1,2" + kShapes, "-HUP $belay", 128 + SIGHUP},
    {"Aclnn", "aclnn . -o ../home", "-INT $belay", 128 + SIGINT},
    {"Compiler", "c++ -c op_kernel/scale_add.cpp -o ../out/a.o", "-INT $belay", 128 + SIGINT},
    {"LinkersGroup", "c++ main.o -o ../out/program", "-TERM 0", 128 + SIGTERM},
    {"SweepBeforeAnyShape", kSweep, "-INT $belay", 2},
    {"SweepsKernel", kSweep, "-INT 0", 2, "*-fwrapv*"},
    {"SweepsKernelTerminated", kSweep, "-TERM $belay", 128 + SIGTERM, "*-fwrapv*"},
};

class Signal : public testing::TestWithParam<Ending> {};

TEST_P(Signal, EndsTheCompilerWithItsChildrenAndLeavesNoFile) {
  const Ending& ending = GetParam();
  const Project project("scale_add");
  project.write("main.o", "");
  // A shell's background job ignores SIGINT.
  project.write("../cxx", fmt::format(R"(#!/bin/sh
case "$*" in {}) ;; *) exec c++ "$@" ;; esac
while [ "$1" != -o ]; do shift; done
echo half >"$2"
sleep 100 >/dev/null 2>&1 &
echo $$ $! >>../processes
mkdir ../sent 2>/dev/null && kill {}
wait)",
                                      ending.when, ending.signal));
  fs::permissions(project.scratch("cxx"), fs::perms::owner_all);
  const auto ended = process::run_program(
      {"env", "--default-signal", "-C", project.root(), "CXX=" + project.scratch("cxx"),
       "TMPDIR=" + project.scratch("out"), "BELAY_CACHE_DIR=" + project.scratch("cache"), "setsid", "sh", "-c",
       R"(mkdir ../out ../cache; export belay=$$; exec "$0" )" + ending.command, kBelayPath});
  EXPECT_EQ(ended->status, ending.status) << ended->output;

  std::istringstream processes(project.read("../processes"));
  for (std::string process; processes >> process;) {
    std::string status;
    std::getline(std::ifstream("/proc/" + process + "/stat"), status);
    EXPECT_THAT(status, testing::AnyOf("", HasSubstr(") Z ")));
  }
  EXPECT_THAT(names_in(project.scratch("out")), ElementsAre());
  EXPECT_THAT(names_in(project.scratch("cache")),
              testing::Each(testing::Not(testing::AnyOf(HasSubstr("scratch"), HasSubstr("partial")))));
}

INSTANTIATE_TEST_SUITE_P(Interruption, Signal, testing::ValuesIn(kEndings), testing::PrintToStringParamName());

TEST(Interruption, TheCompilersOutputIsTheOldOneOrWhole) {
  const Project folder;
  folder.write("main.o", "");
  folder.write("out/program", "old");
  const auto link = [&](const std::string& ending) {
    const std::string compiler = broken_compiler(folder, ending);
    return belay({"c++", "--compiler", compiler, folder.root() / "main.o", "-o", folder.root() / "out/program"}).status;
  };
  EXPECT_EQ(link("exit 1"), 2);
  EXPECT_THAT(names_in(folder.root() / "out"), ElementsAre("program"));
  EXPECT_EQ(link("kill -9 $PPID"), kKilled);
  EXPECT_EQ(folder.read("out/program"), "old");
  EXPECT_EQ(link("exit 0"), 0);
  EXPECT_EQ(folder.read("out/program"), "half\n");
}

TEST(Interruption, FilesNamedAfterTheOutputKeepTheirNames) {
  const Project folder;
  folder.write("a.c", "int f() { return 1; }\n");
  const fs::path source = folder.root() / "a.c";
  ASSERT_EQ(belay({"c++", "-c", "-MMD", source, "-o", folder.root() / "b.o"}).status, 0);
  EXPECT_THAT(folder.read("b.d"), HasSubstr("b.o:"));
  ASSERT_EQ(belay({"c++", "-c", "--coverage", source, "-o", folder.root() / "c.o"}).status, 0);
  EXPECT_THAT(belay({"c++", "-c", source, "-o", source}).output, HasSubstr("which this command reads"));
  EXPECT_THAT(names_in(folder.root()), ElementsAre("a.c", "b.d", "b.o", "c.gcno", "c.o"));
}

}  // namespace
}  // namespace belay::test
