// What the three convolutions share.
#pragma once

#include "library/cube/pipeline.h"

namespace belay::library {

// They take only 16-bit types.
constexpr uint64_t kC0 = 16;
constexpr uint64_t kPixelBytes = isa::kFractalRowBytes;

// One or two buffers of L1, and what each holds.
class Stages {
 public:
  using Tag = std::array<uint64_t, 3>;

  Stages() = default;
  explicit Stages(const Ring& ring) : ring_(ring) {}
  void forget() { tags_.fill(std::nullopt); }

  // Calls use(buffer), after fill(buffer) unless the stage is there already.
  template <typename Fill, typename Use>
  void read(const CubeUnit& unit, const Tag& tag, DataType type, Fill fill, Use use) {
    auto index = static_cast<uint32_t>(std::ranges::find(tags_, tag) - tags_.begin());
    if (index == tags_.size()) {
      index = ring_.take(unit);
      fill(ring_.view(index, type));
      ring_.hand_over(unit, index);
      tags_[index] = tag;
    }
    use(ring_.view(index, type));
    ring_.give_back(unit, index);
  }

 private:
  Ring ring_;
  std::array<std::optional<Tag>, 2> tags_;
};

inline void require_ready(const CubeUnit& unit, const char* object, bool has_tiling, bool is_initialised_again) {
  if (!unit.core.has(arch::kConvolutions))
    unit.fail(rule::kUnsupportedApi, "{} has no {}; only Atlas A2 and A3 do", unit.core.soc().name, object);
  if (!has_tiling) unit.fail(rule::kCubeTilingInvalid, "{} comes before Init", unit.call.api);
  if (is_initialised_again)
    unit.core.report(unit.call, rule::kLibraryContract, Severity::kWarning,
                     "{} takes one call of Init, which divides its buffers, and has had more", object);
}

inline void require_operands(const CubeUnit& unit, const char* object, const char* setters, const kernel::View& first,
                             const kernel::View& second) {
  if (first.space == isa::Space::kNone || second.space == isa::Space::kNone)
    unit.fail(rule::kParamRange, "{} comes before {}", unit.call.api, setters);
  unit.core.require_same_type(unit.call, first, second);
  if (first.type != DataType::kFloat16 && first.type != DataType::kBfloat16)
    unit.fail(rule::kUnsupportedDtype, "{} takes float16 and bfloat16, not {}", object, name_of(first.type));
}

}  // namespace belay::library
