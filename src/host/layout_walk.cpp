#include "host/layout_walk.h"

#include <algorithm>

namespace belay::host {
namespace {

void place(const Field& field, const std::string& path, size_t depth, uint64_t offset_bytes,
           std::span<const uint8_t> data, std::vector<PlacedField>& placed) {
  const auto rest = data.subspan(std::min<size_t>(offset_bytes, data.size()));
  placed.push_back({&field, path, depth, offset_bytes, rest.first(std::min<size_t>(field.bytes, rest.size()))});
  for (const Field& member : field.members) {
    place(member, depth == 0 ? member.name : path + "." + member.name, depth + 1, offset_bytes + member.offset_bytes,
          data, placed);
  }
}

}  // namespace

std::vector<PlacedField> walk(const Field& layout, std::span<const uint8_t> data) {
  std::vector<PlacedField> placed;
  place(layout, "", 0, 0, data, placed);
  return placed;
}

}  // namespace belay::host
