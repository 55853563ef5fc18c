// The constraints of the TCubeTiling page, written out once more. Sharing nothing with the search, this can catch it
// out.
#include <algorithm>
#include <cmath>

#include "belay/tiling/cube_fields.h"
#include "tiling/reason.h"

namespace belay::tiling {
namespace {

// Products of 32-bit fields overflow any integer type. Those near a buffer's size are exact in a double.
using Amount = double;

Amount bytes_per_element(Element element) {
  switch (element) {
    case Element::kFloat32:
    case Element::kInt32: return 4;
    case Element::kFloat16:
    case Element::kBfloat16: return 2;
    case Element::kFloat8:
    case Element::kInt8: return 1;
    default: return 0.5;
  }
}

Amount pieces(Amount length, Amount piece) { return std::ceil(length / piece); }

class Validator : Verdict {
 public:
  Validator(const MatmulTiling& tiling, const MatmulProblem& problem, const Chip& chip)
      : t_(tiling),
        problem_(problem),
        chip_(chip),
        bytes_(bytes_per_element(problem.a.element)),
        c0_(static_cast<int32_t>(32 / bytes_)) {}

  Violations run() {
    check_ranges();
    if (!violations.empty()) return violations;  // the rest would divide by them
    check_blocks();
    check_alignment();
    check_steps();
    check_schedule();
    check_capacities();
    check_callers_bounds();
    return violations;
  }

 private:
  void check_ranges() {
    const auto [m, n, k] = problem_.shape;
    require(m > 0 && n > 0 && k > 0, "positive", "M, N and K are {}, {} and {}; each must be positive", m, n, k);
    for (const auto& [name, member] : kMatmulChoices<int32_t>)
      require(t_.*member > 0 || member == &MatmulTiling::order, "positive", "{} is {}, and must be positive", name,
              t_.*member);
    require(std::max({t_.l0a_buffers, t_.l0b_buffers, t_.l0c_buffers}) <= 2, "buffer-count",
            "dbL0A, dbL0B and dbL0C are {}, {} and {}; each must be 1 or 2", t_.l0a_buffers, t_.l0b_buffers,
            t_.l0c_buffers);
    require(t_.order == kMFirst || t_.order == kNFirst, "iterate-order", "iterateOrder is {}, and must be 0 or 1",
            t_.order);
  }

  void check_blocks() {
    const auto [m, n, k] = problem_.shape;
    require(t_.single_m <= m, "single-size", "singleCoreM is {}, and M is only {}", t_.single_m, m);
    require(t_.single_n <= n, "single-size", "singleCoreN is {}, and N is only {}", t_.single_n, n);
    require(t_.single_k <= k, "single-size", "singleCoreK is {}, and K is only {}", t_.single_k, k);
    const Amount blocks = pieces(m, t_.single_m) * pieces(n, t_.single_n) * pieces(k, t_.single_k);
    require(t_.blocks == blocks, "block-count", "usedCoreNum is {}, and shares of {} x {} x {} make {} blocks",
            t_.blocks, t_.single_m, t_.single_n, t_.single_k, blocks);
    const int32_t cores = std::min(problem_.max_blocks, chip_.max_blocks);
    require(t_.blocks <= cores, "core-count", "usedCoreNum is {}, and there are {} cores", t_.blocks, cores);
    if (t_.single_k >= k) return;
    require(problem_.may_split_k, "split-k", "singleCoreK is {} and K is {}, but splitting K is not enabled",
            t_.single_k, k);
    require(!problem_.has_bias && problem_.c.position == Position::kGlobal, "split-k",
            "singleCoreK is {} and K is {}, but K cannot be split with a bias, or with C outside global memory",
            t_.single_k, k);
  }

  void require_multiple(const char* constraint, const char* field, int32_t value, int32_t unit) {
    require(unit < 1 || value % unit == 0, constraint, "{} is {}, and must be a multiple of {}", field, value, unit);
  }

