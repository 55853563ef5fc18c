// The high-level Select, built from vector instructions: cut the mask to the source's rows, cast it to half, compare
// it with zero and select. More scratch means fewer casts.
#include <algorithm>

#include "base/arithmetic.h"
#include "library/kernel/routine.h"

namespace belay::kernel {
namespace {

using enum DataType;
using namespace library;

struct Selection {
  Core& core;
  const Call& call;

  View cut_rows(const View& mask, const View& into, uint64_t rows, uint64_t row_elements, uint64_t mask_row_elements) {
    isa::Operand from = core.operand(mask, Lanes::rows(rows, row_elements));
    from.repeat_stride_bytes = size_bytes(mask.type, mask_row_elements);
    issue(Opcode::kPermute, {core.operand(into, from.lanes)}, {from});
    return into;
  }

  // Only zero may become zero. No cast leads from int32 to half without a scale, so that one saturates to int16 first.
  void cast_to_halves(const View& halves, const View& mask, uint64_t count) {
    const uint64_t mask_bytes = size_bytes(mask.type);
    View source = advanced(mask, 0, mask_bytes == 1 ? kUint8 : mask_bytes == 2 ? kInt16 : kInt32);
    if (source.type == kInt32) {
      const View words = advanced(halves, 0, kInt16);
      cast(words, source, count);
      source = words;
    }
    cast(halves, source, count);
  }

  void choose(const View& dst, const View& tensor, const View& scalar, bool zero_takes_tensor, const View& halves,
              const View& bits, uint64_t count) {
    const uint64_t half_lanes = lanes_per_repeat(kFloat16, kFloat16);
    const Lanes compared = Lanes::count(count, half_lanes);
    issue(Opcode::kCompare, {bit_operand(core, bits, compared, half_lanes / 8)},
          {packed(halves, count, half_lanes), packed(immediate(kFloat16, 0), count, half_lanes)},
          static_cast<uint8_t>(zero_takes_tensor ? isa::Comparison::kEqual : isa::Comparison::kNotEqual));
    const uint64_t lanes = lanes_per_repeat(dst.type, dst.type);
    issue(Opcode::kSelect, {packed(dst, count, lanes)},
          {bit_operand(core, bits, Lanes::count(count, lanes), lanes / 8), packed(tensor, count, lanes),
           packed(scalar, count, lanes)});
  }

  void issue(Opcode opcode, std::initializer_list<isa::Operand> outputs, std::initializer_list<isa::Operand> inputs,
             uint8_t mode = 0) {
    issue_vector(core, call, opcode, outputs, inputs, mode);
    barrier(call, Pipe::kVector);
  }

  isa::Operand packed(const View& view, uint64_t count, uint64_t per_repeat) const {
    return strided(core, {view}, Lanes::count(count, per_repeat), per_repeat);
  }

