// Operators that lie in a library, and their own tests, on examples/library.
#include "base/text.h"
#include "support/project.h"

namespace belay::test {
namespace {

using process::Finished;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string kAddScalar = "math/add_scalar/";
const std::string kTable = "scripts/kernel/binary_config/ascendc_config.json";
const std::string kStep = kAddScalar + "op_kernel/add_scalar.h";
const std::string kTilingTest = kAddScalar + "tests/ut/op_host/test_add_scalar_tiling.cpp";

class Library : public testing::Test {
 protected:
  Finished run(const std::string& op, const std::string& expected, Command more = {}) const {
    more.insert(more.begin(), {"run", library.root() / "math" / op, "--input", "x=float32:5000", "--expect", expected});
    return belay(more);
  }

  Finished test(Command more) const {
    more.insert(more.begin(), {"test", library.root()});
    return belay(more);
  }

  std::map<fs::path, std::string> contents() const {
    std::map<fs::path, std::string> all;
    for (const auto& entry : fs::recursive_directory_iterator(library.root()))
      all[entry.path()] = entry.is_regular_file() ? *read_file(entry.path()) : "";
    return all;
  }

  const Project library{"library", "算子 库"};
};

MATCHER_P2(Ends, status, text, "") {
  *result_listener << "status " << arg.status << "\n" << arg.output;
  return arg.status == status && testing::Value(arg.output, text);
}

TEST_F(Library, AnOperatorGetsCommonCodeItsDependencyAndItsAutoSync) {
  EXPECT_THAT(run("double_add", "y=x+2"), Ends(0, Not(HasSubstr("warning"))));
  library.replace(kTable, R"("auto_sync": true)", R"("auto_sync": false)");
  EXPECT_THAT(run("double_add", "y=x+2"), Ends(1, AllOf(HasSubstr("[pipe-race]"), HasSubstr("add_scalar.h:"))));
}

TEST_F(Library, AnEditOfCommonCodeIsSeen) {
  EXPECT_THAT(run("add_scalar", "y=x+1"), Ends(0, testing::_));
  library.replace("common/op_kernel/tiles.h", "tiling.value, count", "2 * tiling.value, count");
  EXPECT_THAT(run("add_scalar", "y=x+2"), Ends(0, testing::_));
  library.replace("common/op_host/shares.cpp", "return (tileCount + coreCount - 1) / coreCount", "return coreCount");
  EXPECT_THAT(run("add_scalar", "y=x+2", {"--json"}), Ends(0, HasSubstr(R"("block_dim": 1,)")));
}

TEST_F(Library, EachSocGetsItsOwnKernelFile) {
  library.replace(kAddScalar + "op_kernel/arch35/add_scalar.cpp", "  common::", "  tilingData.value = 7;\n  common::");
  EXPECT_THAT(run("add_scalar", "y=x+7", {"--soc", "ascend950"}), Ends(0, testing::_));
  EXPECT_THAT(run("add_scalar", "y=x+1"), Ends(0, testing::_));
}

TEST_F(Library, AMissingOpbaseIsNamedWithItsCommand) {
  library.replace("CMakeLists.txt", "include(cmake", "find_package(OPBASE)\ninclude(cmake");
  library.replace(kAddScalar + "op_host/add_scalar_tiling.cpp", "constexpr uint32_t TILE_LENGTH = 1024;",
                  "#include \"op_common/tile_length.h\"");
  EXPECT_THAT(run("add_scalar", "y=x+1"), Ends(2, AllOf(HasSubstr("git clone"), HasSubstr("--third-party"))));
  library.write("../downloads/opbase/include/op_common/tile_length.h", "constexpr uint32_t TILE_LENGTH = 64;\n");
  EXPECT_THAT(run("add_scalar", "y=x+1", {"--third-party", library.scratch("downloads")}), Ends(0, testing::_));
}

TEST_F(Library, EveryKindOfTestRunsAndTheCheckoutStaysAsItWas) {
  library.replace(kTilingTest, "#include <gtest/gtest.h>", R"(#include <gtest/gtest.h>
    TEST(AddScalarTiling, LeavesFiles) { EXPECT_EQ(system("touch here ../above"), 0); })");
  const auto before = contents();
  EXPECT_THAT(test({"--junit", library.scratch("all.xml")}), Ends(0, HasSubstr("7 passed")));
  EXPECT_THAT(*read_file(library.scratch("all.xml")),
              AllOf(HasSubstr("RefusesAnEmptyTensor"), HasSubstr("AddsToEachElement"), HasSubstr("many_cores"),
                    HasSubstr("test_aclnn_add_scalar")));
  EXPECT_EQ(contents(), before);
}

TEST_F(Library, AWrongKernelFailsEachKindThatRunsIt) {
  library.replace(kStep, "Adds(", "Muls(");
  EXPECT_THAT(test({"--only", "kernel"}), Ends(1, HasSubstr("[test-failed]")));
  EXPECT_THAT(test({"--only", "examples"}), Ends(1, HasSubstr("[test-failed]")));
  EXPECT_THAT(test({"--only", "cases"}), Ends(1, HasSubstr("[output-mismatch]")));
}

TEST_F(Library, AFindingFailsAKernelTestWhoseValuesAreRight) {
  library.replace("common/op_kernel/tiles.h", "count);\n    PipeBarrier<PIPE_ALL>();", "count);");
  EXPECT_THAT(test({"--only", "kernel"}), Ends(1, AllOf(HasSubstr("[pipe-race]"), HasSubstr("tiles.h:"))));
}

TEST_F(Library, ATestThatCrashesDoesNotHideTheOthers) {
  library.replace(kTilingTest, "#include <gtest/gtest.h>",
                  "#include <gtest/gtest.h>\nTEST(AddScalarTiling, Crashes) { abort(); }");
  EXPECT_THAT(test({"--only", "host"}), Ends(1, AllOf(HasSubstr("Crashes"), HasSubstr("2 passed, 1 failed"))));
}

TEST_F(Library, WhatCannotRunHereIsReportedAsNotRun) {
  library.replace(kAddScalar + "tests/assets/golden.py", "__golden__", "import no_such_module\n__golden__");
  library.write(kAddScalar + "op_api/aclnn_add_scalar.h", "");
  EXPECT_THAT(test({"--only", "cases"}).output, AllOf(HasSubstr("NOT RUN"), HasSubstr("no_such_module")));
  EXPECT_THAT(test({"--only", "examples"}).output, AllOf(HasSubstr("NOT RUN"), HasSubstr("hand-written")));
}

TEST_F(Library, ShardsShareTheOperatorsOut) {
  const std::string cases = library.read(kAddScalar + "tests/st/add_scalar.csv");
  library.write("math/double_add/tests/st/cases.csv",
                "\xEF\xBB\xBF"
                "a title\r\n" +
                    replaced(replaced(cases, "add_scalar", "double_add"), "\n", "\r\n"));
  library.write("math/double_add/tests/assets/golden.py",
                "__golden__ = {'kernel': {'double_add': 'f'}}\ndef f(x, value=1.0, **_): return x + value + value\n");
  EXPECT_THAT(test({"--only", "cases", "--shard", "1/2"}),
              Ends(0, AllOf(HasSubstr("2 passed"), Not(HasSubstr("double_add")))));
  EXPECT_THAT(test({"--only", "cases", "--shard", "2/2", "--max-cases", "1"}),
              Ends(0, AllOf(HasSubstr("1 passed"), HasSubstr("double_add"))));
}

TEST_F(Library, IsFoundFromInsideIt) {
  EXPECT_THAT(*process::run_program({"sh", "-c", R"(cd "$0" && "$1" test . --only host)", library.root(), kBelayPath}),
              Ends(0, HasSubstr("2 passed")));
}

}  // namespace
}  // namespace belay::test
