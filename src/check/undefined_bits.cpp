#include "check/undefined_bits.h"

#include <bit>
#include <cstring>

#include "base/arithmetic.h"
#include "numeric/replace.h"

namespace belay::check {
namespace {

constexpr uint64_t kAllBits = ~uint64_t{0};

// The bits of word `index` that lie in `bits`.
uint64_t mask_of(uint64_t index, Range bits) {
  const Range part = bits.within({64 * index, 64 * index + 64});
  return part.empty() ? 0 : kAllBits >> (64 - part.size()) << part.begin % 64;
}

}  // namespace

UndefinedBits::UndefinedBits(uint64_t bytes) : blocks_(divide_up(8 * bytes, kBlockBits)) {
  assign({0, blocks_.size() * kBlockBits}, 2 * Origins::kUnwritten);
}

uint64_t UndefinedBits::next_undefined_block(uint64_t block, uint64_t end) const {
  for (uint64_t states[2]; block + 8 <= end; block += 8) {
    std::memcpy(states, &blocks_[block], sizeof(states));
    if (((states[0] | states[1]) & kAboveConstant) != 0) break;
  }
  while (block < end && blocks_[block] <= kConstant) ++block;
  return block;
}

bool UndefinedBits::any_bit(Range bits) const {
  const uint64_t end = divide_up(bits.end, kBlockBits);
  for (uint64_t block = bits.begin / kBlockBits; (block = next_undefined_block(block, end)) < end; ++block) {
    if (blocks_[block] % 2 == 0) return true;
    const Range part = bits.within({block * kBlockBits, (block + 1) * kBlockBits});
    for (uint64_t word = part.begin / 64; 64 * word < part.end; ++word) {
      if ((words_[word] & mask_of(word, part)) != 0) return true;
    }
  }
  return false;
}

bool UndefinedBits::any_in_rows(Range first_row, uint64_t count, uint64_t pitch_bits) const {
  uint64_t found = 0;
  for (uint64_t first = first_row.begin / kBlockBits; first * kBlockBits < first_row.end; ++first) {
    uint64_t masks[kBlockWords];
    for (uint64_t i = 0; i < kBlockWords; ++i) masks[i] = mask_of(first * kBlockWords + i, first_row);
    for (uint64_t row = 0, block = first; row < count; ++row, block += pitch_bits / kBlockBits) {
      if (blocks_[block] <= kConstant) continue;
      if (blocks_[block] % 2 == 0) return true;
      for (uint64_t i = 0; i < kBlockWords; ++i) found |= words_[block * kBlockWords + i] & masks[i];
    }
  }
  return found != 0;
}

void UndefinedBits::collect(Range bits, uint64_t shift, Taints& taints) const {
  const uint64_t end = divide_up(bits.end, kBlockBits);
  for (uint64_t block = bits.begin / kBlockBits; (block = next_undefined_block(block, end)) < end;) {
    const State state = blocks_[block];
    const uint64_t first = block++;
    while (state % 2 == 0 && block < end && blocks_[block] == state) ++block;
    const Range part = bits.within({first * kBlockBits, block * kBlockBits});
    if (state % 2 == 0) {
      append(taints, {{part.begin + shift, part.end + shift}, static_cast<OriginId>(state / 2)});
    } else if (state != kSeveralOrigins) {
      collect_part(part, shift, state / 2, taints);
    } else {
      for (uint64_t byte = part.begin / 8; 8 * byte < part.end; ++byte)
        collect_part(part.within({8 * byte, 8 * byte + 8}), shift, origins_[byte], taints);
    }
  }
}

void UndefinedBits::collect_part(Range bits, uint64_t shift, OriginId origin, Taints& taints) const {
  for (uint64_t index = bits.begin / 64; 64 * index < bits.end; ++index) {
    for (uint64_t word = words_[index] & mask_of(index, bits); word != 0;) {
      const int first = std::countr_zero(word);
      const int end = first + std::countr_one(word >> first);
      append(taints, {{64 * index + first + shift, 64 * index + end + shift}, origin});
      word = end == 64 ? 0 : word >> end << end;
    }
  }
}

void UndefinedBits::assign_any(Range bits, State state) {
  if (bits.empty()) return;
  const uint64_t first = divide_up(bits.begin, kBlockBits);
  const uint64_t end = bits.end / kBlockBits;
  if (bits.begin % kBlockBits != 0) assign_part(first - 1, bits, state);
  if (bits.end % kBlockBits != 0 && end >= first) assign_part(end, bits, state);
  if (first < end) assign({first * kBlockBits, end * kBlockBits}, state);
}

void UndefinedBits::repeat(Range row, uint64_t count, uint64_t pitch_bits) {
  const uint64_t pitch = pitch_bits / kBlockBits;
  for (uint64_t block = row.begin / kBlockBits; block < row.end / kBlockBits; ++block) {
    const State state = blocks_[block];
    for (uint64_t copy = 1; copy <= count; ++copy) blocks_[block + copy * pitch] = state;
    if (state <= kConstant || state % 2 == 0) continue;
    for (uint64_t copy = 1; copy <= count; ++copy)
      std::memcpy(&words_[(block + copy * pitch) * kBlockWords], &words_[block * kBlockWords], kBlockBits / 8);
    for (uint64_t copy = 1; state == kSeveralOrigins && copy <= count; ++copy)
      std::copy_n(&origins_[block * kBlockBits / 8], kBlockBits / 8,
                  &origins_[(block + copy * pitch) * kBlockBits / 8]);
  }
}

// The state of an undefined block, once `bits` have been spoilt too.
UndefinedBits::State UndefinedBits::merge_origins(uint64_t block, Range bits, State state) {
  const State current = blocks_[block];
  if (current <= kConstant || current / 2 == state / 2) return state;
  if (origins_ == nullptr) origins_ = std::make_unique_for_overwrite<OriginId[]>(blocks_.size() * kBlockBits / 8);
  const Range all{block * kBlockBits, (block + 1) * kBlockBits};
  const auto fill = [&](Range part, State of) {
    std::fill(origins_.get() + part.begin / 8, origins_.get() + divide_up(part.end, 8), of / 2);
  };
  if (current != kSeveralOrigins) fill(all, current);
  fill(bits.within(all), state);
  return kSeveralOrigins;
}

void UndefinedBits::assign_part(uint64_t block, Range bits, State state) {
  State& current = blocks_[block];
  const bool spoils = state > kConstant;
  // A block that is part constant keeps that part through age().
  if (!spoils && current <= kConstant) return void(current |= state);
  if (words_ == nullptr) words_ = std::make_unique_for_overwrite<uint64_t[]>(blocks_.size() * kBlockWords);
  const bool is_mixed = current > kConstant && current % 2 != 0;
  uint64_t left = 0;
  for (uint64_t index = block * kBlockWords; index < (block + 1) * kBlockWords; ++index) {
    uint64_t& word = words_[index];
    if (!is_mixed) word = current <= kConstant ? 0 : kAllBits;
    word = spoils ? word | mask_of(index, bits) : word & ~mask_of(index, bits);
    left |= word;
  }
  current = left == 0 ? state : (spoils ? merge_origins(block, bits, state) : current) | 1;
}

void UndefinedBits::spoil(Range bits, OriginId origin) { assign(bits, static_cast<State>(2 * origin)); }

void UndefinedBits::age(Range bits) {
  const Range blocks = Range{bits.begin / kBlockBits, bits.end / kBlockBits}.within({0, blocks_.size()});
  if (!blocks.empty()) numeric::replace({&blocks_[blocks.begin], blocks.size()}, kDefined, 2 * Origins::kStale);
}

}  // namespace belay::check