  void check_alignment() {
    require_multiple("base-alignment", "baseM", t_.base_m, 16);
    require_multiple("base-alignment", "baseN", t_.base_n, 16);
    require_multiple("base-alignment", "baseK", t_.base_k,
                     problem_.mode == MatmulMode::kMicroscaled         ? 64
                     : !problem_.a.transposed && problem_.b.transposed ? c0_
                                                                       : 16);
    const auto whole = [](int32_t given, int32_t otherwise) { return given != 0 ? given : otherwise; };
    if (problem_.a.layout == Layout::kFractal) {
      require_multiple("nz-alignment", "M", whole(problem_.whole_m, problem_.shape.m), 16);
      require_multiple("nz-alignment", "Ka", whole(problem_.whole_ka, problem_.shape.k), c0_);
      require_multiple("nz-alignment", "singleCoreM", t_.single_m, 16);
    }
    if (problem_.b.layout == Layout::kFractal) {
      require_multiple("nz-alignment", "N", whole(problem_.whole_n, problem_.shape.n), 16);
      require_multiple("nz-alignment", "Kb", whole(problem_.whole_kb, problem_.shape.k), c0_);
      require_multiple("nz-alignment", "singleCoreN", t_.single_n, 16);
    }
    if (problem_.a.layout == Layout::kFractal || problem_.b.layout == Layout::kFractal)
      require_multiple("nz-alignment", "singleCoreK", t_.single_k, c0_);
  }

  // `name` is A or B, and `axis` M or N.
  void check_operand(char name, char axis, const Matrix& matrix, Amount tiles, Amount step_own, Amount step_k,
                     Amount depth) {
    const char side = name == 'A' ? 'a' : 'b';
    require(depth == step_own * step_k || depth == 2 * step_own * step_k, "depth",
            "depth{}1 is {}, and must be once or twice step{} x stepK{}, which is {} x {}", name, depth, axis, side,
            step_own, step_k);
    const Amount k_tiles = pieces(t_.single_k, t_.base_k);
    require(problem_.loop != MatmulLoop::kMdl || step_k >= k_tiles || step_own == 1, "mdl-step",
            "step{} is {}, and must be 1, since stepK{} is {} and K has {} base blocks", axis, step_own, side, step_k,
            k_tiles);
    require(matrix.position != Position::kL1 || depth >= tiles * k_tiles, "l1-operand",
            "{} is in L1, so depth{}1 must be all its {} base blocks; it is {}", name, name, tiles * k_tiles, depth);
  }

  void check_steps() {
    check_operand('A', 'M', problem_.a, pieces(t_.single_m, t_.base_m), t_.step_m, t_.step_ka, t_.depth_a);
    check_operand('B', 'N', problem_.b, pieces(t_.single_n, t_.base_n), t_.step_n, t_.step_kb, t_.depth_b);
    const Amount a_copies = pieces(t_.single_k, Amount{1} * t_.base_k * t_.step_ka);
    const Amount b_copies = pieces(t_.single_k, Amount{1} * t_.base_k * t_.step_kb);
    require(
        problem_.loop != MatmulLoop::kMdl || std::fmod(std::max(a_copies, b_copies), std::min(a_copies, b_copies)) == 0,
        "mdl-k-copies", "A takes {} copies along K and B takes {}; one must divide the other", a_copies, b_copies);
  }

