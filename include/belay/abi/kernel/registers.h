// What the register-level API calls. Registers are variables of the kernel, and only the library looks into them.
#pragma once

#include <cstdint>

#include "belay/abi/kernel/device.h"

#pragma GCC visibility push(default)
namespace belay::kernel::reg {

constexpr uint32_t kRegisterBytes = 256;

enum class State : uint8_t { kUnset, kDefined, kConstant, kMarked };

// The loads and stores of a core are numbered. These are the latest that a register's value has waited for.
struct Awaited {
  uint32_t load = 0;
  uint32_t store = 0;
};

struct Register {
  Awaited awaited;
  uint32_t stored_by = 0;  // the latest store of this very register
  State state = State::kUnset;
  uint8_t bytes[kRegisterBytes];
  uint8_t marks[kRegisterBytes];  // with kMarked: why each byte is undefined, as isa/registers.h has it
};

// A bit for each byte of a register. A lane has the bit of its first byte.
struct Predicate {
  Awaited awaited;
  uint32_t stored_by = 0;
  State state = State::kUnset;
  uint8_t mark;
  uint64_t bits[kRegisterBytes / 64];
  uint64_t unknown[kRegisterBytes / 64];  // with kMarked
};

// The bytes up to the next block, which unaligned loads have fetched or unaligned stores have held back.
struct Leftover {
  static constexpr uint32_t kNowhere = UINT32_MAX;

  uint32_t address = kNowhere;
  uint32_t other_address = kNowhere;  // of loads: another block that it may be; of stores: the end
  Awaited awaited;
  const void* meant_for = nullptr;  // the buffer that it points into
  uint8_t bytes[32];
  uint8_t marks[32];
};

// A register, or a pair that holds the low and the high halves of twice as many lanes.
struct Shape {
  DataType type;
  uint8_t lane_bytes;
  uint8_t registers;
};

// Each has a row in src/kernel/reg/arithmetic.cpp.
enum class Operation : uint8_t {
  kMove,
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMax,
  kMin,
  kAnd,
  kOr,
  kXor,
  kNot,
  kShiftLeft,
  kShiftRight,
  kAbs,
  kNeg,
  kRelu,
  kLeakyRelu,
  kExp,
  kLn,
  kLog2,
  kLog10,
  kSqrt,
  kAbsSub,
  kExpSub,
  kAxpy,
  kMulAddDst,
  kMulDstAdd,
  kTruncate,
  kEnd,
};

struct Work {
  Shape shape;
  Operation operation = Operation::kMove;
  uint8_t mode = 0;     // a Precision, a CastMode or a Comparison
  bool merges = false;  // the lanes outside the mask keep their values, or else they become 0
};

// ---- Vector functions. They nest, and only the outermost counts.
// False on a cube core, which leaves the function out and does not end it.
bool begin_function(SourceLocation where);
void end_function();

struct Scope {
  explicit Scope(SourceLocation where = SourceLocation::here()) : runs(begin_function(where)) {}
  Scope(const Scope&) = delete;
  ~Scope() {
    if (runs) end_function();
  }

  bool runs;
};

// Of isa::AccessKind, as bits.
void order_accesses(Call call, uint8_t earlier_kinds, uint8_t later_kinds);

// ---- Arithmetic. A null `b` is `scalar`, and a null `mask` has every lane.
void compute(const char* api, SourceLocation where, Work work, Register* dst, const Register* a, const Register* b,
             uint64_t scalar, const Predicate* mask);
void compare(const char* api, SourceLocation where, Work work, Predicate* dst, const Register* a, const Register* b,
             uint64_t scalar, const Predicate* mask);
// A null `src` is `scalar`; otherwise its first lane is repeated, or its last.
void duplicate(Call call, Work work, Register* dst, const Register* src, bool takes_last, uint64_t scalar,
               const Predicate* mask);
void count_from(Call call, Shape shape, Register* dst, uint64_t first, bool descends);
// A null `carried` is what Add and Sub have: no carry, and no borrow.
void add_with_carry(Call call, Work work, Predicate* carry, Register* dst, const Register* a, const Register* b,
                    const Predicate* carried, const Predicate* mask);
void multiply_long(Call call, Shape shape, Register* low, Register* high, const Register* a, const Register* b,
                   const Predicate* mask);

struct Conversion {
  // What happens to the source's lanes first.
  enum class Step : uint8_t { kNone, kExpSub, kMuls, kModulus };

