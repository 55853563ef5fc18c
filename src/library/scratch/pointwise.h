// The scratch rules of the catalog's rows. Most element-wise calls need some copies of the source, and at least as many
// repeats.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "base/arithmetic.h"
#include "library/scratch/scratch.h"

namespace belay::library::rules {

using arch::kRepeatBytes;

inline Scratch growing(uint64_t min_bytes, uint64_t bytes) { return {min_bytes, std::max(min_bytes, bytes)}; }

// For 2-byte elements, for the others, and for those when the source may be reused.
template <uint64_t OfHalf, uint64_t OfFloat, uint64_t OfReused = OfFloat>
Factor copies(const Problem& p) {
  return {p.is_half() ? OfHalf : p.reuses_source ? OfReused : OfFloat};
}

template <uint64_t... Copies>
Scratch copied(const Problem& p) {
  const uint64_t count = copies<Copies...>(p).copies;
  return growing(count * kRepeatBytes, count * p.bytes());
}

// Halves that are computed as floats need only half a repeat each.
template <uint64_t... Copies>
Scratch widened(const Problem& p) {
  const uint64_t count = copies<Copies...>(p).copies;
  return growing(count * kRepeatBytes / (p.is_half() ? 2 : 1), count * p.bytes());
}

template <uint64_t MinBytes, uint64_t ElementBytes>
Scratch by_elements(const Problem& p) {
  return growing(MinBytes, ElementBytes * p.elements());
}

inline Scratch radian_scratch(const Problem& p) {
  return Scratch::exactly(8 * round_up(p.elements(), 32) + arch::kBlockBytes);
}

inline Factor radian_factor(const Problem& p) { return p.is_half() ? Factor{4} : Factor{2, arch::kBlockBytes}; }

inline Factor power_factor(const Problem& p) {
  if (p.uses_registers()) return {p.is_integer ? 0 : 12 / p.type_bytes};
  if (p.is_integer) return {p.has_scalar ? 7U : 6U};
  return {p.is_half() ? 14U : p.has_scalar ? 5U : 4U, kRepeatBytes};
}

inline Scratch power_scratch(const Problem& p) {
  const Factor factor = power_factor(p);
  const auto for_elements = [&](uint64_t count) { return factor.copies * p.type_bytes * count + factor.extra_bytes; };
  if (p.uses_registers()) return Scratch::exactly(for_elements(p.elements()));
  return growing(for_elements(kRepeatBytes / sizeof(float)), for_elements(p.elements()));
}

template <uint64_t... Copies>
constexpr ScratchRule kCopies{copied<Copies...>, copies<Copies...>};
constexpr ScratchRule kNoScratch = kCopies<0, 0>;

// For a call whose scratch depends on more than a Problem holds. Its routine and its size functions call the function
// in scratch.h that takes the rest.
constexpr ScratchRule kOwnScratch{
    [](const Problem& /*p*/) -> Scratch { throw std::logic_error("this call has its own function in scratch.h"); }};

// The factor that CANN gives is not always the one in its sizes.
constexpr ScratchRule kAxpyScratch{copied<4, 0>, copies<4, 1>};
constexpr ScratchRule kQuantScratch{by_elements<512, 2>, copies<2, 2>};
constexpr ScratchRule kLog2Scratch{widened<2, 0>, copies<2, 0>};
constexpr ScratchRule kRadianScratch{radian_scratch, radian_factor};
constexpr ScratchRule kPowerScratch{power_scratch, power_factor};

constexpr ScratchRule kAcoshScratch{
    [](const Problem& p) {
      return p.is_half() ? copied<2, 1>(p) : Scratch{kRepeatBytes, std::max<uint64_t>(1024, p.bytes())};
    },
    copies<2, 1>};

constexpr ScratchRule kClampScratch{[](const Problem& p) { return growing(kRepeatBytes / p.type_bytes, p.elements()); },
                                    copies<1, 1>};

constexpr ScratchRule kExpScratch{
    [](const Problem& p) { return p.method == Method::kDirect ? Scratch{} : widened<8, 3, 2>(p); }, copies<8, 3>};

constexpr ScratchRule kReGluScratch{
    [](const Problem& p) { return p.is_half() ? copied<6, 0>(p) : Scratch::exactly(kRepeatBytes); }};

constexpr ScratchRule kXorSumScratch{[](const Problem& p) {
  return Scratch::exactly((p.reuses_source ? 2 : 3) * std::max<uint64_t>(p.bytes(), kRepeatBytes));
}};

constexpr ScratchRule kSineScratch{
    [](const Problem& p) {
      return p.method == Method::kUsual    ? copied<8, 3, 2>(p)
             : p.method == Method::kDirect ? Scratch{}
                                           : radian_scratch(p);
    },
    [](const Problem& p) {
      return p.method == Method::kUsual ? copies<8, 3>(p) : p.method == Method::kDirect ? Factor{} : radian_factor(p);
    }};

// These three differ in registers. There they have no passes, so their minimum is their maximum.
constexpr ScratchRule kRoundScratch{[](const Problem& p) { return p.uses_registers() ? Scratch{} : copied<1, 0>(p); },
                                    [](const Problem& p) { return p.uses_registers() ? Factor{} : copies<1, 0>(p); }};

constexpr ScratchRule kDigammaScratch{
    [](const Problem& p) {
      return p.uses_registers() ? Scratch::exactly(copied<4, 0>(p).max_bytes) : copied<16, 7, 6>(p);
    },
    [](const Problem& p) { return p.uses_registers() ? copies<4, 0>(p) : copies<16, 7>(p); }};

constexpr ScratchRule kLgammaScratch{[](const Problem& p) {
                                       return p.uses_registers() ? Scratch::exactly(copies<2, 1>(p).copies * p.bytes())
                                                                 : copied<26, 8, 7>(p);
                                     },
                                     copies<13, 8>};

}  // namespace belay::library::rules
