// The calls in which each result depends on one element of each source, or on none.
#include <algorithm>
#include <array>
#include <bit>

#include "base/arithmetic.h"
#include "library/kernel/contracts.h"

namespace belay::kernel {
namespace {

using namespace library;

bool is_tensor(const View& view) { return is_given(view) && view.space != Space::kImmediate; }

Method method_of(const Routine& routine, const Pointwise& operands) {
  // With no terms, the high-level Exp is the basic one.
  if (routine.is(Api::kExp)) return operands.sources[1].address == 0 ? Method::kDirect : Method::kUsual;
  if (!routine.core.has(arch::kExtendedCalls)) return Method::kUsual;
  return operands.reduces_radians ? Method::kRadianReduction : Method::kDirect;
}

void count_up_integers(Routine& routine, const Operand& dst, const Operand& first, const Operand& step) {
  Whole index = 0;
  routine.map_lanes<Whole>({dst}, {first, step}, [&](Numbers<Whole> out, Numbers<Whole> in) {
    for (Whole& value : out[0]) value = in[0][0] + index++ * in[1][0];
  });
}

// The scalar unit writes a block. Adds makes a repeat from that block, and the rest from that repeat.
void count_up_floats(const Array& dst, const Array& first, const Array& step) {
  const size_t block = arch::kBlockBytes / size_bytes(dst.type());
  const size_t repeat = arch::kRepeatBytes / size_bytes(dst.type());
  for (size_t i = 0; i < std::min(block, dst.size()); ++i) dst.part(i, 1).write(floats(first) + floats(step) * i);
  for (size_t done = block; done < dst.size();) {
    const size_t count = std::min(done < repeat ? block : repeat, dst.size() - done);
    dst.part(done, count).write(dst.part(0, count) + floats(step) * done);
    done += count;
  }
}

// Philox4x32, as Salmon and others published it.
std::array<uint32_t, 4> philox_block(const uint32_t* seed, const uint32_t* counter, uint64_t block, uint32_t rounds) {
  std::array<uint32_t, 4> words{};
  for (size_t i = 0; i < words.size(); ++i) {
    block += counter[i];
    words[i] = static_cast<uint32_t>(block);
    block >>= 32;
  }
  std::array key{seed[0], seed[1]};
  for (uint32_t round = 0; round < rounds; ++round, key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85}) {
    const uint64_t first = uint64_t{0xD2511F53} * words[0];
    const uint64_t second = uint64_t{0xCD9E8D57} * words[2];
    words = {static_cast<uint32_t>(second >> 32) ^ words[1] ^ key[0], static_cast<uint32_t>(second),
             static_cast<uint32_t>(first >> 32) ^ words[3] ^ key[1], static_cast<uint32_t>(first)};
  }
  return words;
}

}  // namespace

