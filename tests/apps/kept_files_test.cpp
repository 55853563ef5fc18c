// No command replaces what it reads, a source or a case file, or writes twice to one path.
#include "base/text.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::HasSubstr;

class KeptFiles : public testing::Test {
 protected:
  KeptFiles() {
    const std::string filed = R"([{"case_name": "A", "op": "ScaleAdd", "calc_expect_func_file": "ref.py:f",
      "input_desc": [{"type": "float", "shape": [2], "value": "x.dat"}, {"type": "float", "shape": [2]}]}])";
    for (const char* name : {"st/a.json", "st/b.json", "st/c.case"}) project_.write(name, filed);
    for (const char* name : {"st/x.dat", "raw", "table.txt"}) project_.write(name, "12345678");
    project_.write("st/ref.py", "");
    project_.write("home/set_env.sh", "# The user's own.");
    project_.write("main.cpp", "int main() {}\n");
    project_.write("k.asc", "#include \"kernel_operator.h\"\nextern \"C\" __global__ __aicore__ void k(GM_ADDR) {}\n");
    project_.write("aclrtlaunch_k.h", "// The user's own.");
    project_.write("other.cpp", "void f() {}\n");
    project_.write(kScaleAddKernel, project_.read(kScaleAddKernel) + "#if 0\n#include \"../table.txt\"\n#endif\n");
    fs::create_directory(project_.root() / "data");
    fs::rename(project_.save<float>("z.npy", {DataType::kFloat32, {2}}, {1, 2}), project_.root() / "data/z.npy");
    fs::create_directory_symlink("data", project_.root() / "linked");
    fs::create_symlink("st/a.json", project_.root() / "link.xml");
    fs::create_symlink("new.xml", project_.root() / "dangling");
  }

  process::Finished shell(const std::string& arguments) const {
    return *process::run_program({"sh", "-c", R"(cd "$1" && "$0" )" + arguments, kBelayPath, project_.root()});
  }

  std::map<fs::path, std::string> contents() const {
    std::map<fs::path, std::string> files;
    for (const fs::path& path : fs::recursive_directory_iterator(project_.root()))
      files[path] = fs::is_regular_file(path) ? *read_file(path) : "";
    return files;
  }

  const Project project_{"scale_add"};
};

const std::string kCase = ". --input x=float32:2 --input y=float32:2 ";

TEST_F(KeptFiles, NothingIsTouchedByACommandThatWouldLoseOne) {
  const std::pair<std::string, std::string> refusals[] = {
      {"run " + kCase + "--expect z=data/z.npy --save data", "--save of z would replace data/z.npy"},
      {"run " + kCase + "--expect z=data/z.npy --save linked/../linked", "which this command reads"},
      {"run " + kCase + "--expect \"z=np.load('data/z.npy')\" --save data", "which this command reads"},
      {"profile . --input x=data/z.npy --input y=float32:2 --save data", "which this command reads"},
      {"test --junit st/*.json", "--junit would replace st/a.json, which is a case file"},
      {"test st/b.json --sarif link.xml", "which is a case file"},
      {"test st/b.json --sarif st/c.case", "which is a case file"},
      {"test st --junit st/x.dat", "which this command reads"},
      {"run . --cases st/a.json --junit st/ref.py", "which this command reads"},
      {"run . --input x=float32:99:raw --junit raw", "which this command reads"},
      {"tile . --tiling-data raw --sarif ./raw", "which this command reads"},
      {"tile . --junit table.txt", "which this command reads"},
      {"sweep nowhere --junit main.cpp", "which is a source file"},
      {"tune . --sarif data/z.npy", "which is a file of tensor values"},
      {"profile " + kCase + "--html op_host/scale_add.cpp", "--html would replace"},
      {"tile matmul -m 64 -n 64 -k 64 --html st/a.json", "which is a case file"},
      {"run " + kCase + "--junit new.xml --sarif dangling", "--junit and --sarif would both write"},
      {"profile " + kCase + "--html out/a --trace out/../out/a", "--html and --trace would both write"},
      {"run " + kCase + "--save out --junit out/z.npy", "--junit and --save could both write"},
      {"run " + kCase + "--junit raw 2>&1 >>raw", "takes what this command prints"},
      {"aclnn . -o home", "set_env.sh, which Belay did not write"},
      {"c++ -o main.cpp other.cpp", "which is a source file"},
      {"c++ -c main.cpp -MD -MF other.cpp", "which is a source file"},
      {"c++ -c k.asc --launch-headers .", "aclrtlaunch_k.h, which Belay did not write"},
      {"c++ -c main.cpp -MD -MF a.o -o a.o", "would both write"},
  };
  const auto before = contents();
  for (const auto& [arguments, reason] : refusals) {
    const process::Finished finished = shell(arguments);
    EXPECT_EQ(finished.status, 2) << arguments;
    EXPECT_THAT(finished.output, HasSubstr(reason)) << arguments;
    ASSERT_TRUE(contents() == before) << arguments;
  }
}

TEST_F(KeptFiles, ACommandMayReplaceItsOwnResults) {
  for (int round = 0; round < 2; ++round) {
    for (const std::string& arguments :
         {"profile " + kCase + "--save data --junit data/r.xml --sarif data/r.json --html r.html --trace t.json",
          "run " + kCase + "--junit /dev/null --sarif /dev/null", std::string("aclnn . -o new")}) {
      const process::Finished finished = shell(arguments);
      EXPECT_EQ(finished.status, 0) << arguments << finished.output;
    }
  }
}

}  // namespace
}  // namespace belay::test