  void cast(const View& dst, const View& src, uint64_t count) {
    const uint64_t per_repeat = lanes_per_repeat(dst.type, src.type);
    issue(Opcode::kCast, {packed(dst, count, per_repeat)}, {packed(src, count, per_repeat)});
  }
};

void check_shapes(Core& core, const Call& call, const View& tensor, const View& mask, uint64_t rows,
                  uint64_t row_elements, uint64_t mask_row_elements) {
  constexpr uint64_t kMaskRowUnit = 16;
  if (tensor.type != kFloat16 && tensor.type != kFloat32) {
    core.fail(call, rule::kSelectContract, "Select takes float16 or float32 data, not {}", name_of(tensor.type));
  }
  if (is_floating(mask.type) || mask.type == kOther || size_bits(mask.type) < 8 || size_bits(mask.type) > 32) {
    core.fail(call, rule::kSelectContract, "Select takes a mask of bool or of 8-bit to 32-bit integers, not {}",
              name_of(mask.type));
  }
  if (size_bytes(tensor.type, row_elements) % arch::kBlockBytes != 0) {
    core.fail(call, rule::kSelectContract, "srcLastAxis is {} elements, or {} bytes, which is not a multiple of 32",
              row_elements, size_bytes(tensor.type, row_elements));
  }
  if (size_bytes(mask.type, mask_row_elements) % arch::kBlockBytes != 0 || mask_row_elements % kMaskRowUnit != 0) {
    core.fail(call, rule::kSelectContract,
              "maskLastAxis is {} elements, or {} bytes; it must be a multiple of both 16 elements and 32 bytes",
              mask_row_elements, size_bytes(mask.type, mask_row_elements));
  }
  if (mask_row_elements < row_elements) {
    core.fail(call, rule::kSelectContract, "maskLastAxis is {}, less than srcLastAxis, {}", mask_row_elements,
              row_elements);
  }
  for (const auto& [view, name, length] :
       {std::tuple(&tensor, "source", row_elements), std::tuple(&mask, "mask", mask_row_elements)}) {
    const uint64_t size = view->bytes / size_bytes(view->type);
    if (rows * length == size) continue;
    core.report(call, rule::kSelectContract, Severity::kError,
                "{} rows of {} make {} elements, and the {} tensor's size is {}; call SetSize on it, or mend the shape",
                rows, length, rows * length, name, size);
  }
}

// Too little is an error, and the run goes on in whatever part of UB the kernel's buffers leave.
View sufficient_scratch(Core& core, const Call& call, const View& given, uint64_t min_bytes, bool may_overwrite_mask) {
  if (given.bytes >= min_bytes) return given;
  const std::string message = fmt::format(
      "Select has {} bytes of scratch, and needs at least {}; ask GetSelectMinTmpSize, with isReuseMask = {} as in the "
      "kernel",
      given.bytes, min_bytes, may_overwrite_mask);
  const View spare = advanced(remaining_buffer(call), 0, kUint8);
  if (spare.bytes < min_bytes || core.buffers.newest_pipe() == nullptr || core.chip.launch.checks == check::Level::kOff)
    core.fail(call, rule::kSelectContract, "{}", message);
  core.report(call, rule::kSelectContract, Severity::kError, "{}", message);
  return spare;
}

}  // namespace

void select_by_bytes(const Call& call, const View& dst, const View& src0, const View& src1, const View& mask,
                     const View& given_scratch, uint32_t rows, uint32_t row_elements, uint32_t mask_row_elements,
                     bool may_overwrite_mask) {
  Core& core = Core::current();
  if (core.skips_vector_work()) return;
  if (!core.has(arch::kSelectByBytes)) core.warn_undocumented({"high-level Select", call.where});
  const bool zero_takes_tensor = src1.space == Space::kImmediate;
  const View& tensor = zero_takes_tensor ? src0 : src1;
  check_shapes(core, call, tensor, mask, rows, row_elements, mask_row_elements);

  const uint64_t elements = uint64_t{rows} * row_elements;
  const bool cuts_mask = mask_row_elements != row_elements;
  const Problem problem{core.soc().arch(), rows, row_elements, size_bytes(mask.type), may_overwrite_mask};
  const View scratch =
      sufficient_scratch(core, call, given_scratch, select_scratch(problem, cuts_mask).min_bytes, may_overwrite_mask);

  Selection selection{core, call};
  const View spare = advanced(scratch, kSelectBitsBytes, mask.type);
  const View flat_mask =
      cuts_mask ? selection.cut_rows(mask, may_overwrite_mask ? mask : spare, rows, row_elements, mask_row_elements)
                : mask;
  const View halves = advanced(spare, cut_mask_bytes(problem, cuts_mask), kFloat16);
  const uint64_t room_elements = (scratch.bytes - (halves.address - scratch.address)) / size_bytes(kFloat16);
  const uint64_t batch = room_elements >= elements ? elements : round_down(room_elements, kSelectPassElements);
  for (uint64_t start = 0; start < elements; start += batch) {
    const uint64_t count = std::min(batch, elements - start);
    selection.cast_to_halves(halves, from_element(flat_mask, start), count);
    for (uint64_t done = 0; done < count; done += kSelectPassElements) {
      selection.choose(from_element(dst, start + done), from_element(tensor, start + done),
                       zero_takes_tensor ? src1 : src0, zero_takes_tensor, from_element(halves, done), scratch,
                       std::min(kSelectPassElements, count - done));
    }
  }
}

}  // namespace belay::kernel
