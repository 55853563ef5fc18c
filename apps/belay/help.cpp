// The examples at the end of each --help.
#include <fmt/format.h>

#include "base/text.h"
#include "commands/commands.h"

namespace belay::app {
namespace {

// By the command's name. A test runs them all in one folder, after `belay new my_add`.
constexpr std::pair<std::string_view, std::string_view> kExamples[] = {
    {"belay", R"(
belay new my_add
belay test my_add
belay run my_add --input x=float32:3,33337 --input y=float32:3,33337 --expect 'z=x+y'
belay run --help)"},
    {"new", R"(
belay new my_add
belay new other_add --from my_add/my_add.json --soc ascend310b
belay new my_norm --template row-wise)"},
    {"run", R"(
belay run my_add --input x=float32:3,33337 --input y=float32:3,33337 --expect 'z=x+y' --save out
belay run my_add --input x=out/z.npy --input y=float32:3,33337 --range y=0..9 --expect 'z=np.add(x,y)'
belay run my_add --cases my_add/tests/my_add_cases.json)"},
    {"tile", R"(
belay tile my_add --input x=float16:65536,65536 --input y=float16:65536,65536 --soc Ascend910B3
belay tile matmul --help
belay tile conv3d-backprop-input --help)"},
    {"sweep", R"(
belay sweep my_add --dim n=1..1e6 --input x=float32:n --input y=float32:n --expect 'z=x+y' --shapes 100
belay sweep my_add --dim m=1..64 --dim k=16..256:16 --input x=any:m,k --input y=any:m,k --shard 1/8
belay sweep my_add --dim n=1..1000 --range x=0..n --values x=sorted --shapes 20 --lcov coverage.info)"},
    {"profile", R"(
belay profile my_add --input x=float32:3,33337 --input y=float32:3,33337 --html report.html --trace trace.json
belay profile my_add --input x=float16:4096,4096 --input y=float16:4096,4096 --timing-only --json)"},
    {"tune", R"(
belay tune my_add --input x=float32:1000000 --input y=float32:1000000 --vary tileLength=512,2048,4096)"},
    {"test", R"(
belay test my_add
belay test my_add/tests --strict --junit report.xml)"},
    {"exec", R"(
belay exec -- bisheng add.asc -o add
belay exec --soc Ascend910B3 --ops my_add --junit report.xml -- ./add)"},
    {"c++", R"(
belay c++ add.asc -o add
belay c++ --soc Ascend310B1 main.cpp kernel.cpp -o add)"},
    {"aclnn", R"(
belay aclnn my_add -o home)"},
    {"gdb", R"(
belay gdb -batch -ex 'break Compute' -ex run -ex 'print *this' -- run my_add --input x=float32:8 --input y=float32:8)"},
    {"compile-commands", R"(
belay compile-commands my_add)"},
    {"explain", R"(
belay explain
belay explain pipe-race)"},
    {"socs", R"(
belay socs
belay socs --json)"},
    {"belay tile matmul", R"(
belay tile matmul -m 4096 -n 4096 -k 1024
belay tile matmul -m 512 -n 768 -k 3072 --trans-b --bias --set baseM=128 --html tiling.html)"},
    {"belay tile conv3d", R"(
belay tile conv3d --weight 256,128,3,3,3 --input 1,128,11,128,128 --padding 0,1,1 --share 256,1,2048)"},
    {"belay tile conv3d-backprop-filter", R"(
belay tile conv3d-backprop-filter --weight 256,128,3,3,3 --input 1,128,11,128,128 --padding 0,1,1)"},
    {"belay tile conv3d-backprop-input", R"(
belay tile conv3d-backprop-input --weight 256,128,3,3,3 --input 1,128,11,128,128 --padding 0,1,1)"},
};

}  // namespace

void add_examples(CLI::App& command) {
  for (const auto& [name, examples] : kExamples) {
    if (name != command.get_name()) continue;
    const std::string note = command.get_footer();
    command.footer(
        fmt::format("{}{}Examples:{}", note, note.empty() ? "" : "\n\n", fmt::join(split(examples, '\n'), "\n  ")));
  }
  for (CLI::App* inner : command.get_subcommands({})) add_examples(*inner);
}

}  // namespace belay::app
