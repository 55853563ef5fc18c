#include "isa/support.h"

#include <fmt/format.h>

#include <vector>

#include "base/text.h"

namespace belay::isa {
namespace {

std::string not_in_belay(std::string_view types) { return fmt::format("{} in Belay, although the chip has it", types); }

[[gnu::cold]] std::string why_no_conversion(std::span<const Conversion> conversions, DataType from, DataType to,
                                            arch::Arch arch) {
  std::vector<std::string> choices;
  for (const Conversion& row : conversions) {
    if (row.from != from) continue;
    if (row.to == to && row.modes.missing[arch] != 0)
      return not_in_belay(fmt::format("from {} to {}", name_of(from), name_of(to)));
    if (row.modes.taken[arch] != 0) choices.emplace_back(name_of(row.to));
  }
  return fmt::format("from {} to {}; from {} it converts to: {}", name_of(from), name_of(to), name_of(from),
                     list_or_none(choices));
}

std::optional<std::string> why_not_converted(std::span<const Conversion> conversions, uint8_t mode, DataType from,
                                             DataType to, arch::Arch arch) {
  const auto row = std::ranges::find_if(conversions, [&](const Conversion& c) { return c.from == from && c.to == to; });
  const uint64_t modes = row == conversions.end() ? 0 : row->modes.taken[arch];
  if ((modes >> mode & 1) != 0) return std::nullopt;
  return modes == 0 ? why_no_conversion(conversions, from, to, arch) : why_no_mode(modes, mode, from, to);
}

}  // namespace

[[gnu::cold]] std::string why_no_mode(uint64_t modes, int given, DataType from, DataType to) {
  std::vector<std::string> choices;
  for (size_t mode = 0; mode < std::size(kCastModeNames); ++mode) {
    if ((modes >> mode & 1) != 0) choices.emplace_back(kCastModeNames[mode]);
  }
  return fmt::format("from {} to {} with {}; it takes {}", name_of(from), name_of(to),
                     given < 0 ? "RoundMode::UNKNOWN" : kCastModeNames[given], list_or_none(choices));
}

std::optional<std::string> why_not_in(TypeSet types, DataType type) {
  if ((types & set_of(type)) != 0) return std::nullopt;
  if (types == 0) return fmt::format("for {} or any other dtype", name_of(type));
  std::vector<std::string_view> names;
  for (int bit = 0; bit < 64; ++bit) {
    if ((types >> bit & 1) != 0) names.push_back(name_of(static_cast<DataType>(bit)));
  }
  return fmt::format("for {}; it takes {}", name_of(type), fmt::join(names, ", "));
}

std::optional<std::string> why_unsupported(const Instruction& instruction, arch::Arch arch) {
  const OpcodeRow& row = row_of(instruction.opcode);
  if (row.calls.empty()) return std::nullopt;
  DataType type = instruction.outputs[0].type;
  TypeSet types = row.types.same.taken[arch];
  if (row.opcode == Opcode::kCompare) {
    type = instruction.inputs[0].type;
    if (static_cast<Comparison>(instruction.mode) == Comparison::kEqual) types |= kEqualityTypes.taken[arch];
    if (instruction.inputs[1].space == Space::kImmediate) types |= kScalarComparisonTypes.taken[arch];
  } else if (row.sources != Sources::kOwn) {
    const DataType from = instruction.inputs[0].type;
    if (from != type || (types == 0 && !row.types.conversions.empty()))
      return why_not_converted(row.types.conversions, instruction.mode % 8, from, type, arch);
  }
  if ((types & set_of(type)) != 0) return std::nullopt;
  if ((row.types.same.missing[arch] & set_of(type)) != 0) return not_in_belay(fmt::format("for {}", name_of(type)));
  return why_not_in(types, type);
}

std::optional<std::string> why_not_atomic(DataType type, arch::Arch arch) {
  return why_not_in(kAtomicTypes.taken[arch], type);
}

}  // namespace belay::isa
