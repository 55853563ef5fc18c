// LoadAlign and StoreAlign, in each of their distributions, and the gathers and scatters in UB.
#include "kernel/reg/calculation.h"
#include "kernel/reg/transfer.h"

namespace belay::kernel::reg {
namespace {

constexpr uint32_t kBlocks = kRegisterBytes / kBlockBytes;

// Each item in the register is the next `skip`th in UB, and is followed by copies of itself or by zeros.
struct LoadRow {
  uint8_t number;
  uint8_t item_bytes;
  uint16_t spread;  // places that an item takes
  uint8_t skip = 1;
  bool adds_zeros = false;
  bool has_second = false;  // which takes the items that are skipped
};

// By CANN's LoadDist.
constexpr LoadRow kLoads[] = {
    {0, 32, 1},  // NORM
    {1, 1, 256},
    {2, 2, 128},
    {3, 4, 64},  // BRC
    {6, 1, 2},
    {7, 2, 2},  // US
    {8, 1, 1, 2},
    {9, 2, 1, 2},                 // DS
    {10, 32, 1, 2, false, true},  // BDINTLV
    {11, 1, 1, 2, false, true},
    {12, 2, 1, 2, false, true},
    {19, 4, 1, 2, false, true},  // DINTLV
    {13, 1, 2, 1, true},
    {14, 2, 2, 1, true},
    {18, 4, 2, 1, true},
    {20, 1, 4, 1, true},  // UNPACK
    {15, 32, 8},
    {16, 2, 16},
    {17, 4, 8},  // BLK, E2B
};

struct StoreRow {
  enum class Kind : uint8_t { kMasked, kFirst, kWoven };

  uint8_t number;
  uint8_t lane_bytes;  // 0 for the type's
  uint8_t kept_bytes;
  Kind kind = Kind::kMasked;
};

// By CANN's StoreDist.
constexpr StoreRow kStores[] = {
    {16, 0, 0},
    {0, 1, 1},
    {1, 2, 2},
    {2, 4, 4},  // NORM
    {3, 1, 1, StoreRow::Kind::kFirst},
    {4, 2, 2, StoreRow::Kind::kFirst},
    {5, 4, 4, StoreRow::Kind::kFirst},
    {6, 2, 1},
    {7, 4, 2},
    {10, 8, 4},
    {12, 4, 1},  // PACK
    {8, 1, 1, StoreRow::Kind::kWoven},
    {9, 2, 2, StoreRow::Kind::kWoven},
    {11, 4, 4, StoreRow::Kind::kWoven},
};

template <typename Row, size_t kCount>
const Row& row_for(const Call& call, const Row (&rows)[kCount], uint8_t number) {
  const Row* row = std::ranges::find(rows, number, &Row::number);
  if (row == std::end(rows)) unsupported(call, "no page describes this distribution");
  return *row;
}

void require_registers(const Step& step, bool needs_two, const Register* second) {
  if (needs_two != (second != nullptr))
    step.core.fail(step.call, rule::kParamRange, "this distribution of {} takes {}", step.call.api,
                   needs_two ? "two registers" : "one register");
}

void distribute(Lanes& result, const LoadRow& row, Value loaded, size_t first_item) {
  result.take(
      [&](uint8_t* to, const uint8_t* from) {
        const uint32_t items = kRegisterBytes / row.item_bytes / row.spread;
        from += first_item * row.item_bytes;
        if (row.adds_zeros) std::fill_n(to, kRegisterBytes, 0);
        if (items == 1) return copy_items(to, 1, from, 0, row.item_bytes, row.spread);
        for (size_t copy = 0; copy < (row.adds_zeros ? 1 : row.spread); ++copy)
          copy_items(to + copy * row.item_bytes, row.spread, from, row.skip, row.item_bytes, items);
      },
      loaded);
}

// The lanes that an index stands for, and where each is in the register.
struct Indices {
  Indices(Step& step, const Indexing& indexing, const Register* indices, const Predicate* mask)
      : is_by_blocks(indexing.item_bytes == kBlockBytes),
        // Bytes take the low halves of 16-bit lanes; and 16-bit types, with wider indices, those of 32-bit lanes.
        lane_bytes(is_by_blocks ? kBlockBytes
                   : indexing.shape.lane_bytes == sizeof(uint64_t)
                       ? sizeof(uint64_t)
                       : std::max(indexing.shape.lane_bytes, indexing.indices.lane_bytes)),
        count(bytes_of(indexing.shape) / lane_bytes),
        index_bytes(indexing.indices.lane_bytes),
        item_bytes(indexing.item_bytes),
        values(step.read(indices, indexing.indices)),
        activity(step.activity(mask, is_by_blocks ? lanes_of(indexing.indices) : count)) {
    const uint32_t least_index_bytes = std::clamp<uint32_t>(item_bytes, 2, 4);
    step.require(index_bytes < least_index_bytes || lanes_of(indexing.indices) < count ? isa::set_of(DataType::kUint32)
                                                                                       : isa::kIntegers | isa::kLongs,
                 indexing.indices.type);
  }

