// What a lane-wise instruction computes.
#pragma once

#include <cstdint>
#include <optional>

#include "belay/abi/opcode.h"

namespace belay::isa {

// What src/numeric has SIMD loops for.
enum class Operation : uint8_t {
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMax,
  kMin,
  kAbs,
  kRelu,
  kLeakyRelu,
  kSqrt,
  kRsqrt,
  kReciprocal,
  kRsqrtEstimate,       // of 8 bits, as Arm's FRSQRTE
  kReciprocalEstimate,  // and FRECPE
  kSaturate,            // to sizes of at most b, with NaN as 0
  kFlush,               // sizes below b become 0, and keep their sign
  kExp,                 // within 1 unit in the last place
  kLn,                  // likewise
  kAnd,
  kOr,
  kXor,
  kNot,
  kShiftLeft,
  kShiftRight,
  kShiftRightRounded,
};

// What becomes of a result that its type cannot hold.
struct Saturation {
  bool of_halves = false;    // half and bfloat16 stop at their largest value, and NaN becomes 0
  bool of_integers = false;  // sums, differences and products stop there, or else they wrap
  bool of_casts = true;      // likewise, for casts to integers
  bool drops_nan = true;     // of a saturating cast to an 8-bit type other than hifloat8
  bool is_global = true;     // or else each Cast of registers chooses for itself

  bool operator==(const Saturation&) const = default;
};

// Holds every value of every integer type. Results wrap as they are stored.
__extension__ using Whole = __int128;

// One lane's arithmetic, for what no Operation does.
struct LaneFunction {
  float (*of_floats)(float a, float b);
  Whole (*of_integers)(Whole a, Whole b);
};

struct Arithmetic {
  enum class Kind : uint8_t {
    kSteps,     // first(src0, src1), then second(that, src2) if there is one, then ReLU if asked for
    kFunction,  // function(src0, src1)
    kCast,      // with a scale as its second source, the steps instead
    kMove,
    kIndex,
    kCompare,
    kSelect,
  };

  Kind kind;
  std::optional<Operation> first;
  std::optional<Operation> second;
  bool relu = false;
  CastMode rounding = CastMode::kRint;  // into a narrower result
  LaneFunction function{};
};

}  // namespace belay::isa
