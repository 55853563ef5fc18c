// `belay tile matmul`.
#include "base/data_type.h"
#include "base/text.h"
#include "belay/abi/host/plain_tilings.h"
#include "belay/tiling/cube_fields.h"
#include "cost/element.h"
#include "tiler_front/solve.h"

namespace belay::tiler_front {
namespace {

using namespace tiling;
using AscendC::tiling::TCubeTiling;

#define BELAY_FIELD(Type, name) {#name, &TCubeTiling::name},
constexpr std::pair<const char*, int32_t TCubeTiling::*> kCubeFields[] = {BELAY_FIELDS_TCubeTiling(BELAY_FIELD, , )};
#undef BELAY_FIELD

Result<int32_t> as_field(const std::string& name, int64_t value, int64_t least) {
  if (value < least || value > INT32_MAX)
    return error("{} is {}, and must be from {} to {}", name, value, least, INT32_MAX);
  return static_cast<int32_t>(value);
}

Result<int32_t> positive(const TilerRequest& request, const std::string& name) {
  return as_field(name, BELAY_TRY(request.integers(name, 1))[0], 1);
}

Result<Element> element_of(const TilerRequest& request, const std::string& name, Element otherwise) {
  if (!request.has(name)) return otherwise;
  const std::vector<std::string> names(std::begin(cost::kElementNames), std::end(cost::kElementNames));
  const std::string& text = request.values.at(name);
  const auto dtype = parse_data_type(text);
  if (const auto index = find_name(names, dtype ? name_of(*dtype) : trim(text))) return static_cast<Element>(*index);
  return error("{}: the cube has no '{}'; choose from: {}", name, text, list_or_none(names));
}

Result<Layout> layout_of(const TilerRequest& request, const std::string& name) {
  return static_cast<Layout>(BELAY_TRY(request.choice(name, {"ND", "NZ"}, 0)));
}

Result<MatmulProblem> matmul_problem_of(const TilerRequest& request) {
  MatmulProblem problem;
  problem.shape.m = BELAY_TRY(positive(request, "m"));
  problem.shape.n = BELAY_TRY(positive(request, "n"));
  problem.shape.k = BELAY_TRY(positive(request, "k"));
  const Element input = BELAY_TRY(element_of(request, "dtype", Element::kFloat16));
  const Element accumulator = input == Element::kInt8 || input == Element::kInt4 ? Element::kInt32 : Element::kFloat32;
  problem.a.element = problem.b.element = input;
  problem.a.layout = BELAY_TRY(layout_of(request, "format-a"));
  problem.b.layout = BELAY_TRY(layout_of(request, "format-b"));
  problem.a.transposed = BELAY_TRY(request.flag("trans-a"));
  problem.b.transposed = BELAY_TRY(request.flag("trans-b"));
  problem.c.element = BELAY_TRY(element_of(request, "out-dtype", accumulator));
  problem.has_bias = BELAY_TRY(request.flag("bias"));
  problem.bias.element = accumulator;
  problem.may_split_k = BELAY_TRY(request.flag("split-k")) || request.pins.contains("singleCoreK");
  problem.exhaustive = BELAY_TRY(request.flag("exhaustive"));
  problem.loop = static_cast<MatmulLoop>(BELAY_TRY(request.choice("template", {"mdl", "norm"}, 0)));
  problem.max_blocks = request.has("cores") ? BELAY_TRY(positive(request, "cores")) : request.chip.cube_cores;
  if (problem.max_blocks > request.chip.max_blocks)
    return error("cores is {}, and {} runs at most {} blocks", problem.max_blocks, request.chip.name,
                 request.chip.max_blocks);
  for (const auto& [name, member] : kMatmulChoices<Range>) {
    if (request.pins.contains(name))
      problem.bounds.*member = Range::exactly(BELAY_TRY(as_field(name, request.pins.at(name), 0)));
  }
  return problem;
}

std::string describe_matmul(const MatmulTiling& tiling) {
  return fmt::format("{} x share {}x{}x{}, base {}x{}x{}", tiling.blocks, tiling.single_m, tiling.single_n,
                     tiling.single_k, tiling.base_m, tiling.base_n, tiling.base_k);
}

TilerReport report_matmul(const MatmulPlan& plan, const MatmulProblem& problem, const tiling::Chip& /*chip*/) {
  TCubeTiling cube;
  write_to(plan, problem, cube);
  TilerReport report{.split = {{"M", plan.grid.m}, {"N", plan.grid.n}, {"K", plan.grid.k}},
                     .block_dim = plan.tiling.blocks,
                     .picture = {.whole = {cube.M, cube.N, cube.Ka},
                                 .share = {cube.singleCoreM, cube.singleCoreN, cube.singleCoreK},
                                 .base = {cube.baseM, cube.baseN, cube.baseK},
                                 .a_in_l1 = {int64_t{cube.stepM} * cube.baseM, 0, int64_t{cube.stepKa} * cube.baseK},
                                 .b_in_l1 = {0, int64_t{cube.stepN} * cube.baseN, int64_t{cube.stepKb} * cube.baseK}}};
  for (const auto& [name, member] : kCubeFields) report.fields.emplace_back(name, cube.*member);
  return report;
}

Result<TilerReport> solve_matmul(const TilerRequest& request) {
  return solve(BELAY_TRY(matmul_problem_of(request)), request, report_matmul, describe_matmul);
}

}  // namespace

Tiler matmul_tiler() {
#define BELAY_FIELD_NAME(unused, name) #name,
  return {.name = "matmul",
          .help = "Tile C = A x B with Belay's own tiler",
          .struct_name = "TCubeTiling",
          .options = {{"m", "INT", "Rows of A and C"},
                      {"n", "INT", "Columns of B and C"},
                      {"k", "INT", "Columns of A, and rows of B"},
                      {"dtype", "DTYPE", "Of A and B. Default: float16"},
                      {"out-dtype", "DTYPE", "Of C. Default: the accumulator's, float32 or int32"},
                      {"trans-a", "", "A is stored K x M"},
                      {"trans-b", "", "B is stored N x K"},
                      {"format-a", "ND|NZ", "Default: ND"},
                      {"format-b", "ND|NZ", "Default: ND"},
                      {"bias", "", "Add a bias of the accumulator's type"},
                      {"cores", "INT", "SetDim: the most blocks. Default: all cube cores"},
                      {"split-k", "", "Blocks may share K"},
                      {"template", "norm|mdl", "Of the kernel. Default: mdl"},
                      {"exhaustive", "", "Try every tiling"}},
          .fields = {BELAY_FIELDS_TCubeTiling(BELAY_FIELD_NAME, , )},
          .pinnable_fields = {BELAY_MATMUL_CHOICES(BELAY_FIELD_NAME)},
          .solve = solve_matmul};
#undef BELAY_FIELD_NAME
}

}  // namespace belay::tiler_front