  Shape to;
  Shape from;
  int8_t layout;  // CANN's RegLayout, SatMode and RoundMode
  int8_t saturation;
  int8_t rounding;
  bool merges = false;
  Step step = Step::kNone;
};
void convert(Call call, Conversion conversion, Register* dst, const Register* a, const Register* b, uint64_t scalar,
             const Predicate* mask);

enum class Group : uint8_t { kPair, kBlock, kAll };
void reduce(Call call, isa::Reduction reduction, Group group, Shape to, Shape from, Register* dst, const Register* src,
            const Predicate* mask);
void count_values(Call call, bool upper_half, bool accumulates, Register* dst, const Register* src,
                  const Predicate* mask);

// ---- Lanes change places
void select(Call call, Shape shape, Register* dst, const Register* a, const Register* b, const Predicate* mask);
void weave(Call call, Shape shape, bool undoes, Register* dst0, Register* dst1, const Register* src0,
           const Register* src1);
// Pack or UnPack, by which is the wider.
void resize_lanes(Call call, Shape to, Shape from, bool upper_half, Register* dst, const Register* src);
void shuffle(Call call, Shape shape, Shape indices_shape, Register* dst, const Register* src, const Register* indices);
void squeeze(Call call, Shape shape, bool notes_count, Register* dst, const Register* src, const Predicate* mask);
void count_active(Call call, Shape shape, Register* dst, const Predicate* mask);
void clear_squeezed_bytes();
int64_t squeezed_bytes(Call call);

// ---- Masks
// Of `lanes` lanes, every `step`th among the first `active`.
Predicate make_mask(uint32_t lanes, uint32_t active, uint32_t step = 1);
enum class Logic : uint8_t { kMove, kNot, kAnd, kOr, kXor, kSelect };
void combine_masks(Call call, Logic logic, Predicate* dst, const Predicate* a, const Predicate* b,
                   const Predicate* mask);
void weave_masks(Call call, uint32_t lane_bits, bool undoes, Predicate* dst0, Predicate* dst1, const Predicate* src0,
                 const Predicate* src1);
void resize_mask(Call call, bool packs, bool upper_half, Predicate* dst, const Predicate* src);
// From a part of `src`, or from what SetVectorMask has set if that is null.
void spread_mask(Call call, uint32_t lane_bytes, Predicate* dst, const Register* src, int32_t part);

// ---- Loads and stores. A distribution has CANN's number.
void load(const char* api, SourceLocation where, Shape shape, uint8_t distribution, Register* dst, Register* second,
          const void* address);
void store(const char* api, SourceLocation where, Shape shape, uint8_t distribution, void* address, const Register* src,
           const Register* second, const Predicate* mask);
void load_blocks(Call call, Shape shape, Register* dst, const void* address, uint32_t stride_blocks,
                 const Predicate* mask);
void store_blocks(Call call, Shape shape, void* address, const Register* src, uint32_t stride_blocks,
                  const Predicate* mask);
void load_mask(Call call, uint8_t distribution, Predicate* dst, const void* address);
void store_mask(Call call, uint8_t distribution, void* address, const Predicate* src);

struct Indexing {
  Shape shape;
  Shape indices;
  uint8_t item_bytes;  // in memory; a whole block is found by its offset in bytes
};
void gather(Call call, Indexing indexing, Register* dst, const void* base, const Register* indices,
            const Predicate* mask);
void scatter(Call call, Indexing indexing, void* base, const Register* src, const Register* indices,
             const Predicate* mask);

// With a null `leftover`, a call is complete by itself.
void prepare_unaligned_load(Call call, Leftover* leftover, const void* address);
void load_unaligned(Call call, Shape shape, Register* dst, Leftover* leftover, const void* address,
                    uint64_t step_bytes);
void store_unaligned(Call call, Shape shape, void* address, const Register* src, Leftover* leftover, uint64_t bytes);
// The lanes that the oldest Squeeze has kept, after all that were stored so.
void store_squeezed(Call call, Shape shape, void* base, const Register* src, Leftover* leftover, bool advances);
void store_mask_unaligned(Call call, uint32_t lane_bytes, void* address, const Predicate* src, Leftover* leftover);
void finish_unaligned_stores(Call call, Leftover* leftover, const void* end, bool follows_squeezed);

}  // namespace belay::kernel::reg
#pragma GCC visibility pop