void pointwise(const LibraryCall& call, const Pointwise& operands) {
  if (is_skipped()) return;
  const Formula& formula = row_of(call.id).formula.value();
  const auto& sources = operands.sources;
  const View& first = is_tensor(sources[0]) || !is_given(sources[1]) ? sources[0] : sources[1];
  Routine routine(call, first.type);
  routine.takes_any_value = operands.reduces_radians && routine.core.has(arch::kExtendedCalls);
  routine.require_type_in(formula.other_results | (formula.keeps_type ? isa::set_of(first.type) : 0), operands.dst,
                          "result");
  if (is_tensor(sources[1])) routine.require_type(first.type, {sources[1]});
  if (is_tensor(sources[2]) && formula.third != Formula::Third::kResult)
    routine.require_type(formula.third == Formula::Third::kCondition ? DataType::kBool : first.type, {sources[2]});

  const Contract& contract = contract_of(call.id);
  check_variant(routine, variant::kAlgo, operands.reduces_radians || (call.is_precise && contract.has_extended_algo));
  if (routine.is(Api::kPower))
    routine.require_type_in(call.is_precise ? isa::kFloats | isa::kBrain : isa::kNumbers & ~isa::kBrain, first,
                            "algo of this name");
  routine.expect(!contract.has_equal_sources || operands.count != kWholeTensor || sources[0].bytes == sources[1].bytes,
                 "without a count takes sources of one size, and they have {} and {} bytes", sources[0].bytes,
                 sources[1].bytes);

  const uint64_t count =
      operands.count == kWholeTensor ? first.bytes / size_bytes(first.type) : routine.count(operands.count);
  if (count == 0) return;
  const Operand dst = routine.flat(operands.dst, count);
  std::array<Operand, 3> inputs;
  for (int i = 0; i < 3; ++i) {
    const bool is_single = i == operands.single_source && is_tensor(sources[0]) && is_tensor(sources[1]);
    inputs[i] = is_single ? unaligned(routine.stepped(sources[i], {1, count}, 0)) : routine.flat(sources[i], count);
    const bool is_accumulator = i == 2 && formula.third == Formula::Third::kResult;
    const bool is_in_place = inputs[i].address == dst.address && (formula.works_in_place || is_accumulator);
    if (!is_in_place) check_sharing(routine, dst, inputs[i], Sharing::kRisky);
  }

  Problem problem = routine.problem(1, count, first.type);
  problem.is_integer = !is_floating(first.type);
  problem.has_scalar = !is_tensor(sources[0]) || !is_tensor(sources[1]);
  problem.method = method_of(routine, operands);
  const Scratch need = scratch_of(call.id, problem);
  routine.take_scratch(need);
  if (formula.whole != nullptr && !is_floating(first.type)) {
    routine.map_lanes<Whole>({dst}, {inputs[0], inputs[1], inputs[2]}, formula.whole);
  } else if (formula.sequence == nullptr || (call.is_precise && formula.real != nullptr)) {
    routine.map_lanes({dst}, {inputs[0], inputs[1], inputs[2]}, formula.real);
  } else {
    routine.step_lanes({dst}, {inputs[0], inputs[1], inputs[2]}, [&](Arrays out, Arrays in) {
      if (!formula.widens && !call.is_precise) return out[0].write(formula.sequence(in));
      out[0].write(formula.sequence(std::array{floats(in[0]), floats(in[1]), floats(in[2])}));
    });
  }
  if (std::exchange(problem.reuses_source, false) && scratch_of(call.id, problem) != need)
    routine.spend(inputs[0], {dst});
}

void sin_cos(const LibraryCall& call, const View& sines, const View& cosines, const View& src, int64_t count) {
  if (is_skipped()) return;
  Routine routine(call, src.type, {sines, cosines});
  const uint64_t elements = routine.count(count);
  check_sharing(routine, {routine.flat(sines, elements), routine.flat(cosines, elements)},
                {routine.flat(src, elements)});
  routine.take_scratch(1, elements, src.type);
  routine.step_lanes({routine.flat(sines, elements), routine.flat(cosines, elements)}, {routine.flat(src, elements)},
                     [](Arrays out, Arrays in) {
                       out[0].write(exact(numeric::Exact::kSin, in[0]));
                       out[1].write(exact(numeric::Exact::kCos, in[0]));
                     });
}

void arange(const LibraryCall& call, const View& dst, const View& first, const View& step, int64_t count) {
  if (is_skipped()) return;
  Routine routine(call, dst.type);
  routine.expect(count != 0, "takes a count above 0");
  routine.expect(!(load_value(step.type, &step.address, 0) < 0), "takes a diffValue of 0 or more");
  const auto flat = [&](const View& view) { return routine.flat(view, routine.count(count)); };
  if (!is_floating(dst.type)) return count_up_integers(routine, flat(dst), flat(first), flat(step));
  routine.step_lanes(
      {flat(dst)}, {flat(first), flat(step)}, [](Arrays out, Arrays in) { count_up_floats(out[0], in[0], in[1]); },
      kWholeRows);
}