  void check_schedule() {
    const Amount k_tiles = pieces(t_.single_k, t_.base_k);
    if (problem_.schedule == MatmulSchedule::kThreeByThree) {
      const Amount m_tiles = pieces(t_.single_m, t_.base_m);
      require(m_tiles <= t_.step_m && t_.step_m <= 3 && k_tiles <= 3 && t_.step_ka == k_tiles && t_.step_kb == k_tiles,
              "schedule",
              "a share of A is {} x {} base blocks, which must be at most 3 x 3 and one step; stepM, stepKa and stepKb "
              "are {}, {} and {}",
              m_tiles, k_tiles, t_.step_m, t_.step_ka, t_.step_kb);
    } else if (problem_.schedule == MatmulSchedule::kOuterProduct) {
      require(problem_.loop != MatmulLoop::kMdl || k_tiles == 1, "schedule",
              "an outer product under MDL needs singleCoreK, {}, within baseK, {}", t_.single_k, t_.base_k);
      require((t_.order == kMFirst ? t_.step_n : t_.step_m) > 1, "schedule",
              "an outer product with iterateOrder {} needs step{} above 1", t_.order, t_.order == kMFirst ? 'N' : 'M');
    }
  }

  void require_room(const char* constraint, const char* buffer, Amount needed, int64_t capacity, int64_t allowed) {
    const int64_t available = allowed < 0 ? capacity : std::min(capacity, allowed);
    require(needed <= static_cast<Amount>(available), constraint, "{} needs {} bytes, and there are {}", buffer, needed,
            available);
  }

  void check_capacities() {
    // The axis along which an operand is contiguous takes whole fractals.
    const Amount rows = problem_.a.transposed ? pieces(t_.base_m, c0_) * c0_ : t_.base_m;
    const Amount columns = problem_.b.transposed ? t_.base_n : pieces(t_.base_n, c0_) * c0_;
    const Amount line_bytes = t_.base_k * bytes_;
    const Amount bias_bytes = problem_.has_bias ? t_.base_n * bytes_per_element(problem_.bias.element) : 0;
    const Amount scale_bytes = problem_.has_scale_vector ? 8.0 * t_.base_n : 0;
    const Amount l1_line_bytes = line_bytes + (problem_.mode == MatmulMode::kMicroscaled ? t_.base_k / 32.0 : 0);
    const BufferBytes& has = chip_.capacity;
    const BufferBytes& may = problem_.space;
    require_room("l0a-capacity", "L0A", t_.base_m * line_bytes * t_.l0a_buffers, has.l0a, may.l0a);
    require_room("l0b-capacity", "L0B", t_.base_n * line_bytes * t_.l0b_buffers, has.l0b, may.l0b);
    require_room("l0c-capacity", "L0C", 4.0 * t_.base_m * t_.base_n * t_.l0c_buffers, has.l0c, may.l0c);
    require_room("l1-capacity", "L1",
                 (rows * t_.depth_a + columns * t_.depth_b) * l1_line_bytes + bias_bytes + scale_bytes, has.l1, may.l1);
    if (has.bias_table > 0)
      require_room("bias-table-capacity", "the bias table", bias_bytes, has.bias_table, may.bias_table);
  }

  void check_callers_bounds() {
    for (size_t i = 0; i < std::size(kMatmulChoices<Range>); ++i) {
      const auto [name, member] = kMatmulChoices<int32_t>[i];
      const Range range = problem_.bounds.*kMatmulChoices<Range>[i].member;
      require(range.contains(t_.*member), "bound", "{} is {}, and the caller asked for {} to {}", name, t_.*member,
              range.min, range.max);
    }
    if (t_.single_m < problem_.shape.m)
      require_multiple("bound", "singleCoreM", t_.single_m, problem_.single_multiple.m);
    if (t_.single_n < problem_.shape.n)
      require_multiple("bound", "singleCoreN", t_.single_n, problem_.single_multiple.n);
    if (t_.single_k < problem_.shape.k)
      require_multiple("bound", "singleCoreK", t_.single_k, problem_.single_multiple.k);
  }

  const MatmulTiling& t_;
  const MatmulProblem& problem_;
  const Chip& chip_;
  Amount bytes_;
  int32_t c0_;
};

}  // namespace

Violations validate(const MatmulTiling& tiling, const MatmulProblem& problem, const Chip& chip) {
  return Validator(tiling, problem, chip).run();
}

}  // namespace belay::tiling