  uint64_t offset_bytes(uint32_t lane) const {
    const uint64_t index = lane_at(values.bytes, index_bytes, lane);
    return static_cast<uint32_t>(is_by_blocks ? index : index * item_bytes);
  }
  Mark mark_of(uint32_t lane) const {
    return std::max(activity.mark_of(lane),
                    activity.is_active(lane) ? values.mark_in(lane * index_bytes, index_bytes) : Mark{0});
  }
  // Past the lanes from this one on that lie together on both sides.
  uint32_t end_of_run(uint32_t lane) const {
    uint32_t end = lane + 1;
    while (item_bytes == lane_bytes && end < count && activity.is_active(end) && mark_of(end) == 0 &&
           offset_bytes(end) == offset_bytes(end - 1) + item_bytes)
      ++end;
    return end;
  }

  bool is_by_blocks;
  uint32_t lane_bytes;
  uint32_t count;
  uint32_t index_bytes;
  uint32_t item_bytes;
  Value values;
  Activity activity;
};

constexpr isa::Story kSameIndex{"stores different lanes at one index, and the chip keeps any one of them",
                                "make the indices unique, or leave the repeated ones out by the mask"};

}  // namespace

void load(const char* api, SourceLocation where, Shape shape, uint8_t distribution, Register* dst, Register* second,
          const void* address) {
  Step step({api, where}, 0);
  const LoadRow& row = distribution == 0 ? kLoads[0] : row_for(step.call, kLoads, distribution);
  require_registers(step, row.has_second, second);
  Transfer transfer(step, address, dst->stored_by, row.skip * shape.registers, false);
  if (distribution == 0 && shape.registers == 1) {
    const bool has_marks = transfer.load(transfer.address, kRegisterBytes, kBlockBytes, true, dst->bytes, dst->marks);
    step.finish(dst);
    if (has_marks) dst->state = State::kMarked;
    return;
  }
  if (distribution != 0 && shape.registers != 1) unsupported(step.call, "a pair of registers has only DIST_NORM");
  const uint32_t bytes = bytes_of(shape) * row.skip / row.spread;
  Lanes loaded;
  transfer.load(transfer.address, bytes, std::min(bytes, kBlockBytes), true, loaded);
  if (distribution == 0) return step.write(dst, shape, loaded.value());
  for (size_t which = 0; which < (row.has_second ? 2 : 1); ++which) {
    Lanes result;
    distribute(result, row, loaded.value(), which);
    step.write(which == 0 ? dst : second, shape, result.value());
  }
}

void store(const char* api, SourceLocation where, Shape shape, uint8_t distribution, void* address, const Register* src,
           const Register* second, const Predicate* mask) {
  Step step({api, where}, 0);
  const StoreRow& row = row_for(step.call, kStores, distribution);
  require_registers(step, row.kind == StoreRow::Kind::kWoven, second);
  const uint32_t lane_bytes = row.lane_bytes != 0 ? row.lane_bytes : shape.lane_bytes;
  const uint32_t kept_bytes = row.lane_bytes != 0 ? row.kept_bytes : shape.lane_bytes;
  if (shape.registers != 1 && lane_bytes != shape.lane_bytes)
    unsupported(step.call, "a pair of registers has only DIST_NORM and DIST_PACK_B64");
  const uint32_t lanes = bytes_of(shape) >> std::countr_zero(lane_bytes);
  const Activity activity = step.activity(row.kind == StoreRow::Kind::kMasked ? mask : nullptr, lanes);
  Value value = step.read(src, shape);
  Lanes packed;
  if (second != nullptr) {
    packed.take(
        [&](uint8_t* to, const uint8_t* even, const uint8_t* odd) {
          copy_items(to, 2, even, 1, lane_bytes, lanes);
          copy_items(to + lane_bytes, 2, odd, 1, lane_bytes, lanes);
        },
        value, step.read(second, shape));
  } else if (kept_bytes != lane_bytes) {
    packed.take(
        [&](uint8_t* to, const uint8_t* from) { copy_items(to, 1, from, lane_bytes / kept_bytes, kept_bytes, lanes); },
        value);
  }
  if (second != nullptr || kept_bytes != lane_bytes) value = packed.value();

  const bool is_first = row.kind == StoreRow::Kind::kFirst;
  const uint32_t bytes = is_first ? kept_bytes : (second != nullptr ? 2 : 1) * lanes * kept_bytes;
  const bool is_constant = src->state == State::kConstant && second == nullptr;
  Transfer transfer(step, address, src->stored_by, divide_up(bytes, kRegisterBytes), true);
  if (activity.is_full) {
    transfer.store(transfer.address, bytes, std::min(bytes, kBlockBytes), value, 0, is_constant);
  } else {
    if (activity.is_active(0) || activity.next_change(0) != lanes) transfer.require_alignment(kBlockBytes);
    transfer.store_active(transfer.address, value, kept_bytes, activity, 0, lanes, is_constant);
  }
  note_stored(src, transfer);
  note_stored(second, transfer);
}

void load_blocks(Call call, Shape shape, Register* dst, const void* address, uint32_t stride_blocks,
                 const Predicate* mask) {
  Step step(call, 0);
  const Activity bits = step.activity(mask, kRegisterBytes);
  Transfer transfer(step, address, dst->stored_by, 4, false);
  const uint64_t pitch_bytes = kBlockBytes * step.core.within(call, "dataBlockStride", stride_blocks, UINT16_MAX);
  Lanes result;
  std::fill_n(result.bytes, kRegisterBytes, 0);
  for (uint32_t block = 0, first = 0; block < kBlocks; ++block, first += kBlockBytes) {
    if (bits.is_active(first) || bits.next_change(first) < first + kBlockBytes)
      transfer.load(transfer.address + block * pitch_bytes, kBlockBytes, kBlockBytes, false, result, first);
    for (uint32_t bit = first; bits.mark != 0 && bit < first + kBlockBytes; ++bit)
      result.mark(bit, 1, bits.mark_of(bit));
  }
  step.write(dst, {shape.type, shape.lane_bytes, 1}, result.value());
}

void store_blocks(Call call, Shape shape, void* address, const Register* src, uint32_t stride_blocks,
                  const Predicate* mask) {
  Step step(call, 0);
  const Activity activity = step.activity(mask, lanes_of(shape));
  const Value value = step.read(src, shape);
  Transfer transfer(step, address, src->stored_by, 2, true);
  const uint64_t pitch_bytes = kBlockBytes * step.core.within(call, "dataBlockStride", stride_blocks, UINT16_MAX);
  const uint32_t block_lanes = activity.lanes / kBlocks;
  transfer.require_alignment(kBlockBytes);
  for (uint32_t block = 0; block < kBlocks; ++block) {
    transfer.store_active(transfer.address + block * pitch_bytes, value, shape.lane_bytes, activity,
                          block * block_lanes, (block + 1) * block_lanes);
  }
  note_stored(src, transfer);
}

// CANN's MaskDist: 1 takes each bit twice, and 2 every other bit.
void load_mask(Call call, uint8_t distribution, Predicate* dst, const void* address) {
  Step step(call, 0);
  Transfer transfer(step, address, dst->stored_by, 1, false);
  const uint32_t half_steps = distribution == 0 ? 2 : distribution == 1 ? 1 : 4;
  const uint32_t bytes = kRegisterBytes / 16 * half_steps;
  Lanes loaded;
  transfer.load(transfer.address, bytes, std::min(bytes, kBlockBytes), true, loaded);
  Lanes result;
  for (uint32_t bit = 0; bit < kRegisterBytes; ++bit) {
    const uint32_t from = bit * half_steps / 2;
    result.bytes[bit] = loaded.bytes[from / 8] >> from % 8 & 1;
    result.mark(bit, 1, loaded.value().mark_in(from / 8, 1));
  }
  step.write(dst, result.value());
}

void store_mask(Call call, uint8_t distribution, void* address, const Predicate* src) {
  Step step(call, 0);
  const uint32_t bit_step = distribution == 0 ? 1 : 2;
  const uint32_t bytes = kRegisterBytes / 8 / bit_step;
  Lanes packed;
  pack_bits(packed, step.read(src), bit_step);
  Transfer transfer(step, address, src->stored_by, 1, true);
  transfer.store(transfer.address, bytes, bytes, packed.value());
  note_stored(src, transfer);
}

void gather(Call call, Indexing indexing, Register* dst, const void* base, const Register* indices,
            const Predicate* mask) {
  Step step(call, 0);
  const Indices places(step, indexing, indices, mask);
  Transfer transfer(step, base, dst->stored_by, 4, false);
  Lanes result;
  std::fill_n(result.bytes, bytes_of(indexing.shape), 0);
  for (uint32_t lane = 0, end = 0; lane < places.count; lane = end) {
    end = lane + 1;
    const uint32_t first = lane * places.lane_bytes;
    result.mark(first, places.item_bytes, places.mark_of(lane));
    if (!places.activity.is_active(lane) || places.mark_of(lane) != 0) continue;
    end = places.end_of_run(lane);
    transfer.load(transfer.address + places.offset_bytes(lane), (end - lane) * places.item_bytes, places.item_bytes,
                  false, result, first);
  }
  step.write(dst, indexing.shape, result.value());
}

void scatter(Call call, Indexing indexing, void* base, const Register* src, const Register* indices,
             const Predicate* mask) {
  Step step(call, 0);
  const Indices places(step, indexing, indices, mask);
  Lanes values;
  values.take([&](uint8_t* to, const uint8_t* from) { std::copy_n(from, bytes_of(indexing.shape), to); },
              step.read(src, indexing.shape));
  Transfer transfer(step, base, src->stored_by, 2, true);
  std::vector<std::pair<uint64_t, uint32_t>> targets;
  for (uint32_t lane = 0; lane < places.count; ++lane) {
    step.steer(places.mark_of(lane), "stores by an undefined index or mask");
    if (places.activity.is_active(lane) && places.mark_of(lane) == 0)
      targets.emplace_back(places.offset_bytes(lane), lane);
  }
  std::ranges::sort(targets);
  const auto item_of = [&](uint32_t lane) {
    return lane_at(values.bytes + size_t{lane} * places.lane_bytes, places.item_bytes, 0);
  };
  for (size_t i = 0, end = 0; i < targets.size(); i = end) {
    const auto [offset_bytes, lane] = targets[i];
    for (end = i + 1; end < targets.size() && targets[end].first == offset_bytes; ++end) {
      if (item_of(targets[end].second) != item_of(lane))
        values.mark(lane * places.lane_bytes, places.item_bytes, step.mark_for(kSameIndex));
    }
    transfer.store(transfer.address + offset_bytes, places.item_bytes, places.item_bytes, values.value(),
                   lane * places.lane_bytes);
  }
  note_stored(src, transfer);
}

}  // namespace belay::kernel::reg