void drop_out(const LibraryCall& call, const View& dst, const View& src, const View& mask, float keep_probability,
              const Matrix& shape, uint32_t mode) {
  enum Mode : uint32_t { kInferred, kPaddedBytes, kBytes, kBits, kPaddedBits };
  if (is_skipped()) return;
  Routine routine(call, src.type, {dst});
  const uint64_t mask_columns = shape.pitch;
  if (mode == kInferred) {
    mode = mask_columns > shape.columns ? kPaddedBytes : mask_columns == shape.columns ? kBytes : kPaddedBits;
  }
  routine.require(mode <= kPaddedBits, "has no dropOutMode {}", mode);
  routine.require(keep_probability > 0 && keep_probability <= 1, "takes a keepProb above 0 and up to 1, not {}",
                  keep_probability);
  const uint64_t mask_lanes = mask_columns * (mode >= kBits ? 8 : 1);
  routine.require(mask_lanes >= shape.columns, "has a mask for {} elements of each row of {}", mask_lanes,
                  shape.columns);
  routine.take_scratch(shape.rows, shape.columns, src.type);

  const bool is_padded = mode == kPaddedBytes || mode == kPaddedBits;
  const bool has_spare_mask = is_padded && shape.rows > 1 && mask_lanes > shape.columns;
  const uint64_t used_mask_bytes = mode >= kBits ? divide_up(shape.columns, 8) : shape.columns;
  routine.expect(!has_spare_mask || used_mask_bytes % 2 == 0,
                 "takes a padded mask with an even number of used bytes in each row, not {}", used_mask_bytes);
  const Matrix data =
      is_padded ? Matrix{shape.rows, shape.columns, shape.columns} : Matrix{1, shape.rows * shape.columns};
  Operand kept = routine.rows(mask, {data.rows, data.columns, mask_columns});
  if (mode >= kBits) kept.lane_bits = 1;
  routine.step_lanes({routine.rows(dst, data)}, {routine.rows(src, data), kept}, [&](Arrays out, Arrays in) {
    const Array x = src.type == DataType::kBfloat16 ? floats(in[0]) : in[0];
    out[0].write(select(mode >= kBits ? in[1] : 0 < floats(in[1]), x, 0) * (1 / keep_probability));
  });
  // CANN may close the rows of the mask up where they lie.
  if (has_spare_mask) routine.spend(routine.flat(mask, shape.rows * mask_columns), {routine.rows(dst, data)});
}

void philox(const LibraryCall& call, const View& dst, const uint32_t* key, const uint32_t* counter, uint32_t rounds,
            const Matrix& shape) {
  if (is_skipped()) return;
  Routine routine(call, dst.type);
  routine.require(rounds == 7 || rounds == 10, "takes 7 or 10 rounds, not {}", rounds);
  routine.require(shape.rows == 1 || (shape.columns % 4 == 0 && shape.pitch % 4 == 0 && shape.pitch >= shape.columns),
                  "takes a column and a stride that are multiples of 4, the first no larger, not {} and {}",
                  shape.columns, shape.pitch);
  uint64_t index = 0;
  std::array<uint32_t, 4> words{};
  routine.map_lanes<Whole>({routine.flat(kernel::advanced(dst, 0, DataType::kUint32), shape.rows * shape.columns)}, {},
                           [&](Numbers<Whole> out, Numbers<Whole> /*in*/) {
                             for (Whole& value : out[0]) {
                               const uint64_t place = index / shape.columns * shape.pitch + index % shape.columns;
                               if (index++ % 4 == 0) words = philox_block(key, counter, place / 4, rounds);
                               const uint32_t word = words[place % 4];
                               value = is_floating(dst.type)
                                           ? std::bit_cast<uint32_t>(static_cast<float>(word & 0x7FFFFF) * 0x1p-23F)
                                           : word;
                             }
                           });
}

}  // namespace belay::kernel
